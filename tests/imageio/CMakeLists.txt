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

function(hb_add_imageio_suites room)
  foreach(topic IN LISTS ARGN)
    hb_add_suite(imageio_${topic} SOURCES ${room}/test_${topic}.c LIBRARIES test_pictures)
  endforeach()
endfunction()

hb_add_imageio_suites(codecs damage deep_jpeg depth endings files in_place jpeg png png_writing
  public_files webp)
foreach(room bitmap heif metadata tiff writing)
  add_subdirectory(${room})
endforeach()
hb_add_imageio_suites(jobs accuracy alpha_and_light coded_samples geometry samples scratch)
foreach(suite fold fold_emulated)
  hb_add_suite(imageio_${suite} SOURCES jobs/test_fold.c LIBRARIES test_pictures)
  target_compile_definitions(test_imageio_${suite} PRIVATE
    IS_EMULATED_SUITE=$<STREQUAL:${suite},fold_emulated>)
endforeach()
hb_add_imageio_suites(library abi convolution_fallback resizer)
target_link_libraries(test_imageio_files PRIVATE PkgConfig::STB)

# These call what the library does not export, so they link its objects. The linker lets
# support/fast_paths.c stand between the JPEG reader and its fast paths.
add_library(test_fast_paths OBJECT support/fast_paths.c)
target_link_libraries(test_fast_paths PUBLIC test_pictures hbimage_dependencies)
foreach(call hbi_can_reconstruct hbi_entropy_finish hbi_entropy_new hbi_entropy_read_band
    hbi_reconstruction_finish)
  target_link_options(test_fast_paths INTERFACE LINKER:--wrap=${call})
endforeach()
foreach(topic jpeg_coefficients jpeg_doubts jpeg_pixels)
  hb_add_suite(imageio_${topic} SOURCES codecs/test_${topic}.c $<TARGET_OBJECTS:hbimage>
    LIBRARIES test_fast_paths hbi_pipelines)
endforeach()
target_sources(test_imageio_jpeg_coefficients PRIVATE ../fuzz/random_jpeg.c)
target_include_directories(test_imageio_jpeg_coefficients PRIVATE ../fuzz)

hb_add_suite(imageio_png_fast_path
  SOURCES codecs/test_png_fast_path.c support/png_parts.c $<TARGET_OBJECTS:hbimage>
  LIBRARIES test_pictures hbi_pipelines hbimage_dependencies)
target_link_options(test_imageio_png_fast_path PRIVATE
  LINKER:--wrap=hbi_png_rows_start LINKER:--wrap=hbi_png_source_pass_chunks)
