/* How a picture's noise varies with brightness. */
#ifndef HBI_DENOISE_BRIGHTNESS_H
#define HBI_DENOISE_BRIGHTNESS_H

#include "denoise/patches.h"

/* The log of a factor on the noise's variance, at the middles of equal ranges of levels. */
typedef struct {
    float at[HBI_NOISE_TONES];
    int first, last; /* the darkest and the brightest range that had a floor */
} Curve;

typedef struct {
    float floor_quantile;
    float steepest;         /* the most that the curve changes from one range to the next */
    float neighbours_share; /* what a range counts for in the next one's value */
} CurveRules;

/* Fits the floor of the readings' activities, by a curve whose mean over them is 0. This takes the
 * curve out of their activities, and puts the calmest first. */
Curve fit_curve(Readings *readings, CurveRules rules);
float curve_at(const Curve *curve, float level);

/* These two are for readings in that order. The first gives the size of a share of them, but enough
 * to judge by. The second counts those that are less than `margin` above a low quantile. */
int count_calmest(const Readings *readings, float share);
int count_near(const Readings *readings, float quantile, float margin);

#endif
