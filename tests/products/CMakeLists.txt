foreach(name convolutions recognition spellings)
  hb_add_suite(${name} SOURCES test_${name}.c targets.c LIBRARIES harness hbcore_objects)
  add_dependencies(test_${name} ${HB_SCHEDULE_TARGETS})
endforeach()

add_library(amx_variants MODULE ${PROJECT_SOURCE_DIR}/examples/amx_variants/amx_variants.c)
target_link_libraries(amx_variants PRIVATE hbcore)
hb_add_suite(amx_variants SOURCES test_amx_variants.c LIBRARIES harness hbcore_objects)
target_compile_definitions(test_amx_variants PRIVATE VARIANTS_PLUGIN="$<TARGET_FILE:amx_variants>")
add_dependencies(test_amx_variants amx_variants)

hb_add_suite(layers SOURCES test_layers.c ../pipelines/fixtures.c LIBRARIES hbi_pipelines)
target_include_directories(test_layers PRIVATE ../pipelines ${PROJECT_SOURCE_DIR}/pipelines)
