# The library loads libtiff on first use, but these suites link it, to write their files.
pkg_check_modules(LIBTIFF REQUIRED IMPORTED_TARGET libtiff-4)
add_library(test_tiff_files STATIC tiff_files.c)
target_link_libraries(test_tiff_files PUBLIC test_pictures PkgConfig::LIBTIFF m)
foreach(topic tiff_damage tiff_directories tiff_pixels)
  hb_add_suite(imageio_${topic} SOURCES test_${topic}.c LIBRARIES test_tiff_files)
  add_dependencies(test_imageio_${topic} hbthumb)
endforeach()
