hb_add_imageio_suites(. jpeg_tables lossless)
if(HEIF_FOUND)
  hb_add_imageio_suites(. avif_writing)
endif()

# libhbimage exports none of these.
set(deflate huffman.c png/deflate_blocks.c png/paying_matches.c)
list(TRANSFORM deflate PREPEND ${PROJECT_SOURCE_DIR}/imageio/codecs/)
hb_add_suite(imageio_deflate SOURCES test_deflate.c ${deflate} LIBRARIES test_pictures m)
