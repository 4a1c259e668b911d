/* The curves are those of ITU-T H.273 and ITU-R BT.2100. HDR has its white at 203 cd/m2, as in
 * BT.2408, and what is brighter is rolled off to that by the curve of BT.2390. */
#include "colour/colour.h"

#include <math.h>

enum { HDR_WHITE = 203, USUAL_PEAK = 1000, PQ_PEAK = 10000 }; /* in cd/m2 */

static const double pq_m1 = 2610.0 / 16384, pq_m2 = 2523.0 / 32;
static const double pq_c1 = 3424.0 / 4096, pq_c2 = 2413.0 / 128, pq_c3 = 2392.0 / 128;

static double luminance_of_pq(double level) {
    double root = pow(level, 1 / pq_m2);
    return PQ_PEAK * pow(fmax(root - pq_c1, 0) / (pq_c2 - pq_c3 * root), 1 / pq_m1);
}

static double pq_of_luminance(double luminance) {
    double power = pow(luminance / PQ_PEAK, pq_m1);
    return pow((pq_c1 + pq_c2 * power) / (1 + pq_c3 * power), pq_m2);
}

/* Levels below a knee stay. From there a spline levels off, and takes the peak to white. */
static double tone_map(double pq, double peak) {
    double top = pq_of_luminance(peak), white = pq_of_luminance(HDR_WHITE);
    double knee = white - (top - white) / 2;
    if (top > white && pq > knee)
        pq = white - (white - knee) * pow(fmax(top - pq, 0) / (top - knee), 3);
    return fmin(luminance_of_pq(pq) / HDR_WHITE, 1);
}

static double in_full_range(const hbi_colour_space *space, double level) {
    return fmin(fmax((level - space->black) / (space->white - space->black), 0), 1);
}

static double scene_light_of_hlg(double level) {
    const double a = 0.17883277, b = 0.28466892, c = 0.55991073;
    return level <= 0.5 ? level * level / 3 : (exp((level - c) / a) + b) / 12;
}

void hbi_hlg_light_of(const hbi_colour_space *space, const double levels[3], double light[3]) {
    static const double weights[] = {0.2627, 0.6780, 0.0593}, system_gamma = 1.2;
    double scene[3], luminance = 0;
    for (int c = 0; c < 3; c++) {
        scene[c] = scene_light_of_hlg(in_full_range(space, levels[c]));
        luminance += weights[c] * scene[c];
    }
    double gain = USUAL_PEAK * pow(luminance, system_gamma - 1);
    for (int c = 0; c < 3; c++)
        light[c] = tone_map(pq_of_luminance(gain * scene[c]), USUAL_PEAK);
}

static double light_of_srgb(double level) {
    return level < 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
}

int hbi_display_transfer(int code) {
    switch (code) {
    case 1:  /* BT.709 */
    case 6:  /* BT.601 */
    case 7:  /* SMPTE 240M */
    case 11: /* xvYCC */
    case 12: /* BT.1361 */
    case 14: /* BT.2020, at 10 bits */
    case 15: /* and at 12 */ return HBI_SRGB_CURVE;
    default: return code >= 4 && code <= HBI_HLG ? code : -1;
    }
}

double hbi_light_of(const hbi_colour_space *space, double level) {
    double full = in_full_range(space, level), light[3];
    switch (space->transfer) {
    case HBI_POWER_LAW: return pow(full, space->gamma);
    case 4: return pow(full, 2.2);
    case 5: return pow(full, 2.8);
    case 8: return full;
    case 9: return full > 0 ? pow(10, 2 * (full - 1)) : 0;
    case 10: return full > 0 ? pow(10, 2.5 * (full - 1)) : 0;
    case HBI_PQ: return tone_map(full, space->peak > 0 ? fmin(space->peak, PQ_PEAK) : USUAL_PEAK);
    case 17: /* SMPTE 428 */ return fmin(pow(full, 2.6) * 52.37 / 48, 1);
    case HBI_HLG: hbi_hlg_light_of(space, (double[]){level, level, level}, light); return light[0];
    default: return light_of_srgb(full);
    }
}
