target_sources(hbimage PRIVATE exif.c exif_rules.c exif_selection.c iptc.c kinds.c metadata.c
  metering.c photoshop.c previews.c resolution.c selection.c text.c xmp.c xmp_rules.c
  xmp_selection.c)
