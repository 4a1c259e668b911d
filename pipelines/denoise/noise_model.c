/* Noise is everywhere in a picture, so the calmest patches show it almost alone, and the mean of
 * their spectra is its spectrum. That is the method of Ponomarenko and others (2007), which the
 * Noise Clinic of Lebrun, Colom and Morel (2015) applies to each frequency and brightness.
 *
 * It fails where even the calmest patches hold texture. Two signs give that away. Texture runs one
 * way in one patch and another way in the next, while noise has no direction. And texture grows
 * ever faster towards low frequencies, where noise levels off, since a camera smears it over only a
 * few pixels. The estimate is scaled down by the odds that these give.
 *
 * The constants were fitted on simulated cameras and clean photos; docs/denoising.md says how. */
#include "denoise/noise_model.h"

#include "denoise/evidence.h"
#include "denoise/tables.h"

#include <math.h>
#include <sys/param.h>

static hbi_noise no_noise(void) {
    hbi_noise noise = {.grain = 1};
    for (int tone = 0; tone < HBI_NOISE_TONES; tone++)
        noise.by_brightness[tone] = 1;
    return noise;
}

/* White noise. Its strength shows at the highest frequencies, whatever the texture. */

static bool is_grey(const Evidence *found) {
    const Rings *rings = found->rings;
    return fmaxf(rings[1].low, rings[2].low) < 2 * LEAST_VARIANCE + rings[LUMA].outer / 50;
}

/* Texture may lift the low frequencies, and choosing the calmest patches dents the middle ones. */
static bool is_flat(Rings rings) {
    return rings.low < 25 * rings.outer && rings.middle > 0.55f * rings.outer &&
           rings.high < 1.45f * rings.outer;
}

/* Returns the variance in each plane that has any, or 0 if the noise is not white. One flat plane
 * is enough, since chroma has less texture than luma. */
static float white_variance(const Evidence *found) {
    bool has_flat_plane = false;
    float least = INFINITY;
    for (int plane = 0; plane < (is_grey(found) ? 1 : PLANES); plane++) {
        has_flat_plane |= is_flat(found->rings[plane]);
        least = fminf(least, found->rings[plane].outer);
    }
    return has_flat_plane && least > found->rings[LUMA].outer / 3 ? least * found->mean_gain : 0;
}

/* Print fills luma's spectrum, so there only chroma can vouch for noise in each channel. */
static float white_variance_in_print(const Evidence *found) {
    Rings first = found->rings[1], second = found->rings[2];
    float least = fminf(first.outer, second.outer), most = fmaxf(first.outer, second.outer);
    bool is_white = !is_grey(found) && is_flat(first) && is_flat(second) && most < 1.3f * least;
    return is_white ? least * found->mean_gain : 0;
}

static hbi_noise white_noise(float variance, bool is_grey) {
    hbi_noise noise = no_noise();
    noise.sigma = sqrtf(is_grey ? variance / 3 : variance);
    noise.luma = sqrtf(variance / 3);
    noise.chroma = is_grey ? 0 : sqrtf(2 * variance / 3);
    noise.overshoot = (float)(OVERSHOOT_IN_SIGMAS * noise.sigma);
    for (int plane = 0; plane < (is_grey ? 1 : PLANES); plane++) {
        for (int i = 0; i < PATCH * PATCH; i++)
            noise.variance[plane][i / PATCH][i % PATCH] = variance;
        noise.blotch_limit[plane] = 8 * variance / (PATCH * PATCH);
    }
    return noise;
}

/* A camera's noise */

/* Each factor is 1 or less for the noise of a usual camera. */
static float odds_of_texture(const Evidence *found) {
    Rings luma = found->rings[LUMA];
    float direction = powf(found->slant / 0.4f, 1.9f); /* Chance alone gives a slant of 0.4. */
    float steepening = powf((luma.low / luma.middle) / (luma.middle / luma.high), 2.8f);
    /* A lens fades texture at the highest frequencies, so what stays level there is noise. */
    float fading = fminf(fmaxf(1.4f - 2.8f * luma.outer / luma.middle, 0.03f), 1);
    /* The signs must be clearer where a mistake would cost more, or where patches are few. */
    float stake = powf(sqrtf(luma.low / 3) / 25, 1.35f);
    float fewness = powf(fminf(fmaxf(480 / (float)found->patch_count, 1), 2), 2);
    return direction * steepening * fading * stake * fewness;
}

/* The most that a plane's noise can have at any frequency. Luma's may rise towards the lowest ones
 * only as its slope at higher ones suggests. Chroma is often smeared over a whole patch. */
