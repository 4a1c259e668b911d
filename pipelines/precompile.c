/* Run by the build: compiles built-in pipelines under one schedule, so that users need no C
 * compiler. Each level adds kernels to the one before. */
#include "context.h"

#include <stdio.h>
#include <string.h>

static void precompile(const hbc_loaded_plugin *plugin, Variant variant, const char *folder,
                       hbc_error *error) {
    Constants constants;
    hbc_request request = request_for_variant(plugin, variant, &constants);
    if (error->status == HBC_OK)
        hbc_precompile(&request, folder, error);
}

static void precompile_filters(const hbc_loaded_plugin *plugin, int channels, bool is_16_bit,
                               const char *folder, hbc_error *error) {
    for (int coarse = false; coarse <= true; coarse++) {
        precompile(plugin, (Variant){GAUSSIAN, channels, is_16_bit, coarse}, folder, error);
        precompile(plugin, (Variant){DENOISE, channels, is_16_bit, coarse}, folder, error);
    }
}

static void precompile_fine(const hbc_loaded_plugin *plugin, int channels, bool linear,
                            const char *folder, hbc_error *error) {
    bool is_plain_in_8_bits = channels % 2 && !linear;
    for (int is_16_bit = is_plain_in_8_bits; is_16_bit <= true; is_16_bit++) {
        precompile(plugin, (Variant){FINE_ACROSS, channels, is_16_bit, linear}, folder, error);
        precompile(plugin, (Variant){FINE_DOWN, channels, is_16_bit, linear}, folder, error);
    }
}

static void precompile_exact(const hbc_loaded_plugin *plugin, const char *folder,
                             hbc_error *error) {
    precompile(plugin, (Variant){NORMALISE}, folder, error);
    precompile(plugin, (Variant){EXACT_DOWN}, folder, error);
    for (int channels = 1; channels <= MOST_CHANNELS; channels++) {
        precompile(plugin, (Variant){EXACT_ACROSS, channels}, folder, error);
        for (int divides = false; channels % 2 == 0 && divides <= true; divides++)
            precompile(plugin, (Variant){EXACT_ALPHA, channels, false, divides}, folder, error);
    }
}

/* The general code, for a machine that cannot compile a kernel's own. */
static void precompile_convolution(const hbc_loaded_plugin *plugin, Variant format,
                                   const char *folder, hbc_error *error) {
    for (int scaling = 0; scaling < 3; scaling++) {
        format.down = scaling == 1 ? 2 : 1;
        format.up = scaling == 2 ? 2 : 1;
        precompile(plugin, format, folder, error);
    }
}

static void precompile_convolutions(const hbc_loaded_plugin *plugin, int channels, bool all,
                                    const char *folder, hbc_error *error) {
    bool has_alpha = channels % 2 == 0;
    precompile_convolution(plugin, (Variant){CONVOLVE, channels, false, has_alpha}, folder, error);
    if (!all)
        return;
    precompile_convolution(plugin, (Variant){CONVOLVE, channels, true, has_alpha}, folder, error);
    for (int type = 0; type < 3; type++)
        precompile_convolution(plugin, (Variant){CONVOLVE, channels, type == 1, false, type == 2},
                               folder, error);
}

typedef enum { BASIC, FILTERS, USUAL, ALL, LEVEL_COUNT } Level;

static Level level_named(const char *name) {
    static const char *const names[] = {"basic", "filters", "usual", "all"};
    Level level = BASIC;
    while (level < LEVEL_COUNT && strcmp(names[level], name) != 0)
        level++;
    return level;
}

int main(int count, char **arguments) {
    Level level = count == 4 ? level_named(arguments[3]) : LEVEL_COUNT;
    if (level == LEVEL_COUNT) {
        fputs("usage: precompile SCHEDULE FOLDER basic|filters|usual|all\n", stderr);
        return 2;
    }
    hbc_error error = {0};
    const char *folder = arguments[2];
    hbc_loaded_plugin *plugin = hbc_plugin_open(arguments[1], &error);
    precompile(plugin, (Variant){MATMUL}, folder, &error);
    precompile(plugin, (Variant){BIQUAD}, folder, &error);
    precompile(plugin, (Variant){BIQUAD, .is_other = true}, folder, &error);
    if (level >= USUAL)
        precompile_exact(plugin, folder, &error);
    for (int channels = 1; channels <= MOST_CHANNELS; channels++) {
        precompile(plugin, (Variant){RESIZE, channels}, folder, &error);
        if (level >= (channels == 3 ? FILTERS : ALL))
            precompile_filters(plugin, channels, false, folder, &error);
        if (level >= USUAL) {
            precompile_fine(plugin, channels, false, folder, &error);
            if (channels % 2 == 0)
                precompile(plugin, (Variant){ALPHA_RESIZE, channels}, folder, &error);
            precompile_convolutions(plugin, channels, level == ALL, folder, &error);
        }
        if (level == ALL) {
            precompile_filters(plugin, channels, true, folder, &error);
            precompile_fine(plugin, channels, true, folder, &error);
        }
    }
    hbc_plugin_close(plugin);
    if (error.status != HBC_OK)
        fprintf(stderr, "precompile: %s\n", error.message);
    return error.status != HBC_OK;
}
