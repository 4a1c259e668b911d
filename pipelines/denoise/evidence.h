/* What the calmest patches of a picture show of its noise. */
#ifndef HBI_DENOISE_EVIDENCE_H
#define HBI_DENOISE_EVIDENCE_H

#include "denoise/brightness.h"

enum { LUMA, PLANES = 3 };

/* This keeps ratios finite. It is about the rounding of 16 bits, in 8-bit levels. */
#define LEAST_VARIANCE 1e-5f

/* A plane's mean variance in four rings of frequencies. */
typedef struct {
    float low, middle, high, outer;
} Rings;

typedef struct {
    Spectrum spectrum; /* as it would be where the curve is 0 */
    Rings rings[PLANES];
    Curve curve;
    float mean_gain;   /* of that curve, in those patches */
    float slant;       /* the root of the mean square */
    float plain_share; /* of all patches: those that are little busier than the calm ones */
    float blockiness;
    int patch_count;
    bool is_print;
} Evidence;

/* There must be a reading. This reorders them, and takes the curve out of their activities. */
bool gather_noise_evidence(hbi_worker *worker, Readings *readings, Evidence *found,
                           hbc_error *error);

#endif
