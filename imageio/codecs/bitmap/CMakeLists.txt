target_sources(hbimage PRIVATE bmp.c bmp_runs.c decoder.c encoder.c netpbm.c palette.c pixels.c
  tga.c)
