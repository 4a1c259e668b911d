foreach(name matrix_units illegal_schedules padding toeplitz)
  hb_add_suite(${name} SOURCES test_${name}.c LIBRARIES harness hbcore_objects)
endforeach()
hb_add_suite(products SOURCES test_products.c LIBRARIES hbi_pipelines)

if(HB_NVRTC)
  hb_add_suite(random_gpu_schedules SOURCES test_random_gpu_schedules.c
    LIBRARIES harness hbcore_objects)
  hb_add_suite(device SOURCES test_device.c LIBRARIES hbi_pipelines Threads::Threads)
endif()
if(NOT HB_SANITIZE)
  hb_add_suite(cubins SOURCES test_cubins.c LIBRARIES hbi_pipelines)
  target_include_directories(test_cubins PRIVATE
    ${PROJECT_SOURCE_DIR}/hbcore ${PROJECT_SOURCE_DIR}/pipelines)
endif()
