/* Folds the inverse DCT and the upsampling of colour into the weights of a resize.
 *
 * An output is a weighted sum of pixels, a pixel is one of samples, and a sample is one of its
 * block's coefficients. So the weights are carried back a step at a time: from pixels to samples
 * by the transpose of the upsampling, and from samples to coefficients by the DCT of each eight.
 * An output that weights a whole block evenly, for example, needs only that block's average. */
#include "fold/fold.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

typedef float Floats __attribute__((vector_size(16), aligned(4)));

/* A weight for each frequency. Without vectors, building them takes a third of the fold's time. */
typedef union {
    float of[HBI_BLOCK_SIDE];
    Floats halves[2];
} BlockWeights;

typedef struct {
    Sampler sampler;
    PlaneAxis plane;
    int sample_count;
    /* By sample and frequency, scaled so that frequency 0 has 1 throughout. */
    BlockWeights basis[HBI_BLOCK_SIDE];
    double *pixel_weights, *sample_weights; /* for one output at a time */
} Folding;

static void fill_basis(Folding *folding) {
    for (int i = 0; i < HBI_BLOCK_SIDE; i++)
        for (int u = 0; u < folding->plane.used; u++)
            folding->basis[i].of[u] =
                u == 0 ? 1 : (float)(M_SQRT2 * cos((i + 0.5) * u * M_PI / HBI_BLOCK_SIDE));
}

static Window blocks_under(const Folding *folding, Window pixels) {
    int last_pixel = pixels.first + pixels.count - 1;
    int first = pixels.first / folding->plane.upsampling,
        last = last_pixel / folding->plane.upsampling;
    if (folding->plane.interpolates) {
        first = MAX(pixels.first - 1, 0) / 2;
        last = MIN((last_pixel + 1) / 2, folding->sample_count - 1);
    }
    return (Window){first / HBI_BLOCK_SIDE, last / HBI_BLOCK_SIDE - first / HBI_BLOCK_SIDE + 1};
}

/* libjpeg interpolates a pixel from 3/4 of its own sample and 1/4 of the nearer neighbour. At
 * either end of the row, its own sample stands in for that neighbour. */
static void undo_interpolation(const Folding *folding, const double *restrict pixels,
                               Window samples, double *restrict weights) {
    for (ptrdiff_t i = 0; i < samples.count; i++)
        weights[i] = 0.75 * (pixels[2 * i] + pixels[2 * i + 1]) +
                     0.25 * (pixels[2 * i - 1] + pixels[2 * i + 2]);
    if (samples.first == 0)
        weights[0] += 0.25 * pixels[0];
    ptrdiff_t last = folding->sample_count - 1 - samples.first;
    if (last < samples.count)
        weights[last] += 0.25 * pixels[2 * last + 1];
    if (last + 1 < samples.count)
        weights[last + 1] = 0;
}

static void undo_repetition(int upsampling, const double *pixels, int count, double *weights) {
    for (int i = 0; i < count; i++) {
        weights[i] = 0;
        for (int k = 0; k < upsampling; k++)
            weights[i] += *pixels++;
    }
}

/* Returns the weights of the blocks' samples, which are not yet normalised. */
static const double *weigh_samples(const Folding *folding, int output, Window window,
                                   Window blocks) {
    Window samples = {blocks.first * HBI_BLOCK_SIDE, blocks.count * HBI_BLOCK_SIDE};
    int upsampling = folding->plane.upsampling;
    double *pixels = folding->pixel_weights + 1; /* with a zero on either side */
    memset(pixels - 1, 0, sizeof *pixels * ((size_t)samples.count * upsampling + 2));
    sampler_weights(&folding->sampler, output, window,
                    pixels + (window.first - samples.first * upsampling));
    if (upsampling == 1)
        return pixels;
    if (folding->plane.interpolates)
        undo_interpolation(folding, pixels, samples, folding->sample_weights);
    else
        undo_repetition(upsampling, pixels, samples.count, folding->sample_weights);
    return folding->sample_weights;
}

