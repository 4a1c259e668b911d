hb_add_suite(hardware_check_parts SOURCES test_parts.c sabotage.c fakes.c
  LIBRARIES hardware_check_parts)

add_executable(sabotaged_check ${PROJECT_SOURCE_DIR}/tools/hardware_check/main.c sabotage.c)
target_link_libraries(sabotaged_check PRIVATE hardware_check_parts)

hb_add_suite(hardware_check SOURCES test_program.c fakes.c LIBRARIES hbcheck PkgConfig::JANSSON)
target_include_directories(test_hardware_check PRIVATE ..)
add_dependencies(test_hardware_check hardware_check sabotaged_check test_emulate)
find_package(CUDAToolkit QUIET)

# Built against cuBLAS's own header, which so checks the tool's copies of its numbers.
find_path(HB_CUBLAS_HEADERS cublas_v2.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
if(HB_CUBLAS_HEADERS)
  add_library(fake_cublas MODULE fake_cublas.c)
  target_include_directories(fake_cublas SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(fake_cublas PRIVATE cuda_emulator)
  set_target_properties(fake_cublas PROPERTIES C_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(test_hardware_check fake_cublas)
endif()
target_compile_definitions(test_hardware_check PRIVATE
  FAKE_CUBLAS="$<$<BOOL:${HB_CUBLAS_HEADERS}>:$<TARGET_FILE:fake_cublas>>")
