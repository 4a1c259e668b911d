add_executable(hbfilter main.c)
target_link_libraries(hbfilter PRIVATE batch folders printable m)
install(TARGETS hbfilter)
