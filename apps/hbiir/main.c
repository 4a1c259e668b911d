/* hbiir: recursive filters for signals, and Gaussian blur for pictures. */
#include "batch.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Commas, and what a row pasted from NumPy or MATLAB has instead or besides. */
#define SEPARATORS ",[] \t\r\n"

enum { USUAL_ORDER = 2, MAX_SECTIONS = 256, MAX_AXES = 64 };

typedef struct {
    batch_settings batch;
    bool blurs; /* so it reads images; otherwise it reads signals */
    double sigma;
    hbi_signal_options signal;
    hbi_section sections[MAX_SECTIONS];
} iir_settings;

static hbi_signal_options *signal_of(void *settings) {
    return &((iir_settings *)settings)->signal;
}

static bool parse_section(const char *text, hbi_section *section) {
    for (int i = 0; i < 6; i++) {
        text += strspn(text, SEPARATORS);
        char *end = NULL;
        double value = strtod(text, &end);
        if (end == text || !isfinite(value) || !strchr(SEPARATORS, *end))
            return false;
        (i < 3 ? section->b : section->a)[i % 3] = value;
        text = end;
    }
    return text[strspn(text, SEPARATORS)] == '\0';
}

static bool add_section(void *settings, const char *text, hbc_error *error) {
    iir_settings *own = settings;
    if (own->signal.section_count == MAX_SECTIONS)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a run takes at most %d sections", MAX_SECTIONS);
    own->signal.sections = own->sections;
    hbi_section *added = &own->sections[own->signal.section_count++];
    if (!parse_section(text, added))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--sos takes six numbers, b0,b1,b2,a0,a1,a2, and is repeated for each "
                        "section; not '%s'",
                        text);
    hbc_error cause = {0};
    return hbi_check_section(added, &cause) ||
           hbc_fail(error, cause.status, "--sos %s: %s", text, cause.message);
}

static bool parse_frequency(const char *option, const char *text, double *hertz, hbc_error *error) {
    hbc_error about_limits = {0};
    return parse_real(option, text, DBL_MIN, DBL_MAX, hertz, &about_limits) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "%s takes a number of Hz above 0, as in 8000 or 0.5, not '%s'", option, text);
}

static bool set_lowpass(void *settings, const char *text, hbc_error *error) {
    return parse_frequency("--lowpass", text, &signal_of(settings)->lowpass, error);
}

static bool set_highpass(void *settings, const char *text, hbc_error *error) {
    return parse_frequency("--highpass", text, &signal_of(settings)->highpass, error);
}

static bool set_rate(void *settings, const char *text, hbc_error *error) {
    return parse_frequency("--rate", text, &signal_of(settings)->rate, error);
}

static const option_spec options[] = {
    {0, "gaussian", "SIGMA", "blur images; in pixels, from 0 to 1000",
     AS_NUMBER(iir_settings, sigma, 0, HBI_LARGEST_SIGMA), ALSO_SETS(iir_settings, blurs)},
    {0, "sos", "SECTION", "filter signals with b0,b1,b2,a0,a1,a2; may be repeated",
     .set = add_section, .repeats = true},
    {0, "lowpass", "HZ", "a Butterworth low-pass with this cutoff", .set = set_lowpass},
    {0, "highpass", "HZ", "a Butterworth high-pass; with --lowpass, a band", .set = set_highpass},
    {0, "order", "N", "of each Butterworth filter, 1 to 32 (default 2)",
     AS_COUNT(iir_settings, signal.order, HBI_LARGEST_ORDER)},
    {0, "zero-phase", NULL, "filter forwards and then backwards",
     AS_FLAG(iir_settings, signal.zero_phase)},
    {0, "rate", "HZ", "samples a second of npy inputs; WAV has its own", .set = set_rate},
    {0, "axis", "N", "of time in npy inputs, from 0 (default -1, the last)",
     AS_INTEGER(iir_settings, signal.axis, -MAX_AXES, MAX_AXES - 1),
     ALSO_SETS(iir_settings, signal.has_axis)},
};

