/* One second-order section, sample by sample, starting at rest. */
#ifndef REFERENCE_BIQUAD_H
#define REFERENCE_BIQUAD_H

#include "hbimage_filters.h"

/* Filters in float64. */
void reference_biquad(const hbi_section *section, const float *in, double *out, size_t count);
/* The usual loop: transposed direct form II, with coefficients and state in f32. */
void serial_biquad(const hbi_section *section, const float *in, float *out, size_t count);

/* How far an output may be from the exact one. */
typedef struct {
    double relative, absolute; /* the first is over the largest exact sample */
} BiquadBound;

/* Fills `exact` for channels that lie end to end, and gives the bound that hbimage promises: twice
 * the error of the usual loop, or 1e-5 of the peak if that is more. It is 0 without memory. */
BiquadBound reference_biquad_bound(const hbi_section *section, const float *in, double *exact,
                                   size_t channels, size_t frames);

/* The largest difference of any sample, over the largest exact one. NaN counts as infinity. */
double reference_relative_error(const float *signal, const double *exact, size_t count);

#endif
