#include "denoise/tables.h"

#include "pictures.h"

#include <math.h>

static const double threshold_in_sigmas = 3, kaiser_beta = 2;

void fill_dct(float *matrix, int size) {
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

static DenoisePass design_pass(int size, int step) {
    DenoisePass pass = {.size = size};
    for (int r = 0; r < size; r++) {
        double over_tiles = 0;
        for (int other = r % step; other < size; other += step)
            over_tiles += kaiser(other, size);
        pass.window[r] = (float)(kaiser(r, size) / over_tiles);
    }
    return pass;
}

/* What share of the variance at each frequency of a small tile comes from each frequency of a large
 * one, on average over the places where it can lie within that. */
typedef struct {
    float at[LARGEST_DCT][LARGEST_DCT];
} Overlaps;

static Overlaps overlaps_of(int size) {
    Overlaps shares = {0};
    float small[LARGEST_DCT * LARGEST_DCT], large[LARGEST_DCT][LARGEST_DCT];
    fill_dct(small, size);
    fill_dct(&large[0][0], LARGEST_DCT);
    int places = LARGEST_DCT - size + 1;
    for (int u = 0; u < size; u++)
        for (int wide = 0; wide < LARGEST_DCT; wide++)
            for (int place = 0; place < places; place++) {
                float product = 0;
                for (int r = 0; r < size; r++)
                    product += small[u * size + r] * large[wide][place + r];
                shares.at[u][wide] += product * product / (float)places;
            }
    return shares;
}

/* Fills one plane of a pass's powers from variances at the frequencies of the largest tile. */
static void resample(const float variance[LARGEST_DCT][LARGEST_DCT], const Overlaps *shares,
                     int size, double scale, float *power) {
    for (int u = 0; u < size; u++) {
        float row[LARGEST_DCT] = {0};
        for (int i = 0; i < LARGEST_DCT; i++)
            for (int j = 0; j < LARGEST_DCT; j++)
                row[j] += shares->at[u][i] * variance[i][j];
        for (int v = 0; v < size; v++) {
            float total = 0;
            for (int j = 0; j < LARGEST_DCT; j++)
                total += shares->at[v][j] * row[j];
            power[u * size + v] = (float)(scale * total);
        }
    }
}

static double variance_at(hbi_denoising denoising, int plane, int index) {
    return denoising.noise
               ? denoising.noise->variance[plane][index / LARGEST_DCT][index % LARGEST_DCT]
               : denoising.sigma * denoising.sigma;
}

/* `scale` is from a variance of the noise to a power of the pass. */
static void fill_powers(DenoisePass *pass, const DenoiseTables *tables, hbi_denoising denoising,
                        double scale) {
    int area = pass->size * pass->size;
    bool is_smaller = denoising.noise && pass->size < LARGEST_DCT;
    Overlaps shares = is_smaller ? overlaps_of(pass->size) : (Overlaps){0};
    for (int plane = 0; plane < tables->colours; plane++) {
        float *power = &pass->power[plane * area];
        if (is_smaller)
            resample(denoising.noise->variance[plane], &shares, pass->size, scale, power);
        for (int i = 0; !is_smaller && i < area; i++)
            power[i] = (float)(scale * variance_at(denoising, plane, i));
        power[0] = 0; /* A tile's mean is left to the coarse pass. */
    }
}

static void fill_coarse(DenoiseTables *tables, const hbi_noise *noise, double scale, double white) {
    const double least = 1e-6; /* of a limit, in levels squared; it keeps the quotient finite */
    for (int plane = 0; plane < tables->colours; plane++)
        tables->strictness[plane] = (float)(1 / (scale * noise->blotch_limit[plane] + least));
    const float least_gain = 1e-6F; /* The coarse pass divides by as little as its square. */
    for (int tone = 0; tone < HBI_NOISE_TONES; tone++)
        tables->by_brightness[tone] = fmaxf(noise->by_brightness[tone], least_gain);
    tables->knots_a_level = (float)(HBI_NOISE_TONES / (white * sqrt(tables->colours)));
}

DenoiseTables denoise_tables(const hbi_image *format, hbi_denoising denoising) {
    const hbi_noise *noise = denoising.noise;
    int step = denoising.fast ? 8 : 4, level = format->is_16_bit ? 257 : 1;
    DenoiseTables tables = {.colours = format->channels < 3 ? 1 : 3,
                            .threshold = design_pass(2 * step, step),
                            .wiener = design_pass(LARGEST_DCT, step)};
    fill_dct(tables.mix, tables.colours);
    double gain = level * (denoising.strength > 0 ? denoising.strength : 1);
    /* Grey was measured as three equal channels, whose luma has three times its variance. */
    double scale = gain * gain * (noise ? tables.colours / 3.0 : 1);
    fill_powers(&tables.threshold, &tables, denoising,
                scale * threshold_in_sigmas * threshold_in_sigmas);
    fill_powers(&tables.wiener, &tables, denoising, scale);
    tables.overshoot =
        (float)(gain * (noise ? noise->overshoot : OVERSHOOT_IN_SIGMAS * denoising.sigma));
    if (noise)
        fill_coarse(&tables, noise, scale, 256.0 * level);
    return tables;
}

void denoise_arrays(DenoiseTables *tables, hbc_array inputs[DENOISE_INPUTS]) {
    DenoisePass *first = &tables->threshold, *second = &tables->wiener;
    inputs[1] = FLOATS(tables->mix, tables->colours, tables->colours);
    inputs[2] = FLOATS(first->window, first->size);
    inputs[3] = FLOATS(first->power, tables->colours, first->size, first->size);
    inputs[4] = FLOATS(second->window, second->size);
    inputs[5] = FLOATS(second->power, tables->colours, second->size, second->size);
    inputs[6] = FLOAT(tables->overshoot);
    inputs[NODES_INPUT] = FLOATS(tables->no_nodes, tables->colours, 2, 1, 1);
}

void coarse_arrays(DenoiseTables *tables, hbc_array inputs[COARSE_INPUTS]) {
    inputs[1] = FLOATS(tables->mix, tables->colours, tables->colours);
    inputs[2] = FLOATS(tables->strictness, tables->colours);
    inputs[3] = FLOATS(tables->by_brightness, HBI_NOISE_TONES);
    inputs[4] = FLOAT(tables->knots_a_level);
}
