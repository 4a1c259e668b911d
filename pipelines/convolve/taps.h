/* The inputs of convolve.hb, but for the picture. */
#ifndef HBI_TAPS_H
#define HBI_TAPS_H

#include "hbimage_filters.h"

enum { CONVOLVE_INPUTS = 7, TAPS_INPUT = 1 };

typedef struct {
    float *values; /* release them with free() */
    int up, rows, columns;
    int32_t top, left;
    float gains[2 * 2];
    int32_t smooths; /* every phase keeps the sign of a flat picture, and adds no noise to it */
    int32_t bleeds;  /* see convolve.hb */
} PhaseTaps;

/* `values` is NULL if memory runs out. */
PhaseTaps phase_taps(const hbi_weights *kernel, int up);
/* See evens_phases in hbi_convolution. */
void even_out_phases(PhaseTaps *taps);
/* Fills all of `inputs` but the first. */
void convolve_arrays(PhaseTaps *taps, hbc_array inputs[CONVOLVE_INPUTS]);

#endif
