# A target is linked with libFuzzer under HB_FUZZ, and otherwise into a suite that replays its
# seeds. It compiles the parser itself, so that fuzzing needs no codec and no kernel. This sets
# `program` to its name.
function(hb_add_fuzz_target name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE parser)
  if(HB_FUZZ)
    set(program fuzz_${name})
    add_executable(${program} fuzz_${name}.c)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
  else()
    set(program test_parser_${name})
    hb_add_suite(parser_${name} SOURCES fuzz_${name}.c test_${name}.c LIBRARIES replay)
  endif()
  target_link_libraries(${program} PRIVATE parser_headers)
  if(parser)
    # clang-tidy would check a file once for each time that it is compiled, and misjudge the second.
    add_library(${program}_objects OBJECT ${parser})
    set_target_properties(${program}_objects PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    target_link_libraries(${program}_objects PRIVATE $<TARGET_PROPERTY:${program},LINK_LIBRARIES>)
    target_sources(${program} PRIVATE $<TARGET_OBJECTS:${program}_objects>)
  endif()
  set(program ${program} PARENT_SCOPE)
endfunction()

add_library(parser_headers INTERFACE)
target_link_libraries(parser_headers INTERFACE hbcore m)
foreach(folder apps/batch apps/common imageio imageio/arrays imageio/include pipelines/include)
  target_include_directories(parser_headers INTERFACE ${PROJECT_SOURCE_DIR}/${folder})
endforeach()

if(NOT HB_FUZZ)
  add_library(replay STATIC replay.c)
  target_link_libraries(replay PRIVATE test_support)
endif()

hb_add_fuzz_target(language)
hb_add_fuzz_target(lists apps/batch/inputs/list_file.c)
hb_add_fuzz_target(npy imageio/arrays/npy.c)
hb_add_fuzz_target(sizes imageio/image/geometry.c imageio/image/size.c)
hb_add_fuzz_target(weights imageio/arrays/weights_headings.c imageio/arrays/weights_text.c)

# The entropy decoder is compared with libjpeg, which also writes the suite's files.
find_package(JPEG REQUIRED)
set(entropy bands.c decoder.c delivery.c lanes.c lookups.c states.c window.c)
list(TRANSFORM entropy PREPEND imageio/codecs/jpeg/entropy/)
hb_add_fuzz_target(entropy ${entropy} tests/fuzz/entropy_oracle.c
  imageio/io/source.c imageio/io/streams.c imageio/io/temporary_file.c)
target_link_libraries(${program} PRIVATE JPEG::JPEG)
if(NOT HB_FUZZ)
  target_sources(${program} PRIVATE random_jpeg.c)
endif()

# PNG's fast path is compared with zlib and libpng.
find_package(PkgConfig REQUIRED)
pkg_check_modules(PNG_CODECS REQUIRED IMPORTED_TARGET libdeflate libisal libpng zlib)
set(png chunks.c deflate_header.c inflater.c rows.c unfilter.c)
list(TRANSFORM png PREPEND imageio/codecs/png/)
hb_add_fuzz_target(png ${png} tests/imageio/support/png_parts.c
  imageio/io/source.c imageio/io/streams.c imageio/io/temporary_file.c)
target_include_directories(${program} PRIVATE ../imageio/support)
target_link_libraries(${program} PRIVATE PkgConfig::PNG_CODECS)

pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
set(metadata exif.c exif_rules.c exif_selection.c iptc.c metadata.c metering.c photoshop.c
  previews.c selection.c text.c xmp.c xmp_rules.c xmp_selection.c)
list(TRANSFORM metadata PREPEND imageio/metadata/)
hb_add_fuzz_target(metadata ${metadata}
  imageio/io/source.c imageio/io/streams.c imageio/io/temporary_file.c)
target_link_libraries(${program} PRIVATE PkgConfig::EXPAT)

set(heif av1_headers.c bits.c boxes.c colouring.c hevc_headers.c items.c layer.c picture.c tracks.c)
list(TRANSFORM heif PREPEND imageio/codecs/heif/)
hb_add_fuzz_target(heif ${heif} imageio/image/image.c imageio/image/options.c
  imageio/image/orientation.c imageio/metadata/metadata.c pipelines/pictures.c
  imageio/io/source.c imageio/io/streams.c imageio/io/temporary_file.c)

# giflib parses a GIF's records, and is loaded on first use here too.
set(bitmaps bitmap/bmp.c bitmap/bmp_runs.c bitmap/decoder.c bitmap/netpbm.c bitmap/palette.c
  bitmap/pixels.c bitmap/tga.c gif/decoder.c gif/lzw.c gif/records.c expansions.c for_codecs.c
  in_place.c metadata_rules.c)
list(TRANSFORM bitmaps PREPEND imageio/codecs/)
hb_add_fuzz_target(bitmaps ${bitmaps} ${metadata} imageio/metadata/resolution.c
  imageio/image/image.c imageio/image/options.c imageio/io/lazy_library.c pipelines/pictures.c
  imageio/io/source.c imageio/io/streams.c imageio/io/temporary_file.c)
target_link_libraries(${program} PRIVATE PkgConfig::EXPAT)
