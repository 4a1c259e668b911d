#include "convolve/taps.h"
#include "pictures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Pixel `up` i + phase meets the input's pixel i + offset with weight number
 * `up` offset + size / 2 - phase. These are the offsets that any phase has. */
static int reach_before(int size, int up) {
    return size / 2 / up;
}

static int count_of(int size, int up) {
    return reach_before(size, up) + (size - 1 - size / 2 + up - 1) / up + 1;
}

/* -1 if there is none. */
static int weight_number(int size, int up, int phase, int tap) {
    int number = up * (tap - reach_before(size, up)) + size / 2 - phase;
    return number >= 0 && number < size ? number : -1;
}

typedef struct {
    double gain, squares;
} Sums;

static Sums sums_of(const float *weights, int count) {
    Sums sums = {0};
    for (int i = 0; i < count; i++) {
        sums.gain += weights[i];
        sums.squares += (double)weights[i] * weights[i];
    }
    return sums;
}

/* White noise comes out stronger, beside the level of a flat picture, if the squares of the weights
 * add up to more than the square of their sum. That is so for sharpening, but neither for a mean
 * nor for Lanczos. */
static bool smooths(Sums sums) {
    const double slack = 1.001; /* for a phase that is a copy but for rounding */
    return sums.gain > 0 && sums.squares <= slack * sums.gain * sums.gain;
}

static void find_gains(PhaseTaps *taps) {
    int area = taps->rows * taps->columns;
    taps->smooths = true;
    for (int phase = 0; phase < taps->up * taps->up; phase++) {
        Sums sums = sums_of(taps->values + phase * area, area);
        taps->gains[phase] = (float)sums.gain;
        taps->smooths &= smooths(sums);
    }
}

PhaseTaps phase_taps(const hbi_weights *kernel, int up) {
    PhaseTaps taps = {NULL,
                      up,
                      count_of(kernel->rows, up),
                      count_of(kernel->columns, up),
                      reach_before(kernel->rows, up),
                      reach_before(kernel->columns, up)};
    int area = taps.rows * taps.columns;
    taps.values = calloc((size_t)up * up * area, sizeof *taps.values);
    for (int i = 0; taps.values && i < up * up * area; i++) {
        int row = weight_number(kernel->rows, up, i / area / up, i % area / taps.columns);
        int column = weight_number(kernel->columns, up, i / area % up, i % taps.columns);
        if (row >= 0 && column >= 0)
            taps.values[i] = kernel->weights[row * kernel->columns + column];
    }
    if (taps.values)
        find_gains(&taps);
    return taps;
}

/* Weights that nearly cancel would be scaled beyond all sense. */
static bool scale_to_one(float *weights, int count) {
    Sums sums = sums_of(weights, count);
    bool can_scale = sums.gain > sqrt(sums.squares) / 4;
    for (int i = 0; can_scale && i < count; i++)
        weights[i] = (float)(weights[i] / sums.gain);
    return can_scale;
}

void even_out_phases(PhaseTaps *taps) {
    enum { PHASES = 2 * 2 };
    int area = taps->rows * taps->columns;
    if (!smooths(sums_of(taps->values, PHASES * area)))
        return;
    bool is_scaled[PHASES];
    for (int phase = 0; phase < PHASES; phase++)
        is_scaled[phase] = scale_to_one(taps->values + phase * area, area);
    for (int phase = 0; phase < PHASES; phase++)
        for (int flip = 1; !is_scaled[phase] && flip < PHASES; flip++)
            if (is_scaled[phase ^ flip]) {
                memcpy(taps->values + phase * area, taps->values + (phase ^ flip) * area,
                       area * sizeof *taps->values);
                break;
            }
    find_gains(taps);
}

void convolve_arrays(PhaseTaps *taps, hbc_array inputs[CONVOLVE_INPUTS]) {
    inputs[TAPS_INPUT] = FLOATS(taps->values, taps->up, taps->up, taps->rows, taps->columns);
    inputs[2] = hbc_dense_array(&taps->top, HBC_I32, 0, NULL);
    inputs[3] = hbc_dense_array(&taps->left, HBC_I32, 0, NULL);
    inputs[4] = FLOATS(taps->gains, taps->up, taps->up);
    inputs[5] = hbc_dense_array(&taps->smooths, HBC_I32, 0, NULL);
    inputs[6] = hbc_dense_array(&taps->bleeds, HBC_I32, 0, NULL);
}
