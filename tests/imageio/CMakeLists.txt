find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp libwebpdemux libwebpmux)
pkg_check_modules(LCMS REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_library(test_pictures STATIC support/attempts.c support/picture_files.c support/pictures.c
  support/sample_files.c support/tagged_files.c support/webp_files.c)
target_include_directories(test_pictures PUBLIC support ${PROJECT_SOURCE_DIR}/imageio)
target_link_libraries(test_pictures PUBLIC hbimage test_support JPEG::JPEG PNG::PNG
  PkgConfig::LCMS PkgConfig::WEBP)

foreach(topic abi accuracy alpha_and_light colour_tags convolution_fallback damage deep_jpeg depth
    endings geometry in_place jpeg kept_metadata metadata orientation png profiles public_files
    resizer resolution samples scratch webp)
  hb_add_suite(imageio_${topic} SOURCES test_${topic}.c LIBRARIES test_pictures)
endforeach()
hb_add_suite(imageio_files SOURCES test_files.c LIBRARIES test_pictures PkgConfig::STB)
