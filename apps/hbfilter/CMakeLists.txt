add_executable(hbfilter main.c)
target_link_libraries(hbfilter PRIVATE batch folders m)
install(TARGETS hbfilter)
