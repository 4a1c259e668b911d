/* AVX2: products of 16-bit pairs, in tiles that fit its 16 registers. */
#include "filters_on_cpu.h"
#include "pipelines.h"
#include "products.h"
#include "resize_in_strips.h"

static void resize(hbc_schedule *schedule) {
    int channels = hbc_constant(schedule, "channels");
    resize_in_strips(schedule, (strip_tuning){.group = 2,
                                              .tall_rows = 2,
                                              .tall_bytes = 32,
                                              .wide_pixels = channels > 2 ? 1 : 4 / channels,
                                              .wide_sharing = 1});
}

static void exact_across(hbc_schedule *schedule) {
    exact_across_in_strips(schedule,
                           (strip_tuning){.group = 2, .wide_pixels = 1, .wide_sharing = 1});
}

static void exact_down(hbc_schedule *schedule) {
    exact_down_in_strips(schedule, (strip_tuning){.group = 2, .tall_rows = 1, .tall_bytes = 32});
}

static const hbc_entry entries[] = {
    {.pipeline = RESIZE, .needs = HBC_CPU_AVX2, .apply = resize},
    {.pipeline = EXACT_ACROSS, .needs = HBC_CPU_AVX2, .apply = exact_across},
    {.pipeline = EXACT_DOWN, .needs = HBC_CPU_AVX2, .apply = exact_down},
    {.pipeline = MATMUL, .needs = HBC_CPU_AVX2, .apply = matmul_in_vectors},
    {.pipeline = ALPHA_RESIZE, .needs = HBC_CPU_AVX2, .apply = alpha_resize_in_strips},
    {.pipeline = FINE_ACROSS, .needs = HBC_CPU_AVX2, .apply = fine_across_in_vectors},
    {.pipeline = FINE_DOWN, .needs = HBC_CPU_AVX2, .apply = fine_down_in_vectors},
    {.pipeline = BIQUAD, .needs = HBC_CPU_AVX2, .apply = biquad_in_vectors},
    {.pipeline = BIQUAD_F64, .needs = HBC_CPU_AVX2, .apply = biquad_f64_in_vectors},
    {.pipeline = GAUSSIAN, .needs = HBC_CPU_AVX2, .apply = gaussian_in_vectors},
    {.pipeline = DENOISE, .needs = HBC_CPU_AVX2, .apply = denoise_in_vectors},
    {.pipeline = CONVOLVE, .needs = HBC_CPU_AVX2, .apply = convolve_in_vectors},
    {.pipeline = ATTENTION, .needs = HBC_CPU_AVX2, .apply = attention_in_vectors},
    {.needs = HBC_CPU_AVX2, .apply = any_in_vectors},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "avx2", entries, HBC_COUNT(entries)};
