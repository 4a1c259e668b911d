find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

add_library(test_support STATIC
  support/emulators.c support/files.c support/guarded.c support/main.c support/program.c
  support/random.c support/skip.c)
target_include_directories(test_support PUBLIC support)
target_link_libraries(test_support PUBLIC PkgConfig::CHECK hbcore reference m ${CMAKE_DL_LIBS})
target_compile_definitions(test_support PRIVATE HAS_NVRTC=$<BOOL:${HB_NVRTC}>)
target_compile_definitions(test_support PUBLIC
  HB_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HB_BUILD_DIR="${PROJECT_BINARY_DIR}"
  SANITIZERS="${HB_SANITIZE}")

# A sanitizer's own status is 1, which a test of an app would take for an input that failed.
# gcc 12's leak check misjudges the thread-local storage of a loaded library, and may then crash.
set(test_environment
  HB_TUNING=off
  XDG_CACHE_HOME=${HB_KERNEL_CACHE}
  ASAN_OPTIONS=exitcode=99:intercept_tls_get_addr=0
  UBSAN_OPTIONS=exitcode=99:print_stacktrace=1)

# These spend their time compiling or emulating kernels. They start first, and only
# `tools/test thorough` sanitizes them.
set(compiling_suites amx_variants biquad biquad_emulated blind_denoise blind_denoise_emulated
  convolutions convolve convolve_emulated denoise denoise_emulated exact_resize filter_suites
  fine_resize gaussian gaussian_emulated hardware_check hbdenoise hbdenoise_photos hbfilter
  hbthumb_accelerators imageio_fold_emulated lanes layers matrix_units product_suites products
  random_expressions random_gpu_schedules random_schedules recognition resize resize_emulated rules
  specialised_suites spellings toeplitz tutorial workload_suites workloads)
# These take longest with an empty cache, so the everyday tier leaves them to `tools/test all`.
set(slow_suites biquad_emulated blind_denoise_emulated convolve_emulated cubins denoise_emulated
  gaussian_emulated hardware_check hbbench hbdenoise hbdenoise_photos hbthumb_accelerators
  imageio_fold_emulated layers product_suites products random_expressions random_gpu_schedules
  random_schedules resize_emulated specialised_suites spellings workload_suites workloads)
# These install the build, or need the full set of kernels that a package has.
set(packaging_suites filter_suites install no_compiler plugins)
# The emulator runs PTX, so only these suites spend time on cubins too.
set(suites_with_cubins cubins hbthumb_accelerators products random_gpu_schedules)

# One executable a suite. Its sources define add_tests().
function(hb_add_suite name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test_${name} ${ARG_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_support ${ARG_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" SKIP_RETURN_CODE 77)
  foreach(label compiling slow packaging)
    if(name IN_LIST ${label}_suites)
      set_property(TEST ${name} APPEND PROPERTY LABELS ${label})
      set_tests_properties(${name} PROPERTIES COST 100)
    endif()
  endforeach()
  # `tools/test thorough` makes every cubin.
  if(NOT (name IN_LIST suites_with_cubins OR (HB_SANITIZE AND name IN_LIST compiling_suites)))
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT HB_PTX_ONLY=1)
  endif()
endfunction()

add_subdirectory(emulators)
add_subdirectory(hbcore)
add_subdirectory(accelerators)
add_subdirectory(products)
add_subdirectory(pipelines)
add_subdirectory(imageio)
add_subdirectory(apps)
add_subdirectory(fuzz)
add_subdirectory(tools)
