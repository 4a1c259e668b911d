target_sources(hbimage PRIVATE decoder.c encoder.c)
