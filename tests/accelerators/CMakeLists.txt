foreach(name matrix_units illegal_schedules padding random_gpu_schedules toeplitz)
  hb_add_suite(${name} SOURCES test_${name}.c LIBRARIES harness hbcore_objects)
endforeach()
hb_add_suite(products SOURCES test_products.c LIBRARIES hbi_pipelines)
hb_add_suite(device SOURCES test_device.c LIBRARIES hbi_pipelines Threads::Threads)

if(NOT HB_SANITIZE)
  hb_add_suite(cubins SOURCES test_cubins.c LIBRARIES hbi_pipelines)
  target_include_directories(test_cubins PRIVATE
    ${PROJECT_SOURCE_DIR}/hbcore ${PROJECT_SOURCE_DIR}/pipelines)
endif()
