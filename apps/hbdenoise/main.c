/* hbdenoise: removes noise from pictures. */
#include "arguments.h"
#include "batch.h"

static bool set_sigma(batch_settings *settings, const char *text, hbc_error *error) {
    hbi_denoising *own = settings->own;
    return parse_real("--sigma", text, 0, UINT8_MAX, &own->sigma, error);
}

static bool set_fast(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    hbi_denoising *own = settings->own;
    own->fast = true;
    return true;
}

static const batch_option options[] = {
    {0, "sigma", "S",
     "of the noise, in 8-bit levels from 0 to 255\n"
     "(default: estimated for each input, and printed)",
     set_sigma},
    {0, "fast", NULL, "one pass with a hard threshold, which leaves more noise", set_fast},
};

static void describe_work(const batch_settings *settings, size_t variant, FILE *text) {
    (void)variant;
    const hbi_denoising *own = settings->own;
    fprintf(text, "sigma %a fast %d", own->sigma, own->fast);
}

static void *new_worker(hbi_context *context, int threads, hbc_error *error) {
    return hbi_filterer_new(context, threads, error);
}

static void free_worker(void *filterer) {
    hbi_filterer_free(filterer);
}

static bool process(void *filterer, const batch_job *job, hbc_error *error) {
    const hbi_denoising *asked = batch_settings_of(job)->own;
    hbi_denoising used = *asked;
    batch_target target;
    if (!batch_target_of(job, &target, error) ||
        !hbi_denoise_input(filterer, batch_input(job), &target.output, &used, &target.options,
                           error))
        return false;
    if (asked->sigma == HBI_UNKNOWN_NOISE)
        batch_remark(job, BATCH_NOTE, "estimated noise sigma %.2f", used.sigma);
    return true;
}

int main(int argc, char **argv) {
    static const batch_app app = {
        .name = "hbdenoise",
        .purpose = "Removes noise from JPEG, PNG and WebP files.",
        .options = options,
        .option_count = HBC_COUNT(options),
        .describe_work = describe_work,
        .new_worker = new_worker,
        .free_worker = free_worker,
        .process = process,
    };
    hbi_denoising own = {.sigma = HBI_UNKNOWN_NOISE};
    return batch_main(&app, &own, argc, argv);
}
