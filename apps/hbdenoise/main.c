/* hbdenoise: removes noise from pictures. */
#include "batch.h"

typedef struct {
    batch_settings batch;
    hbi_denoising denoising;
} denoise_settings;

static const option_spec options[] = {
    {0, "sigma", "S",
     "of the noise, in 8-bit levels from 0 to 255 (default: estimated for each input, and printed)",
     AS_NUMBER(denoise_settings, denoising.sigma, 0, UINT8_MAX)},
    {0, "fast", NULL, "one pass with a hard threshold, which leaves more noise",
     AS_FLAG(denoise_settings, denoising.fast)},
};

static void describe_work(const void *settings, size_t variant, FILE *text) {
    (void)variant;
    const denoise_settings *own = settings;
    fprintf(text, "sigma %a fast %d", own->denoising.sigma, own->denoising.fast);
}

static bool process(hbi_worker *worker, const batch_job *job, hbc_error *error) {
    const denoise_settings *own = batch_settings_of(job);
    hbi_denoising used = own->denoising;
    batch_output opened;
    if (!batch_open_output(job, &opened, error) ||
        !hbi_denoise_input(worker, batch_input(job), &opened.output, &used, &opened.options, error))
        return false;
    if (own->denoising.sigma == HBI_UNKNOWN_NOISE)
        batch_remark(job, BATCH_NOTE, "estimated noise sigma %.2f", used.sigma);
    return true;
}

int main(int argc, char **argv) {
    static const batch_app app = {
        .name = "hbdenoise",
        .purpose = "Removes noise from JPEG, PNG and WebP files.",
        .options = {options, HBC_COUNT(options)},
        .describe_work = describe_work,
        .process = process,
    };
    denoise_settings own = {.denoising.sigma = HBI_UNKNOWN_NOISE};
    return batch_main(&app, &own.batch, argc, argv);
}
