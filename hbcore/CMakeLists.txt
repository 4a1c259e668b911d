file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# A request for a kernel is hashed with this, so that a changed compiler emits its text anew.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
set(identity ${CMAKE_CURRENT_BINARY_DIR}/compiler_identity.h)
set(kernel_flags ${HB_SANITIZE_FLAGS})
if(HB_SANITIZE)
  # Instrumented kernels take far longer to compile than to run. ASan finds a wild pointer anyway.
  list(APPEND kernel_flags -O0 -fno-sanitize=null,pointer-overflow
    --param=asan-instrumentation-with-call-threshold=0)
endif()
add_custom_command(OUTPUT ${identity}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${identity} "-DFILES=${sources};${headers}"
    "-DKERNEL_FLAGS=${kernel_flags}" -DPROCESSOR=${CMAKE_SYSTEM_PROCESSOR}
    -P ${PROJECT_SOURCE_DIR}/cmake/compiler_identity.cmake
  DEPENDS ${sources} ${headers} ${PROJECT_SOURCE_DIR}/cmake/compiler_identity.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)

if(HB_NVRTC)
  set(nvrtc ${HB_NVRTC})
else()
  set(nvrtc libnvrtc.so) # in case it is installed later
endif()
set_source_files_properties(device/nvrtc.c PROPERTIES COMPILE_DEFINITIONS HBC_NVRTC="${nvrtc}")

# The tests of the rules link these objects, to reach what the shared library hides.
add_library(hbcore_objects OBJECT ${sources} ${identity})
target_include_directories(hbcore_objects PUBLIC . include PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hbcore_objects PUBLIC m ${CMAKE_DL_LIBS} Threads::Threads)

add_library(hbcore SHARED)
target_link_libraries(hbcore PRIVATE hbcore_objects)
target_include_directories(hbcore PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(hbcore PROPERTIES SOVERSION 2)

install(TARGETS hbcore EXPORT hbimage INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)
