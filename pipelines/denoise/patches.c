#include "denoise/patches.h"

#include "denoise/tables.h"
#include "pictures.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    ROW = PATCH * 3,
    AREA = PATCH * PATCH,
    BLOCK = 8,  /* JPEG's */
    BATCH = 16, /* of patches, whose views stay in the cache */
    MIDDLE_END = 10,
};

/* The views of noise_patches.hb are the spectra of the three planes, and then this one. Its top
 * left quarter has luma's steps downwards, and its bottom right quarter those across. */
enum { STEPS = 3, VIEWS };

typedef struct {
    float at[VIEWS][PATCH][PATCH];
} Views;

typedef struct {
    hbi_worker *worker;
    float mix[VIEWS][3];
    Views down, across;
    Patch batch[BATCH];
    Views views[BATCH];
} Transformer;

/* Transforms */

/* A third difference is blind to smooth shading. Each of the eight is centred on another boundary
 * between pixels, and is taken along every second line. */
static void fill_steps(float down[PATCH][PATCH], float across[PATCH][PATCH]) {
    static const float difference[] = {-1, 3, -3, 1};
    for (int i = 0; i < BLOCK; i++) {
        for (int tap = 0; tap < (int)HBC_COUNT(difference); tap++)
            down[i][i + 2 + tap] = across[i + 2 + tap][BLOCK + i] = difference[tap] / sqrtf(20);
        down[BLOCK + i][i + i] = across[i + i][i] = 1;
    }
}

static Transformer *transformer_new(hbi_worker *worker, hbc_error *error) {
    Transformer *transformer = new_scratch(worker, sizeof *transformer, error);
    if (!transformer)
        return NULL;
    transformer->worker = worker;
    transformer->down = transformer->across = (Views){0};
    float mix[3][3], basis[PATCH][PATCH];
    fill_dct(&mix[0][0], 3);
    fill_dct(&basis[0][0], PATCH);
    for (int view = 0; view < VIEWS; view++)
        for (int k = 0; k < 3; k++)
            transformer->mix[view][k] = mix[view == STEPS ? 0 : view][k] / 257;
    for (int plane = 0; plane < 3; plane++)
        for (int u = 0; u < PATCH; u++)
            for (int r = 0; r < PATCH; r++)
                transformer->down.at[plane][u][r] = transformer->across.at[plane][r][u] =
                    basis[u][r];
    fill_steps(transformer->down.at[STEPS], transformer->across.at[STEPS]);
    return transformer;
}

static bool transform(Transformer *transformer, Patch *patches, int count, hbc_error *error) {
    hbi_worker *worker = transformer->worker;
    const hbc_kernel *kernel = context_kernel(worker->context, (Variant){"noise_patches"}, error);
    hbc_array inputs[] = {
        hbc_dense_array(patches, HBC_U16, 4, (int64_t[]){count, PATCH, PATCH, 3}),
        FLOATS(transformer->mix, VIEWS, 3),
        FLOATS(&transformer->down, VIEWS, PATCH, PATCH),
        FLOATS(&transformer->across, VIEWS, PATCH, PATCH),
    };
    hbc_array output = FLOATS(transformer->views, count, VIEWS, PATCH, PATCH);
    return kernel && hbc_kernel_run(kernel, inputs, &output, worker->workspace, error);
}

/* Samples. The loops run along whole rows, so that the C compiler vectorizes them. */

/* For each sample of a row, the least and the greatest in its channel. */
typedef struct {
    uint16_t least[ROW], most[ROW];
} Extremes;

static Extremes extremes_of(const Patch *patch) {
    Extremes ends;
    for (int i = 0; i < ROW; i++)
        ends.least[i] = ends.most[i] = patch->rows[0][i];
    for (int y = 1; y < PATCH; y++)
        for (int i = 0; i < ROW; i++) {
            ends.least[i] = MIN(ends.least[i], patch->rows[y][i]);
            ends.most[i] = MAX(ends.most[i], patch->rows[y][i]);
        }
    for (int k = 0; k < 3; k++) {
        uint16_t least = UINT16_MAX, most = 0;
        for (int i = k; i < ROW; i += 3)
            least = MIN(least, ends.least[i]), most = MAX(most, ends.most[i]);
        for (int i = k; i < ROW; i += 3)
            ends.least[i] = least, ends.most[i] = most;
    }
    return ends;
}

/* Borders, lettering and burnt-out highlights have a level or two, and would pass for the calmest
 * patches. Noise that is clipped at black leaves only half of its samples there. */
static bool is_blank(const Patch *patch, const Extremes *ends) {
    uint16_t count = 0;
    for (int y = 0; y < PATCH; y++)
        for (int i = 0; i < ROW; i++)
            count += (patch->rows[y][i] == ends->least[i]) | (patch->rows[y][i] == ends->most[i]);
    return count >= 3 * AREA * 3 / 4;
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
        if (is_blank(&patches[i], &ends))
            continue;
        Patch *kept = &patches[readings->count];
        if (kept != &patches[i])
            *kept = patches[i];
        readings->at[readings->count++] = (Reading){kept, .survival = survival_in(kept, &ends)};
    }
    readings->blank_count = count - readings->count;
}

/* Activity */

/* Weights for luma's squared coefficients, which add up to 1. */
typedef struct {
    float at[MIDDLE_END][PATCH];
} Band;

typedef enum { ANY_WAY, ACROSS, DOWNWARDS, DIRECTIONS } Direction;

/* The lowest frequencies are mostly picture, and JPEG erases the highest. Those between are
 * weighted against the usual slope of a camera's noise, so that all of them count. */
