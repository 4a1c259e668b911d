/* Convolution in float64, straight from its definition. */
#ifndef REFERENCE_CONVOLUTION_H
#define REFERENCE_CONVOLUTION_H

#include "hbimage_filters.h"

/* One sample of the result, unrounded, and for integers clamped to their range. `in` is height x
 * width x channels. */
double reference_convolved(const hbc_array *in, const hbi_convolution *convolution, int64_t y,
                           int64_t x, int channel);
double reference_sample(const hbc_array *array, int64_t y, int64_t x, int channel);

#endif
