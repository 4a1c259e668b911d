/* White noise is as strong at every frequency, and a picture's detail is mostly at the low ones. So
 * some high frequencies of each patch are set aside as a probe, the smoothest patches are chosen by
 * the other frequencies, and their probes show the noise almost alone. Under an orthonormal
 * transform the coefficients of noise are independent, so the choice does not bias the probe. */
#include "hbimage_filters.h"

#include <math.h>
#include <stdlib.h>

enum {
    SIDE = 8,
    AREA = SIDE * SIDE,
    PROBE_COEFFICIENTS = AREA / 4,
    OTHER_COEFFICIENTS = AREA - PROBE_COEFFICIENTS - 1,
    WHITE = 255,
    MOST_PLACES = 1024,
    MOST_READINGS = 3 * MOST_PLACES,
    FEWEST_TRUSTED = 16,
};

/* One colour at one place, in 8-bit levels. */
typedef struct {
    float at[SIDE][SIDE];
    bool has_clear_pixel;
} patch;

typedef struct {
    float roughness, probe; /* mean squares of the other coefficients, and of the probe's */
    uint8_t headroom;       /* from the patch's mean to black or white, whichever is nearer */
} reading;

struct hbi_noise_meter {
    hbi_image shape;
    int colours;
    int across, down; /* places, spread evenly */
    int next_row, next_band;
    patch cosines;
    int blank_count, reading_count;
    reading readings[MOST_READINGS];
    patch band[]; /* the patches of the rows now arriving */
};

/* Sampling */

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static int start_of_place(int index, int places, int length) {
    return (int)((2 * (int64_t)index + 1) * length / (2 * (int64_t)places)) - SIDE / 2;
}

static int places_across(const hbi_image *shape) {
    double ideal = sqrt((double)MOST_PLACES * shape->width / shape->height);
    return smaller((int)fmin(ceil(ideal), MOST_PLACES), shape->width / SIDE);
}

static patch dct_matrix(void) {
    patch cosines = {0};
    for (int x = 0; x < SIDE; x++)
        for (int u = 0; u < SIDE; u++)
            cosines.at[x][u] =
                (float)(sqrt((u ? 2.0 : 1.0) / SIDE) * cos(M_PI * (x + 0.5) * u / SIDE));
    return cosines;
}

hbi_noise_meter *hbi_noise_meter_new(const hbi_image *shape, hbc_error *error) {
    if (shape->width < 1 || shape->height < 1 || shape->channels < 1 || shape->channels > 4) {
        hbc_fail(error, HBC_ERROR_ARGUMENT, "cannot measure noise in %dx%d pixels of %d channels",
                 shape->width, shape->height, shape->channels);
        return NULL;
    }
    int colours = shape->channels < 3 ? 1 : 3, across = places_across(shape);
    hbi_noise_meter *meter = calloc(1, sizeof *meter + sizeof(patch) * across * colours);
    if (!meter) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    meter->shape = *shape;
    meter->colours = colours;
    meter->across = across;
    meter->down = across ? smaller(MOST_PLACES / across, shape->height / SIDE) : 0;
    meter->cosines = dct_matrix();
    return meter;
}

void hbi_noise_meter_free(hbi_noise_meter *meter) {
    free(meter);
}

/* Transforms the columns and transposes, so twice is the whole transform. */
static patch transform_columns(const patch *in, const patch *cosines) {
    patch out = {0};
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            for (int v = 0; v < SIDE; v++)
                out.at[x][v] += in->at[y][x] * cosines->at[y][v];
    return out;
}

/* The probe has only alternate high frequencies, so that a fine pattern also counts as roughness.
 */
static bool is_in_probe(int u, int v) {
    return u + v >= SIDE && u % 2 == 1;
}

