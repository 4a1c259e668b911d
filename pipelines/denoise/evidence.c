#include "denoise/evidence.h"

#include <math.h>
#include <sys/param.h>

/* Shot noise that no tone curve has flattened is steeper than a camera's. The corner has more
 * coefficients and less texture, so its floors need less help from their neighbours. */
static const CurveRules for_a_camera = {0.15f, 0.5f, 0.4f}, for_the_corner = {0.05f, 1, 0.15f};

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

static float lines_in(const Evidence *found) {
    const float(*luma)[PATCH] = found->spectrum.at[LUMA];
    float downwards = luma[2][0] + luma[3][0] + luma[4][0],
          across = luma[0][2] + luma[0][3] + luma[0][4];
    return fmaxf(downwards, across) / 3 / found->rings[LUMA].low;
}

static Corner corner_of(Readings readings) {
    for (Reading *next = readings.at; next < readings.at + readings.count; next++)
        next->activity = logf(next->fine + next->finest + LEAST_VARIANCE);
    Corner corner = {fit_curve(&readings, for_the_corner), LEAST_VARIANCE};
    int count = count_near(&readings, 0.05f, 0.45f);
    float fine = 0;
    for (const Reading *next = readings.at; next < readings.at + count; next++) {
        float weight = expf(-curve_at(&corner.curve, next->level)) / (float)count;
        fine += weight * next->fine;
        corner.variance += weight * next->finest;
    }
    corner.is_a_floor = count >= count_calmest(&readings, 0) / 2;
    corner.fall = fine / corner.variance;
    return corner;
}

static float mean_gain_of(const Curve *curve, const Reading *readings, int count) {
    float total = 0;
    for (int i = 0; i < count; i++)
        total += expf(curve_at(curve, readings[i].level));
    return total / (float)count;
}

/* From here on, the readings are in order, with the calmest first. */

static float slant_of(const Readings *readings) {
    int count = count_calmest(readings, 0.2f);
    float squares = 0;
    for (int i = 0; i < count; i++)
        squares += readings->at[i].slant * readings->at[i].slant;
    return sqrtf(squares / (float)count);
}

/* Few patches keep texture out best, but many are less biased by the choice. So all are taken that
 * are about as calm as the calmest. */
static int count_calm(const Readings *readings) {
    return MAX(MIN(count_near(readings, 0.05f, 0.35f), count_calmest(readings, 0.3f)),
               count_calmest(readings, 0.04f));
}

static void scale_plane(float plane[PATCH][PATCH], float factor) {
    for (int u = 0; u < PATCH; u++)
        for (int v = 0; v < PATCH; v++)
            plane[u][v] *= factor;
}

/* Ink on paper is lopsided, unless there is much of it, and then it has two tones. Kurtosis less
 * the square of skewness is 1 for two tones, by Pearson's inequality. For Gaussian noise it is 3,
 * and no less than 2.3 however that is clipped. */
static bool is_unlike_noise(const Reading *reading, float fine_variance) {
    double moments[5] = {0};
    for (int i = 0; i < PATCH * PATCH; i++) {
        const uint16_t *pixel = &reading->patch->rows[i / PATCH][i % PATCH * 3];
        double away = (pixel[0] + pixel[1] + pixel[2]) / (3.0 * 257) - reading->level;
        moments[2] += away * away / (PATCH * PATCH);
        moments[3] += away * away * away / (PATCH * PATCH);
        moments[4] += away * away * away * away / (PATCH * PATCH);
    }
    double variance = moments[2];
    if (fine_variance < variance / 4) /* It is a gradient or a single edge. */
        return false;
    double skewness = moments[3] / pow(variance, 1.5),
           kurtosis = moments[4] / (variance * variance);
    /* Clipping makes noise lopsided too, and rounding gives faint noise two tones. */
    bool is_lopsided = fabs(skewness) > 1.4 && reading->survival > 0.6f && variance > 4;
    return is_lopsided || (kurtosis - skewness * skewness < 2.05 && variance > 16);
}

/* A page of small letters or a sky of stars is as even as noise, and its spectrum is as flat. */
static bool is_drawn(const Readings *readings, Rings luma) {
    int count = count_calmest(readings, 0), unlike = 0;
    for (int i = 0; i < count; i++)
        unlike += is_unlike_noise(&readings->at[i], luma.middle / 3);
    return unlike > count / 2;
}

bool gather_noise_evidence(hbi_worker *worker, Readings *readings, Evidence *found,
                           hbc_error *error) {
    *found = (Evidence){.corner = corner_of(*readings),
                        .blockiness = readings->blockiness,
                        .patch_count = (float)readings->count / readings->overlap};
    found->curve = fit_curve(readings, for_a_camera);
    found->slant = slant_of(readings);
    found->plain_share = (float)count_near(readings, 0.1f, logf(2)) / (float)readings->count;

    int count = count_calm(readings);
    found->mean_gain = mean_gain_of(&found->curve, readings->at, count);
    found->mean_corner_gain = mean_gain_of(&found->corner.curve, readings->at, count);
    if (!mean_spectrum(worker, readings->at, count, &found->spectrum, error))
        return false;
    for (int plane = 0; plane < PLANES; plane++) {
        scale_plane(found->spectrum.at[plane], 1 / found->mean_gain);
        found->rings[plane] = rings_of(found->spectrum.at[plane]);
    }
    found->lines = lines_in(found);
    found->is_drawn = is_drawn(readings, found->rings[LUMA]);
    return true;
}
