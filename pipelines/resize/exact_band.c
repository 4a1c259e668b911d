/* Pillow's weights. Each step keeps its order of operations, since a last bit can tip a rounding.
 */
#include "resize/band.h"

#include <math.h>

static const double one = 1 << 22;

static double sinc(double x) {
    return x == 0 ? 1 : sin(x * M_PI) / (x * M_PI);
}

static double filter_at(hbi_filter filter, double x) {
    double distance = fabs(x);
    switch (filter) {
    case HBI_FILTER_LANCZOS3: return x >= -3 && x < 3 ? sinc(x) * sinc(x / 3) : 0;
    case HBI_FILTER_BICUBIC:
        if (distance < 1)
            return (1.5 * distance - 2.5) * distance * distance + 1;
        return distance < 2 ? (((distance - 5) * distance + 8) * distance - 4) * -0.5 : 0;
    case HBI_FILTER_BILINEAR: return distance < 1 ? 1 - distance : 0;
    case HBI_FILTER_BOX: return x > -0.5 && x <= 0.5;
    default: return 1;
    }
}

static void exact_weights(const Sampler *sampler, int output, Window window, double *weights) {
    double centre = sampler_centre(sampler, output), narrowing = 1 / sampler->stretch;
    for (int i = 0; i < window.count; i++)
        weights[i] = filter_at(sampler->filter, (window.first + i - centre + 0.5) * narrowing);
}

/* Rounds half away from zero. Returns whether any weight was so near a half that a small error in
 * it could tip it. */
static bool quantise(const double *weights, int count, int32_t *rounded) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += weights[i];
    total = total != 0 ? total : 1;
    double doubt = 0;
    for (int i = 0; i < count; i++) {
        double scaled = weights[i] / total * one;
        rounded[i] = (int32_t)(scaled + copysign(0.5, scaled));
        doubt = fabs(scaled - rounded[i]) > 0.499 ? 1 : doubt;
    }
    return doubt != 0;
}

/* Pillow's Lanczos takes two sines for each weight, which can cost more than the resize. The
 * sampler's is within 1e-11 of it, or 5e-5 once scaled, unless a tap is almost at the centre. */
static bool has_close_shortcut(const Sampler *sampler, int output) {
    double from_tap = sampler_centre(sampler, output) - 0.5;
    return sampler->filter == HBI_FILTER_LANCZOS3 &&
           fabs(from_tap - floor(from_tap + 0.5)) > 1e-3 * sampler->stretch;
}

static void fill_output(const Sampler *sampler, int output, Window window, double *weights,
                        int32_t *rounded) {
    if (has_close_shortcut(sampler, output)) {
        sampler_weights(sampler, output, window, weights);
        if (!quantise(weights, window.count, rounded))
            return;
    }
    exact_weights(sampler, output, window, weights);
    quantise(weights, window.count, rounded);
}

/* Pillow steps from pixel to pixel, so its rounding errors add up. */
static void place_nearest(const Sampler *sampler, hbc_span outputs, Window *windows) {
    double place = sampler->axis.start + sampler->step * 0.5;
    for (int64_t i = 0; i < outputs.first + outputs.count; i++) {
        if (i >= outputs.first)
            windows[i - outputs.first] = (Window){(int)fmin(place, sampler->axis.in_size - 1), 1};
        place += sampler->step;
    }
}

static void place_windows(const Sampler *sampler, hbc_span outputs, Window *windows) {
    if (sampler->filter == HBI_FILTER_NEAREST)
        place_nearest(sampler, outputs, windows);
    else
        for (int i = 0; i < outputs.count; i++)
            windows[i] = sampler_window(sampler, (int)outputs.first + i);
}

hbc_span band_exact_inputs(hbi_filter filter, hbi_axis axis, hbc_span outputs) {
    Sampler sampler = sampler_for(filter, axis);
    Window first = {0}, last = {0};
    place_windows(&sampler, (hbc_span){outputs.first, 1}, &first);
    place_windows(&sampler, (hbc_span){outputs.first + outputs.count - 1, 1}, &last);
    return (hbc_span){first.first, last.first + last.count - first.first};
}

bool band_build_exactly(Band *band, hbi_filter filter, hbi_axis axis, hbc_span outputs,
                        Blocking blocking, hbc_error *error) {
    Sampler sampler = sampler_for(filter, axis);
    if (!band_begin(band, blocking, (int)outputs.count, error))
        return false;
    Window *windows = band->windows.data;
    place_windows(&sampler, outputs, windows);
    int first = windows[0].first;
    for (int i = 0; i < outputs.count; i++)
        windows[i].first -= first;
    if (!band_lay_out(band, HBC_I32, 3 * (size_t)sampler.most_taps, error))
        return false;
    double *scratch = band->scratch.data;
    sampler_prepare(&sampler, scratch);
    for (int i = 0; i < outputs.count; i++)
        fill_output(&sampler, (int)outputs.first + i,
                    (Window){first + windows[i].first, windows[i].count},
                    scratch + 2 * (size_t)sampler.most_taps,
                    (int32_t *)band->weights.data + band_offset(band, i));
    return true;
}
