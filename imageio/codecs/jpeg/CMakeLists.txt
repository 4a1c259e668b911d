target_sources(hbimage PRIVATE blocks.c coding.c coefficients.c decoder.c encoder.c ending.c
  entropy/bands.c entropy/decoder.c entropy/delivery.c entropy/lanes.c entropy/lookups.c
  entropy/states.c entropy/window.c extras.c failure.c frame.c metadata.c pixels.c previews.c rows.c
  scan_writer.c scans.c smoothing.c source.c start.c strip.c transformer.c verify.c)
