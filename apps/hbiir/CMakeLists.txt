add_executable(hbiir main.c)
target_link_libraries(hbiir PRIVATE allocation batch m)
install(TARGETS hbiir)
