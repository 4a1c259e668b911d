cmake_minimum_required(VERSION 3.20)
project(hbimage VERSION 0.2.0 LANGUAGES C)

option(HB_BUILD_TESTS "Build the test suites, which need Check and the headers of Python" OFF)
option(HB_CORE_ONLY "Build only what needs no library: the compiler, pipelines and schedules" OFF)
option(HB_ALL_KERNELS "Compile the kernels of every pixel format under every schedule" OFF)
option(HB_FUZZ "Build only the fuzzers of the parsers, which need clang" OFF)
option(HB_MANYLINUX "Build the wheel for other machines, as tools/build-wheel does" OFF)
option(HB_WERROR "Treat compiler warnings as errors" OFF)
set(HB_SANITIZE "" CACHE STRING "Sanitizers for all code, kernels included: address,undefined")
set(HB_KERNEL_CACHE ${PROJECT_BINARY_DIR}/cache CACHE PATH
  "Where the build and the tests cache kernels. Builds may share one.")

include(cmake/settings.cmake)

add_subdirectory(hbcore)
if(HB_FUZZ)
  add_subdirectory(tests/fuzz)
  return()
endif()
add_subdirectory(schedules)
add_subdirectory(pipelines)
add_subdirectory(check)
if(SKBUILD) # pip is building a wheel
  if(HB_MANYLINUX)
    include(cmake/manylinux.cmake)
  endif()
  add_subdirectory(imageio)
  add_subdirectory(apps)
  add_subdirectory(python)
  return()
endif()
add_subdirectory(tools/hardware_check)
if(HB_CORE_ONLY)
  return()
endif()

add_subdirectory(imageio)
add_subdirectory(apps)
add_subdirectory(tools/draw_images)
include(cmake/packaging.cmake)

set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF) # nothing below is installed
if(HB_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(NOT HB_SANITIZE) # Python itself would have to load the sanitizers first.
    add_subdirectory(python)
  endif()
else()
  add_subdirectory(tests/emulators)
endif()

hb_add_programs_target()
