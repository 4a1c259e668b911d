#include "denoise/bleed.h"
#include "denoise/tables.h"
#include "pictures.h"

#include <math.h>
#include <sys/param.h>

/* A GPU keeps each stage of a call whole, at some 250 bytes a pixel. */
enum { ROWS_A_CALL = 1024 };
/* The tiles of a pixel reach 19 rows from it, which leaves the rest of the margin to bleeding. */
enum { TILE_MARGIN = HBI_DENOISE_MARGIN - BLEED_REACH };

static const double threshold_in_sigmas = 3, kaiser_beta = 2;
/* A normal's tail averages 0.8 sigma beyond its middle, and 0.5 beyond a point one sigma out. */
static const double overshoot_in_sigmas = 0.7;

static void fill_dct(float *matrix, int size) {
    for (int u = 0; u < size; u++)
        for (int r = 0; r < size; r++)
            matrix[u * size + r] =
                (float)(sqrt((u ? 2.0 : 1.0) / size) * cos(M_PI * (r + 0.5) * u / size));
}

/* Not normalised. It is the series of the Bessel function I0. */
static double kaiser(int place, int size) {
    double x = 2.0 * place / (size - 1) - 1,
           quarter_square = kaiser_beta * kaiser_beta * (1 - x * x) / 4;
    double term = 1, total = 1;
    for (int k = 1; k < 12; k++)
        total += term *= quarter_square / (k * k);
    return total;
}

static DenoisePass design_pass(int size, int step, double level) {
    DenoisePass pass = {.size = size};
    fill_dct(pass.basis, size);
    for (int r = 0; r < size; r++) {
        double over_tiles = 0;
        for (int other = r % step; other < size; other += step)
            over_tiles += kaiser(other, size);
        pass.window[r] = (float)(kaiser(r, size) / over_tiles);
    }
    for (int i = 0; i < size * size; i++)
        pass.synthesis[i] = pass.basis[i] * pass.window[i % size];
    for (int i = 0; i < 3 * size * size; i++) /* A tile's mean is never touched. */
        pass.power[i] = i % (size * size) ? (float)(level * level) : 0;
    return pass;
}

DenoiseTables denoise_tables(const hbi_image *format, hbi_denoising denoising) {
    double sigma = denoising.sigma * (format->is_16_bit ? 257 : 1);
    int step = denoising.fast ? 8 : 4;
    DenoiseTables tables = {.colours = format->channels < 3 ? 1 : 3};
    fill_dct(tables.mix, tables.colours);
    tables.threshold = design_pass(2 * step, step, threshold_in_sigmas * sigma);
    tables.wiener = design_pass(LARGEST_DCT, step, sigma);
    tables.overshoot = (float)(overshoot_in_sigmas * sigma);
    return tables;
}

void denoise_arrays(DenoiseTables *tables, hbc_array inputs[DENOISE_INPUTS]) {
    DenoisePass *first = &tables->threshold, *second = &tables->wiener;
    inputs[1] = FLOATS(tables->mix, tables->colours, tables->colours);
    inputs[2] = FLOATS(first->basis, first->size, first->size);
    inputs[3] = FLOATS(first->synthesis, first->size, first->size);
    inputs[4] = FLOATS(first->window, first->size);
    inputs[5] = FLOATS(first->power, tables->colours, first->size, first->size);
    inputs[6] = FLOATS(second->basis, second->size, second->size);
    inputs[7] = FLOATS(second->synthesis, second->size, second->size);
    inputs[8] = FLOATS(second->power, tables->colours, second->size, second->size);
    inputs[9] = FLOAT(tables->overshoot);
    inputs[10] = FLOATS(tables->no_nodes, tables->colours, 2, 1, 1);
}

/* The rows of a strip that lie from `first` up to `end` of the picture. */
static hbc_array part_of(const hbi_image *strip, int first_row, int height, int first, int end) {
    hbi_image part = *strip;
    first = first > first_row ? first : first_row;
    end = end < first_row + strip->height ? end : first_row + strip->height;
    part.height = end > first ? end - first : 0;
    part.pixels += part.height ? (first - first_row) * strip->stride : 0;
    return picture_array(&part, first, height);
}

static bool check_strip(const hbi_image *strip, int first_row, int height, hbc_error *error) {
    return (first_row >= 0 && height >= strip->height && first_row <= height - strip->height) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "%d rows from row %d do not lie within a picture of %d", strip->height,
                    first_row, height);
}

static hbc_span rows_of_tiles(const hbc_array *output) {
    hbc_span rows = output->dims[0].window;
    int64_t first = MAX(rows.first - TILE_MARGIN, 0);
    return (hbc_span){first,
                      MIN(rows.first + rows.count + TILE_MARGIN, output->dims[0].size) - first};
}

static bool run_on_bled_rows(hbi_worker *worker, const hbc_kernel *kernel, hbc_array *inputs,
                             const hbc_array *output, hbc_error *error) {
    Bled bled = {0};
    bool done = bleed(worker, &inputs[0], rows_of_tiles(output), &bled, error);
    inputs[0] = bled.rows;
    done = done && hbc_kernel_run(kernel, inputs, output, worker->workspace, error);
    release_bled(worker, &bled);
    return done;
}

bool hbi_denoise_strip(hbi_worker *worker, const hbi_image *in, int in_first_row,
                       const hbi_image *out, int out_first_row, int height, hbi_denoising denoising,
                       hbc_error *error) {
    if (!(denoising.sigma >= 0 && denoising.sigma <= 255))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the noise's sigma must be from 0 to 255, not %g", denoising.sigma);
    if (!check_pictures(in, out, error) || !check_strip(in, in_first_row, height, error) ||
        !check_strip(out, out_first_row, height, error) ||
        !hbi_check_not_thin(in->width, height, error))
        return false;
    const hbc_kernel *kernel = context_kernel(worker->context,
                                              (Variant){"denoise",
                                                        {{"channels", in->channels},
                                                         {"bits", in->is_16_bit ? 16 : 8},
                                                         {"fast", denoising.fast}}},
                                              error);
    DenoiseTables tables = denoise_tables(in, denoising);
    hbc_array inputs[DENOISE_INPUTS];
    denoise_arrays(&tables, inputs);
    bool done = kernel != NULL;
    for (int y = out_first_row; done && y < out_first_row + out->height; y += ROWS_A_CALL) {
        hbc_array output = part_of(out, out_first_row, height, y, y + ROWS_A_CALL);
        inputs[0] = part_of(in, in_first_row, height, y - HBI_DENOISE_MARGIN,
                            y + ROWS_A_CALL + HBI_DENOISE_MARGIN);
        done = denoising.sigma > 0 && may_have_clear_pixels(&inputs[0])
                   ? run_on_bled_rows(worker, kernel, inputs, &output, error)
                   : hbc_kernel_run(kernel, inputs, &output, worker->workspace, error);
    }
    return done;
}

bool hbi_denoise(hbi_worker *worker, const hbi_image *in, const hbi_image *out,
                 hbi_denoising denoising, hbc_error *error) {
    if (denoising.sigma == HBI_UNKNOWN_NOISE) {
        hbi_noise noise;
        if (!check_pictures(in, out, error) || !hbi_measure_noise(worker, in, &noise, error))
            return false;
        denoising.sigma = noise.sigma;
    }
    return check_same_height(in, out, error) &&
           hbi_denoise_strip(worker, in, 0, out, 0, in->height, denoising, error);
}