static reading read_patch(const patch *levels, const patch *cosines) {
    patch half = transform_columns(levels, cosines), spectrum = transform_columns(&half, cosines);
    float mean = spectrum.at[0][0] / SIDE, others = 0, probe = 0;
    for (int v = 0; v < SIDE; v++)
        for (int u = v == 0; u < SIDE; u++)
            *(is_in_probe(u, v) ? &probe : &others) += spectrum.at[v][u] * spectrum.at[v][u];
    return (reading){others / OTHER_COEFFICIENTS, probe / PROBE_COEFFICIENTS,
                     (uint8_t)(fminf(mean, WHITE - mean) + 0.5f)};
}

/* Borders, lettering and burnt-out highlights have a level or two, and would pass for the
 * smoothest patches. Noise that is clipped at black leaves only half of its samples there. */
static bool is_blank(const patch *levels) {
    float least = WHITE, most = 0;
    for (int i = 0; i < AREA; i++) {
        float level = levels->at[i / SIDE][i % SIDE];
        least = level < least ? level : least;
        most = level > most ? level : most;
    }
    int extremes = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            extremes += (levels->at[y][x] == least) | (levels->at[y][x] == most);
    return extremes > AREA * 3 / 4;
}

static void finish_band(hbi_noise_meter *meter) {
    for (patch *next = meter->band; next < meter->band + meter->across * meter->colours; next++) {
        if (next->has_clear_pixel)
            next->has_clear_pixel = false;
        else if (is_blank(next))
            meter->blank_count++;
        else
            meter->readings[meter->reading_count++] = read_patch(next, &meter->cosines);
    }
    meter->next_band++;
}

static float level_at(const hbi_image *shape, const uint8_t *row, ptrdiff_t x, int channel) {
    ptrdiff_t index = x * shape->channels + channel;
    return shape->is_16_bit ? (float)((const uint16_t *)row)[index] / 257 : (float)row[index];
}

static void copy_into_band(hbi_noise_meter *meter, const uint8_t *row, int y) {
    const hbi_image *shape = &meter->shape;
    bool has_alpha = shape->channels > meter->colours;
    patch *next = meter->band;
    for (int place = 0; place < meter->across; place++) {
        int left = start_of_place(place, meter->across, shape->width);
        for (int colour = 0; colour < meter->colours; colour++, next++) {
            for (int x = 0; x < SIDE; x++) {
                next->at[y][x] = level_at(shape, row, left + x, colour);
                if (has_alpha && level_at(shape, row, left + x, meter->colours) == 0)
                    next->has_clear_pixel = true;
            }
        }
    }
}

void hbi_noise_meter_add(hbi_noise_meter *meter, const hbi_image *rows) {
    for (int i = 0; i < rows->height && meter->next_band < meter->down; i++) {
        int top = start_of_place(meter->next_band, meter->down, meter->shape.height);
        int y = meter->next_row++ - top;
        if (y >= 0)
            copy_into_band(meter, rows->pixels + i * rows->stride, y);
        if (y == SIDE - 1)
            finish_band(meter);
    }
}

/* Clipping */

/* The share of the noise's variance that outlasts clipping, by a patch's headroom. */
typedef struct {
    float at[WHITE / 2 + 2];
} survival;

typedef struct {
    double mean, variance;
} moments;

/* Returns the moments of a standard normal variable that is clipped to low..high. */
static moments clipped_normal(double low, double high) {
    double below = erfc(-low / M_SQRT2) / 2, above = erfc(high / M_SQRT2) / 2;
    double density_low = exp(-low * low / 2) / sqrt(2 * M_PI);
    double density_high = exp(-high * high / 2) / sqrt(2 * M_PI);
    double mean = low * below + high * above + density_low - density_high;
    double square = low * low * below + high * high * above + (1 - below - above) +
                    low * density_low - high * density_high;
    return (moments){mean, square - mean * mean};
}

