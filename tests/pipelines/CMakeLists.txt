# Each of these sources makes two suites, as fixtures.h explains.
foreach(name biquad blind_denoise convolve denoise gaussian resize)
  foreach(suite ${name} ${name}_emulated)
    hb_add_suite(${suite} SOURCES test_${name}.c fixtures.c LIBRARIES hbcheck)
    target_compile_definitions(test_${suite} PRIVATE
      IS_EMULATED_SUITE=$<STREQUAL:${suite},${name}_emulated>)
  endforeach()
endforeach()
foreach(suite blind_denoise blind_denoise_emulated denoise denoise_emulated)
  target_sources(test_${suite} PRIVATE denoising.c)
endforeach()

foreach(name exact_resize fine_resize noise_meter reconstruct workloads)
  hb_add_suite(${name} SOURCES test_${name}.c fixtures.c LIBRARIES hbcheck)
endforeach()

hb_add_suite(reference SOURCES test_reference.c)
hb_add_suite(camera SOURCES test_camera.c)

hb_add_suite(plugins SOURCES test_plugins.c LIBRARIES hbcore)
target_compile_definitions(test_plugins PRIVATE HB_CMAKE="${CMAKE_COMMAND}")
