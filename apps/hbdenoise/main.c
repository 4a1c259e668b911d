/* hbdenoise: removes noise from pictures. */
#include "batch.h"

typedef struct {
    batch_settings batch;
    hbi_denoising denoising;
} denoise_settings;

static const option_spec options[] = {
    {0, "strength", "X",
     "from 0 to 10: below 1 keeps more grain, and above 1 smooths more (default: 1)",
     AS_NUMBER(denoise_settings, denoising.strength, 0, HBI_LARGEST_STRENGTH)},
    {0, "sigma", "S",
     "remove white noise of this deviation, in 8-bit levels from 0 to 255 (default: measure each "
     "input's noise, and print it)",
     AS_NUMBER(denoise_settings, denoising.sigma, 0, UINT8_MAX)},
    {0, "fast", NULL, "one pass with a hard threshold, which leaves more noise",
     AS_FLAG(denoise_settings, denoising.fast)},
};

static void describe_work(const void *settings, size_t variant, FILE *text) {
    (void)variant;
    const denoise_settings *own = settings;
    fprintf(text, "sigma %a fast %d strength %a", own->denoising.sigma, own->denoising.fast,
            own->denoising.strength);
}

static const char *word_for_amount(double sigma) {
    return sigma < 6 ? "faint" : sigma < 14 ? "moderate" : sigma < 35 ? "strong" : "very strong";
}

static const char *word_for_grain(double pixels) {
    return pixels < 1.5 ? "fine" : pixels < 2.5 ? "medium" : "coarse";
}

static const char *where_it_is_strongest(const hbi_noise *noise) {
    const float *gains = noise->by_brightness;
    int least = noise->first_tone, most = noise->first_tone;
    for (int tone = noise->first_tone; tone <= noise->last_tone; tone++) {
        least = gains[tone] < gains[least] ? tone : least;
        most = gains[tone] > gains[most] ? tone : most;
    }
    if (gains[most] < 1.5 * gains[least])
        return "";
    return most < 3   ? ", most in the shadows"
           : most < 5 ? ", most in the midtones"
                      : ", most in the highlights";
}

/* Scripts may read the line's opening, up to the sigma. */
static void report_noise(const batch_job *job, const hbi_noise *noise) {
    if (noise->is_doubtful)
        batch_remark(job, BATCH_NOTE,
                     "estimated noise sigma %.2f (too little plain area to be sure; if grain "
                     "remains, try --sigma)",
                     noise->sigma);
    else if (noise->sigma < 2)
        batch_remark(job, BATCH_NOTE, "estimated noise sigma %.2f (none to speak of)",
                     noise->sigma);
    else
        batch_remark(job, BATCH_NOTE,
                     "estimated noise sigma %.2f (%s: luminance %.1f, colour %.1f, %s grain%s)",
                     noise->sigma, word_for_amount(noise->sigma), noise->luma, noise->chroma,
                     word_for_grain(noise->grain), where_it_is_strongest(noise));
}

static bool process(hbi_worker *worker, const batch_job *job, hbc_error *error) {
    const denoise_settings *own = batch_settings_of(job);
    hbi_noise found;
    hbi_denoising used = own->denoising;
    used.found = &found;
    if (used.strength == 0) /* The library would take that for the default. */
        used.sigma = 0;
    bool is_blind = used.sigma == HBI_UNKNOWN_NOISE;
    batch_output opened;
    if (!batch_open_output(job, &opened, error) ||
        !hbi_denoise_input(worker, batch_input(job), &opened.output, &used, &opened.options, error))
        return false;
    if (is_blind)
        report_noise(job, &found);
    return true;
}

static const example_spec examples[] = {
    {"Measure a photo's noise and remove it", "hbdenoise photo.jpg -o clean.jpg"},
    {"Do a folder, and leave some grain", "hbdenoise photos -o clean --strength 0.7"},
    {0},
};

int main(int argc, char **argv) {
    static const batch_app app = {
        .name = "hbdenoise",
        .purpose = "Removes noise from pictures.",
        .options = {options, HBC_COUNT(options)},
        .examples = examples,
        .describe_work = describe_work,
        .process = process,
    };
    denoise_settings own = {.denoising = {HBI_UNKNOWN_NOISE, .strength = 1}};
    return batch_main(&app, &own.batch, argc, argv);
}
