/* Gaussian blur in float64, as a plain sum over the sampled kernel. */
#ifndef REFERENCE_GAUSSIAN_H
#define REFERENCE_GAUSSIAN_H

#include "reference_image.h"

/* hbimage promises that a blur is within this many 8-bit levels, and has at least this PSNR. */
enum { BLUR_TOLERANCE = 1, BLUR_LEAST_DB = 55 };

/* Gives dense rows of interleaved channels, unrounded, in the picture's own range. Edges are
 * repeated. With 2 or 4 channels, colours are weighted by alpha, and are 0 where the blurred alpha
 * is. Release them with free(). NULL means that memory ran out. */
double *reference_gaussian(const hbi_image *in, double sigma);

#endif
