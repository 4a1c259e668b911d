add_executable(hbc array_files.c main.c options.c run.c source.c)
target_link_libraries(hbc PRIVATE allocation arguments hbi_files folders hbimage hbi_npy printable)
install(TARGETS hbc)
