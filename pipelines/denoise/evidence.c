#include "denoise/evidence.h"

#include <math.h>
#include <sys/param.h>

enum { FEWEST_CALM = 24 };

/* Gradients and straight edges lie on the two axes, so those are left out. */
static float ring_mean(const float plane[PATCH][PATCH], int from, int end) {
    float total = 0, count = 0;
    for (int u = 1; u < PATCH; u++)
        for (int v = 1; v < PATCH; v++)
            if (u * u + v * v >= from * from && u * u + v * v < end * end)
                total += plane[u][v], count++;
    return total / count + LEAST_VARIANCE;
}

static Rings rings_of(const float plane[PATCH][PATCH]) {
    return (Rings){ring_mean(plane, 2, 5), ring_mean(plane, 5, 8), ring_mean(plane, 8, 12),
                   ring_mean(plane, 13, 2 * PATCH)};
}

/* From here on, the readings are in order, with the calmest first. */

static int calmest(const Readings *readings, float share) {
    return MIN(MAX((int)(share * (float)readings->count), FEWEST_CALM), readings->count);
}

static float slant_of(const Readings *readings) {
    int count = calmest(readings, 0.2f);
    float squares = 0;
    for (int i = 0; i < count; i++)
        squares += readings->at[i].slant * readings->at[i].slant;
    return sqrtf(squares / (float)count);
}

/* Counts the readings whose activity is less than `margin` above that at a low quantile. */
static int count_near(const Readings *readings, float quantile, float margin) {
    float most = readings->at[(int)(quantile * (float)readings->count)].activity + margin;
    int count = 0;
    while (count < readings->count && readings->at[count].activity < most)
        count++;
    return count;
}

/* Few patches keep texture out best, but many are less biased by the choice. So all are taken that
 * are about as calm as the calmest. */
static int count_calm(const Readings *readings) {
    return MAX(MIN(count_near(readings, 0.05f, 0.35f), calmest(readings, 0.3f)),
               calmest(readings, 0.04f));
}

static void scale_plane(float plane[PATCH][PATCH], float factor) {
    for (int u = 0; u < PATCH; u++)
        for (int v = 0; v < PATCH; v++)
            plane[u][v] *= factor;
}

/* Kurtosis less the square of skewness is 1 for two tones in any proportion, by Pearson's
 * inequality. For Gaussian noise it is 3, and no less than 2.3 however that is clipped. */
static bool is_two_toned(const Reading *reading, float fine_variance) {
    double moments[5] = {0};
    for (int i = 0; i < PATCH * PATCH; i++) {
        const uint16_t *pixel = &reading->patch->rows[i / PATCH][i % PATCH * 3];
        double away = (pixel[0] + pixel[1] + pixel[2]) / (3.0 * 257) - reading->level;
        moments[2] += away * away / (PATCH * PATCH);
        moments[3] += away * away * away / (PATCH * PATCH);
        moments[4] += away * away * away * away / (PATCH * PATCH);
    }
    double variance = moments[2];
    /* Gradients and single edges come near two tones as well, and so does faint, rounded noise. */
    bool is_fine_and_strong = variance > 25 && fine_variance > variance / 4;
    return is_fine_and_strong &&
           moments[4] - moments[3] * moments[3] / variance < 2.05 * variance * variance;
}

/* A page of small letters is as even as noise, and its spectrum is as flat. */
static bool is_print(const Readings *readings, Rings luma) {
    int count = calmest(readings, 0), two_toned = 0;
    for (int i = 0; i < count; i++)
        two_toned += is_two_toned(&readings->at[i], luma.middle / 3);
    return two_toned > count / 2;
}

bool gather_noise_evidence(hbi_worker *worker, Readings *readings, Evidence *found,
                           hbc_error *error) {
    *found = (Evidence){.curve = fit_curve(readings),
                        .blockiness = readings->blockiness,
                        .patch_count = readings->count};
    for (Reading *next = readings->at; next < readings->at + readings->count; next++)
        next->activity -= curve_at(&found->curve, next->level);
    put_calmest_first(readings);
    found->slant = slant_of(readings);
    found->plain_share = (float)count_near(readings, 0.1f, logf(2)) / (float)readings->count;

    int count = count_calm(readings);
    for (int i = 0; i < count; i++)
        found->mean_gain += expf(curve_at(&found->curve, readings->at[i].level)) / (float)count;
    if (!mean_spectrum(worker, readings->at, count, &found->spectrum, error))
        return false;
    for (int plane = 0; plane < PLANES; plane++) {
        scale_plane(found->spectrum.at[plane], 1 / found->mean_gain);
        found->rings[plane] = rings_of(found->spectrum.at[plane]);
    }
    found->is_print = is_print(readings, found->rings[LUMA]);
    return true;
}
