/* The inputs of denoise.hb and denoise_coarse.hb, but for the picture. */
#ifndef HBI_DENOISE_TABLES_H
#define HBI_DENOISE_TABLES_H

#include "hbimage_filters.h"

enum { NODES_INPUT = 7, DENOISE_INPUTS, COARSE_INPUTS = 5, LARGEST_DCT = HBI_NOISE_FREQUENCIES };

/* A normal's tail averages 0.8 sigma beyond its middle, and 0.5 beyond a point one sigma out. */
#define OVERSHOOT_IN_SIGMAS 0.7

/* An orthonormal DCT, by frequency and place. */
void fill_dct(float *matrix, int size);

/* The powers are dense at the pass's own size. */
typedef struct {
    int size;
    float window[LARGEST_DCT];
    float power[3 * LARGEST_DCT * LARGEST_DCT]; /* that each coefficient is compared with */
} DenoisePass;

typedef struct {
    int colours;
    float mix[3 * 3], overshoot;
    float no_nodes[3 * 2];
    DenoisePass threshold, wiener;
    float strictness[3], by_brightness[HBI_NOISE_TONES], knots_a_level; /* for measured noise */
} DenoiseTables;

/* `format` needs only its channels and depth. */
DenoiseTables denoise_tables(const hbi_image *format, hbi_denoising denoising);
/* Each fills all of `inputs` but the first. The nodes are those that change nothing. */
void denoise_arrays(DenoiseTables *tables, hbc_array inputs[DENOISE_INPUTS]);
void coarse_arrays(DenoiseTables *tables, hbc_array inputs[COARSE_INPUTS]);

#endif
