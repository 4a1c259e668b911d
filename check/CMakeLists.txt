# Everything here needs only the C library, so that it builds on a bare GPU host.
if(HB_CORE_ONLY)
  add_subdirectory(${PROJECT_SOURCE_DIR}/apps/common common)
endif()

# The float64 references take only types from the product.
file(GLOB references CONFIGURE_DEPENDS reference/*.c)
add_library(reference STATIC ${references})
target_include_directories(reference PUBLIC reference
  ${PROJECT_SOURCE_DIR}/hbcore/include ${PROJECT_SOURCE_DIR}/pipelines/include)
target_link_libraries(reference PRIVATE m)

# Workloads build their tables with functions that libhbimage does not export, so this library holds
# the pipelines' objects. A program that links it must not also link the shared libhbimage.
file(GLOB workloads CONFIGURE_DEPENDS workloads/*.c)
add_library(hbcheck STATIC job.c machine.c oracle.c peer.c system.c timing.c ${workloads}
  ${PROJECT_SOURCE_DIR}/imageio/io/atomic_file.c)
target_include_directories(hbcheck PUBLIC . ${PROJECT_SOURCE_DIR}/pipelines
  PRIVATE ${PROJECT_SOURCE_DIR}/imageio/io ${PROJECT_SOURCE_DIR}/imageio/include)
target_link_libraries(hbcheck PUBLIC allocation hbi_pipelines reference)
target_compile_definitions(hbcheck INTERFACE
  HB_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")
