#include "denoise/patches.h"

#include "denoise/tables.h"
#include "pictures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    ROW = PATCH * 3,
    RUN = ROW / 2, /* the fewest samples that are both whole pixels and whole vectors */
    AREA = PATCH * PATCH,
    BATCH = 32, /* of patches, whose views stay in the cache */
    BAND = 12,  /* the side of the square of frequencies that a band lies in */
};

/* What noise_patches.hb gives for one plane of a patch. */
typedef struct {
    float at[PATCH][PATCH]; /* by horizontal frequency, and then by vertical */
    float steps[2]
               [JPEG_BLOCK]; /* mean squares, downwards and across, by their place in JPEG's grid */
} View;

typedef struct {
    hbi_worker *worker;
    const hbc_kernel *kernel;
    float mix[PLANES][3];
    Patch batch[BATCH];
    View views[BATCH * PLANES]; /* of the planes that were asked for, patch by patch */
} Transformer;

/* Transforms */

static Transformer *transformer_new(hbi_worker *worker, hbc_error *error) {
    const hbc_kernel *kernel = context_kernel(worker->context, (Variant){"noise_patches"}, error);
    Transformer *transformer = kernel ? new_scratch(worker, sizeof *transformer, error) : NULL;
    if (!transformer)
        return NULL;
    transformer->worker = worker;
    transformer->kernel = kernel;
    fill_dct(&transformer->mix[0][0], PLANES);
    for (int plane = 0; plane < PLANES; plane++)
        for (int k = 0; k < 3; k++)
            transformer->mix[plane][k] /= 257;
    return transformer;
}

/* Takes the first so many planes, of which luma comes first. */
static bool transform(Transformer *transformer, Patch *patches, int count, int planes,
                      hbc_error *error) {
    hbc_array inputs[] = {hbc_dense_array(patches, HBC_U16, 4, (int64_t[]){count, PATCH, PATCH, 3}),
                          FLOATS(transformer->mix, planes, 3)};
    hbc_array output = FLOATS(transformer->views, count, planes, PATCH + 1, PATCH);
    return hbc_kernel_run(transformer->kernel, inputs, &output, transformer->worker->workspace,
                          error);
}

/* Samples. The loops take whole runs, so that the C compiler vectorizes them. */

/* For each sample of a run, the least and the greatest in its channel. */
typedef struct {
    uint16_t least[RUN], most[RUN];
} Extremes;

/* With its top bit flipped, a sample compares as a signed number, which SSE2 does in one step. */
static int16_t as_signed(uint16_t sample) {
    return (int16_t)(sample + INT16_MIN);
}

static Extremes extremes_of(const Patch *patch) {
    int16_t least[RUN], most[RUN];
    for (int i = 0; i < RUN; i++)
        least[i] = most[i] = as_signed(patch->rows[0][i]);
    for (int y = 0; y < PATCH; y++)
        for (int i = 0; i < RUN; i++) {
            int16_t left = as_signed(patch->rows[y][i]), right = as_signed(patch->rows[y][RUN + i]);
            int16_t lesser = (int16_t)MIN(left, right), greater = (int16_t)MAX(left, right);
            least[i] = (int16_t)MIN(least[i], lesser);
            most[i] = (int16_t)MAX(most[i], greater);
        }
    Extremes ends;
    for (int k = 0; k < 3; k++) {
        int low = INT16_MAX, high = INT16_MIN;
        for (int i = k; i < RUN; i += 3)
            low = MIN(low, least[i]), high = MAX(high, most[i]);
        for (int i = k; i < RUN; i += 3)
            ends.least[i] = (uint16_t)(low - INT16_MIN),
            ends.most[i] = (uint16_t)(high - INT16_MIN);
    }
    return ends;
}

/* Borders, lettering and burnt-out highlights have a level or two, and would pass for the calmest
 * patches. Noise that is clipped at black leaves only half of its samples there. */
static bool is_blank(const Patch *patch, const Extremes *ends) {
    enum { MOST_BETWEEN = 3 * AREA / 4 };
    uint16_t between = 0;
    for (int y = 0; y < PATCH && between <= MOST_BETWEEN; y++)
        for (int i = 0; i < RUN; i++) {
            uint16_t left = patch->rows[y][i], right = patch->rows[y][RUN + i];
            between += ((left != ends->least[i]) & (left != ends->most[i])) +
                       ((right != ends->least[i]) & (right != ends->most[i]));
        }
    return between <= MOST_BETWEEN;
}

