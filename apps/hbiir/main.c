/* hbiir: recursive filters for signals, and Gaussian blur for pictures. */
#include "allocation.h"
#include "options.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    hbi_context *context;
    int threads;
    hbi_filterer *filterer;
} iir_worker;

static void *new_worker(hbi_context *context, int threads, hbc_error *error) {
    hbi_filterer *filterer = hbi_filterer_new(context, threads, error);
    if (!filterer)
        return NULL;
    iir_worker *worker = allocated(malloc(sizeof *worker));
    *worker = (iir_worker){context, threads, filterer};
    return worker;
}

static void free_worker(void *worker) {
    hbi_filterer_free(((iir_worker *)worker)->filterer);
    free(worker);
}

static bool filter_signal(const iir_worker *worker, const batch_job *job,
                          const batch_target *target, hbi_signal_options options,
                          hbc_error *error) {
    options.format = target->options.format;
    options.replaces_input = target->options.replaces_input;
    options.keep_metadata = target->options.keep_metadata;
    int64_t clipped = 0;
    if (!hbi_filter_signal_input(worker->context, worker->threads, batch_input(job),
                                 &target->output, &options, &clipped, error))
        return false;
    if (clipped > 0)
        batch_remark(job, BATCH_WARNING, "%" PRId64 " %s clipped", clipped,
                     clipped == 1 ? "sample was" : "samples were");
    return true;
}

static bool process(void *state, const batch_job *job, hbc_error *error) {
    const iir_worker *worker = state;
    const iir_settings *own = batch_settings_of(job)->own;
    batch_target target;
    if (!batch_target_of(job, &target, error))
        return false;
    if (!own->blurs)
        return filter_signal(worker, job, &target, own->signal, error);
    return hbi_blur_input(worker->filterer, batch_input(job), &target.output, own->sigma,
                          &target.options, error);
}

int main(int argc, char **argv) {
    batch_app app = {
        .name = "hbiir",
        .purpose = "Blurs JPEG, PNG and WebP files, or filters WAV and npy signals.",
        .format_help = "jpg, png, webp, bmp or tga; wav or npy for signals\n"
                       "(default: by OUT, else the input's)",
        .new_worker = new_worker,
        .free_worker = free_worker,
        .process = process,
    };
    add_iir_options(&app);
    iir_settings own = {0};
    return batch_main(&app, &own, argc, argv);
}
