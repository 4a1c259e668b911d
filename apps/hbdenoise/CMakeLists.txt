add_executable(hbdenoise main.c)
target_link_libraries(hbdenoise PRIVATE batch)
install(TARGETS hbdenoise)
