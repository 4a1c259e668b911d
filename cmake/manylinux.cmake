# Settings for the wheel of tools/build-wheel, which must run on other distributions. auditwheel
# copies in the shared libraries that it needs, but two are better linked statically.

add_library(newer_glibc_calls STATIC ${PROJECT_SOURCE_DIR}/python/wheel/arc4random.c)

# Makes the target that pkg_check_modules(PREFIX IMPORTED_TARGET ...) would otherwise make later.
# The other arguments are what the library needs. Its symbols are hidden, so that they cannot clash
# with another copy in the process.
function(hb_link_statically prefix file)
  find_library(HB_STATIC_${prefix} ${file} REQUIRED)
  add_library(PkgConfig::${prefix} INTERFACE IMPORTED GLOBAL)
  target_link_options(PkgConfig::${prefix} INTERFACE LINKER:--exclude-libs,${file},--gc-sections)
  target_link_libraries(PkgConfig::${prefix}
    INTERFACE ${HB_STATIC_${prefix}} newer_glibc_calls ${ARGN})
endfunction()

# auditwheel expects every system to have Expat, and slim container images do not.
hb_link_statically(EXPAT libexpat.a)
# The shared libarchive needs libxml2 and 32 MB of ICU for xar files, which hbprep never opens. The
# linker drops that code with the other unused sections.
hb_link_statically(ARCHIVE libarchive.a bz2 lz4 lzma nettle z zstd)
