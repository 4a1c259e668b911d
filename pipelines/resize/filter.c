#include "resize/band.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    double radius;
} filters[] = {
    [HBI_FILTER_LANCZOS3] = {"lanczos3", 3}, [HBI_FILTER_BICUBIC] = {"bicubic", 2},
    [HBI_FILTER_BILINEAR] = {"bilinear", 1}, [HBI_FILTER_BOX] = {"box", 0.5},
    [HBI_FILTER_NEAREST] = {"nearest", 0},
};

bool hbi_filter_named(const char *name, hbi_filter *filter, hbc_error *error) {
    for (size_t i = 0; i < HBC_COUNT(filters); i++)
        if (!strcasecmp(filters[i].name, name)) {
            *filter = (hbi_filter)i;
            return true;
        }
    return hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "there is no filter '%s': choose lanczos3, bicubic, bilinear, box or nearest",
                    name);
}

Sampler sampler_for(hbi_filter filter, hbi_axis axis) {
    Sampler sampler = {.filter = filter, .axis = axis};
    sampler.step = step_of(axis);
    sampler.stretch = fmax(sampler.step, 1);
    sampler.most_taps = (int)fmin(2 * filters[filter].radius * sampler.stretch + 2, axis.in_size);
    return sampler;
}

/* A third of the angle of Lanczos's inner sine, from one input to the next. */
static double angle_step(const Sampler *sampler) {
    return M_PI / 3 / sampler->stretch;
}

void sampler_prepare(Sampler *sampler, double *memory) {
    sampler->sines = memory;
    sampler->cosines = memory + sampler->most_taps;
    for (int i = 0; sampler->filter == HBI_FILTER_LANCZOS3 && i < sampler->most_taps; i++)
        sincos(i * angle_step(sampler), &sampler->sines[i], &sampler->cosines[i]);
}

double sampler_centre(const Sampler *sampler, int output) {
    return sampler->axis.start + (output + 0.5) * sampler->step;
}

static int within(double position, int low, int high) {
    if (position < low)
        return low;
    return position > high ? high : (int)position;
}

Window sampler_window(const Sampler *sampler, int output) {
    double centre = sampler_centre(sampler, output);
    int size = sampler->axis.in_size;
    if (sampler->filter == HBI_FILTER_NEAREST)
        return (Window){within(centre, 0, size - 1), 1};
    double reach = filters[sampler->filter].radius * sampler->stretch;
    int first = within(centre - reach + 0.5, 0, size - 1);
    return (Window){first, within(centre + reach + 0.5, first + 1, size) - first};
}

/* Building weights is a good part of resizing a small picture, so each output takes one sine. The
 * rest follow by adding angles, and sin 3a = 3 sin a - 4 sin^3 a. */
static void lanczos(const Sampler *sampler, double offset, int count, double *restrict weights) {
    double step = angle_step(sampler), start = offset * step, sine, cosine;
    sincos(start, &sine, &cosine);
    for (int i = 0; i < count; i++) {
        double angle = start + i * step;
        double s = sine * sampler->cosines[i] + cosine * sampler->sines[i];
        double weight = s * s * (3 - 4 * s * s) / (angle * angle);
        weights[i] = fabs(angle) < 1e-6 ? 3 : weight;
    }
}

/* Keys's cubic with a = -1/2. */
static double cubic(double distance) {
    if (distance < 1)
        return (1.5 * distance - 2.5) * distance * distance + 1;
    return distance < 2 ? ((-0.5 * distance + 2.5) * distance - 4) * distance + 2 : 0;
}

void sampler_weights(const Sampler *sampler, int output, Window window, double *weights) {
    double offset = window.first + 0.5 - sampler_centre(sampler, output);
    if (sampler->filter == HBI_FILTER_LANCZOS3) {
        lanczos(sampler, offset, window.count, weights);
        return;
    }
    for (int i = 0; i < window.count; i++) {
        double distance = fabs(offset + i) / sampler->stretch;
        if (sampler->filter == HBI_FILTER_BICUBIC)
            weights[i] = cubic(distance);
        else if (sampler->filter == HBI_FILTER_BILINEAR)
            weights[i] = distance < 1 ? 1 - distance : 0;
        else /* the window is the box */
            weights[i] = 1;
    }
}