/* `first` and `step` are in pixels. */
static bool is_even_line(const Patch *patch, int first, int step) {
    const uint16_t *samples = (const uint16_t *)patch->rows;
    for (int i = 1; i < PATCH; i++)
        if (memcmp(&samples[3 * first], &samples[3 * (first + i * step)], 3 * sizeof *samples) != 0)
            return false;
    return true;
}

/* Such a patch has only a part of the noise. Faint noise may leave a side even by chance. */
static bool is_on_a_border(const Patch *patch, const Extremes *ends) {
    enum { WIDE_RANGE = 24 * 257, LAST = PATCH - 1 };
    return ends->most[1] - ends->least[1] > WIDE_RANGE &&
           (is_even_line(patch, 0, 1) || is_even_line(patch, LAST * PATCH, 1) ||
            is_even_line(patch, 0, PATCH) || is_even_line(patch, LAST, PATCH));
}

/* Of Gaussian noise, the variance that is left is close to the unclipped share to the power 1.6. */
static float survival_in(const Patch *patch, const Extremes *ends) {
    float total = 0;
    for (int k = 0; k < 3; k++) {
        int clipped = 0;
        for (int y = 0; y < PATCH && (ends->least[k] == 0 || ends->most[k] == UINT16_MAX); y++)
            for (int i = k; i < ROW; i += 3)
                clipped += (patch->rows[y][i] == 0) | (patch->rows[y][i] == UINT16_MAX);
        total += clipped ? powf(1 - (float)clipped / AREA, 1.6f) : 1;
    }
    return fmaxf(total / 3, 0.25f);
}

/* Starts a reading for each patch that is not blank, and moves those patches to the front. */
static void begin_readings(Patch *patches, int count, Readings *readings) {
    readings->count = 0;
    for (int i = 0; i < count; i++) {
        Extremes ends = extremes_of(&patches[i]);
        if (is_blank(&patches[i], &ends) || is_on_a_border(&patches[i], &ends))
            continue;
        Patch *kept = &patches[readings->count];
        if (kept != &patches[i])
            *kept = patches[i];
        readings->at[readings->count++] = (Reading){kept, .survival = survival_in(kept, &ends)};
    }
    readings->blank_count = count - readings->count;
}

/* Activity */

/* Weights for luma's squared coefficients, which add up to 1. They lie as in a View. */
typedef struct {
    int first; /* frequency, each way */
    float at[BAND][BAND];
} Band;

typedef enum { MIDDLE, ACROSS, DOWNWARDS, FINE, FINEST, BANDS } BandName;

/* The lowest frequencies are mostly picture, and JPEG erases the highest. Those between are
 * weighted against the usual slope of a camera's noise, so that all of them count. */
static float weight_in(BandName name, int u, int v) {
    float radius = sqrtf((float)(u * u + v * v)), held = fminf(radius, 7);
    if (name == FINE)
        return radius >= 13 && radius < 16 ? 1 : 0;
    if (name == FINEST)
        return radius >= 16 ? 1 : 0;
    bool is_that_way[] = {[MIDDLE] = true, [ACROSS] = 2 * v > 3 * u, [DOWNWARDS] = 2 * u > 3 * v};
    return radius >= 2 && radius < 10 && is_that_way[name] ? held * sqrtf(held) : 0;
}

static Band band_named(BandName name) {
    Band band = {name < FINE ? 0 : PATCH - BAND};
    float total = 0;
    for (int u = 0; u < BAND; u++)
        for (int v = 0; v < BAND; v++)
            total += band.at[v][u] = weight_in(name, band.first + u, band.first + v);
    for (int u = 0; u < BAND; u++)
        for (int v = 0; v < BAND; v++)
            band.at[u][v] /= total;
    return band;
}

