foreach(name biquad convolve denoise exact_resize fine_resize gaussian noise_meter resize workloads)
  hb_add_suite(${name} SOURCES test_${name}.c fixtures.c LIBRARIES hbcheck)
endforeach()

hb_add_suite(reference SOURCES test_reference.c)

hb_add_suite(plugins SOURCES test_plugins.c LIBRARIES hbcore)
target_compile_definitions(test_plugins PRIVATE HB_CMAKE="${CMAKE_COMMAND}")
