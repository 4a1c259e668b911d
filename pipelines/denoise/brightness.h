/* How a picture's noise varies with brightness. */
#ifndef HBI_DENOISE_BRIGHTNESS_H
#define HBI_DENOISE_BRIGHTNESS_H

#include "denoise/patches.h"

/* The log of a factor on the noise's variance, at the middles of equal ranges of levels. */
typedef struct {
    float at[HBI_NOISE_TONES];
} Curve;

/* The curve's mean over the readings is 0. This reorders them. */
Curve fit_curve(Readings *readings);
float curve_at(const Curve *curve, float level);

void put_calmest_first(Readings *readings);

#endif
