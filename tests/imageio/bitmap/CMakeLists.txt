add_library(test_bitmap_checks STATIC checks.c)
target_link_libraries(test_bitmap_checks PUBLIC test_pictures)
foreach(format bmp netpbm tga)
  hb_add_suite(imageio_${format} SOURCES test_${format}.c LIBRARIES test_bitmap_checks)
endforeach()

# giflib writes this suite's files.
find_package(GIF 5 REQUIRED)
hb_add_suite(imageio_gif SOURCES test_gif.c LIBRARIES test_bitmap_checks GIF::GIF)
add_dependencies(test_imageio_gif hbthumb)
