/* A task is a panel of the picture, which is denoised plane by plane. Rows of tiles slide down it
 * through rings. Each lane has a tile of its own, so every product broadcasts its weights. */
#include "denoise.h"

/* On AMX. In one bf16 term, the level of a dark or bright area would leak into its detail. The
 * inverse transforms see only what is removed. */
enum { FORWARD_TERMS = 2 };

typedef struct {
    hbc_schedule *schedule;
    int lanes, step, terms; /* `terms` is of the inverse transforms, and 0 without AMX */
    int frequencies;        /* of a product's tile; it has twice as many accumulators */
    hbc_stage *planes;      /* the stage whose loop "c" holds the rings */
} Denoiser;

static hbc_stage *in_ring(const Denoiser *denoiser, hbc_stage *stage, hbc_stage *owner,
                          const char *loop) {
    hbc_compute_at(stage, owner, loop);
    hbc_store_at(stage, denoiser->planes, "c");
    return stage;
}

/* A vertical transform. `shared` is the loop whose values share their weights in vectors. */
static hbc_stage *vertical(const Denoiser *denoiser, const char *name, const char *shared) {
    if (denoiser->terms)
        return on_tiles(tiled(denoiser->schedule, name, "u, b", 16, 16), "r", FORWARD_TERMS);
    hbc_stage *stage =
        tiled(denoiser->schedule, name, "u, b", denoiser->frequencies, denoiser->lanes);
    hbc_vectorize(stage, shared, 2);
    return stage;
}

/* A horizontal transform, with what is done to each coefficient. */
static hbc_stage *horizontal(const Denoiser *denoiser, const char *name, const char *spectrum,
                             int rows) {
    hbc_stage *sum = hbc_stage_named(denoiser->schedule, spectrum);
    hbc_inline(sum);
    if (denoiser->terms) {
        hbc_stage *stage = tiled(denoiser->schedule, name, "v, b", 16, 16);
        hbc_set_precision(sum, HBC_BF16, FORWARD_TERMS);
        hbc_vectorize(sum, "s", 32);
        hbc_store_in(stage, HBC_IN_AMX_TILES);
        return stage;
    }
    hbc_split(sum, "s", "shift", "phase", rows > 1 ? denoiser->step : 8);
    return tiled(denoiser->schedule, name, "u, v, b", rows, denoiser->frequencies, denoiser->lanes);
}

/* An inverse transform. In vectors it is part of the stage that adds up the overlapping tiles. */
static void inverse(const Denoiser *denoiser, const char *name, const char *loops,
                    const char *depth, hbc_stage *owner, const char *loop) {
    if (!denoiser->terms) {
        inline_all(denoiser->schedule, name);
        return;
    }
    hbc_stage *stage =
        on_tiles(tiled(denoiser->schedule, name, loops, 16, 16), depth, denoiser->terms);
    if (*depth == 'u') /* up: a row of tiles serves several steps */
        in_ring(denoiser, stage, owner, loop);
    else
        hbc_compute_at(stage, owner, loop);
}

/* `result` is the stage that adds up the pass's rows of tiles. */
static void schedule_threshold(const Denoiser *denoiser, hbc_stage *result) {
    hbc_schedule *schedule = denoiser->schedule;
    int lanes = denoiser->lanes;
    hbc_stage *dropped =
        in_ring(denoiser, horizontal(denoiser, "dropped1", "spectrum1", 2), result, "y");
    hbc_stage *across =
        in_ring(denoiser, tiled(schedule, "across1", "u, p, b", 2, 4, lanes), result, "y");
    in_ring(denoiser,
            tiled(schedule, "plane", "p, b, k", denoiser->step, lanes,
                  hbc_constant(schedule, "colours")),
            result, "y");
    hbc_compute_at(vertical(denoiser, "down1", "p"), dropped, "a");
    in_ring(denoiser, tiled(schedule, "weight", "b, v", lanes, 8), result, "y");
    in_ring(denoiser, tiled(schedule, "share", "p, b, k", denoiser->step, lanes, 2), result, "y");
    inverse(denoiser, "back1", "s, b", "v", across, "u");
    inverse(denoiser, "up1", "r, b", "u", result, "y");
    copy_tables(schedule, "mix:2, basis1:2, synthesis1:2, window1:1, limit:3", false);
}

/* Folded once and into whole vectors, a line needs half the loads. 6% on Zen 3. */
static void schedule_folding(const Denoiser *denoiser, hbc_stage *dropped) {
    hbc_stage *folded = tiled(denoiser->schedule, "folded2", "s, b", 16, denoiser->lanes);
    hbc_pack(folded,
             denoiser->lanes == 16 ? "c, a, u, b/16, e, s, b%16" : "c, a, u, b/8, e, s, b%8");
    hbc_compute_at(folded, dropped, "u");
    hbc_reorder(dropped, "b, v");
    hbc_unroll(hbc_stage_named(denoiser->schedule, "spectrum2"), "phase");
}

static void schedule_wiener(const Denoiser *denoiser) {
    hbc_schedule *schedule = denoiser->schedule;
    int lanes = denoiser->lanes;
    hbc_stage *across = in_ring(
        denoiser, tiled(schedule, "across2", "u, p, b", denoiser->frequencies / 2, 4, lanes),
        denoiser->planes, "y");
    hbc_stage *dropped = horizontal(denoiser, "dropped2", "spectrum2", 1);
    hbc_compute_at(dropped, across, "u");
    if (!denoiser->terms)
        schedule_folding(denoiser, dropped);
    hbc_compute_at(vertical(denoiser, "down2", "e"), across, "a");
    inverse(denoiser, "back2", "s, b", "v", across, "u");
    inverse(denoiser, "up2", "r, b", "u", denoiser->planes, "y");
    copy_tables(schedule, "basis2:2, synthesis2:2, noise:3", false);

    inline_all(schedule, "variance, removed2");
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
    inline_all(schedule, "unclipped, mean");
    hbc_stage *cleaned = tiled(schedule, "cleaned", "p, k, b", 4, channels, TILES);
    hbc_compute_at(cleaned, out, "y");
    hbc_pack(cleaned, "y, b/16, k, p, b%16");
    return out;
}

static void schedule_denoise(hbc_schedule *schedule, int terms) {
    bool fast = hbc_constant(schedule, "fast");
    int lanes = float_lanes(schedule), step = hbc_constant(schedule, "step");
    Denoiser denoiser = {schedule, lanes, step, terms, lanes == 16 ? 8 : 4};
    denoiser.planes =
        tiled(schedule, "removed", "y, p, b", step, fast ? 1 : denoiser.frequencies / 2, lanes);
    hbc_compute_at(denoiser.planes, schedule_pixels(schedule, step), "task");
    hbc_flush_denormals(schedule);
    hbc_set_tunable(schedule, "folds", terms == 0);
    inline_all(schedule, "line1, line2, removed1, blotch");
    hbc_compute_at(tiled(schedule, "gain", "b", lanes), denoiser.planes, "c");
    hbc_compute_at(tiled(schedule, "blotch_row", "p, b", step, lanes), denoiser.planes, "c");
    if (fast)
        schedule_threshold(&denoiser, denoiser.planes);
    else
        schedule_wiener(&denoiser);
}

void denoise_in_vectors(hbc_schedule *schedule) {
    schedule_denoise(schedule, 0);
}

void denoise_on_amx(hbc_schedule *schedule) {
    schedule_denoise(schedule, hbc_constant(schedule, "bits") == 8 ? 1 : 2);
}
