target_sources(hbimage PRIVATE decoder.c encoder.c quality.c source.c strip.c)
