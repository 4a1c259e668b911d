#include "options.h"

#include "arguments.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Commas, and what a row pasted from NumPy or MATLAB has instead or besides. */
#define SEPARATORS ",[] \t\r\n"

enum { USUAL_ORDER = 2 };

static hbi_signal_options *signal_of(const batch_settings *settings) {
    return &((iir_settings *)settings->own)->signal;
}

static bool set_gaussian(batch_settings *settings, const char *text, hbc_error *error) {
    iir_settings *own = settings->own;
    own->blurs = true;
    return parse_real("--gaussian", text, 0, HBI_LARGEST_SIGMA, &own->sigma, error);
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

static bool add_section(batch_settings *settings, const char *text, hbc_error *error) {
    iir_settings *own = settings->own;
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
    if (*hertz != 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s is given twice", option);
    hbc_error about_limits = {0};
    return parse_real(option, text, DBL_MIN, DBL_MAX, hertz, &about_limits) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "%s takes a number of Hz above 0, as in 8000 or 0.5, not '%s'", option, text);
}

static bool set_lowpass(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_frequency("--lowpass", text, &signal_of(settings)->lowpass, error);
}

static bool set_highpass(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_frequency("--highpass", text, &signal_of(settings)->highpass, error);
}

static bool set_rate(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_frequency("--rate", text, &signal_of(settings)->rate, error);
}

static bool set_order(batch_settings *settings, const char *text, hbc_error *error) {
    return parse_count("--order", text, HBI_LARGEST_ORDER, &signal_of(settings)->order, error);
}

static bool set_zero_phase(batch_settings *settings, const char *text, hbc_error *error) {
    (void)text, (void)error;
    signal_of(settings)->zero_phase = true;
    return true;
}

static bool set_axis(batch_settings *settings, const char *text, hbc_error *error) {
    enum { MOST_AXES = 64 };
    hbi_signal_options *signal = signal_of(settings);
    if (signal->has_axis)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--axis is given twice");
    int64_t axis = 0;
    signal->has_axis = parse_integer("--axis", text, -MOST_AXES, MOST_AXES - 1, &axis, error);
    signal->axis = (int)axis;
    return signal->has_axis;
}

static const batch_option options[] = {
    {0, "gaussian", "SIGMA", "blur images; in pixels, from 0 to 1000", set_gaussian},
    {0, "sos", "SECTION", "filter signals with b0,b1,b2,a0,a1,a2; may be repeated", add_section,
     BATCH_REPEATS},
    {0, "lowpass", "HZ", "a Butterworth low-pass with this cutoff", set_lowpass},
    {0, "highpass", "HZ", "a Butterworth high-pass; with --lowpass, a band", set_highpass},
    {0, "order", "N", "of each Butterworth filter, 1 to 32 (default 2)", set_order},
    {0, "zero-phase", NULL, "filter forwards and then backwards", set_zero_phase},
    {0, "rate", "HZ", "samples a second of npy inputs; WAV has its own", set_rate},
    {0, "axis", "N", "of time in npy inputs, from 0 (default -1, the last)", set_axis},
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

static bool prepare(batch_settings *settings, hbc_error *error) {
    const iir_settings *own = settings->own;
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
    settings->medium = own->blurs ? HBI_IMAGES : HBI_SIGNALS;
    settings->advice =
        own->blurs ? "signals take --sos, --lowpass or --highpass" : "images take --gaussian";
    return check_cutoffs(signal, error);
}

static void describe_work(const batch_settings *settings, size_t variant, FILE *text) {
    (void)variant;
    const iir_settings *own = settings->own;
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

void add_iir_options(batch_app *app) {
    app->options = options;
    app->option_count = HBC_COUNT(options);
    app->prepare = prepare;
    app->describe_work = describe_work;
}
