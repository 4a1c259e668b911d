# Compiler flags and the layout of the build folder, which mirrors an installed tree.
include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions guard the compiler's invariants, and stay on.
set(CMAKE_C_FLAGS_RELEASE "-O2")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE HB_VERSION="${PROJECT_VERSION}")
add_compile_options(-pipe -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
# Structs grow at the end, with zero as the default.
add_compile_options(-Wno-missing-field-initializers)
# Weights must round alike on every processor, with or without fused multiply-add.
add_compile_options(-ffp-contract=off)
if(HB_WERROR)
  add_compile_options(-Werror)
endif()
if(HB_FUZZ)
  if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "HB_FUZZ needs libFuzzer; configure a new folder with CC=clang")
  endif()
  set(HB_SANITIZE address,undefined)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(HB_SANITIZE)
  set(HB_SANITIZE_FLAGS -fsanitize=${HB_SANITIZE} -fno-sanitize-recover=all)
  add_compile_options(${HB_SANITIZE_FLAGS} -O1 -g1 -fno-omit-frame-pointer)
  add_link_options(${HB_SANITIZE_FLAGS})
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# libhbcore finds both of these beside itself.
set(HB_SCHEDULE_DIR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hbimage/schedules)
set(HB_KERNEL_DIR ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hbimage/kernels)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
# One RUNPATH serves in the build folder and when installed. If it had to change, CMake would make
# room for that with empty entries, which the loader takes for the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/${bin_to_lib}" "$ORIGIN/../lib")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # for codecs that are outside the system's folders

find_package(Threads REQUIRED)

# Writes each file as a list of bytes, for C to include, into NAME.inc in the current build folder.
function(hb_embed)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file FILENAME name)
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
    file(CONFIGURE OUTPUT ${name}.inc CONTENT "${bytes}\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

# With NVRTC, the kernels of the GPU schedules are compiled at build time like the others.
find_program(HB_NVCC nvcc)
cmake_path(GET HB_NVCC PARENT_PATH nvcc_folder)
find_library(HB_NVRTC nvrtc HINTS ENV CUDA_PATH ENV CUDA_HOME ${nvcc_folder}/.. PATHS /usr/local/cuda
  PATH_SUFFIXES lib64 lib DOC "The CUDA Toolkit's libnvrtc.so, or OFF to build without it")

# Adds the target `programs`: every executable and library, without the full set of kernels or
# the targets that have the property LATER_TIER.
function(hb_add_programs_target)
  add_custom_target(programs)
  set(folders ${PROJECT_SOURCE_DIR})
  while(folders)
    list(POP_FRONT folders folder)
    get_directory_property(below DIRECTORY ${folder} SUBDIRECTORIES)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    list(APPEND folders ${below})
    foreach(target IN LISTS targets)
      get_target_property(type ${target} TYPE)
      get_target_property(is_later ${target} LATER_TIER)
      if(type MATCHES "EXECUTABLE|MODULE|SHARED" AND NOT is_later)
        add_dependencies(programs ${target})
      endif()
    endforeach()
  endwhile()
endfunction()
