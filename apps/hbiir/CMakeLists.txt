add_executable(hbiir main.c)
target_link_libraries(hbiir PRIVATE batch m)
install(TARGETS hbiir)
