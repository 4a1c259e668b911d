target_sources(hbimage PRIVATE av1.c av1_headers.c av1_planes.c bands.c bits.c boxes.c
  colouring.c decoder.c encoder.c hevc.c hevc_headers.c items.c layer.c metadata.c picture.c
  tracks.c)
# GCC vectorises its loops only at this level.
set_source_files_properties(colouring.c TARGET_DIRECTORY hbimage PROPERTIES COMPILE_OPTIONS -O3)
