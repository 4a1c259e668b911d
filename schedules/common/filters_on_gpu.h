/* The shapes of the filters that the GPU schedules share. */
#ifndef FILTERS_ON_GPU_H
#define FILTERS_ON_GPU_H

#include "shorthand.h"

#include <stdio.h>

void biquad_in_threads(hbc_schedule *schedule);
void biquad_f64_in_threads(hbc_schedule *schedule);
void gaussian_in_threads(hbc_schedule *schedule);
void denoise_in_threads(hbc_schedule *schedule);
void convolve_in_threads(hbc_schedule *schedule);

void biquad_on_tensor_cores(hbc_schedule *schedule);
void gaussian_on_tensor_cores(hbc_schedule *schedule);
void denoise_on_tensor_cores(hbc_schedule *schedule);
void convolve_on_tensor_cores(hbc_schedule *schedule);

/* Readies the sum along `depth` for Tensor Cores, with operands of so many terms. */
static inline hbc_stage *in_bf16(hbc_stage *stage, const char *depth, int terms) {
    hbc_set_precision(stage, HBC_BF16, terms);
    hbc_vectorize(stage, depth, 16);
    return stage;
}

/* Makes a launch whose blocks are `rows` by `columns` tiles, along the loops so named. `outer` are
 * all the others. Neighbouring threads, or warps, are neighbours along `column`. */
static inline void launch_in_patches(hbc_stage *stage, const char *outer, const char *row,
                                     const char *column, int rows, int columns, bool by_warps) {
    char order[80];
    hbc_split(stage, row, "patch_row", "own_row", rows);
    hbc_split(stage, column, "patch_column", "own_column", columns);
    snprintf(order, sizeof order, "%s, patch_row, patch_column, own_row, own_column", outer);
    hbc_reorder(stage, order);
    snprintf(order, sizeof order, "%s, patch_row, patch_column", outer);
    hbc_gpu_blocks(stage, fused(stage, order, "block"));
    if (by_warps)
        hbc_store_in(stage, HBC_IN_FRAGMENTS);
    hbc_fuse(stage, "own_row", "own_column", "member");
    (by_warps ? hbc_gpu_warps : hbc_gpu_threads)(stage, "member");
}

/* Has a block of `owner` compute the stage into shared memory, sharing out the loop named. */
static inline void in_block(hbc_stage *stage, const char *loop, hbc_stage *owner, bool by_warps) {
    hbc_compute_at(stage, owner, "block");
    hbc_store_in(stage, HBC_IN_SHARED_MEMORY);
    if (by_warps)
        hbc_store_in(stage, HBC_IN_FRAGMENTS);
    (by_warps ? hbc_gpu_warps : hbc_gpu_threads)(stage, loop);
}

#endif