static Band middle_band(Direction direction) {
    Band band = {0};
    float total = 0;
    for (int u = 0; u < MIDDLE_END; u++)
        for (int v = 0; v < MIDDLE_END; v++) {
            float radius = sqrtf((float)(u * u + v * v)), held = fminf(radius, 7);
            bool is_that_way[] = {true, 2 * v > 3 * u, 2 * u > 3 * v};
            if (radius >= 2 && radius < MIDDLE_END && is_that_way[direction])
                total += band.at[u][v] = held * sqrtf(held);
        }
    for (int u = 0; u < MIDDLE_END; u++)
        for (int v = 0; v < MIDDLE_END; v++)
            band.at[u][v] /= total;
    return band;
}

static float variance_in(const Band *band, const Views *views) {
    float columns[PATCH] = {0}, total = 0;
    for (int u = 0; u < MIDDLE_END; u++)
        for (int v = 0; v < PATCH; v++)
            columns[v] += band->at[u][v] * views->at[0][u][v] * views->at[0][u][v];
    for (int v = 0; v < MIDDLE_END; v++)
        total += columns[v];
    return total;
}

static void finish_reading(Reading *reading, const Band bands[DIRECTIONS], const Views *views) {
    const float rounding = 0.3f; /* a little more than the variance that 8 bits add to grey */
    float variances[DIRECTIONS];
    for (int way = 0; way < DIRECTIONS; way++)
        variances[way] = variance_in(&bands[way], views) / reading->survival + rounding;
    reading->level = views->at[0][0][0] / (PATCH * sqrtf(3));
    reading->activity = logf(variances[ANY_WAY]);
    reading->slant = logf(variances[ACROSS] / variances[DOWNWARDS]);
}

/* Blockiness */

/* Sums of the squared steps in one direction, by their place in JPEG's grid. */
typedef struct {
    float at[BLOCK], weight;
} Steps;

/* A patch counts for less as its steps grow, so that a few edges do not decide the matter. */
static void add_steps(Steps *sums, const float squares[BLOCK]) {
    const float faint = 8;
    float total = 0;
    for (int i = 0; i < BLOCK; i++)
        total += squares[i];
    float weight = 1 / (total / BLOCK + faint);
    for (int i = 0; i < BLOCK; i++)
        sums->at[i] += weight * squares[i];
    sums->weight += weight;
}

static void add_both_steps(Steps sums[2], const Views *views) {
    float downwards[BLOCK] = {0}, across[BLOCK] = {0};
    const float(*steps)[PATCH] = views->at[STEPS];
    for (int line = 0; line < BLOCK; line++)
        for (int i = 0; i < BLOCK; i++) {
            downwards[i] += steps[i][line] * steps[i][line] / BLOCK;
            across[i] += steps[BLOCK + line][BLOCK + i] * steps[BLOCK + line][BLOCK + i] / BLOCK;
        }
    add_steps(&sums[0], downwards);
    add_steps(&sums[1], across);
}

/* A cropped picture has its grid anywhere, so the worst place is taken for the blocks' edge, and is
 * compared with their middle. Chance alone makes it a little worse. */
static float blockiness_of(const Steps *sums) {
    const float by_chance = 1.4f;
    int edge = 0;
    for (int i = 1; i < BLOCK; i++)
        edge = sums->at[i] > sums->at[edge] ? i : edge;
    float excess = sums->at[edge] - by_chance * sums->at[(edge + BLOCK / 2) % BLOCK];
    return excess > 0 ? excess / sums->weight : 0;
}

/* The two passes */

bool read_patches(hbi_worker *worker, Patch *patches, int count, Readings *readings,
                  hbc_error *error) {
    begin_readings(patches, count, readings);
    Band bands[] = {middle_band(ANY_WAY), middle_band(ACROSS), middle_band(DOWNWARDS)};
    Steps steps[2] = {0};
    Transformer *transformer = transformer_new(worker, error);
    bool done = transformer != NULL;
    for (int first = 0; done && first < readings->count; first += BATCH) {
        int size = MIN(BATCH, readings->count - first);
        done = transform(transformer, patches + first, size, error);
        for (int i = 0; done && i < size; i++) {
            finish_reading(&readings->at[first + i], bands, &transformer->views[i]);
            add_both_steps(steps, &transformer->views[i]);
        }
    }
    readings->blockiness = fminf(blockiness_of(&steps[0]), blockiness_of(&steps[1]));
    free_scratch(worker, transformer, sizeof *transformer);
    return done;
}

static void add_squares(Spectrum *restrict spectrum, const Views *restrict views, float weight) {
    for (int plane = 0; plane < 3; plane++)
        for (int u = 0; u < PATCH; u++)
            for (int v = 0; v < PATCH; v++)
                spectrum->at[plane][u][v] +=
                    weight * views->at[plane][u][v] * views->at[plane][u][v];
}

bool mean_spectrum(hbi_worker *worker, const Reading *readings, int count, Spectrum *spectrum,
                   hbc_error *error) {
    *spectrum = (Spectrum){0};
    Transformer *transformer = transformer_new(worker, error);
    bool done = transformer != NULL;
    for (int first = 0; done && first < count; first += BATCH) {
        int size = MIN(BATCH, count - first);
        for (int i = 0; i < size; i++)
            transformer->batch[i] = *readings[first + i].patch;
        done = transform(transformer, transformer->batch, size, error);
        for (int i = 0; done && i < size; i++)
            add_squares(spectrum, &transformer->views[i],
                        1 / (readings[first + i].survival * (float)count));
    }
    free_scratch(worker, transformer, sizeof *transformer);
    return done;
}
