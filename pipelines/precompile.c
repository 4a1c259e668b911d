/* Run by the build: compiles one group of the built-in kernels under one schedule, so that users
 * need no C compiler. Together the groups hold every kernel that the library can ask for. */
#include "context.h"

#include <stdio.h>
#include <string.h>

typedef enum { BASIC, FILTERS, USUAL, RARE, GROUP_COUNT } Group;

typedef struct {
    hbc_loaded_plugin *plugin;
    const char *folder;
    Group group;
    hbc_error error;
} Job;

static void precompile(Job *job, Group group, Variant variant) {
    Constants constants;
    hbc_request request = request_for_variant(job->plugin, variant, &constants);
    if (group == job->group && job->error.status == HBC_OK)
        hbc_precompile(&request, job->folder, &job->error);
}

static void precompile_filters(Job *job, int channels, bool is_16_bit) {
    Group group = channels == 3 && !is_16_bit ? FILTERS : RARE;
    for (int coarse = false; coarse <= true; coarse++) {
        precompile(job, group, (Variant){GAUSSIAN, channels, is_16_bit, coarse});
        precompile(job, group, (Variant){DENOISE, channels, is_16_bit, coarse});
    }
}

static void precompile_fine(Job *job, int channels, bool is_16_bit) {
    bool is_left_to_resize = channels % 2 && !is_16_bit; /* by the apps, unless in linear light */
    for (int linear = false; linear <= true; linear++) {
        Group group = linear || is_left_to_resize ? RARE : USUAL;
        precompile(job, group, (Variant){FINE_ACROSS, channels, is_16_bit, linear});
        precompile(job, group, (Variant){FINE_DOWN, channels, is_16_bit, linear});
    }
}

static void precompile_resizes(Job *job, int channels) {
    precompile(job, BASIC, (Variant){RESIZE, channels});
    precompile(job, USUAL, (Variant){EXACT_ACROSS, channels});
    if (channels % 2)
        return;
    precompile(job, USUAL, (Variant){ALPHA_RESIZE, channels});
    for (int divides = false; divides <= true; divides++)
        precompile(job, USUAL, (Variant){EXACT_ALPHA, channels, false, divides});
}

/* The general code, for a machine that cannot compile a kernel's own. */
static void precompile_convolutions(Job *job, int channels, hbc_type type) {
    bool has_alpha = channels % 2 == 0;
    /* Only floats may have two or four channels that are all filtered alike. */
    for (int with_alpha = has_alpha && type != HBC_F32; with_alpha <= has_alpha; with_alpha++)
        for (int scaling = 0; scaling < 3; scaling++)
            precompile(job, type == HBC_U8 ? USUAL : RARE,
                       (Variant){CONVOLVE, channels, type == HBC_U16, with_alpha, type == HBC_F32,
                                 .down = 1 + (scaling == 1), .up = 1 + (scaling == 2)});
}

static void precompile_group(Job *job) {
    precompile(job, BASIC, (Variant){MATMUL});
    precompile(job, BASIC, (Variant){BIQUAD});
    precompile(job, BASIC, (Variant){BIQUAD, .is_other = true});
    precompile(job, USUAL, (Variant){NORMALISE});
    precompile(job, USUAL, (Variant){EXACT_DOWN});
    for (int channels = 1; channels <= MOST_CHANNELS; channels++) {
        precompile_resizes(job, channels);
        for (int is_16_bit = false; is_16_bit <= true; is_16_bit++) {
            precompile_filters(job, channels, is_16_bit);
            precompile_fine(job, channels, is_16_bit);
            precompile_convolutions(job, channels, is_16_bit ? HBC_U16 : HBC_U8);
        }
        precompile_convolutions(job, channels, HBC_F32);
    }
}

static Group group_named(const char *name) {
    static const char *const names[] = {"basic", "filters", "usual", "rare"};
    Group group = BASIC;
    while (group < GROUP_COUNT && strcmp(names[group], name) != 0)
        group++;
    return group;
}

int main(int count, char **arguments) {
    Job job = {.group = count == 4 ? group_named(arguments[3]) : GROUP_COUNT};
    if (job.group == GROUP_COUNT) {
        fputs("usage: precompile SCHEDULE FOLDER basic|filters|usual|rare\n", stderr);
        return 2;
    }
    job.folder = arguments[2];
    job.plugin = hbc_plugin_open(arguments[1], &job.error);
    precompile_group(&job);
    hbc_plugin_close(job.plugin);
    if (job.error.status != HBC_OK)
        fprintf(stderr, "precompile: %s\n", job.error.message);
    return job.error.status != HBC_OK;
}
