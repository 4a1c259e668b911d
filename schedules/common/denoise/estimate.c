/* The two small pipelines that serve measured noise. Neither has enough work for a matrix unit. */
#include "denoise.h"

/* Each transform has its whole matrix in a tile, so that the compiler can factor it. */
void noise_patches_in_vectors(hbc_schedule *schedule) {
    int lanes = float_lanes(schedule);
    inline_all(schedule, "angle, square, cosine, wave, tap, step");
    hbc_stage *out = tiled(schedule, "out", "v, u", 17, lanes);
    hbc_inline(tiled(schedule, "spectrum", "s", 16));
    hbc_stage_copy(schedule, "in", "planar", "n, r, s, k");
    hbc_stage *planar = tiled(schedule, "planar", "s, k", 16, 3);
    hbc_pack(planar, "n, k, r, s");
    hbc_compute_at(planar, out, "n");
    hbc_stage_copy(schedule, "mix", "mix_copy", "c, k");
    hbc_stage *stages[] = {
        tiled(schedule, "plane", "r, s, k", 2, 16, 3),
        tiled(schedule, "columns", "u, s, r", 16, lanes, 16),
        tiled(schedule, "down", "i, line, t", 8, 8, 4),
        tiled(schedule, "across", "line, i, t", 2, 8, 4),
        tiled(schedule, "steps", "j, line", 16, 8),
    };
    for (size_t i = 0; i < HBC_COUNT(stages); i++)
        hbc_compute_at(stages[i], out, "c");
}

static void inline_pairs(hbc_schedule *schedule) {
    inline_all(schedule, "place, bend, likeness, weight");
}

void denoise_coarse_in_vectors(hbc_schedule *schedule) {
    int lanes = float_lanes(schedule), colours = hbc_constant(schedule, "colours");
    inline_pairs(schedule);
    copy_tables(schedule, "mix:2, strictness:1, by_brightness:1", false);
    hbc_stage *cell = tiled(schedule, "cell", "k, s", colours, 8);
    hbc_reorder(cell, "i, j, k");
    hbc_parallel(cell, "i");
    int channels = hbc_constant(schedule, "channels");
    hbc_compute_at(tiled(schedule, "column", "x, k", 2 * lanes, channels), cell, "i");
    tiled(schedule, "mean", "c, j, k", colours, lanes, colours);
    tiled(schedule, "gain", "j", lanes);
    hbc_vectorize(hbc_stage_named(schedule, "likeness"), "c", colours);
    hbc_parallel(tiled(schedule, "blotch", "c, j", colours, lanes), "i");
    tiled(schedule, "out", "e, j", 2, lanes);
}

void denoise_coarse_in_threads(hbc_schedule *schedule) {
    inline_pairs(schedule);
    inline_all(schedule, "column");
    hbc_schedule_plainly(schedule);
}
