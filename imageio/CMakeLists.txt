find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(LCMS REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(SNDFILE REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp libwebpdemux libwebpmux)
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

add_library(hbimage SHARED
  atomic_file.c
  background.c
  bitmap_encoder.c
  blur.c
  budget.c
  cascade.c
  colour.c
  colour_space.c
  converter.c
  convolve.c
  damage.c
  decoder.c
  denoise.c
  encoder.c
  exif.c
  format.c
  framing.c
  further_pictures.c
  geometry.c
  image.c
  implied_profile.c
  in_place.c
  jpeg_audit.c
  jpeg_coding.c
  jpeg_decoder.c
  jpeg_encoder.c
  jpeg_ending.c
  jpeg_extras.c
  jpeg_failure.c
  jpeg_frame.c
  jpeg_metadata.c
  jpeg_previews.c
  jpeg_rows.c
  jpeg_scans.c
  jpeg_smoothing.c
  jpeg_source.c
  kept_metadata.c
  metadata.c
  metadata_rules.c
  npy.c
  npy_signal.c
  options.c
  orientation.c
  photoshop.c
  picture_reader.c
  pipe_copy.c
  png_audit.c
  png_decoder.c
  png_encoder.c
  png_metadata.c
  png_source.c
  png_text.c
  preparer.c
  press.c
  previews.c
  resolution.c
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
  transfer.c
  wav_chunks.c
  wav_length.c
  wav_signal.c
  webp_decoder.c
  webp_encoder.c
  webp_metadata.c
  webp_quality.c
  webp_source.c
  weights_file.c
  weights_headings.c
  weights_text.c
  whole_jobs.c
  xmp.c
  zero_phase.c)
set_target_properties(hbimage PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(hbimage PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/pipelines/include>)
target_include_directories(hbimage SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_link_libraries(hbimage PUBLIC hbcore
  PRIVATE hbi_pipelines JPEG::JPEG PNG::PNG PkgConfig::EXPAT PkgConfig::LCMS
  PkgConfig::SNDFILE PkgConfig::WEBP m)

# For a test that links the library's objects.
get_target_property(dependencies hbimage LINK_LIBRARIES)
add_library(hbimage_dependencies INTERFACE)
target_link_libraries(hbimage_dependencies INTERFACE ${dependencies})

install(TARGETS hbimage EXPORT hbimage)
install(FILES include/hbimage.h ${PROJECT_SOURCE_DIR}/pipelines/include/hbimage_pipelines.h
  ${PROJECT_SOURCE_DIR}/pipelines/include/hbimage_filters.h TYPE INCLUDE)
