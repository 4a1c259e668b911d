/* AVX2: products of 16-bit pairs, in tiles that fit its 16 registers. */
#include "built_in.h"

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
    PIPELINES_IN_VECTORS(HBC_CPU_AVX2),
    {.needs = HBC_CPU_AVX2, .apply = any_in_vectors},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "avx2", entries, HBC_COUNT(entries)};
