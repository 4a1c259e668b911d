/* One section on white noise, from rest. The first large case is the paper's. */
#include "biquad/section.h"
#include "reference_biquad.h"
#include "workloads.h"

#include <stdlib.h>
#include <string.h>

enum { CHANNELS, FRAMES, FILTER };
enum { PAPER, LOW_PASS, RESONATOR, EVERYDAY };

static const struct {
    const char *name;
    hbi_section section;
} filters[] = {
    [PAPER] = {"damped", {{1, 0, 0}, {1, -1.8, 0.9}}},
    /* This Butterworth filter cuts off at 20 Hz of 48 kHz, so both poles are close to 1. */
    [LOW_PASS] = {"low-pass",
                  {{1.710306e-6, 3.420612e-6, 1.710306e-6}, {1, -1.996297601769, 0.996304442993}}},
    /* This rings at a sixteenth of the rate, where the poles' 16th powers meet. */
    [RESONATOR] = {"resonator", {{0.001, 0, -0.001}, {1, -1.845911306, 0.998001}}},
    [EVERYDAY] = {"1000 Hz",
                  {{0.003916127, 0.007832253, 0.003916127}, {1, -1.815341083, 0.831005589}}},
};

static const Case cases[] = {
    {SMALL, {1, 1, PAPER}},          {SMALL, {2, 2500, PAPER}},    {SMALL, {3, 777, LOW_PASS}},
    {SMALL, {1, 17001, RESONATOR}},  {LARGE, {2, 1 << 20, PAPER}}, {LARGE, {2, 1 << 21, LOW_PASS}},
    {LARGE, {64, 65000, RESONATOR}},
};

static Case typical(Size size, int number) {
    (void)number;
    return (Case){LARGE, {2, size.samples, EVERYDAY}};
}

static char *describe(const Case *sizes) {
    const int *size = sizes->sizes;
    return formatted("%dx%d, %s", size[CHANNELS], size[FRAMES], filters[size[FILTER]].name);
}

static Variant variant(const Case *sizes) {
    (void)sizes;
    return (Variant){"biquad"};
}

static Inputs make_data(const Case *sizes) {
    return (Inputs){{random_matrix(HBC_F32, sizes->sizes[CHANNELS], sizes->sizes[FRAMES], 1)}, 1};
}

static bool add_tables(const Case *sizes, const hbc_pipeline *pipeline, Inputs *inputs,
                       hbc_error *error) {
    const int *size = sizes->sizes;
    Section section;
    bool designed = section_design(&section, &filters[size[FILTER]].section, pipeline, error);
    if (designed) {
        float(*rest)[2] = allocated(calloc(size[CHANNELS], sizeof *rest));
        hbc_array arrays[BIQUAD_INPUTS] = {
            [1] = hbc_dense_array(rest, HBC_F32, 2, (int64_t[]){size[CHANNELS], 2})};
        section_arrays(&section, arrays);
        append_copies(inputs, arrays + 1, BIQUAD_INPUTS - 1);
        free(rest);
    }
    section_release(&section);
    return designed;
}

/* The output runs on into silence for a few samples, which give the caller the final state. */
static Exact exact(const Task *task) {
    const int *size = task->sizes.sizes;
    size_t channels = size[CHANNELS], frames = size[FRAMES], length = frames + BIQUAD_RINGING;
    float *padded = allocated(calloc(channels * length, sizeof *padded));
    const float *signal = task->inputs.arrays[0].data;
    for (size_t c = 0; c < channels; c++)
        memcpy(padded + c * length, signal + c * frames, frames * sizeof *padded);
    Exact found = {allocated(calloc(channels * length, sizeof *found.values))};
    found.tolerance = reference_biquad_bound(&filters[size[FILTER]].section, padded, found.values,
                                             channels, length)
                          .absolute;
    free(padded);
    return found;
}

const Workload biquad_workload = {
    .name = "biquad",
    .cases = cases,
    .case_count = HBC_COUNT(cases),
    .typical = typical,
    .typical_count = 1,
    .usual_samples = 1 << 21,
    .describe = describe,
    .ratios = {{"tensorcore", "cuda", 1.2}, {"amx", "avx512"}},
    .variant = variant,
    .make_data = make_data,
    .add_tables = add_tables,
    .exact = exact,
};
