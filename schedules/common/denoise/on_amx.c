/* A task is a panel of the picture, which is denoised plane by plane. Rows of tiles slide down it
 * through rings. Each lane, and each column of a product, has a tile of its own. */
#include "denoise.h"

/* In one bf16 term, the level of a dark or bright area would leak into its detail. The inverse
 * transforms see only what is removed. */
enum { FORWARD_TERMS = 2 };

typedef struct {
    hbc_schedule *schedule;
    int lanes, step;
    int terms;         /* of the inverse transforms */
    hbc_stage *planes; /* the stage whose loop "c" holds the rings */
} Denoiser;

static hbc_stage *in_ring(const Denoiser *denoiser, hbc_stage *stage, hbc_stage *owner,
                          const char *loop) {
    hbc_compute_at(stage, owner, loop);
    hbc_store_at(stage, denoiser->planes, "c");
    return stage;
}

static hbc_stage *vertical(const Denoiser *denoiser, const char *name) {
    return on_tiles(tiled(denoiser->schedule, name, "u, b", 16, 16), "r", FORWARD_TERMS);
}

/* A horizontal transform, with what is done to each coefficient. */
static hbc_stage *horizontal(const Denoiser *denoiser, const char *name, const char *spectrum) {
    hbc_stage *sum = hbc_stage_named(denoiser->schedule, spectrum);
    hbc_inline(sum);
    hbc_stage *stage = tiled(denoiser->schedule, name, "v, b", 16, 16);
    hbc_set_precision(sum, HBC_BF16, FORWARD_TERMS);
    hbc_vectorize(sum, "s", 32);
    hbc_store_in(stage, HBC_IN_AMX_TILES);
    return stage;
}

static hbc_stage *inverse(const Denoiser *denoiser, const char *name, const char *loops,
                          const char *depth) {
    return on_tiles(tiled(denoiser->schedule, name, loops, 16, 16), depth, denoiser->terms);
}

/* `result` is the stage that adds up the pass's rows of tiles. */
static void schedule_threshold(const Denoiser *denoiser, hbc_stage *result) {
    hbc_schedule *schedule = denoiser->schedule;
    int lanes = denoiser->lanes;
    hbc_stage *dropped =
        in_ring(denoiser, horizontal(denoiser, "dropped1", "spectrum1"), result, "y");
    hbc_stage *across =
        in_ring(denoiser, tiled(schedule, "across1", "u, p, b", 2, 4, lanes), result, "y");
    in_ring(denoiser,
            tiled(schedule, "plane", "p, b, k", denoiser->step, lanes,
                  hbc_constant(schedule, "colours")),
            result, "y");
    hbc_compute_at(vertical(denoiser, "down1"), dropped, "a");
    in_ring(denoiser, tiled(schedule, "weight", "b", lanes), result, "y");
    hbc_vectorize(hbc_stage_named(schedule, "kept"), "v", 8);
    in_ring(denoiser, tiled(schedule, "share", "p, b, k", denoiser->step, lanes, 2), result, "y");
    hbc_compute_at(inverse(denoiser, "back1", "s, b", "v"), across, "u");
    in_ring(denoiser, inverse(denoiser, "up1", "r, b", "u"), result, "y");
    inline_all(schedule, "kept, blend, strip, removed1");
    copy_tables(schedule, "mix:2, window1:1, limit:3", false);
}

static void schedule_wiener(const Denoiser *denoiser) {
    hbc_schedule *schedule = denoiser->schedule;
    int lanes = denoiser->lanes;
    hbc_stage *across =
        in_ring(denoiser, tiled(schedule, "across2", "u, p, b", lanes / 4, 4, lanes),
                denoiser->planes, "y");
    hbc_compute_at(horizontal(denoiser, "dropped2", "spectrum2"), across, "u");
    hbc_compute_at(vertical(denoiser, "down2"), across, "a");
    hbc_compute_at(inverse(denoiser, "back2", "s, b", "v"), across, "u");
    in_ring(denoiser, inverse(denoiser, "up2", "r, b", "u"), denoiser->planes, "y");
    copy_tables(schedule, "window2:1, noise:3", false);

    inline_all(schedule, "variance, noisiness, removed2");
    hbc_stage *pair = tiled(schedule, "pair", "y, e, p, b", denoiser->step, 2, 2, lanes);
    schedule_threshold(denoiser, in_ring(denoiser, pair, across, "a"));
}

static hbc_stage *schedule_pixels(hbc_schedule *schedule, int step) {
    enum { TILES = 16 };
    int channels = hbc_constant(schedule, "channels");
    hbc_stage *out = tiled(schedule, "out", "x, k", TILES * step, channels);
    hbc_tile(out, "y", "x", hbc_parameter(schedule, "task_rows", 512),
             hbc_parameter(schedule, "task_columns", 1024) / (TILES * step));
    hbc_parallel(out, fused(out, "y_tile, x_tile", "task"));

    /* Tiles at an edge are made pixel by pixel, so these are no wider than a vector needs. */
    bool is_wide = float_lanes(schedule) == TILES;
    hbc_stage *pixels = tiled(schedule, "pixels", "p, k, b", step, channels, is_wide ? TILES : 8);
    hbc_compute_at(pixels, out, "task");
    hbc_pack(pixels, is_wide ? "y, b/16, p, k, b%16" : "y, b/8, p, k, b%8");
    inline_all(schedule, "mirrored, unclipped, mean");
    hbc_stage *cleaned = tiled(schedule, "cleaned", "p, k, b", 4, channels, TILES);
    hbc_compute_at(cleaned, out, "y");
    hbc_pack(cleaned, "y, b/16, k, p, b%16");
    return out;
}

void denoise_on_amx(hbc_schedule *schedule) {
    bool fast = hbc_constant(schedule, "fast");
    int lanes = float_lanes(schedule), step = hbc_constant(schedule, "step");
    Denoiser denoiser = {schedule, lanes, step, hbc_constant(schedule, "bits") == 8 ? 1 : 2};
    denoiser.planes = tiled(schedule, "removed", "y, p, b", step, fast ? 1 : lanes / 4, lanes);
    hbc_compute_at(denoiser.planes, schedule_pixels(schedule, step), "task");
    hbc_flush_denormals(schedule);
    inline_all(schedule, "angle, square, cosine, wave, blotch");
    hbc_compute_at(tiled(schedule, "gain", "b", lanes), denoiser.planes, "c");
    hbc_compute_at(tiled(schedule, "blotch_row", "p, b", step, lanes), denoiser.planes, "c");
    if (fast)
        schedule_threshold(&denoiser, denoiser.planes);
    else
        schedule_wiener(&denoiser);
}
