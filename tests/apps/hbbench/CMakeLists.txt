hb_add_suite(benchmark SOURCES test_benchmark.c LIBRARIES hbbench_parts)
hb_add_suite(hbbench SOURCES test_hbbench.c bench.c LIBRARIES hbimage PkgConfig::JANSSON)
hb_add_suite(filter_suites SOURCES test_filter_suites.c bench.c
  LIBRARIES hbimage PkgConfig::JANSSON)
add_dependencies(test_hbbench hbbench)
add_dependencies(test_filter_suites hbbench)

add_library(fake_libxsmm MODULE fake_libxsmm.c)
set_target_properties(fake_libxsmm PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} C_VISIBILITY_PRESET default)
hb_add_suite(specialised_suites SOURCES test_specialised_suites.c bench.c
  LIBRARIES hbimage PkgConfig::JANSSON)
target_compile_definitions(test_specialised_suites PRIVATE
  FAKE_LIBXSMM="$<TARGET_FILE:fake_libxsmm>")
add_dependencies(test_specialised_suites hbbench fake_libxsmm)

hb_add_suite(product_suites SOURCES test_product_suites.c bench.c
  LIBRARIES hbimage PkgConfig::JANSSON)
add_dependencies(test_product_suites hbbench)

hb_add_suite(report SOURCES test_report.c LIBRARIES hbcore PkgConfig::JANSSON)
add_dependencies(test_report hbbench)

set(adjustable_folder ${CMAKE_CURRENT_BINARY_DIR}/schedules)
add_library(adjustable_schedule MODULE adjustable_schedule.c)
target_link_libraries(adjustable_schedule PRIVATE hbcore)
set_target_properties(adjustable_schedule PROPERTIES
  PREFIX "" OUTPUT_NAME adjustable LIBRARY_OUTPUT_DIRECTORY ${adjustable_folder})
hb_add_suite(search SOURCES test_search.c LIBRARIES hbbench_parts)
hb_add_suite(tuning SOURCES test_tuning.c LIBRARIES hbbench_parts)
target_compile_definitions(test_tuning PRIVATE ADJUSTABLE_FOLDER="${adjustable_folder}")
add_dependencies(test_tuning adjustable_schedule hbbench hbiir)

hb_add_suite(workload_suites SOURCES test_workload_suites.c LIBRARIES hbcheck PkgConfig::JANSSON)
add_dependencies(test_workload_suites hbbench)

hb_add_suite(picture_suites SOURCES test_picture_suites.c bench.c
  LIBRARIES test_pictures PkgConfig::JANSSON)
add_dependencies(test_picture_suites hbbench)

hb_add_suite(training_suite SOURCES test_training_suite.c bench.c
  LIBRARIES test_pictures PkgConfig::JANSSON)
add_dependencies(test_training_suite hbbench)

hb_add_suite(format_suites SOURCES test_format_suites.c bench.c
  LIBRARIES test_pictures PkgConfig::JANSSON)
add_dependencies(test_format_suites hbbench)
