find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(LCMS REQUIRED IMPORTED_TARGET lcms2)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp libwebpdemux)
# These load on first use, so the build needs only their headers.
pkg_check_modules(SNDFILE REQUIRED sndfile)
pkg_check_modules(HEIF libheif>=1.15 libde265 aom>=3)
pkg_check_modules(TIFF libtiff-4>=4.5)
find_path(GIF_INCLUDE_DIRS gif_lib.h)
set(GIF_FOUND ${GIF_INCLUDE_DIRS})
find_path(STB_INCLUDE_DIR stb_image_write.h PATH_SUFFIXES stb REQUIRED)

add_library(hbimage SHARED
  arrays/npy.c arrays/weights_file.c arrays/weights_headings.c arrays/weights_text.c
  codecs/absent.c codecs/converter.c codecs/decoder.c codecs/encoder.c codecs/expansions.c
  codecs/for_codecs.c codecs/format.c codecs/huffman.c codecs/in_place.c codecs/kept_metadata.c
  codecs/metadata_rules.c codecs/part.c
  colour/background.c colour/colour_space.c colour/default_cmyk.c colour/implied_profile.c
  colour/transfer.c
  image/budget.c image/colour.c image/geometry.c image/image.c image/options.c image/orientation.c
  image/size.c
  io/atomic_file.c io/lazy_library.c io/sink.c io/source.c io/streams.c io/temporary_file.c
  jobs/coded_sample.c jobs/denoise.c jobs/exact_sample.c jobs/files.c jobs/filter.c
  jobs/further_pictures.c jobs/sample.c jobs/thumbnail.c
  signal/npy_signal.c signal/passes.c signal/signal_file.c signal/signal_filter.c
  signal/wav_chunks.c signal/wav_length.c signal/wav_signal.c)
foreach(codec bitmap jpeg png webp)
  add_subdirectory(codecs/${codec})
endforeach()
foreach(codec gif heif tiff)
  string(TOUPPER ${codec} name)
  if(${name}_FOUND)
    add_subdirectory(codecs/${codec})
    target_include_directories(hbimage SYSTEM PRIVATE ${${name}_INCLUDE_DIRS})
  else()
    message(WARNING "There will be no ${name}, for lack of the headers in docs/installing.md")
  endif()
endforeach()
add_subdirectory(metadata)
set_target_properties(hbimage PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(hbimage PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/pipelines/include> PRIVATE .)
target_include_directories(hbimage SYSTEM PRIVATE ${SNDFILE_INCLUDE_DIRS} ${STB_INCLUDE_DIR})
target_link_libraries(hbimage PUBLIC hbcore
  PRIVATE hbi_pipelines JPEG::JPEG PNG::PNG PkgConfig::DEFLATE PkgConfig::EXPAT PkgConfig::ISAL
  PkgConfig::LCMS PkgConfig::WEBP ${CMAKE_DL_LIBS} m)

# libhbimage exports neither of these, so the apps link copies of their own.
add_library(hbi_files STATIC io/atomic_file.c io/temporary_file.c)
target_include_directories(hbi_files INTERFACE io)
target_link_libraries(hbi_files PUBLIC hbimage)
add_library(hbi_npy STATIC arrays/npy.c)
target_include_directories(hbi_npy INTERFACE arrays)
target_link_libraries(hbi_npy PUBLIC hbcore m)

# For a test that links the library's objects.
get_target_property(dependencies hbimage LINK_LIBRARIES)
add_library(hbimage_dependencies INTERFACE)
target_link_libraries(hbimage_dependencies INTERFACE ${dependencies})

install(TARGETS hbimage EXPORT hbimage)
install(DIRECTORY include/ ${PROJECT_SOURCE_DIR}/pipelines/include/ TYPE INCLUDE
  FILES_MATCHING PATTERN "hbimage*.h")
