# The libraries that libhbimage loads on first use, which auditwheel therefore cannot see. Each lies
# beside it as hbimage-SONAME, so that the loader never confuses it with the system's or Pillow's.
# libheif, which writes AVIF, stays with the system, since Debian's links x265, under the GPL.
function(hb_bundle name version source)
  add_library(bundled_${name} MODULE ${source})
  set_target_properties(bundled_${name} PROPERTIES
    PREFIX hbimage-lib OUTPUT_NAME ${name} SUFFIX .so.${version} INSTALL_RPATH "$ORIGIN")
  target_link_libraries(bundled_${name} PRIVATE ${ARGN})
  install(TARGETS bundled_${name} LIBRARY DESTINATION hbimage/lib COMPONENT python)
  set(sonames "${sonames} lib${name}.so.${version}" PARENT_SCOPE)
endfunction()

# These only depend on the real library. auditwheel copies that in, and dlsym searches it too.
file(CONFIGURE OUTPUT empty.c CONTENT "")
hb_bundle(aom 3 empty.c -Wl,--no-as-needed -l:libaom.so.3)
hb_bundle(de265 0 empty.c -Wl,--no-as-needed -l:libde265.so.0)
hb_bundle(gif 7 empty.c -Wl,--no-as-needed -l:libgif.so.7)
hb_bundle(sndfile 1 empty.c -Wl,--no-as-needed -l:libsndfile.so.1)

hb_bundle(tiff 6 tiff.c -Wl,--whole-archive -l:libtiff.a -Wl,--no-whole-archive
  deflate jpeg lzma m webp z zstd)
target_link_options(bundled_tiff PRIVATE
  LINKER:--wrap=TIFFInitJBIG,--wrap=TIFFInitLERC,--wrap=stderr
  LINKER:--gc-sections,-Bsymbolic,--no-undefined
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/tiff.map)

set_property(SOURCE ${PROJECT_SOURCE_DIR}/imageio/io/lazy_library.c TARGET_DIRECTORY hbimage
  PROPERTY COMPILE_DEFINITIONS HBI_BUNDLED="${sonames}")
