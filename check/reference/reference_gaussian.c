#include "reference_gaussian.h"

#include <math.h>
#include <stdlib.h>

enum { SIGMAS_OF_REACH = 6, OUTPUTS_AT_ONCE = 8 };

typedef struct {
    double *weights; /* from the centre outwards */
    int radius;
} kernel;

/* Taps further out than a line is long all read its edge, so the last tap stands for them. */
static kernel new_kernel(double sigma, int length) {
    int reach = (int)ceil(SIGMAS_OF_REACH * sigma);
    kernel made = {.radius = reach < length ? reach : length};
    made.weights = calloc(made.radius + 1, sizeof *made.weights);
    if (!made.weights)
        return made;
    double total = made.weights[0] = 1;
    for (int tap = 1; tap <= reach; tap++) {
        double weight = exp(-0.5 * (tap / sigma) * (tap / sigma));
        made.weights[tap < made.radius ? tap : made.radius] += weight;
        total += 2 * weight;
    }
    for (int tap = 0; tap <= made.radius; tap++)
        made.weights[tap] /= total;
    return made;
}

/* `padded` has room for the line, the radius at each end, and OUTPUTS_AT_ONCE more. */
static void blur_line(double *line, int length, ptrdiff_t step, kernel taps, double *padded) {
    double *copy = padded + taps.radius;
    for (int i = -taps.radius; i < length + taps.radius + OUTPUTS_AT_ONCE; i++) {
        int inside = i < length ? i : length - 1;
        copy[i] = line[inside > 0 ? inside * step : 0];
    }
    for (int first = 0; first < length; first += OUTPUTS_AT_ONCE) {
        const double *centres = copy + first;
        double sums[OUTPUTS_AT_ONCE] = {0};
        for (ptrdiff_t tap = 1; tap <= taps.radius; tap++)
#pragma GCC unroll 8
            for (ptrdiff_t i = 0; i < OUTPUTS_AT_ONCE; i++)
                sums[i] += taps.weights[tap] * (centres[i - tap] + centres[i + tap]);
        for (int i = 0; i < OUTPUTS_AT_ONCE && first + i < length; i++)
            line[(first + i) * step] = sums[i] + taps.weights[0] * centres[i];
    }
}

/* Along the middle axis of samples[outer][length][inner]. */
static bool blur_axis(double *samples, int outer, int length, ptrdiff_t inner, double sigma) {
    kernel taps = new_kernel(sigma, length);
    double *padded = calloc(length + 2 * (size_t)taps.radius + OUTPUTS_AT_ONCE, sizeof *padded);
    bool has_memory = taps.weights && padded;
    for (ptrdiff_t block = 0; has_memory && block < outer; block++)
        for (ptrdiff_t i = 0; i < inner; i++)
            blur_line(samples + block * length * inner + i, length, inner, taps, padded);
    free(padded);
    free(taps.weights);
    return has_memory;
}

static double times(double colour, double alpha) {
    return colour * alpha;
}

static double over(double colour, double alpha) {
    return alpha > 0 ? colour / alpha : 0;
}

static void apply_alpha(double *samples, const hbi_image *shape, double (*apply)(double, double)) {
    if (shape->channels % 2 != 0)
        return;
    int colours = shape->channels - 1;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)shape->width * shape->height; i++) {
        double *pixel = samples + i * shape->channels;
        for (int c = 0; c < colours; c++)
            pixel[c] = apply(pixel[c], pixel[colours]);
    }
}

double *reference_gaussian(const hbi_image *in, double sigma) {
    double *samples = reference_samples(in);
    if (!samples)
        return NULL;
    apply_alpha(samples, in, times);
    if (!blur_axis(samples, in->height, in->width, in->channels, sigma) ||
        !blur_axis(samples, 1, in->height, (ptrdiff_t)in->width * in->channels, sigma)) {
        free(samples);
        return NULL;
    }
    apply_alpha(samples, in, over);
    return samples;
}
