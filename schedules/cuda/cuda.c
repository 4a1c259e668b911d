/* CUDA without Tensor Cores: four-byte dot products for resize, and fused f32 for matmul. The tile
 * sizes have not been tuned on hardware. */
#include "filters_on_gpu.h"
#include "gpu_tiles.h"
#include "pipelines.h"
#include "products.h"

enum { WORD = 4, WARP = 32 };

static void copy_weights(hbc_schedule *schedule, const char *table, const char *name,
                         const char *layout) {
    hbc_stage *copy = hbc_stage_copy(schedule, table, name, "n, r");
    hbc_pack(copy, layout);
    hbc_vectorize(copy, "r", WORD);
    launch_threads(copy, "n", "r", WARP, 4);
}

/* A warp reads 128 bytes of each row. Each thread transposes four rows' words once, for the dot
 * products of several outputs. */
static void schedule_vertical(hbc_schedule *schedule, hbc_stage *tall) {
    int rows = hbc_parameter(schedule, "tall_rows", 4);
    hbc_set_tunable(schedule, "y_block", rows);
    hbc_vectorize(tall, "y", rows);
    hbc_vectorize(tall, "i", hbc_parameter(schedule, "tall_bytes", WORD));
    hbc_vectorize(tall, "r", WORD);
    launch_threads(tall, "y", "i", hbc_parameter(schedule, "tall_warps", 4), WARP);
    copy_weights(schedule, "y_weights", "y_taps", "n/4, r/4, n%4, r%4");
}

/* Each thread makes one pixel in a few rows, which share its weights. */
static void schedule_horizontal(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_inline(hbc_stage_named(schedule, "pixel"));
    hbc_vectorize(out, "y", hbc_parameter(schedule, "wide_rows", 2));
    hbc_vectorize(out, "j", hbc_constant(schedule, "channels"));
    hbc_vectorize(out, "r", WORD);
    launch_threads(out, "y", "j", hbc_parameter(schedule, "wide_warps", 2), WARP);
    copy_weights(schedule, "x_weights", "x_taps", "n/32, r/4, n%32, r%4");
}

static void resize(hbc_schedule *schedule) {
    hbc_set_tunable(schedule, "group", WORD);
    schedule_vertical(schedule, hbc_stage_named(schedule, "tall"));
    schedule_horizontal(schedule);
}

static void exact_across(hbc_schedule *schedule) {
    hbc_set_tunable(schedule, "group", WORD);
    schedule_horizontal(schedule);
}

static void exact_down(hbc_schedule *schedule) {
    hbc_set_tunable(schedule, "group", WORD);
    schedule_vertical(schedule, hbc_stage_named(schedule, "out"));
}

/* A warp's threads lie along a row, so they read `right` without conflicts, and `left` as one. */
static const hbc_entry entries[] = {
    {.pipeline = RESIZE, .needs = HBC_GPU_CUDA, .apply = resize},
    {.pipeline = EXACT_ACROSS, .needs = HBC_GPU_CUDA, .apply = exact_across},
    {.pipeline = EXACT_DOWN, .needs = HBC_GPU_CUDA, .apply = exact_down},
    {.pipeline = BIQUAD, .needs = HBC_GPU_CUDA, .apply = biquad_in_threads},
    {.pipeline = BIQUAD_F64, .needs = HBC_GPU_CUDA, .apply = biquad_f64_in_threads},
    {.pipeline = GAUSSIAN, .needs = HBC_GPU_CUDA, .apply = gaussian_in_threads},
    {.pipeline = DENOISE, .needs = HBC_GPU_CUDA, .apply = denoise_in_threads},
    {.pipeline = CONVOLVE, .needs = HBC_GPU_CUDA, .apply = convolve_in_threads},
    {.pipeline = ATTENTION, .needs = HBC_GPU_CUDA, .apply = attention_in_threads},
    {.needs = HBC_GPU_CUDA, .apply = any_in_threads},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "cuda", entries, HBC_COUNT(entries)};
