pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)

add_library(hbiir_harness STATIC oracle.c signals.c)
target_link_libraries(hbiir_harness PUBLIC app_harness hbi_npy PkgConfig::SNDFILE)
add_dependencies(hbiir_harness hbiir)

foreach(topic axes blur errors filters formats precision wav_chunks)
  hb_add_suite(hbiir_${topic} SOURCES test_${topic}.c LIBRARIES hbiir_harness)
endforeach()