/* Clipping also moves the mean, so each true level is filed under the mean that it shows. */
static survival survival_of(double sigma) {
    sigma = fmax(sigma, 0.1); /* any less would be lost in rounding */
    survival shares;
    size_t filled = 0;
    for (int level = 0; filled < HBC_COUNT(shares.at); level++) {
        moments seen = clipped_normal(-level / sigma, (WHITE - level) / sigma);
        while (filled < HBC_COUNT(shares.at) && (double)filled <= level + sigma * seen.mean + 0.5)
            shares.at[filled++] = (float)seen.variance;
    }
    return shares;
}

/* Estimating */

typedef struct {
    float key;
    int index;
} ranking;

static int ascending(const void *first, const void *second) {
    const ranking *a = first, *b = second;
    return a->key == b->key ? a->index - b->index : (a->key > b->key) - (a->key < b->key);
}

static void put_smoothest_first(const hbi_noise_meter *meter, double sigma, ranking *order) {
    survival shares = survival_of(sigma);
    for (int i = 0; i < meter->reading_count; i++)
        order[i] =
            (ranking){meter->readings[i].roughness / shares.at[meter->readings[i].headroom], i};
    qsort(order, meter->reading_count, sizeof *order, ascending);
}

/* A median, since a few patches may hold a fine pattern. `sigma` is the estimate so far. */
static double refine(const hbi_noise_meter *meter, double sigma, ranking *trusted, int count) {
    survival shares = survival_of(sigma);
    for (int i = 0; i < count; i++) {
        const reading *next = &meter->readings[trusted[i].index];
        trusted[i].key = next->probe / shares.at[next->headroom];
    }
    qsort(trusted, count, sizeof *trusted, ascending);
    double median = (trusted[(count - 1) / 2].key + trusted[count / 2].key) / 2;
    double median_of_chi_square = pow(1 - 2.0 / (9 * PROBE_COEFFICIENTS), 3);
    return fmin(sqrt(median / median_of_chi_square), WHITE);
}

/* What clipping took depends on sigma, so the estimate is repeated until it settles. */
static double settle(const hbi_noise_meter *meter, double sigma, ranking *trusted, int count) {
    enum { MOST_STEPS = 20 };
    double before = INFINITY;
    for (int step = 0; step < MOST_STEPS && fabs(sigma - before) > sigma / 500; step++) {
        before = sigma;
        sigma = refine(meter, sigma, trusted, count);
    }
    return sigma;
}

/* Clipped noise is not Gaussian, so its coefficients are not quite independent and a narrow choice
 * is biased. This counts all the patches that are little rougher than noise alone would be. */
static int count_plain(const ranking *order, int count, double sigma) {
    double most = 1.3 * sigma * sigma;
    int plain = 0;
    while (plain < count && order[plain].key <= most)
        plain++;
    return plain;
}

double hbi_noise_meter_sigma(const hbi_noise_meter *meter) {
    enum { TRUSTED_ONE_IN = 8, MOST_BLANKS_A_READING = 3 };
    int count = meter->reading_count;
    /* A picture that is nearly all blank is a drawing, and the rest of it is edges. */
    if (count == 0 || meter->blank_count > MOST_BLANKS_A_READING * count)
        return 0;
    int smoothest = larger(count / TRUSTED_ONE_IN, smaller(count, FEWEST_TRUSTED));
    ranking order[MOST_READINGS];
    put_smoothest_first(meter, 0, order);
    double rough = settle(meter, 0, order, smoothest);
    put_smoothest_first(meter, rough, order);
    return settle(meter, rough, order, larger(smoothest, count_plain(order, count, rough)));
}

bool hbi_measure_noise(hbi_worker *worker, const hbi_image *image, hbi_noise *noise,
                       hbc_error *error) {
    (void)worker;
    hbi_noise_meter *meter = hbi_noise_meter_new(image, error);
    if (!meter)
        return false;
    hbi_noise_meter_add(meter, image);
    noise->sigma = hbi_noise_meter_sigma(meter);
    hbi_noise_meter_free(meter);
    return true;
}
