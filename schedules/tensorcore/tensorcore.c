/* Tensor Cores: products of 16 by 8 along 32 bytes. The tile sizes have not been tuned on
 * hardware. */
#include "filters_on_gpu.h"
#include "gpu_tiles.h"
#include "pipelines.h"
#include "products.h"

enum { ROWS = 16, COLUMNS = 8, BYTE_DEPTH = 32, WORD = 4 };

/* What a warp loads into one register is one run of memory. */
static void copy_weights(hbc_schedule *schedule, const char *table, const char *name) {
    hbc_stage *copy = hbc_stage_copy(schedule, table, name, "n, r");
    hbc_pack(copy, "n/8, r/16, n%8, r%16");
    hbc_vectorize(copy, "r", WORD);
    launch_threads(copy, "n", "r", ROWS, BYTE_DEPTH / WORD);
}

/* No pixel is used by two warps of a block, so none goes through shared memory. A thread loads
 * whole words, and each of their bytes belongs to a product of its own. */
static void schedule_vertical(hbc_schedule *schedule, hbc_stage *tall) {
    hbc_set_tunable(schedule, "y_block", ROWS);
    hbc_vectorize(tall, "y", ROWS);
    hbc_vectorize(tall, "i", WORD);
    hbc_vectorize(tall, "i", COLUMNS);
    hbc_vectorize(tall, "r", BYTE_DEPTH);
    launch_warps(tall, "y", "i", 1, hbc_parameter(schedule, "tall_warps", 4));
    copy_weights(schedule, "y_weights", "y_taps");
}

/* Each channel is a product of its own, with the same weights. */
static void schedule_horizontal(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_set_tunable(schedule, "x_block", COLUMNS);
    hbc_inline(hbc_stage_named(schedule, "pixel"));
    hbc_vectorize(out, "y", ROWS);
    hbc_vectorize(out, "j", hbc_constant(schedule, "channels"));
    hbc_vectorize(out, "j", COLUMNS);
    hbc_vectorize(out, "r", BYTE_DEPTH);
    launch_warps(out, "y", "j", 1, hbc_parameter(schedule, "wide_warps", 2));
    copy_weights(schedule, "x_weights", "x_taps");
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

static const hbc_entry entries[] = {
    {.pipeline = RESIZE, .needs = HBC_GPU_CUDA, .apply = resize},
    {.pipeline = EXACT_ACROSS, .needs = HBC_GPU_CUDA, .apply = exact_across},
    {.pipeline = EXACT_DOWN, .needs = HBC_GPU_CUDA, .apply = exact_down},
    {.pipeline = MATMUL, .needs = HBC_GPU_CUDA, .apply = layer_on_tensor_cores},
    {.pipeline = CONV_LAYER, .needs = HBC_GPU_CUDA, .apply = layer_on_tensor_cores},
    {.pipeline = ATTENTION, .needs = HBC_GPU_CUDA, .apply = attention_on_tensor_cores},
    {.pipeline = BIQUAD, .needs = HBC_GPU_CUDA, .apply = biquad_on_tensor_cores},
    {.pipeline = BIQUAD_F64, .needs = HBC_GPU_CUDA, .apply = biquad_f64_in_threads},
    {.pipeline = GAUSSIAN, .needs = HBC_GPU_CUDA, .apply = gaussian_on_tensor_cores},
    {.pipeline = DENOISE, .needs = HBC_GPU_CUDA, .apply = denoise_on_tensor_cores},
    {.pipeline = CONVOLVE, .needs = HBC_GPU_CUDA, .apply = convolve_on_tensor_cores},
    {.needs = HBC_GPU_CUDA, .apply = any_on_tensor_cores},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "tensorcore", entries, HBC_COUNT(entries)};
