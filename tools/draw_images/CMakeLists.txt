add_executable(draw_images draw_images.c)
target_link_libraries(draw_images PRIVATE hbimage reference m)
