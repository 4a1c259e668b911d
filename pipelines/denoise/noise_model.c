/* Noise is everywhere in a picture, so the calmest patches show it almost alone, and the mean of
 * their spectra is its spectrum. That is the method of Ponomarenko and others (2007), which the
 * Noise Clinic of Lebrun, Colom and Morel (2015) applies to each frequency and brightness.
 *
 * It fails where even the calmest patches hold texture. So the estimate is scaled down by the odds,
 * from several signs, that it is texture. White noise needs no such doubt, because it can be read
 * at the highest frequencies, and so it has a model of its own.
 *
 * The constants were fitted on simulated cameras and clean photos; docs/denoising.md says how. */
#include "denoise/noise_model.h"

#include "denoise/evidence.h"
#include "denoise/tables.h"

#include <math.h>
#include <sys/param.h>

static hbi_noise noise_along(const Curve *curve) {
    hbi_noise noise = {.grain = 1, .first_tone = curve->first, .last_tone = curve->last};
    for (int tone = 0; tone < HBI_NOISE_TONES; tone++)
        noise.by_brightness[tone] = expf(curve->at[tone]);
    return noise;
}

/* White noise. Its strength shows at the highest frequencies, whatever the texture. */

static bool is_grey(const Evidence *found) {
    const Rings *rings = found->rings;
    const float rounding = 0.15f; /* of channels that were rounded each for itself */
    return fmaxf(rings[1].low, rings[2].low) <
           2 * LEAST_VARIANCE + fminf(rings[LUMA].outer / 50, rounding);
}

/* Texture may lift the low frequencies, and choosing the calmest patches dents the middle ones. */
static bool is_flat(Rings rings) {
    return rings.low < 25 * rings.outer && rings.middle > 0.55f * rings.outer &&
           rings.high < 1.45f * rings.outer;
}

/* Each channel counts equally in this mean, however unevenly they are clipped. */
static float outer_of_chroma(const Evidence *found) {
    return (found->rings[1].outer + found->rings[2].outer) / 2;
}

/* Chroma has less texture than luma, and white noise in both its planes is in luma too. */
static bool chroma_is_white(const Evidence *found) {
    Rings first = found->rings[1], second = found->rings[2];
    return !is_grey(found) && (is_flat(first) || is_flat(second)) &&
           fmaxf(first.outer, second.outer) < 1.6f * fminf(first.outer, second.outer);
}

/* Whether white noise is all that there is. */
static bool is_plainly_white(const Evidence *found) {
    Rings luma = found->rings[LUMA];
    if (is_grey(found))
        return is_flat(luma) && !found->is_drawn;
    return (chroma_is_white(found) || is_flat(luma)) &&
           outer_of_chroma(found) > fminf(luma.outer, found->corner.variance) / 3;
}

/* From 0 to 1. Pictures fade up to the very highest frequencies, and white noise does not. */
static float whiteness_of_corner(const Evidence *found) {
    float fall = found->corner.fall;
    bool is_telling =
        found->corner.is_a_floor && !found->is_drawn && found->patch_count > 3 && fall > 0.7f;
    return !is_telling ? 0 : fminf(fmaxf((1.6f - fall) / 0.35f, 0), 1);
}

/* A slight curve, or one from a corner that is not quite level, may only follow the texture. */
static bool corner_varies_with_brightness(const Evidence *found) {
    const Curve *curve = &found->corner.curve;
    float least = INFINITY, most = -INFINITY;
    for (int tone = curve->first; tone <= curve->last; tone++)
        least = fminf(least, curve->at[tone]), most = fmaxf(most, curve->at[tone]);
    return most - least > 0.8f && found->corner.fall < 1.15f;
}

static hbi_noise white_noise(const Evidence *found) {
    float whiteness = whiteness_of_corner(found), variance = whiteness * found->corner.variance;
    bool varies = whiteness > 0 && corner_varies_with_brightness(found);
    Curve curve = varies ? found->corner.curve : (Curve){0};
    if (chroma_is_white(found)) {
        float gain = varies ? found->mean_corner_gain : 1;
        variance = fminf(outer_of_chroma(found), 1.1f * found->rings[LUMA].outer) *
                   found->mean_gain / gain;
    }
    hbi_noise noise = noise_along(&curve);
    noise.sigma = sqrtf(is_grey(found) ? variance / 3 : variance);
    noise.luma = sqrtf(variance / 3);
    noise.chroma = is_grey(found) ? 0 : sqrtf(2 * variance / 3);
    noise.overshoot = (float)(OVERSHOOT_IN_SIGMAS * noise.sigma);
    for (int plane = 0; plane < (is_grey(found) ? 1 : PLANES); plane++) {
        for (int i = 0; i < PATCH * PATCH; i++)
            noise.variance[plane][i / PATCH][i % PATCH] = variance;
        noise.blotch_limit[plane] = 8 * variance / (PATCH * PATCH);
    }
    return noise;
}

/* A camera's noise */

/* Texture runs one way in one patch and another way in the next, and print has its lines. Chance
 * alone gives noise a slant of 0.4. */
static float odds_by_direction(const Evidence *found) {
    return powf(found->slant / 0.4f, 2.5f) * powf(fmaxf(found->lines / 4, 1), 2.5f);
}

