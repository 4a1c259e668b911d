/* Lays out one axis's weights as a banded matrix in fixed point.
 *
 * Each output reads a short window of inputs, so only that band is stored. A kernel works on
 * `block` outputs at once, and these share one window that starts at a multiple of `group`. With a
 * block of 2 and a group of 4, outputs that read 5 to 8 and 7 to 10 both get weights for 4 to 11,
 * with zeros where they do not reach. */
#include "resize/band.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_WEIGHT = 32639 }; /* that is still two signed bytes */
enum { CACHE_LINE = 64 };        /* a vector that straddles two takes twice as long to load */

bool reserve(Reserve *memory, size_t count, size_t size) {
    if (count > memory->capacity) {
        free(memory->data);
        size_t bytes = 0;
        if (__builtin_mul_overflow(count, size, &bytes) ||
            posix_memalign(&memory->data, CACHE_LINE, bytes))
            memory->data = NULL;
        memory->capacity = memory->data ? count : 0;
    }
    return memory->data != NULL;
}

bool reserve_cleared(Reserve *memory, size_t bytes, hbc_budget *budget, hbc_error *error) {
    bool is_new = bytes > memory->capacity;
    if (!hbi_charge(budget, (int64_t)bytes, error))
        return false;
    if (!reserve(memory, bytes, 1))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    if (is_new)
        memset(memory->data, 0, bytes);
    return true;
}

static bool out_of_memory(const Band *band, hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory for the weights of %d pixels",
                    (int)band->outputs);
}

Blocking blocking_of(const hbc_pipeline *pipeline, const char *block_name) {
    return (Blocking){hbc_pipeline_constant(pipeline, block_name, 1),
                      hbc_pipeline_constant(pipeline, "group", 1),
                      (int)hbc_pipeline_constant(pipeline, "largest_shift", LARGEST_SHIFT)};
}

bool band_begin(Band *band, Blocking blocking, int outputs, hbc_error *error) {
    enum { LARGEST = 4096 };
    int64_t block = blocking.block, group = blocking.group;
    if (block < 1 || block > LARGEST || group > LARGEST)
        return hbc_fail(error, HBC_ERROR_SCHEDULE,
                        "the schedule must set 'x_block', 'y_block' and 'group' from 1 to %d",
                        LARGEST);
    band->block = (int)block;
    band->group = (int)group;
    band->shift = blocking.largest_shift;
    band->outputs = outputs;
    band->blocks = (outputs + block - 1) / block;
    size_t bytes = outputs * sizeof(Window) + band->blocks * sizeof(int32_t);
    return (hbi_charge(band->budget, (int64_t)bytes, error) &&
            reserve(&band->windows, outputs, sizeof(Window)) &&
            reserve(&band->first, band->blocks, sizeof(int32_t))) ||
           out_of_memory(band, error);
}

/* Sets each block's first group, and the number of taps that the widest block needs. */
static void place_blocks(Band *band) {
    const Window *windows = band->windows.data;
    int32_t *first = band->first.data;
    int64_t block = band->block, group = band->group;
    band->taps = 0;
    for (int64_t i = 0; i < band->blocks; i++) {
        Window last =
            windows[((i + 1) * block < band->outputs ? (i + 1) * block : band->outputs) - 1];
        first[i] = windows[i * block].first / band->group;
        int64_t taps = (int64_t)last.first + last.count - first[i] * group;
        band->taps = taps > band->taps ? taps : band->taps;
    }
    band->taps = (band->taps + group - 1) / group * group;
}

bool band_lay_out(Band *band, hbc_type type, size_t scratch_count, hbc_error *error) {
    place_blocks(band);
    band->type = type;
    size_t bytes = band->outputs * band->taps * hbc_type_size(type);
    if (!hbi_charge(band->budget, (int64_t)(bytes + scratch_count * sizeof(double)), error) ||
        !reserve(&band->weights, bytes, 1) ||
        !reserve(&band->scratch, scratch_count, sizeof(double)))
        return out_of_memory(band, error);
    memset(band->weights.data, 0, bytes);
    return true;
}

int64_t band_offset(const Band *band, int output) {
    const Window *windows = band->windows.data;
    const int32_t *first = band->first.data;
    return output * band->taps + windows[output].first -
           (int64_t)first[output / band->block] * band->group;
}

void band_fit_shift(Band *band, double largest) {
    while (band->shift > 1 && ldexp(largest, band->shift) + 1 > LARGEST_WEIGHT)
        band->shift--;
}

/* Turns weights into their running totals, and returns the largest weight's share of the whole. */
static double accumulate(double *weights, int count) {
    double total = 0, largest = 0;
    for (int i = 0; i < count; i++) {
        largest = fabs(weights[i]) > largest ? fabs(weights[i]) : largest;
        weights[i] = total += weights[i];
    }
    return largest / total;
}

/* Rounds the running totals, not the weights. They then sum to exactly one, and no stretch of them
 * drifts, however many and small they are. */
static void quantise(const double *totals, int count, int shift, int16_t *weights) {
    double scale = (1 << shift) / totals[count - 1];
    weights[0] = (int16_t)nearest(totals[0] * scale);
    for (int i = 1; i < count; i++)
        weights[i] = (int16_t)(nearest(totals[i] * scale) - nearest(totals[i - 1] * scale));
}

/* `totals` has `most_taps` numbers for each output. */
static void fill_weights(Band *band, const Sampler *sampler, double *totals) {
    const Window *windows = band->windows.data;
    double largest = 0;
    for (int i = 0; i < band->outputs; i++) {
        double *row = totals + (size_t)i * sampler->most_taps;
        sampler_weights(sampler, i, windows[i], row);
        double share = accumulate(row, windows[i].count);
        largest = share > largest ? share : largest;
    }

    band_fit_shift(band, largest);
    for (int i = 0; i < band->outputs; i++)
        quantise(totals + (size_t)i * sampler->most_taps, windows[i].count, band->shift,
                 (int16_t *)band->weights.data + band_offset(band, i));
}

bool band_build(Band *band, hbi_filter filter, hbi_axis axis, Blocking blocking, hbc_error *error) {
    Sampler sampler = sampler_for(filter, axis);
    if (!band_begin(band, blocking, axis.out_size, error))
        return false;
    Window *windows = band->windows.data;
    for (int i = 0; i < axis.out_size; i++)
        windows[i] = sampler_window(&sampler, i);
    if (!band_lay_out(band, HBC_I16, (band->outputs + 2) * sampler.most_taps, error))
        return false;
    double *scratch = band->scratch.data;
    sampler_prepare(&sampler, scratch);
    fill_weights(band, &sampler, scratch + 2 * (size_t)sampler.most_taps);
    return true;
}

void band_arrays(const Band *band, hbc_span outputs, hbc_array arrays[3]) {
    char *weights = band->weights.data;
    arrays[0] = hbc_dense_array(weights + outputs.first * band->taps * hbc_type_size(band->type),
                                band->type, 2, (int64_t[]){band->outputs, band->taps});
    arrays[0].dims[0].window = outputs;
    arrays[1] = hbc_dense_array(band->first.data, HBC_I32, 1, &band->blocks);
    arrays[2] = hbc_dense_array((void *)&band->shift, HBC_I32, 0, NULL);
}

void band_release(Band *band) {
    free(band->windows.data);
    free(band->weights.data);
    free(band->first.data);
    free(band->scratch.data);
}