/* Each sum of four columns stays in a register. */
static float variance_in(const Band *band, const View *luma) {
    enum { LANES = 4 };
    float sums[LANES] = {0};
    for (int first = 0; first < BAND; first += LANES) {
        float columns[LANES] = {0};
        for (int u = 0; u < BAND; u++) {
            const float *row = &luma->at[band->first + u][band->first + first];
            for (int v = 0; v < LANES; v++)
                columns[v] += band->at[u][first + v] * row[v] * row[v];
        }
        for (int v = 0; v < LANES; v++)
            sums[v] += columns[v];
    }
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static void finish_reading(Reading *reading, const Band bands[BANDS], const View *luma) {
    const float rounding = 0.3f; /* a little more than the variance that 8 bits add to grey */
    float variances[BANDS];
    for (int name = 0; name < BANDS; name++)
        variances[name] = variance_in(&bands[name], luma) / reading->survival;
    reading->level = luma->at[0][0] / (PATCH * sqrtf(3));
    reading->activity = logf(variances[MIDDLE] + rounding);
    reading->slant = logf((variances[ACROSS] + rounding) / (variances[DOWNWARDS] + rounding));
    reading->fine = variances[FINE];
    reading->finest = variances[FINEST];
}

/* Blockiness */

/* Sums of the squared steps in one direction, by their place in JPEG's grid. */
typedef struct {
    float at[JPEG_BLOCK], weight;
} Steps;

/* A patch counts for less as its steps grow, so that a few edges do not decide the matter. */
static void add_steps(Steps *sums, const float squares[JPEG_BLOCK]) {
    const float faint = 8;
    float total = 0;
    for (int i = 0; i < JPEG_BLOCK; i++)
        total += squares[i];
    float weight = 1 / (total / JPEG_BLOCK + faint);
    for (int i = 0; i < JPEG_BLOCK; i++)
        sums->at[i] += weight * squares[i];
    sums->weight += weight;
}

/* A cropped picture has its grid anywhere, so the worst place is taken for the blocks' edge, and is
 * compared with their middle. Chance alone makes it a little worse. */
static float blockiness_of(const Steps *sums) {
    const float by_chance = 1.4f;
    int edge = 0;
    for (int i = 1; i < JPEG_BLOCK; i++)
        edge = sums->at[i] > sums->at[edge] ? i : edge;
    float excess = sums->at[edge] - by_chance * sums->at[(edge + JPEG_BLOCK / 2) % JPEG_BLOCK];
    return excess > 0 ? excess / sums->weight : 0;
}

/* The two passes */

bool read_patches(hbi_worker *worker, Patch *patches, int count, Readings *readings,
                  hbc_error *error) {
    begin_readings(patches, count, readings);
    Band bands[BANDS];
    for (int name = 0; name < BANDS; name++)
        bands[name] = band_named(name);
    Steps steps[2] = {0};
    Transformer *transformer = transformer_new(worker, error);
    bool done = transformer != NULL;
    for (int first = 0; done && first < readings->count; first += BATCH) {
        int size = MIN(BATCH, readings->count - first);
        done = transform(transformer, patches + first, size, 1, error);
        for (int i = 0; done && i < size; i++) {
            const View *luma = &transformer->views[i];
            finish_reading(&readings->at[first + i], bands, luma);
            add_steps(&steps[0], luma->steps[0]);
            add_steps(&steps[1], luma->steps[1]);
        }
    }
    readings->blockiness = fminf(blockiness_of(&steps[0]), blockiness_of(&steps[1]));
    free_scratch(worker, transformer, sizeof *transformer);
    return done;
}

static void add_squares(Spectrum *restrict spectrum, const View *restrict views, float weight) {
    for (int plane = 0; plane < PLANES; plane++)
        for (int u = 0; u < PATCH; u++)
            for (int v = 0; v < PATCH; v++)
                spectrum->at[plane][u][v] += weight * views[plane].at[u][v] * views[plane].at[u][v];
}

static Spectrum transposed(const Spectrum *spectrum) {
    Spectrum turned;
    for (int plane = 0; plane < PLANES; plane++)
        for (int u = 0; u < PATCH; u++)
            for (int v = 0; v < PATCH; v++)
                turned.at[plane][v][u] = spectrum->at[plane][u][v];
    return turned;
}

bool mean_spectrum(hbi_worker *worker, const Reading *readings, int count, Spectrum *spectrum,
                   hbc_error *error) {
    Spectrum sums = {0};
    Transformer *transformer = transformer_new(worker, error);
    bool done = transformer != NULL;
    for (int first = 0; done && first < count; first += BATCH) {
        int size = MIN(BATCH, count - first);
        for (int i = 0; i < size; i++)
            transformer->batch[i] = *readings[first + i].patch;
        done = transform(transformer, transformer->batch, size, PLANES, error);
        for (int i = 0; done && i < size; i++)
            add_squares(&sums, &transformer->views[PLANES * i],
                        1 / (readings[first + i].survival * (float)count));
    }
    *spectrum = transposed(&sums);
    free_scratch(worker, transformer, sizeof *transformer);
    return done;
}
