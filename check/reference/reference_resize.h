/* Resizing in float64, the yardstick for tests and benchmarks. It shares no code with the product,
 * so that one mistake cannot cancel itself. */
#ifndef REFERENCE_RESIZE_H
#define REFERENCE_RESIZE_H

#include "reference_image.h"

/* Gives dense rows of interleaved channels, unrounded, and clamped to 0..255 only at the end.
 * Release them with free(). NULL means that memory ran out. */
double *reference_resize(const hbi_image *in, const hbi_resize_plan *plan);
/* The same, for all of `in`. */
double *reference_resize_whole(const hbi_image *in, int width, int height, hbi_filter filter);

/* What an hbi_fine_resizer should give, unrounded, in the picture's own range. */
double *reference_fine_resize(const hbi_image *in, const hbi_fine_plan *plan);

#endif
