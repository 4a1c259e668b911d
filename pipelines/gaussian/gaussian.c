#include "gaussian/tables.h"
#include "pictures.h"

#include <complex.h>
#include <math.h>

/* From this sigma on, what shrinking folds back and enlarging adds stays below half of an 8-bit
 * level. */
static const double least_coarse_sigma = 6;

/* The taps left out weigh a third of a level at most, over both axes. Dividing by alpha enlarges
 * that, so it reaches as far as 16 bits do. */
static void design_direct(GaussianTables *tables, double sigma, bool is_fine) {
    int radius = (int)ceil((is_fine ? 4.6 : 3.45) * sigma - 0.5 + (sigma < 1 ? 0.5 : 0));
    double weights[MOST_GAUSSIAN_TAPS] = {0}, total = 0;
    tables->reach = 2 * radius + 1;
    for (int i = -radius; i <= radius; i++)
        total += weights[i + radius] = i ? exp(-0.5 * i * i / (sigma * sigma)) : 1;
    for (int i = 0; i < tables->reach; i++)
        tables->taps[i] = (float)(weights[i] / total);
}

static double cubic_spline(double x) {
    double outer = fmax(2 - fabs(x), 0), inner = fmax(1 - fabs(x), 0);
    return (outer * outer * outer - 4 * inner * inner * inner) / 6;
}

static void design_spline(GaussianTables *tables) {
    int factor = tables->factor, radius = 2 * factor - 1;
    tables->reach = 2 * radius + 1;
    for (int i = -radius; i <= radius; i++)
        tables->taps[i + radius] = (float)(cubic_spline((double)i / factor) / factor);
    for (int phase = 0; phase < factor; phase++)
        for (int r = 0; r < 4; r++)
            tables->spline[phase][r] = (float)cubic_spline((double)phase / factor + 1 - r);
}

static void split(double complex number, float parts[2]) {
    parts[0] = (float)creal(number);
    parts[1] = (float)cimag(number);
}

/* The Gaussian as two damped waves, with the figures of Deriche's "Recursively implementing the
 * Gaussian and its derivatives" (1993). The gain is set from the poles as f32 rounds them. */
static void design_recursion(GaussianTables *tables, double sigma) {
    static const double complex residues[] = {1.680 - 3.735 * I, -0.6803 + 0.2598 * I};
    static const double complex exponents[] = {-1.783 + 0.6318 * I, -1.723 + 1.997 * I};
    double complex poles[2];
    double gain = 0, centre = 0;
    for (int q = 0; q < 2; q++) {
        float complex pole = (float complex)cexp(exponents[q] / sigma);
        poles[q] = pole;
        split(conj(poles[q]), tables->turn[q][0]);
        split(I * conj(poles[q]), tables->turn[q][1]);
        gain += creal(residues[q] * (1 + poles[q]) / (1 - poles[q]));
        centre += creal(residues[q]);
    }
    for (int q = 0; q < 2; q++) {
        split(residues[q] / gain, tables->feed[q]);
        split(residues[q] / gain / (1 - poles[q]), tables->settled[q]);
    }
    tables->centre = (float)(centre / gain);
}

GaussianTables gaussian_tables(double sigma, bool is_fine) {
    GaussianTables tables = {.factor = sigma < least_coarse_sigma ? 1 : COARSE_BLUR_FACTOR};
    if (tables.factor == 1) {
        design_direct(&tables, sigma, is_fine);
        return tables;
    }
    const double variance_of_two_splines = 2.0 / 3;
    design_spline(&tables);
    design_recursion(&tables, sqrt(pow(sigma / tables.factor, 2) - variance_of_two_splines));
    return tables;
}

void gaussian_arrays(GaussianTables *tables, hbc_array inputs[GAUSSIAN_INPUTS]) {
    inputs[1] = FLOATS(tables->taps, tables->reach);
    inputs[2] = FLOATS(tables->spline, tables->factor, 4);
    inputs[3] = FLOATS(tables->turn, 2, 2, 2);
    inputs[4] = FLOATS(tables->feed, 2, 2);
    inputs[5] = FLOATS(tables->settled, 2, 2);
    inputs[6] = FLOAT(tables->centre);
}

bool hbi_gaussian_blur(hbi_worker *worker, const hbi_image *in, const hbi_image *out, double sigma,
                       hbc_error *error) {
    if (!(sigma >= 0 && sigma <= HBI_LARGEST_SIGMA))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a blur's sigma must be from 0 to %g, not %g",
                        HBI_LARGEST_SIGMA, sigma);
    if (!check_pictures(in, out, error) || !check_same_height(in, out, error))
        return false;
    GaussianTables tables = gaussian_tables(sigma, in->is_16_bit || in->channels % 2 == 0);
    const hbc_kernel *kernel = context_kernel(worker->context,
                                              (Variant){"gaussian",
                                                        {{"channels", in->channels},
                                                         {"bits", in->is_16_bit ? 16 : 8},
                                                         {"factor", tables.factor}}},
                                              error);
    hbc_array inputs[GAUSSIAN_INPUTS] = {picture_array(in, 0, in->height)},
              output = picture_array(out, 0, in->height);
    gaussian_arrays(&tables, inputs);
    return kernel && hbc_kernel_run(kernel, inputs, &output, worker->workspace, error);
}
