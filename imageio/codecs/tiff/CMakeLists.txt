# Only libtiff's headers are needed, since it is loaded on first use.
pkg_check_modules(LIBTIFF REQUIRED libtiff-4>=4.5)
target_include_directories(hbimage SYSTEM PRIVATE ${LIBTIFF_INCLUDE_DIRS})
target_sources(hbimage PRIVATE blocks.c decoder.c directories.c handle.c layout.c samples.c)
# GCC vectorises loops of unknown length only at -O3.
set_source_files_properties(samples.c TARGET_DIRECTORY hbimage PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
