target_sources(hbimage PRIVATE decoder.c lzw.c records.c)
