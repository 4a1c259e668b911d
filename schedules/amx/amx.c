/* AMX: products of 16 by 16 along 64 bytes. The tile sizes have not been tuned on hardware. */
#include "filters_on_cpu.h"
#include "pipelines.h"
#include "products.h"
#include "resize_in_strips.h"

enum { TILE = 16, BYTE_DEPTH = 64, WORD = 4 };

/* Each tile of weights is one run of memory. */
static void copy_weights(hbc_schedule *schedule, const char *table, const char *name) {
    hbc_stage *copy = hbc_stage_copy(schedule, table, name, "n, r");
    hbc_pack(copy, "n/16, r/64, n%16, r%64");
    hbc_vectorize(copy, "r", BYTE_DEPTH);
}

static void schedule_vertical(hbc_schedule *schedule, hbc_stage *tall) {
    int tile_bytes = 2 * TILE, chunk_bytes = hbc_parameter(schedule, "chunk_bytes", 2048);
    hbc_set_tunable(schedule, "y_block", TILE);
    hbc_store_in(tall, HBC_IN_AMX_TILES);
    hbc_vectorize(tall, "y", TILE);
    hbc_vectorize(tall, "i", tile_bytes);
    hbc_vectorize(tall, "r", BYTE_DEPTH);
    hbc_split(tall, "i", "chunk", "i", chunk_bytes / tile_bytes);
    copy_weights(schedule, "y_weights", "y_taps");

    /* A tile's rows must be evenly spaced, which a ring's are not. So each chunk of columns is
     * interleaved anew for each strip, and used while it is in the cache. */
    hbc_stage *lines = hbc_stage_copy(schedule, "in", "lines", "y, i");
    hbc_compute_at(lines, tall, "chunk");
    hbc_pack(lines, "i/16, y, i%16");
    hbc_vectorize(lines, "y", WORD);
    hbc_vectorize(lines, "i", hbc_vector_bytes(schedule));
    hbc_prefetch(lines, "in", "y", WORD);
}

/* Each channel is a product of its own, with the same weights. */
static void schedule_horizontal(hbc_schedule *schedule, hbc_stage *wide) {
    hbc_set_tunable(schedule, "x_block", TILE);
    hbc_store_in(wide, HBC_IN_AMX_TILES);
    hbc_vectorize(wide, "j", hbc_constant(schedule, "channels"));
    hbc_vectorize(wide, "j", TILE);
    hbc_vectorize(wide, "r", BYTE_DEPTH);
    copy_weights(schedule, "x_weights", "x_taps");
}

static void resize(hbc_schedule *schedule) {
    strip_products products = lay_out_strips(schedule, WORD);
    schedule_vertical(schedule, products.tall);
    schedule_horizontal(schedule, products.wide);
}

static void exact_across(hbc_schedule *schedule) {
    schedule_horizontal(schedule, lay_out_across(schedule, WORD));
}

static void exact_down(hbc_schedule *schedule) {
    schedule_vertical(schedule, lay_out_down(schedule, WORD));
}

/* Every processor with AMX has AVX-512. The entries without it let any other run the emulator. */
static const hbc_entry entries[] = {
    {.pipeline = RESIZE, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = resize},
    {.pipeline = RESIZE, .needs = HBC_CPU_AMX, .apply = resize},
    {.pipeline = EXACT_ACROSS, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = exact_across},
    {.pipeline = EXACT_DOWN, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = exact_down},
    {.pipeline = EXACT_ACROSS, .needs = HBC_CPU_AMX, .apply = exact_across},
    {.pipeline = EXACT_DOWN, .needs = HBC_CPU_AMX, .apply = exact_down},
    {.pipeline = MATMUL, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = layer_on_amx},
    {.pipeline = MATMUL, .needs = HBC_CPU_AMX, .apply = layer_on_amx},
    {.pipeline = CONV_LAYER, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = layer_on_amx},
    {.pipeline = CONV_LAYER, .needs = HBC_CPU_AMX, .apply = layer_on_amx},
    {.pipeline = ATTENTION, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = attention_on_amx},
    {.pipeline = ATTENTION, .needs = HBC_CPU_AMX, .apply = attention_on_amx},
    {.pipeline = ALPHA_RESIZE, .needs = HBC_CPU_AMX, .apply = alpha_resize_in_strips},
    {.pipeline = FINE_ACROSS, .needs = HBC_CPU_AMX, .apply = fine_across_in_vectors},
    {.pipeline = FINE_DOWN, .needs = HBC_CPU_AMX, .apply = fine_down_in_vectors},
    {.pipeline = BIQUAD, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = biquad_on_amx},
    {.pipeline = BIQUAD, .needs = HBC_CPU_AMX, .apply = biquad_on_amx},
    {.pipeline = BIQUAD_F64, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = biquad_f64_in_vectors},
    {.pipeline = BIQUAD_F64, .needs = HBC_CPU_AMX, .apply = biquad_f64_in_vectors},
    {.pipeline = GAUSSIAN, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = gaussian_on_amx},
    {.pipeline = GAUSSIAN, .needs = HBC_CPU_AMX, .apply = gaussian_on_amx},
    {.pipeline = DENOISE, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = denoise_on_amx},
    {.pipeline = DENOISE, .needs = HBC_CPU_AMX, .apply = denoise_on_amx},
    {.pipeline = CONVOLVE, .needs = HBC_CPU_AMX | HBC_CPU_AVX512, .apply = convolve_on_amx},
    {.pipeline = CONVOLVE, .needs = HBC_CPU_AMX, .apply = convolve_on_amx},
    {.needs = HBC_CPU_AMX | HBC_CPU_AVX512_VNNI, .apply = any_on_amx},
    {.needs = HBC_CPU_AMX, .apply = any_on_amx},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "amx", entries, HBC_COUNT(entries)};
