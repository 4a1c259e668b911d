/* AVX-512: products of four bytes where there is VNNI, and of 16-bit pairs elsewhere. */
#include "built_in.h"

static void resize_in_bytes(hbc_schedule *schedule) {
    int channels = hbc_constant(schedule, "channels");
    resize_in_strips(schedule, (strip_tuning){.group = 4,
                                              .tall_rows = 2,
                                              .tall_bytes = 96,
                                              .wide_pixels = channels == 4 ? 2 : 4,
                                              .wide_sharing = 2});
}

static void resize_in_pairs(hbc_schedule *schedule) {
    resize_in_strips(
        schedule,
        (strip_tuning){
            .group = 2, .tall_rows = 2, .tall_bytes = 64, .wide_pixels = 4, .wide_sharing = 2});
}

static void exact_across_in_bytes(hbc_schedule *schedule) {
    exact_across_in_strips(schedule,
                           (strip_tuning){.group = 4, .wide_pixels = 2, .wide_sharing = 1});
}

static void exact_down_in_bytes(hbc_schedule *schedule) {
    exact_down_in_strips(schedule, (strip_tuning){.group = 4, .tall_rows = 2, .tall_bytes = 64});
}

static void exact_across_in_pairs(hbc_schedule *schedule) {
    exact_across_in_strips(schedule,
                           (strip_tuning){.group = 2, .wide_pixels = 2, .wide_sharing = 1});
}

static void exact_down_in_pairs(hbc_schedule *schedule) {
    exact_down_in_strips(schedule, (strip_tuning){.group = 2, .tall_rows = 2, .tall_bytes = 64});
}

static const hbc_entry entries[] = {
    {.pipeline = RESIZE, .needs = HBC_CPU_AVX512_VNNI, .apply = resize_in_bytes},
    {.pipeline = RESIZE, .needs = HBC_CPU_AVX512, .apply = resize_in_pairs},
    {.pipeline = EXACT_ACROSS, .needs = HBC_CPU_AVX512_VNNI, .apply = exact_across_in_bytes},
    {.pipeline = EXACT_DOWN, .needs = HBC_CPU_AVX512_VNNI, .apply = exact_down_in_bytes},
    {.pipeline = EXACT_ACROSS, .needs = HBC_CPU_AVX512, .apply = exact_across_in_pairs},
    {.pipeline = EXACT_DOWN, .needs = HBC_CPU_AVX512, .apply = exact_down_in_pairs},
    {.pipeline = MATMUL, .needs = HBC_CPU_AVX512_BF16, .apply = matmul_in_vectors},
    {.pipeline = ALPHA_RESIZE, .needs = HBC_CPU_AVX512_VNNI, .apply = alpha_resize_in_strips},
    {.pipeline = FOLD_ACROSS, .needs = HBC_CPU_AVX512_VNNI, .apply = fold_across_in_vectors},
    {.pipeline = FOLD_DOWN, .needs = HBC_CPU_AVX512_VNNI, .apply = fold_down_in_vectors},
    {.pipeline = CONVOLVE, .needs = HBC_CPU_AVX512_VNNI, .apply = convolve_in_vectors},
    {.pipeline = ATTENTION, .needs = HBC_CPU_AVX512_BF16, .apply = attention_in_vectors},
    PIPELINES_IN_VECTORS(HBC_CPU_AVX512),
    {.needs = HBC_CPU_AVX512_BF16, .apply = any_in_vectors},
    {.needs = HBC_CPU_AVX512_VNNI, .apply = any_in_vectors},
    {.needs = HBC_CPU_AVX512, .apply = any_in_vectors},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "avx512", entries, HBC_COUNT(entries)};
