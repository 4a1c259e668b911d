/* What the calmest patches of a picture show of its noise. */
#ifndef HBI_DENOISE_EVIDENCE_H
#define HBI_DENOISE_EVIDENCE_H

#include "denoise/brightness.h"

/* This keeps ratios finite. It is about the rounding of 16 bits, in 8-bit levels. */
#define LEAST_VARIANCE 1e-5f

/* A plane's mean variance in four rings of frequencies. */
typedef struct {
    float low, middle, high, outer;
} Rings;

/* Luma's highest frequencies, in the patches that have least there. */
typedef struct {
    Curve curve;
    float variance;  /* at the very highest, where the curve is 0 */
    float fall;      /* the variance just below those, over that */
    bool is_a_floor; /* Enough patches have about the same. */
} Corner;

/* All but the corner is from the patches that are calmest at middle frequencies. */
typedef struct {
    Spectrum spectrum; /* as it would be where the curve is 0 */
    Rings rings[PLANES];
    Curve curve;
    Corner corner;
    float mean_gain, mean_corner_gain; /* of the two curves, in those patches */
    float slant;                       /* the root of the mean square */
    float lines;       /* luma's low frequencies along its stronger axis, over those off the axes */
    float plain_share; /* of all patches: those that are little busier than the calm ones */
    float blockiness;
    float patch_count; /* as if none overlapped */
    bool is_drawn;     /* they hold print, or points such as stars */
} Evidence;

/* There must be a reading. This reorders them, and changes their activities. */
bool gather_noise_evidence(hbi_worker *worker, Readings *readings, Evidence *found,
                           hbc_error *error);

#endif
