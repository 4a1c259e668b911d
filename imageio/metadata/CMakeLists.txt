target_sources(hbimage PRIVATE exif.c kinds.c metadata.c photoshop.c previews.c resolution.c xmp.c)
