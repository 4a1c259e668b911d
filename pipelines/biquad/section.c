#include "biquad/section.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

static Section state_space(const hbi_section *given) {
    double a1 = given->a[1] / given->a[0], a2 = given->a[2] / given->a[0];
    Section section = {.mean = -a1 / 2, .gain = given->b[0] / given->a[0]};
    section.spread = fma(section.mean, section.mean, -a2);
    section.feed[0] = given->b[1] / given->a[0] - section.gain * a1;
    section.feed[1] =
        given->b[2] / given->a[0] - section.gain * a2 + section.mean * section.feed[0];
    return section;
}

static double complex outer_pole(const hbi_section *given) {
    Section form = state_space(given);
    return form.mean + (form.mean < 0 && form.spread > 0 ? -1 : 1) * csqrt(form.spread);
}

double largest_pole(const hbi_section *given) {
    return cabs(outer_pole(given));
}

bool hbi_check_section(const hbi_section *section, hbc_error *error) {
    if (section->a[0] == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a section's a0 cannot be 0");
    for (int i = 0; i < 3; i++)
        if (!(fabs(section->b[i] / section->a[0]) < FLT_MAX) || !isfinite(section->a[i]))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "a section's coefficients must be finite in f32");
    /* This test is exact where the poles' sizes would be rounded. */
    double a1 = section->a[1] / section->a[0], a2 = section->a[2] / section->a[0];
    if (fabs(a2) < 1 && fabs(a1) < 1 + a2)
        return true;
    double complex pole = outer_pole(section);
    if (cimag(pole) != 0)
        return hbc_fail(
            error, HBC_ERROR_ARGUMENT,
            "the filter is unstable: its pole %.9g%+.9gi has size %.9g, which must be below 1",
            creal(pole), cimag(pole), cabs(pole));
    return hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "the filter is unstable: its pole %.9g must lie between -1 and 1", creal(pole));
}

/* Any power of A is {{diagonal, corner}, {spread corner, diagonal}}. */
typedef struct {
    double diagonal, corner;
} Power;

static Power times(const Section *section, Power a, Power b) {
    return (Power){a.diagonal * b.diagonal + section->spread * a.corner * b.corner,
                   a.diagonal * b.corner + a.corner * b.diagonal};
}

void set_real(hbc_type type, void *array, size_t index, double number) {
    if (type == HBC_F32)
        ((float *)array)[index] = fabs(number) < FLT_MIN ? 0 : (float)number;
    else
        ((double *)array)[index] = fabs(number) < DBL_MIN ? 0 : number;
}

static void fill_powers(const Section *section, Power base, int64_t count, void *table) {
    Power power = {1, 0};
    for (int64_t j = 0; j < count; j++, power = times(section, power, base)) {
        double matrix[] = {power.diagonal, power.corner, section->spread * power.corner,
                           power.diagonal};
        for (size_t i = 0; i < HBC_COUNT(matrix); i++)
            set_real(section->type, table, i * count + j, matrix[i]);
    }
}

double section_step(const Section *section, double state[2], double sample) {
    double first = state[0], second = state[1];
    state[0] = section->mean * first + second + section->feed[0] * sample;
    state[1] = section->spread * first + section->mean * second + section->feed[1] * sample;
    return first + section->gain * sample;
}

static void fill_tables(Section *section) {
    Power once = {section->mean, 1}, whole_tile = {1, 0};
    double state[2] = {0};
    for (int64_t j = 0; j < section->tile; j++) {
        section_step(section, state, j == 0);
        for (int k = 0; k < 2; k++)
            set_real(section->type, section->push, (k + 1) * section->tile - 1 - j, state[k]);
        whole_tile = times(section, whole_tile, once);
    }
    fill_powers(section, once, section->lookahead + 1, section->near);
    fill_powers(section, whole_tile, section->run + 1, section->far);
    set_real(section->type, section->rounded_gain, 0, section->gain);
}

bool section_design(Section *section, const hbi_section *given, const hbc_pipeline *pipeline,
                    hbc_error *error) {
    enum { LARGEST = 1 << 20 };
    *section = state_space(given);
    int64_t taps = hbc_pipeline_constant(pipeline, "taps", 0),
            lookahead = hbc_pipeline_constant(pipeline, "lookahead", 0);
    int64_t tile = hbc_pipeline_constant(pipeline, "tile", 0),
            run = hbc_pipeline_constant(pipeline, "run", 0);
    if ((lookahead != taps && lookahead != 2 * taps && lookahead != 4 * taps) ||
        tile % lookahead != 0 || tile > LARGEST || run > LARGEST)
        return hbc_fail(error, HBC_ERROR_SCHEDULE,
                        "the schedule's 'lookahead' must be 1, 2 or 4 times its 'taps' and divide "
                        "its 'tile', which like 'run' is at most %d",
                        LARGEST);
    section->lookahead = lookahead, section->tile = tile, section->run = run;
    section->type = hbc_pipeline_input(pipeline, 0).type;
    size_t size = hbc_type_size(section->type);
    section->push = calloc(2 * tile + 4 * (lookahead + 1) + 4 * (run + 1) + 1, size);
    if (!section->push)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    section->near = (char *)section->push + 2 * tile * size;
    section->far = (char *)section->near + 4 * (lookahead + 1) * size;
    section->rounded_gain = (char *)section->far + 4 * (run + 1) * size;
    fill_tables(section);
    return true;
}

void section_release(Section *section) {
    free(section->push);
}

void section_arrays(Section *section, hbc_array inputs[BIQUAD_INPUTS]) {
    hbc_type type = section->type;
    inputs[2] = hbc_dense_array(section->rounded_gain, type, 0, NULL);
    inputs[3] = hbc_dense_array(section->push, type, 2, (int64_t[]){2, section->tile});
    inputs[4] = hbc_dense_array(section->near, type, 3, (int64_t[]){2, 2, section->lookahead + 1});
    inputs[5] = hbc_dense_array(section->far, type, 3, (int64_t[]){2, 2, section->run + 1});
}
