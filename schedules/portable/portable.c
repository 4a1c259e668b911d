/* Any processor: the C compiler's own 16-byte vectors, with products of 16-bit pairs. */
#include "built_in.h"

static void resize(hbc_schedule *schedule) {
    resize_in_strips(
        schedule,
        (strip_tuning){
            .group = 2, .tall_rows = 1, .tall_bytes = 32, .wide_pixels = 1, .wide_sharing = 1});
}

static void exact_across(hbc_schedule *schedule) {
    exact_across_in_strips(schedule,
                           (strip_tuning){.group = 2, .wide_pixels = 1, .wide_sharing = 1});
}

static void exact_down(hbc_schedule *schedule) {
    exact_down_in_strips(schedule, (strip_tuning){.group = 2, .tall_rows = 1, .tall_bytes = 32});
}

static const hbc_entry entries[] = {
    {.pipeline = RESIZE, .apply = resize},
    {.pipeline = EXACT_ACROSS, .apply = exact_across},
    {.pipeline = EXACT_DOWN, .apply = exact_down},
    PIPELINES_IN_VECTORS(0),
    {.apply = any_in_vectors},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "portable", entries, HBC_COUNT(entries)};
