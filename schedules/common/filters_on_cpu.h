/* The shapes of the filters that the processor's schedules share. */
#ifndef FILTERS_ON_CPU_H
#define FILTERS_ON_CPU_H

#include "shorthand.h"

void biquad_in_vectors(hbc_schedule *schedule);
void biquad_f64_in_vectors(hbc_schedule *schedule);
void gaussian_in_vectors(hbc_schedule *schedule);
void denoise_in_vectors(hbc_schedule *schedule);
void convolve_in_vectors(hbc_schedule *schedule);

void fine_across_in_vectors(hbc_schedule *schedule);
void fine_down_in_vectors(hbc_schedule *schedule);

void biquad_on_amx(hbc_schedule *schedule);
void gaussian_on_amx(hbc_schedule *schedule);
void denoise_on_amx(hbc_schedule *schedule);
void convolve_on_amx(hbc_schedule *schedule);

static inline int float_lanes(const hbc_schedule *schedule) {
    return hbc_vector_bytes(schedule) / (int)sizeof(float);
}

/* Makes the stage's sum along `depth` a product on AMX, with operands of so many terms. */
static inline hbc_stage *on_tiles(hbc_stage *stage, const char *depth, int terms) {
    hbc_set_precision(stage, HBC_BF16, terms);
    hbc_vectorize(stage, depth, 32);
    hbc_store_in(stage, HBC_IN_AMX_TILES);
    return stage;
}

#endif
