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

typedef struct {
    Sampler sampler;
    PlaneAxis plane;
    int sample_count;
    /* By sample and frequency, scaled so that frequency 0 has 1 throughout. */
    float basis[HBI_BLOCK_SIDE][HBI_BLOCK_SIDE];
    double *pixel_weights, *sample_weights; /* for one output at a time */
} Folding;

static void fill_basis(Folding *folding) {
    for (int i = 0; i < HBI_BLOCK_SIDE; i++)
        for (int u = 0; u < folding->plane.used; u++)
            folding->basis[i][u] =
                u == 0 ? 1 : (float)(M_SQRT2 * cos((i + 0.5) * u * M_PI / HBI_BLOCK_SIDE));
}

/* libjpeg interpolates a pixel from 3/4 of its own sample and 1/4 of this one. */
static int farther_sample(const Folding *folding, int pixel) {
    return MIN(MAX(pixel / 2 + (pixel % 2 ? 1 : -1), 0), folding->sample_count - 1);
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

/* Fills in the weights of the blocks' samples, which are not yet normalised. */
static void weigh_samples(const Folding *folding, int output, Window pixels, Window blocks) {
    double *samples = folding->sample_weights;
    int first = blocks.first * HBI_BLOCK_SIDE, upsampling = folding->plane.upsampling;
    memset(samples, 0, sizeof *samples * blocks.count * HBI_BLOCK_SIDE);
    if (upsampling == 1) {
        sampler_weights(&folding->sampler, output, pixels, samples + (pixels.first - first));
        return;
    }
    sampler_weights(&folding->sampler, output, pixels, folding->pixel_weights);
    for (int i = 0; i < pixels.count; i++) {
        int pixel = pixels.first + i;
        double weight = folding->pixel_weights[i];
        if (folding->plane.interpolates) {
            samples[pixel / 2 - first] += 0.75 * weight;
            samples[farther_sample(folding, pixel) - first] += 0.25 * weight;
        } else {
            samples[pixel / upsampling - first] += weight;
        }
    }
}

typedef struct {
    float of[HBI_BLOCK_SIDE];
} BlockWeights;

static BlockWeights transform(const Folding *folding, const double *samples) {
    BlockWeights weights = {0};
    for (int i = 0; i < HBI_BLOCK_SIDE; i++)
        for (int u = 0; u < HBI_BLOCK_SIDE; u++)
            weights.of[u] += (float)samples[i] * folding->basis[i][u];
    return weights;
}

/* Fills in the weights of an output's blocks, and returns the largest one's share of the whole. */
static double weigh_blocks(const Folding *folding, int output, BlockWeights *weights) {
    Window pixels = sampler_window(&folding->sampler, output),
           blocks = blocks_under(folding, pixels);
    weigh_samples(folding, output, pixels, blocks);
    BlockWeights largest = {0};
    double total = 0;
    for (int i = 0; i < blocks.count; i++) {
        weights[i] = transform(folding, folding->sample_weights + (ptrdiff_t)i * HBI_BLOCK_SIDE);
        total += weights[i].of[0];
        for (int u = 0; u < HBI_BLOCK_SIDE; u++)
            largest.of[u] = MAX(largest.of[u], fabsf(weights[i].of[u]));
    }
    for (int u = 1; u < HBI_BLOCK_SIDE; u++)
        largest.of[0] = MAX(largest.of[0], largest.of[u]);
    return largest.of[0] / total;
}

static int32_t nearest(double number) {
    const double bias = 1 << 30; /* makes truncation round down */
    return (int32_t)(number + (bias + 0.5)) - (int32_t)bias;
}

/* The averages' running totals are rounded, as in band.c, so that a flat picture stays flat. */
static void quantise(const BlockWeights *weights, int count, int held, int shift, int16_t *row) {
    double total = 0, so_far = 0;
    for (int i = 0; i < count; i++)
        total += weights[i].of[0];
    double scale = (1 << shift) / total;
    for (int i = 0; i < count; i++, row += held) {
        int32_t before = nearest(so_far * scale);
        so_far += weights[i].of[0];
        row[0] = (int16_t)(nearest(so_far * scale) - before);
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
    size_t for_one_output = 3 * most_taps + most_blocks * HBI_BLOCK_SIDE,
           for_all = band->outputs * most_blocks * (sizeof(BlockWeights) / sizeof(double));
    if (!band_lay_out(band, HBC_I16, for_one_output + for_all, error))
        return false;
    double *scratch = band->scratch.data;
    sampler_prepare(&folding.sampler, scratch);
    folding.pixel_weights = scratch + 2 * most_taps;
    folding.sample_weights = scratch + 3 * most_taps;
    fill_basis(&folding);
    fill_weights(band, &folding, (BlockWeights *)(scratch + for_one_output), most_blocks);
    return true;
}

bool band_arrays_side_by_side(const Band *band, Reserve *memory, hbc_array arrays[3],
                              hbc_error *error) {
    int64_t block = band->block, group = band->group, taps = band->taps;
    size_t bytes = band->blocks * block * taps * sizeof(int16_t);
    if (!hbi_charge(band->budget, (int64_t)bytes, error) || !reserve(memory, bytes, 1))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    memset(memory->data, 0, bytes);
    for (int64_t x = 0; x < band->outputs; x++) {
        const int16_t *from = (const int16_t *)band->weights.data + x * taps;
        int16_t *to = (int16_t *)memory->data + x / block * block * taps + x % block * group;
        for (int64_t i = 0; i < group; i++)
            for (int64_t r = 0; r < taps; r += group)
                to[r * block + i] = from[r + i];
    }
    band_arrays(band, (hbc_span){0, band->outputs}, arrays);
    arrays[0] = hbc_dense_array(memory->data, HBC_I16, 4,
                                (int64_t[]){band->blocks, taps / group, block, group});
    return true;
}