static BlockWeights transform(const Folding *folding, const double *samples) {
    BlockWeights weights = {0};
    for (int i = 0; i < HBI_BLOCK_SIDE; i++)
        for (int half = 0; half < 2; half++)
            weights.halves[half] += (float)samples[i] * folding->basis[i].halves[half];
    return weights;
}

/* Fills in the weights of an output's blocks, and returns a bound on the largest one's share of the
 * whole. */
static double weigh_blocks(const Folding *folding, int output, BlockWeights *weights) {
    Window pixels = sampler_window(&folding->sampler, output),
           blocks = blocks_under(folding, pixels);
    const double *samples = weigh_samples(folding, output, pixels, blocks);
    double total = 0;
    float largest = 0;
    for (int i = 0; i < blocks.count; i++) {
        weights[i] = transform(folding, samples + (ptrdiff_t)i * HBI_BLOCK_SIDE);
        total += weights[i].of[0];
        Floats *halves = weights[i].halves, squares = halves[0] * halves[0] + halves[1] * halves[1];
        largest = MAX(largest, MAX(MAX(squares[0], squares[1]), MAX(squares[2], squares[3])));
    }
    return sqrtf(largest) / total;
}

/* The averages' running totals are rounded, as in band.c, so that a flat picture stays flat. */
static void quantise(const BlockWeights *weights, int count, int held, int shift, int16_t *row) {
    double total = 0, so_far = 0;
    for (int i = 0; i < count; i++)
        total += weights[i].of[0];
    double scale = (1 << shift) / total;
    int32_t before = 0;
    for (int i = 0; i < count; i++, row += held) {
        so_far += weights[i].of[0];
        int32_t after = nearest(so_far * scale);
        row[0] = (int16_t)(after - before);
        before = after;
        for (int u = 1; u < held; u++)
            row[u] = (int16_t)nearest(weights[i].of[u] * scale);
    }
}

/* `weights` has room for `most_blocks` for each output. */
static void fill_weights(Band *band, const Folding *folding, BlockWeights *weights,
                         size_t most_blocks) {
    const Window *windows = band->windows.data;
    int held = folding->plane.held;
    double largest = 0;
    for (int i = 0; i < band->outputs; i++)
        largest = fmax(largest, weigh_blocks(folding, i, weights + i * most_blocks));
    band_fit_shift(band, largest);
    for (int i = 0; i < band->outputs; i++)
        quantise(weights + i * most_blocks, windows[i].count / held, held, band->shift,
                 (int16_t *)band->weights.data + band_offset(band, i));
}

/* Returns the most blocks that an output reads. */
static size_t place_windows(Band *band, const Folding *folding) {
    Window *windows = band->windows.data;
    int held = folding->plane.held, most = 0;
    for (int i = 0; i < band->outputs; i++) {
        Window blocks = blocks_under(folding, sampler_window(&folding->sampler, i));
        windows[i] = (Window){blocks.first * held, blocks.count * held};
        most = MAX(most, blocks.count);
    }
    return most;
}

bool band_build_folded(Band *band, hbi_filter filter, hbi_axis axis, PlaneAxis plane,
                       Blocking blocking, hbc_error *error) {
    Folding folding = {sampler_for(filter, axis), plane, howmany(axis.in_size, plane.upsampling)};
    if (!band_begin(band, blocking, axis.out_size, error))
        return false;
    size_t most_blocks = place_windows(band, &folding), most_taps = folding.sampler.most_taps;
    size_t most_samples = most_blocks * HBI_BLOCK_SIDE;
    size_t for_one_output = 2 * most_taps + most_samples * (1 + plane.upsampling) + 2,
           for_all = band->outputs * most_blocks * (sizeof(BlockWeights) / sizeof(double));
    if (!band_lay_out(band, HBC_I16, for_one_output + for_all, error))
        return false;
    double *scratch = band->scratch.data;
    sampler_prepare(&folding.sampler, scratch);
    folding.sample_weights = scratch + 2 * most_taps;
    folding.pixel_weights = folding.sample_weights + most_samples;
    fill_basis(&folding);
    fill_weights(band, &folding, (BlockWeights *)(scratch + for_one_output), most_blocks);
    return true;
}
