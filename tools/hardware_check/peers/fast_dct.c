#include "denoise/tables.h"
#include "peers.h"

enum { CHANNELS = 3 };

static const char text[] = {
#include "fast_dct.hb.inc"
    0};

static bool add_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                       hbc_error *error) {
    (void)sizes, (void)pipeline, (void)error;
    DenoiseTables tables =
        denoise_tables(&(hbi_image){.channels = CHANNELS}, (hbi_denoising){SQUARES_SIGMA, true});
    DenoisePass *pass = &tables.threshold;
    hbc_array arrays[] = {
        hbc_dense_array(tables.mix, HBC_F32, 2, (int64_t[]){CHANNELS, CHANNELS}),
        hbc_dense_array(pass->window, HBC_F32, 1, (int64_t[]){pass->size}),
        hbc_dense_array(&pass->power[1], HBC_F32, 0, NULL), /* all but the mean's are equal */
        hbc_dense_array(&tables.overshoot, HBC_F32, 0, NULL),
    };
    append_copies(inputs, arrays, HBC_COUNT(arrays));
    return true;
}

bool open_fast_dct(Job *job, const Task *task, hbc_error *error) {
    static const hbc_source source = {"fast_dct", text};
    static const Workload workload = {.source = &source, .add_tables = add_tables};
    Task with_other_pipeline = *task;
    with_other_pipeline.workload = &workload;
    return job_open_on(job, &with_other_pipeline, FAST_DCT_PLUGIN, error);
}
