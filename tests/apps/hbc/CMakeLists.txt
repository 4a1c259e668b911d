hb_add_suite(npy SOURCES test_npy.c LIBRARIES hbi_npy)
hb_add_suite(hbc SOURCES test_hbc.c LIBRARIES hbi_npy)
add_dependencies(test_hbc hbc)

hb_add_suite(compiler_limits SOURCES test_compiler_limits.c)
add_dependencies(test_compiler_limits hbc)

add_library(fake_nvrtc MODULE fake_nvrtc.c)
set_target_properties(fake_nvrtc PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} C_VISIBILITY_PRESET default)
hb_add_suite(kernel_cache SOURCES test_kernel_cache.c)
target_include_directories(test_kernel_cache PRIVATE ../../tools)
target_compile_definitions(test_kernel_cache PRIVATE FAKE_NVRTC="$<TARGET_FILE:fake_nvrtc>")
add_dependencies(test_kernel_cache fake_nvrtc hbc test_emulate)
