/* The inputs of denoise.hb, but for the picture. */
#ifndef HBI_DENOISE_TABLES_H
#define HBI_DENOISE_TABLES_H

#include "hbimage_filters.h"

enum { DENOISE_INPUTS = 11, LARGEST_DCT = 16 };

/* Matrices are dense at the pass's own size. */
typedef struct {
    int size;
    float basis[LARGEST_DCT * LARGEST_DCT], synthesis[LARGEST_DCT * LARGEST_DCT],
        window[LARGEST_DCT];
    float power[3 * LARGEST_DCT * LARGEST_DCT]; /* that each coefficient is compared with */
} DenoisePass;

typedef struct {
    int colours;
    float mix[3 * 3], overshoot;
    float no_nodes[3 * 2];
    DenoisePass threshold, wiener;
} DenoiseTables;

/* `format` needs only its channels and depth. */
DenoiseTables denoise_tables(const hbi_image *format, hbi_denoising denoising);
/* Fills all of `inputs` but the first. */
void denoise_arrays(DenoiseTables *tables, hbc_array inputs[DENOISE_INPUTS]);

#endif
