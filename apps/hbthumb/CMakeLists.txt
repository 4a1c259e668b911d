add_executable(hbthumb main.c sets.c)
target_link_libraries(hbthumb PRIVATE batch)
install(TARGETS hbthumb)