static float ceiling_of(const Evidence *found, int plane) {
    Rings rings = found->rings[plane];
    float slope = fmaxf(rings.middle / rings.high, 1);
    return plane == LUMA ? fminf(rings.low, 1.3f * rings.middle * powf(slope, 0.7f))
                         : 8 * rings.low;
}

/* A mean of the neighbours, which also stands in for the axes. */
static float smoothed(const float plane[PATCH][PATCH], int u, int v) {
    float total = 0, count = 0;
    for (int i = MAX(u - 1, 1); i <= MIN(u + 1, PATCH - 1); i++)
        for (int j = MAX(v - 1, 1); j <= MIN(v + 1, PATCH - 1); j++)
            total += plane[i][j], count++;
    return total / count;
}

/* Fills the table with the plane's noise as it was measured, and returns its mean. */
static float fill_plane(const Evidence *found, int plane, float table[PATCH][PATCH]) {
    float ceiling = ceiling_of(found, plane), total = 0;
    for (int u = 0; u < PATCH; u++)
        for (int v = 0; v < PATCH; v++)
            total += table[u][v] = fminf(smoothed(found->spectrum.at[plane], u, v), ceiling);
    return total / (PATCH * PATCH);
}

/* The calmest patches understate the noise. They are a lucky few, cameras smooth them most, and
 * JPEG rounds their noise away, but leaves it beside edges with errors of its own. The steps
 * between blocks show how much JPEG did. */
static const struct {
    float gain, gain_on_blockiness, blotch_limit;
} allowances[PLANES] = {{2, 8, 8.4f}, {4, 24, 12}, {4, 24, 12}};

static void add_allowances(const Evidence *found, float trust, hbi_noise *noise) {
    /* Where there is little detail to lose, it pays to remove more. */
    float boldness = trust * expf(0.75f * found->plain_share - 0.5f), scale = boldness * boldness;
    /* A clean drawing may have a grid too, but JPEG can only hide noise if there is some. */
    float blockiness = fminf(found->blockiness, found->rings[LUMA].low);
    for (int plane = 0; plane < PLANES; plane++) {
        float(*table)[PATCH] = noise->variance[plane];
        float added = allowances[plane].gain_on_blockiness * blockiness;
        for (int u = 0; u < PATCH; u++)
            for (int v = 0; v < PATCH; v++)
                table[u][v] = scale * (allowances[plane].gain * table[u][v] + added);
        noise->blotch_limit[plane] = allowances[plane].blotch_limit * table[1][1] / (PATCH * PATCH);
    }
    float in_a_channel = (float)(noise->luma * noise->luma + noise->chroma * noise->chroma);
    noise->overshoot = sqrtf(scale * (allowances[LUMA].gain * in_a_channel / (trust * trust) +
                                      allowances[LUMA].gain_on_blockiness * blockiness / 3));
}

static void model_camera_noise(const Evidence *found, hbi_noise *noise) {
    float trust = 1 / (1 + odds_of_texture(found)), means[PLANES];
    for (int plane = 0; plane < PLANES; plane++)
        means[plane] = fill_plane(found, plane, noise->variance[plane]);
    float coarse_luma = ceiling_of(found, LUMA);
    float coarse_chroma = (found->rings[1].low + found->rings[2].low) / 2;
    noise->sigma =
        trust * sqrtf(is_grey(found) ? coarse_luma / 3 : fmaxf(coarse_luma, coarse_chroma));
    noise->luma = trust * sqrtf(means[LUMA] / 3);
    noise->chroma = trust * sqrtf((means[1] + means[2]) / 3);
    noise->grain = fmax(sqrtf(coarse_luma / (means[LUMA] + LEAST_VARIANCE)), 1);
    for (int tone = 0; tone < HBI_NOISE_TONES; tone++)
        noise->by_brightness[tone] = expf(found->curve.at[tone]);
    add_allowances(found, trust, noise);
}

bool model_noise(hbi_worker *worker, Readings *readings, hbi_noise *noise, hbc_error *error) {
    enum { MOST_BLANKS_A_READING = 3 };
    *noise = no_noise();
    /* A picture that is nearly all blank is a drawing, and the rest of it is edges. */
    if (readings->count == 0 || readings->blank_count > MOST_BLANKS_A_READING * readings->count)
        return true;
    Evidence found;
    if (!gather_noise_evidence(worker, readings, &found, error))
        return false;
    if (found.is_print) {
        *noise = white_noise(white_variance_in_print(&found), false);
        return true;
    }
    model_camera_noise(&found, noise);
    /* Rounding leaves faint white noise beside any that is smeared, and must not hide that. */
    hbi_noise white = white_noise(white_variance(&found), is_grey(&found));
    if (white.sigma > noise->sigma / 4)
        *noise = white;
    noise->sigma = fmin(noise->sigma, UINT8_MAX);
    return true;
}
