/* Exact JPEG pixels. They are made strip by strip between the steps of a serial decoder, so only
 * the vector schedules have entries for them, and none starts a thread. */
#ifndef SCHEDULES_RECONSTRUCT_H
#define SCHEDULES_RECONSTRUCT_H

#include "shorthand.h"

#define JPEG_IDCT "jpeg_idct: scaled, tall.v, wide.u, level, doubt.r, out.by"
#define JPEG_COLOUR "jpeg_colour: u, v, out.c"

void jpeg_idct_in_vectors(hbc_schedule *schedule);
void jpeg_colour_in_vectors(hbc_schedule *schedule);

#endif
