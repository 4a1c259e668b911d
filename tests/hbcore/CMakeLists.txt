add_library(harness STATIC harness.c random_pipelines.c)
target_include_directories(harness PUBLIC .)
target_link_libraries(harness PUBLIC test_support hbcore_objects)

foreach(name directives doubles edges floats hoisting lanes language multiply_free random_expressions
    random_schedules rules runtime scans selector specialiser streams symmetries)
  hb_add_suite(${name} SOURCES test_${name}.c LIBRARIES harness hbcore_objects)
endforeach()
