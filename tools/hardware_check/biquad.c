/* One section on white noise, from rest. The first large case is the paper's. */
#include "allocation.h"
#include "biquad/section.h"
#include "reference_biquad.h"
#include "subject.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CHANNELS, FRAMES, FILTER };
enum { PAPER, LOW_PASS, RESONATOR };

static const struct {
    const char *name;
    hbi_section section;
} filters[] = {
    [PAPER] = {"damped", {{1, 0, 0}, {1, -1.8, 0.9}}},
    /* Butterworth, at 20 Hz of 48 kHz: both poles are close to 1. */
    [LOW_PASS] = {"low-pass",
                  {{1.710306e-6, 3.420612e-6, 1.710306e-6}, {1, -1.996297601769, 0.996304442993}}},
    /* At a sixteenth of the rate, where the poles' 16th powers meet. */
    [RESONATOR] = {"resonator", {{0.001, 0, -0.001}, {1, -1.845911306, 0.998001}}},
};

static const Case cases[] = {
    {SMALL, {1, 1, PAPER}},          {SMALL, {2, 2500, PAPER}},    {SMALL, {3, 777, LOW_PASS}},
    {SMALL, {1, 17001, RESONATOR}},  {LARGE, {2, 1 << 20, PAPER}}, {LARGE, {2, 1 << 21, LOW_PASS}},
    {LARGE, {64, 65000, RESONATOR}},
};

static const Ratio ratios[] = {{"tensorcore", "cuda", 1.2}, {"amx", "avx512", 0}};

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    return formatted("%dx%d, %s", size[CHANNELS], size[FRAMES], filters[size[FILTER]].name);
}

static Variant variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"biquad"};
}

static bool make_inputs(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                        hbc_error *error) {
    const int *size = sizes->sizes;
    Section section;
    bool designed = section_design(&section, &filters[size[FILTER]].section, pipeline, error);
    if (designed) {
        float(*rest)[2] = allocated(calloc(size[CHANNELS], sizeof *rest));
        hbc_array arrays[BIQUAD_INPUTS] = {
            random_matrix(HBC_F32, size[CHANNELS], size[FRAMES], 1),
            hbc_dense_array(rest, HBC_F32, 2, (int64_t[]){size[CHANNELS], 2})};
        section_arrays(&section, arrays);
        *inputs = inputs_from(arrays, BIQUAD_INPUTS);
        free(rest);
    }
    section_release(&section);
    return designed;
}

/* The product's promise: twice the error of the usual f32 loop, or 1e-5 of the peak. */
static double allowed_error(const float *serial, const double *exact, size_t count) {
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        peak = fmax(peak, fabs(exact[i]));
    return peak * fmax(2 * reference_relative_error(serial, exact, count), 1e-5);
}

static Exact exact(const Case *sizes, const Inputs *inputs) {
    const hbi_section *section = &filters[sizes->sizes[FILTER]].section;
    size_t channels = sizes->sizes[CHANNELS], frames = sizes->sizes[FRAMES];
    size_t length = frames + BIQUAD_RINGING;
    float *padded = allocated(calloc(length, sizeof *padded));
    float *serial = allocated(calloc(channels * length, sizeof *serial));
    Exact found = {allocated(calloc(channels * length, sizeof *found.values))};
    for (size_t c = 0; c < channels; c++) {
        memcpy(padded, (const float *)inputs->arrays[0].data + c * frames, frames * sizeof *padded);
        reference_biquad(section, padded, found.values + c * length, length);
        serial_biquad(section, padded, serial + c * length, length);
    }
    found.tolerance = allowed_error(serial, found.values, channels * length);
    free(serial);
    free(padded);
    return found;
}

const Subject biquad_subject = {
    .name = "biquad",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .ratios = ratios,
    .ratio_count = HBC_COUNT(ratios),
    .describe = describe,
    .variant = variant,
    .make_inputs = make_inputs,
    .exact = exact,
};