/* Texture grows ever faster towards low frequencies, where noise levels off, since a camera smears
 * it over only a few pixels. A lens fades texture at high ones, so what stays level is noise. */
static float odds_by_spectrum(const Evidence *found) {
    Rings luma = found->rings[LUMA];
    float steepening = (luma.low / luma.middle) / (luma.middle / luma.high);
    return powf(steepening, 3.4f) * fminf(fmaxf(1.4f - 2.8f * luma.outer / luma.middle, 0.03f), 1);
}

/* Texture is seldom strong in both planes of chroma, and noise shows JPEG's blocks more. */
static float odds_by_the_camera(const Evidence *found) {
    const Rings *rings = found->rings;
    float colourfulness = fminf(rings[1].low, rings[2].low) / rings[LUMA].low;
    return powf(fmaxf(colourfulness / 0.3f, 1), -2.2f) *
           powf(1 + found->blockiness / rings[LUMA].outer, -0.3f);
}

/* The signs must be clearer where a mistake would cost more, or where patches are few. */
static float caution_for(const Evidence *found) {
    float deviation = sqrtf(found->rings[LUMA].low / 3), count = found->patch_count;
    return powf(deviation / 28, 1.67f) * fmaxf(400 / count, 1) * powf(fmaxf(12 / count, 1), 2.5f);
}

/* From 0 to 1: the share of the measured deviation that is taken for noise. */
static float trust_in(const Evidence *found) {
    float odds_of_texture = odds_by_direction(found) * odds_by_spectrum(found) *
                            odds_by_the_camera(found) * caution_for(found);
    return found->is_drawn ? 0 : 1 / (1 + odds_of_texture);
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
typedef struct {
    float gain, gain_on_blockiness, blotch_limit;
} Allowance;

static const Allowance allowances[PLANES] = {{1.9f, 12, 8.4f}, {4, 30, 12}, {4, 30, 12}};

/* A clean drawing may have a grid too, but JPEG can only hide noise if there is some. */
static float blockiness_of(const Evidence *found) {
    return fminf(found->blockiness, found->rings[LUMA].low);
}

static float with_allowance(const Evidence *found, int plane, float variance) {
    return allowances[plane].gain * variance +
           allowances[plane].gain_on_blockiness * blockiness_of(found);
}

/* `scale` is on the deviation. `means` gets each plane's mean variance as it was measured. */
static void fill_tables(const Evidence *found, float scale, hbi_noise *noise, float means[PLANES]) {
    for (int plane = 0; plane < PLANES; plane++) {
        float(*table)[PATCH] = noise->variance[plane];
        means[plane] = fill_plane(found, plane, table);
        for (int u = 0; u < PATCH; u++)
            for (int v = 0; v < PATCH; v++)
                table[u][v] = scale * scale * with_allowance(found, plane, table[u][v]);
        noise->blotch_limit[plane] = allowances[plane].blotch_limit * table[1][1] / (PATCH * PATCH);
    }
    float in_all_planes = with_allowance(found, LUMA, means[LUMA] + means[1] + means[2]);
    noise->overshoot = scale * sqrtf(in_all_planes / 3);
}

static hbi_noise camera_noise(const Evidence *found, float trust) {
    /* Where there is little detail to lose, it pays to remove more. */
    float scale = trust * expf(0.77f * found->plain_share - 0.57f), means[PLANES];
    hbi_noise noise = noise_along(&found->curve);
    fill_tables(found, scale, &noise, means);

    float coarse = ceiling_of(found, LUMA), typical = (coarse + found->rings[LUMA].middle) / 2;
    noise.sigma = scale * sqrtf(with_allowance(found, LUMA, typical) / (is_grey(found) ? 3.0f : 1));
    /* These two are for people to read. They allow only for the noise that is really hidden. */
    noise.luma = trust * sqrtf((means[LUMA] + 4 * blockiness_of(found)) / 3);
    noise.chroma = trust * sqrtf(2 * (means[1] + means[2]) / 3);
    noise.grain = fmax(sqrtf(coarse / (means[LUMA] + LEAST_VARIANCE)), 1);
    noise.is_doubtful = trust < 0.4f;
    return noise;
}

/* The choice */

static hbi_noise likelier_noise(const Evidence *found) {
    hbi_noise camera = camera_noise(found, trust_in(found)), white = white_noise(found);
    /* Rounding leaves faint white noise beside any that is smeared, and must not hide that. */
    double handicap = is_plainly_white(found) ? 5 : 1;
    return handicap * white.sigma > camera.sigma ? white : camera;
}

bool model_noise(hbi_worker *worker, Readings *readings, hbi_noise *noise, hbc_error *error) {
    enum { MOST_BLANKS_A_READING = 30 };
    /* A picture that is nearly all blank is a drawing, and the rest of it is edges. */
    if (readings->count == 0 || readings->blank_count > MOST_BLANKS_A_READING * readings->count) {
        *noise = noise_along(&(Curve){0});
        noise->is_doubtful = readings->blank_count == 0;
        return true;
    }
    Evidence found;
    if (!gather_noise_evidence(worker, readings, &found, error))
        return false;
    *noise = likelier_noise(&found);
    noise->sigma = fmin(noise->sigma, UINT8_MAX);
    return true;
}
