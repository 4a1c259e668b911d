/* Neighbouring threads, or the rows of a warp's product, have neighbouring tiles. The inverse
 * horizontal transform stays in the block, and the Wiener pass's coefficients in registers. */
#include "denoise.h"

/* A block is ROWS by WARP threads, or ROWS warps. */
enum { ROWS = 4, WARP = 32 };

typedef struct {
    hbc_schedule *schedule;
    int step, terms; /* `terms` is 0 without Tensor Cores */
    hbc_type half;
} Denoiser;

/* `loops` are the transform's output, the one that counts its lines, and b. Several lines share the
 * weights, and the work of finding the thread's place. */
static hbc_stage *transform(const Denoiser *denoiser, const char *name, const char *loops,
                            int size) {
    return denoiser->terms ? tiled(denoiser->schedule, name, loops, size, 4, 16)
                           : tiled(denoiser->schedule, name, loops, size, 2, 1);
}

/* In threads the sum stays a loop, since its 256 weights would not fit in the registers. */
static hbc_stage *along(const Denoiser *denoiser, hbc_stage *stage, const char *depth) {
    if (denoiser->terms) {
        hbc_set_precision(stage, denoiser->half, denoiser->terms);
        hbc_vectorize(stage, depth, 16);
    }
    return stage;
}

static void launch_transform(const Denoiser *denoiser, hbc_stage *stage, const char *outer) {
    launch_in_patches(stage, outer, "a", "b", ROWS, denoiser->terms ? 1 : WARP, denoiser->terms);
}

static void launch_points(hbc_stage *stage, const char *outer, const char *row) {
    launch_in_patches(stage, outer, row, "b", ROWS, WARP, false);
}

static void schedule_vertical(const Denoiser *denoiser, const char *down, const char *outer,
                              const char *up, int size) {
    launch_transform(denoiser, along(denoiser, transform(denoiser, down, "u, p, b", size), "r"),
                     outer);
    launch_transform(denoiser, along(denoiser, transform(denoiser, up, "r, p, b", size), "u"),
                     "c, r, p");
}

/* `back` goes in shared memory, unless it is NULL. Blocks are wide, since each also computes the
 * tiles before its first. */
static void schedule_across(const Denoiser *denoiser, const char *across, const char *back,
                            int size) {
    hbc_stage *sums = tiled(denoiser->schedule, across, "u, p", 2, denoiser->step);
    launch_in_patches(sums, "c, a, p", "u", "b", 2, 2 * WARP, false);
    if (!back)
        return;
    hbc_stage *rows = tiled(denoiser->schedule, back, "s, b", size, denoiser->terms ? 16 : 1);
    hbc_reorder(along(denoiser, rows, "v"), "s, u, b");
    in_block(rows, fused(rows, "u, b", "member"), sums, denoiser->terms);
}

static void launch_dcts(hbc_schedule *schedule, const char *forward, const char *inverse) {
    launch_along(hbc_stage_named(schedule, forward), "u, r", WARP);
    launch_along(hbc_stage_named(schedule, inverse), "r, u", WARP);
    hbc_pack(hbc_stage_named(schedule, inverse), "u, r");
}

static void schedule_threshold(const Denoiser *denoiser) {
    hbc_schedule *schedule = denoiser->schedule;
    int size = hbc_constant(schedule, "size");
    schedule_vertical(denoiser, "down1", "c, u, p", "up1", size);
    hbc_inline(along(denoiser, hbc_stage_named(schedule, "spectrum1"), "s"));
    launch_transform(denoiser, transform(denoiser, "dropped1", "v, u, b", size), "c, u, v");
    launch_points(tiled(schedule, "weight", ""), "c", "a");
    schedule_across(denoiser, "across1", denoiser->terms ? "back1" : NULL, size);
    inline_all(schedule, "kept, blend, share, strip, removed1");
    copy_tables(schedule, "limit:3", true);
    launch_dcts(schedule, "dct1", "inverse1");
    if (denoiser->terms)
        return;
    inline_all(schedule, "back1");
    hbc_pack(hbc_stage_named(schedule, "dct1"), "r, u"); /* a sum's step reads all frequencies */
}

static void schedule_wiener(const Denoiser *denoiser) {
    hbc_schedule *schedule = denoiser->schedule;
    launch_points(tiled(schedule, "pair", "e, p", 2, denoiser->step), "c, e, p", "y");
    schedule_vertical(denoiser, "down2", "c, u, e, p", "up2", 16);
    hbc_stage *spectrum = along(denoiser, hbc_stage_named(schedule, "spectrum2"), "s");
    if (!denoiser->terms) /* a thread keeps a row of the tile through the loop over v */
        hbc_vectorize(spectrum, "s", 16);
    hbc_inline(spectrum);
    schedule_across(denoiser, "across2", "back2", 16);
    inline_all(schedule, "variance, noisiness, dropped2, removed2");
    copy_tables(schedule, "window2:1, noise:3", true);
    launch_dcts(schedule, "dct2", "inverse2");
}

/* A thread has the pixels of one step, so that it reads and writes each plane beside its
 * neighbours. */
static void schedule_pixels(const Denoiser *denoiser) {
    hbc_schedule *schedule = denoiser->schedule;
    int channels = hbc_constant(schedule, "channels"), colours = hbc_constant(schedule, "colours");
    inline_all(schedule, "angle, square, cosine, wave, mirrored, pixels, unclipped");
    inline_all(schedule, "gain, blotch_row, blotch, removed, mean, cleaned");
    launch_points(tiled(schedule, "plane", "c, p, k", colours, denoiser->step, colours), "c, p",
                  "y");
    launch_in_patches(tiled(schedule, "out", "x, k", denoiser->step, channels), "k", "y", "x", ROWS,
                      WARP, false);
}

static void schedule_denoise(hbc_schedule *schedule, hbc_type half, int terms) {
    Denoiser denoiser = {schedule, hbc_constant(schedule, "step"), terms, half};
    schedule_pixels(&denoiser);
    schedule_threshold(&denoiser);
    if (!hbc_constant(schedule, "fast"))
        schedule_wiener(&denoiser);
}

void denoise_in_threads(hbc_schedule *schedule) {
    schedule_denoise(schedule, HBC_F32, 0);
}

/* One bf16 term would let the level of a dark or bright area leak into its detail. f16 is fine
 * enough, but has no room for 16-bit samples. */
void denoise_on_tensor_cores(hbc_schedule *schedule) {
    if (hbc_constant(schedule, "bits") == 8)
        schedule_denoise(schedule, HBC_F16, 1);
    else
        schedule_denoise(schedule, HBC_BF16, 2);
}
