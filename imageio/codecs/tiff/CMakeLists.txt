target_sources(hbimage PRIVATE blocks.c decoder.c directories.c handle.c lab.c layout.c samples.c
  unpacking.c)
# GCC vectorises loops of unknown length only at -O3, and clamps only if floats cannot trap.
set_source_files_properties(lab.c samples.c unpacking.c TARGET_DIRECTORY hbimage PROPERTIES
  COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3>;-fno-trapping-math")