/* With a rate on the command line, a cutoff that is too high need not wait for an input. */
static bool check_cutoffs(const hbi_signal_options *signal, hbc_error *error) {
    double highest = fmax(signal->lowpass, signal->highpass);
    if (highest == 0)
        return signal->order == 0 ||
               hbc_fail(error, HBC_ERROR_ARGUMENT, "--order needs --lowpass or --highpass");
    if (signal->lowpass > 0 && signal->highpass > signal->lowpass)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--highpass %g is above --lowpass %g, which leaves no band; swap them",
                        signal->highpass, signal->lowpass);
    hbi_section unused;
    return signal->rate == 0 ||
           hbi_butterworth(HBI_LOWPASS, 1, highest, signal->rate, &unused, error);
}

static bool prepare(void *settings, hbc_error *error) {
    iir_settings *own = settings;
    const hbi_signal_options *signal = &own->signal;
    bool filters = signal->section_count > 0 || signal->lowpass > 0 || signal->highpass > 0;
    if (!own->blurs && !filters)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "no filter is given; add --gaussian for images, or --sos, --lowpass or "
                        "--highpass for signals");
    if (own->blurs && (filters || signal->order > 0 || signal->zero_phase || signal->rate > 0 ||
                       signal->has_axis))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "--gaussian is for images, and cannot go with the options for signals");
    own->batch.medium = own->blurs ? HBI_IMAGES : HBI_SIGNALS;
    own->batch.advice =
        own->blurs ? "signals take --sos, --lowpass or --highpass" : "images take --gaussian";
    return check_cutoffs(signal, error);
}

static void describe_work(const void *settings, size_t variant, FILE *text) {
    (void)variant;
    const iir_settings *own = settings;
    const hbi_signal_options *signal = &own->signal;
    fprintf(text, "gaussian %a band %a %a order %d zero-phase %d rate %a", own->sigma,
            signal->highpass, signal->lowpass, signal->order > 0 ? signal->order : USUAL_ORDER,
            signal->zero_phase, signal->rate);
    if (signal->has_axis)
        fprintf(text, " axis %d", signal->axis);
    for (size_t i = 0; i < signal->section_count; i++)
        for (int tap = 0; tap < 3; tap++)
            fprintf(text, " %a %a", signal->sections[i].b[tap], signal->sections[i].a[tap]);
}

static bool filter_signal(const batch_job *job, const batch_output *opened,
                          hbi_signal_options signal, hbc_error *error) {
    signal.format = opened->options.format;
    signal.replaces_input = opened->options.replaces_input;
    signal.keep_metadata = opened->options.keep_metadata;
    int64_t clipped = 0;
    if (!hbi_filter_signal_input(batch_context_of(job), batch_threads_of(job), batch_input(job),
                                 &opened->output, &signal, &clipped, error))
        return false;
    if (clipped > 0)
        batch_remark(job, BATCH_WARNING, "%" PRId64 " %s clipped", clipped,
                     clipped == 1 ? "sample was" : "samples were");
    return true;
}

static bool process(hbi_worker *worker, const batch_job *job, hbc_error *error) {
    const iir_settings *own = batch_settings_of(job);
    batch_output opened;
    if (!batch_open_output(job, &opened, error))
        return false;
    if (!own->blurs)
        return filter_signal(job, &opened, own->signal, error);
    return hbi_blur_input(worker, batch_input(job), &opened.output, own->sigma, &opened.options,
                          error);
}

static const example_spec examples[] = {
    {"Blur a picture", "hbiir photo.jpg -o blurred.jpg --gaussian 8"},
    {"Take the rumble and the hiss out of a recording, with no delay",
     "hbiir voice.wav -o clean.wav --highpass 80 --lowpass 3400 --zero-phase"},
    {0},
};

int main(int argc, char **argv) {
    static const batch_app app = {
        .name = "hbiir",
        .purpose = "Blurs pictures, or filters WAV and npy signals.",
        .format_help = "jpg, png, webp, avif, bmp or tga; wav or npy for signals "
                       "(default: by OUT, else the input's)",
        .options = {options, HBC_COUNT(options)},
        .examples = examples,
        .prepare = prepare,
        .describe_work = describe_work,
        .process = process,
    };
    iir_settings own = {0};
    return batch_main(&app, &own.batch, argc, argv);
}
