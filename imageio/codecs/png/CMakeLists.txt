target_sources(hbimage PRIVATE chunks.c decoder.c deflate_blocks.c deflate_header.c deflater.c
  encoder.c filter.c inflater.c metadata.c paying_matches.c rows.c samples.c source.c strip.c text.c
  unfilter.c verify.c)
