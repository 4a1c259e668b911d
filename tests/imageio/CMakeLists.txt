find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp libwebpdemux libwebpmux)
pkg_check_modules(LCMS REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)

add_library(test_pictures STATIC attempts.c pictures.c picture_files.c sample_files.c tagged_files.c
  webp_files.c)
target_include_directories(test_pictures PUBLIC . ${PROJECT_SOURCE_DIR}/imageio)
target_link_libraries(test_pictures PUBLIC hbimage test_support JPEG::JPEG PNG::PNG
  PkgConfig::LCMS PkgConfig::WEBP)

foreach(topic accuracy damage deep_jpeg depth endings geometry in_place jpeg metadata orientation
    png profiles samples shading webp)
  hb_add_suite(imageio_${topic} SOURCES test_${topic}.c LIBRARIES test_pictures)
endforeach()
foreach(topic colour_tags kept_metadata resolution)
  hb_add_suite(imageio_${topic} SOURCES test_${topic}.c LIBRARIES test_pictures)
endforeach()
hb_add_suite(imageio_files SOURCES test_files.c LIBRARIES test_pictures PkgConfig::STB)
hb_add_suite(imageio_public_files SOURCES test_public_files.c LIBRARIES test_pictures)
hb_add_suite(imageio_scratch SOURCES test_scratch.c LIBRARIES test_pictures)
