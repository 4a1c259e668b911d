#include "context.h"

#include <stdatomic.h>
#include <stdlib.h>

static const char resize_text[] = {
#include "resize.hb.inc"
    0};
static const char matmul_text[] = {
#include "matmul.hb.inc"
    0};
static const char biquad_text[] = {
#include "biquad.hb.inc"
    0};
static const char gaussian_text[] = {
#include "gaussian.hb.inc"
    0};
static const char denoise_text[] = {
#include "denoise.hb.inc"
    0};
static const char fine_across_text[] = {
#include "fine_across.hb.inc"
    0};
static const char fine_down_text[] = {
#include "fine_down.hb.inc"
    0};
static const char exact_across_text[] = {
#include "exact_across.hb.inc"
    0};
static const char exact_down_text[] = {
#include "exact_down.hb.inc"
    0};
static const char exact_alpha_text[] = {
#include "exact_alpha.hb.inc"
    0};
static const char normalise_text[] = {
#include "normalise.hb.inc"
    0};
static const char convolve_text[] = {
#include "convolve.hb.inc"
    0};
static const char conv_layer_text[] = {
#include "conv_layer.hb.inc"
    0};
static const char attention_text[] = {
#include "attention.hb.inc"
    0};
static const char alpha_resize_text[] = {
#include "alpha_resize.hb.inc"
    0};

static const hbc_source sources[PIPELINE_COUNT] = {
    [RESIZE] = {"resize", resize_text},
    [MATMUL] = {"matmul", matmul_text},
    [BIQUAD] = {"biquad", biquad_text},
    [GAUSSIAN] = {"gaussian", gaussian_text},
    [DENOISE] = {"denoise", denoise_text},
    [FINE_ACROSS] = {"fine_across", fine_across_text},
    [FINE_DOWN] = {"fine_down", fine_down_text},
    [EXACT_ACROSS] = {"exact_across", exact_across_text},
    [EXACT_DOWN] = {"exact_down", exact_down_text},
    [EXACT_ALPHA] = {"exact_alpha", exact_alpha_text},
    [NORMALISE] = {"normalise", normalise_text},
    [CONVOLVE] = {"convolve", convolve_text},
    [CONV_LAYER] = {"conv_layer", conv_layer_text},
    [ATTENTION] = {"attention", attention_text},
    [ALPHA_RESIZE] = {"alpha_resize", alpha_resize_text},
};

static const hbc_setting other_methods[PIPELINE_COUNT] = {
    [BIQUAD] = {"doubles", 1},     [GAUSSIAN] = {"factor", COARSE_BLUR_FACTOR},
    [DENOISE] = {"fast", 1},       [FINE_ACROSS] = {"linear", 1},
    [FINE_DOWN] = {"linear", 1},   [EXACT_ALPHA] = {"divides", 1},
    [CONVOLVE] = {"has_alpha", 1},
};

enum { VARIANT_COUNT = PIPELINE_COUNT * (MOST_CHANNELS + 1) * 2 * 2 };

struct hbi_context {
    hbc_loaded_plugin *plugin;
    /* No lock guards these, since one that is held at a fork would never be released. */
    _Atomic(hbc_kernel *) kernels[VARIANT_COUNT];
};

const hbc_source *hbi_builtin_pipeline(size_t index) {
    return index < PIPELINE_COUNT ? &sources[index] : NULL;
}

hbc_request request_for_variant(const hbc_loaded_plugin *plugin, Variant variant,
                                Constants *constants) {
    hbc_setting *next = constants->items;
    if (variant.channels)
        *next++ = (hbc_setting){"channels", variant.channels};
    if (variant.is_16_bit)
        *next++ = (hbc_setting){"bits", 16};
    if (variant.is_other)
        *next++ = other_methods[variant.pipeline];
    if (variant.is_float)
        *next++ = (hbc_setting){"floats", 1};
    if (variant.down > 1)
        *next++ = (hbc_setting){"down", variant.down};
    if (variant.up > 1)
        *next++ = (hbc_setting){"up", variant.up};
    hbc_request request = {.source = sources[variant.pipeline], .plugin = plugin};
    request.source.constants = constants->items;
    request.source.constant_count = next - constants->items;
    return request;
}

hbi_context *hbi_context_open(const char *schedule, hbc_error *error) {
    hbc_loaded_plugin *plugin = hbc_plugin_open(schedule, error);
    return plugin ? hbi_context_adopt(plugin, error) : NULL;
}

hbi_context *hbi_context_adopt(hbc_loaded_plugin *plugin, hbc_error *error) {
    hbi_context *context = calloc(1, sizeof *context);
    if (!context) {
        hbc_plugin_close(plugin);
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    context->plugin = plugin;
    if (hbc_plugin_runs_here(plugin, error))
        return context;
    hbi_context_close(context);
    return NULL;
}

void hbi_context_close(hbi_context *context) {
    if (!context)
        return;
    for (int i = 0; i < VARIANT_COUNT; i++)
        hbc_kernel_free(context->kernels[i]);
    hbc_plugin_close(context->plugin);
    free(context);
}

const char *hbi_context_schedule(const hbi_context *context) {
    return hbc_plugin_name(context->plugin);
}

const hbc_loaded_plugin *context_plugin(const hbi_context *context) {
    return context->plugin;
}

const hbc_kernel *context_kernel(hbi_context *context, Variant variant, hbc_error *error) {
    int number = (int)variant.pipeline * (MOST_CHANNELS + 1) + variant.channels;
    _Atomic(hbc_kernel *) *shared =
        &context->kernels[(number * 2 + variant.is_16_bit) * 2 + variant.is_other];
    hbc_kernel *kernel = *shared;
    if (kernel)
        return kernel;
    Constants constants;
    hbc_request request = request_for_variant(context->plugin, variant, &constants);
    hbc_kernel *loaded = hbc_kernel_load(&request, error);
    if (!loaded || atomic_compare_exchange_strong(shared, &kernel, loaded))
        return loaded;
    hbc_kernel_free(loaded); /* another thread was first */
    return kernel;
}
