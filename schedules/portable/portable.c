/* Any processor: the C compiler's own 16-byte vectors, and no chosen instructions. */
#include "filters_on_cpu.h"
#include "pipelines.h"
#include "products.h"
#include "resize_in_strips.h"

static void resize(hbc_schedule *schedule) {
    resize_in_strips(
        schedule,
        (strip_tuning){
            .group = 1, .tall_rows = 1, .tall_bytes = 32, .wide_pixels = 1, .wide_sharing = 1});
}

static void exact_across(hbc_schedule *schedule) {
    exact_across_in_strips(schedule,
                           (strip_tuning){.group = 1, .wide_pixels = 1, .wide_sharing = 1});
}

static void exact_down(hbc_schedule *schedule) {
    exact_down_in_strips(schedule, (strip_tuning){.group = 1, .tall_rows = 1, .tall_bytes = 32});
}

static const hbc_entry entries[] = {
    {.pipeline = RESIZE, .apply = resize},
    {.pipeline = EXACT_ACROSS, .apply = exact_across},
    {.pipeline = EXACT_DOWN, .apply = exact_down},
    {.pipeline = MATMUL, .apply = matmul_in_vectors},
    {.pipeline = ALPHA_RESIZE, .apply = alpha_resize_in_strips},
    {.pipeline = FINE_ACROSS, .apply = fine_across_in_vectors},
    {.pipeline = FINE_DOWN, .apply = fine_down_in_vectors},
    {.pipeline = BIQUAD, .apply = biquad_in_vectors},
    {.pipeline = BIQUAD_F64, .apply = biquad_f64_in_vectors},
    {.pipeline = GAUSSIAN, .apply = gaussian_in_vectors},
    {.pipeline = DENOISE, .apply = denoise_in_vectors},
    {.pipeline = CONVOLVE, .apply = convolve_in_vectors},
    {.pipeline = ATTENTION, .apply = attention_in_vectors},
    {.apply = any_in_vectors},
};

const hbc_plugin hbc_plugin_entry = {HBC_PLUGIN_ABI, "portable", entries, HBC_COUNT(entries)};
