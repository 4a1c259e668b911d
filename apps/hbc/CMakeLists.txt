add_library(npy STATIC ${PROJECT_SOURCE_DIR}/imageio/npy.c)
target_include_directories(npy INTERFACE ${PROJECT_SOURCE_DIR}/imageio)
target_link_libraries(npy PUBLIC hbcore PRIVATE m)

add_executable(hbc array_files.c main.c options.c run.c source.c)
target_link_libraries(hbc PRIVATE allocation arguments atomic_file folders hbimage npy printable)
install(TARGETS hbc)
