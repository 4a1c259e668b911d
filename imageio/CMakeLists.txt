find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LCMS REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp libwebpdemux libwebpmux)
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

add_library(hbimage SHARED
  atomic_file.c
  bitmap_encoder.c
  blur.c
  cascade.c
  colour.c
  converter.c
  convolve.c
  damage.c
  decoder.c
  denoise.c
  encoder.c
  format.c
  framing.c
  further_pictures.c
  geometry.c
  image.c
  jpeg_decoder.c
  jpeg_encoder.c
  jpeg_failure.c
  jpeg_frame.c
  jpeg_metadata.c
  jpeg_rows.c
  jpeg_scans.c
  jpeg_source.c
  metadata.c
  metadata_rules.c
  npy.c
  npy_signal.c
  options.c
  orientation.c
  picture_reader.c
  png_decoder.c
  png_encoder.c
  png_metadata.c
  png_source.c
  preparer.c
  row_resizer.c
  signal_file.c
  signal_filter.c
  sink.c
  size.c
  source.c
  streams.c
  target.c
  temporary_file.c
  thumbnail.c
  wav_signal.c
  webp_decoder.c
  webp_encoder.c
  weights_file.c
  weights_text.c
  whole_jobs.c
  zero_phase.c)
set_target_properties(hbimage PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(hbimage PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/pipelines/include>)
target_include_directories(hbimage SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(hbimage PUBLIC hbcore
  PRIVATE hbi_pipelines JPEG::JPEG PNG::PNG PkgConfig::LCMS PkgConfig::SNDFILE
  PkgConfig::WEBP m)
# It loads these at run time, so building one app alone must build them too.
add_dependencies(hbimage kernels)

# For a test that links the library's objects.
get_target_property(dependencies hbimage LINK_LIBRARIES)
add_library(hbimage_dependencies INTERFACE)
target_link_libraries(hbimage_dependencies INTERFACE ${dependencies})

install(TARGETS hbimage EXPORT hbimage)
install(FILES include/hbimage.h ${PROJECT_SOURCE_DIR}/pipelines/include/hbimage_pipelines.h
  ${PROJECT_SOURCE_DIR}/pipelines/include/hbimage_filters.h TYPE INCLUDE)
