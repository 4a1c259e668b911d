/* The two small pipelines that serve measured noise. Neither has enough work for a matrix unit. */
#include "denoise.h"

void noise_patches_in_vectors(hbc_schedule *schedule) {
    int rows = float_lanes(schedule) / 2, views = hbc_constant(schedule, "views");
    hbc_stage *out = tiled(schedule, "out", "u, v", rows, 16);
    hbc_compute_at(tiled(schedule, "plane", "c, s, k", views, 16, 3), out, "n");
    hbc_compute_at(tiled(schedule, "columns", "u, s", rows, 16), out, "c");
}

static void inline_pairs(hbc_schedule *schedule) {
    inline_all(schedule, "place, bend, likeness, weight");
}

void denoise_coarse_in_vectors(hbc_schedule *schedule) {
    int lanes = float_lanes(schedule), colours = hbc_constant(schedule, "colours");
    inline_pairs(schedule);
    hbc_stage *cell = tiled(schedule, "cell", "k", colours);
    hbc_reorder(cell, "i, j, k");
    hbc_split(cell, "s", "whole", "each", 8);
    hbc_unroll(cell, "each");
    hbc_parallel(cell, "i");
    hbc_compute_at(tiled(schedule, "column", "x, k", 16, hbc_constant(schedule, "channels")), cell,
                   "i");
    tiled(schedule, "mean", "c, j, k", colours, lanes, colours);
    tiled(schedule, "gain", "j", lanes);
    hbc_parallel(tiled(schedule, "blotch", "c, j", colours, lanes), "i");
    tiled(schedule, "out", "e, j", 2, lanes);
}

void denoise_coarse_in_threads(hbc_schedule *schedule) {
    inline_pairs(schedule);
    inline_all(schedule, "column");
    hbc_schedule_plainly(schedule);
}
