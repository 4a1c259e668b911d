#include "reference_resize.h"

#include <math.h>
#include <stdlib.h>

static double sinc(double x) {
    return x == 0 ? 1 : sin(M_PI * x) / (M_PI * x);
}

static double lanczos3(double x) {
    return fabs(x) < 3 ? sinc(x) * sinc(x / 3) : 0;
}

/* Keys's cubic with a = -1/2. */
static double cubic(double x) {
    double d = fabs(x);
    if (d < 1)
        return 1.5 * d * d * d - 2.5 * d * d + 1;
    return d < 2 ? -0.5 * d * d * d + 2.5 * d * d - 4 * d + 2 : 0;
}

static double triangle(double x) {
    return fmax(1 - fabs(x), 0);
}

static double box(double x) {
    return x > -0.5 && x <= 0.5 ? 1 : 0;
}

static const struct {
    double radius;
    double (*at)(double x);
} kernels[] = {
    [HBI_FILTER_LANCZOS3] = {3, lanczos3},
    [HBI_FILTER_BICUBIC] = {2, cubic},
    [HBI_FILTER_BILINEAR] = {1, triangle},
    [HBI_FILTER_BOX] = {0.5, box},
};

/* Writes the weights of output pixel `index`, and returns the input pixels that they apply to. */
static hbc_span find_taps(const hbi_axis *axis, hbi_filter filter, int index, double *weights) {
    double scale = (axis->end - axis->start) / axis->out_size;
    double centre = axis->start + (index + 0.5) * scale;
    if (filter != HBI_FILTER_NEAREST) {
        double stretch = fmax(scale, 1);
        double support = kernels[filter].radius * stretch;
        int first = (int)fmax(centre - support + 0.5, 0);
        int count = (int)fmin(centre + support + 0.5, axis->in_size) - first;
        double total = 0;
        for (int tap = 0; tap < count; tap++) {
            weights[tap] = kernels[filter].at((first + tap - centre + 0.5) * (1 / stretch));
            total += weights[tap];
        }
        for (int tap = 0; tap < count && total != 0; tap++)
            weights[tap] /= total;
        if (total != 0)
            return (hbc_span){first, count};
    }
    /* Also where a box falls between two pixels by a rounding error, and so covers neither. */
    weights[0] = 1;
    return (hbc_span){(int)fmin(fmax(centre, 0), axis->in_size - 1), 1};
}

/* `tall` starts at zero. */
static void resize_columns(const double *in, const hbi_resize_plan *plan, double *weights,
                           double *tall) {
    ptrdiff_t samples = (ptrdiff_t)plan->x.in_size * plan->channels;
    for (int y = 0; y < plan->y.out_size; y++) {
        hbc_span taps = find_taps(&plan->y, plan->filter, y, weights);
        for (int tap = 0; tap < taps.count; tap++) {
            const double *row = in + (taps.first + tap) * samples;
            for (ptrdiff_t i = 0; i < samples; i++)
                tall[y * samples + i] += weights[tap] * row[i];
        }
    }
}

static void resize_rows(const double *tall, const hbi_resize_plan *plan, double *weights,
                        double *out) {
    ptrdiff_t channels = plan->channels;
    for (int x = 0; x < plan->x.out_size; x++) {
        hbc_span taps = find_taps(&plan->x, plan->filter, x, weights);
        for (ptrdiff_t y = 0; y < plan->y.out_size; y++) {
            const double *first = tall + (y * plan->x.in_size + taps.first) * channels;
            for (int c = 0; c < channels; c++) {
                double sum = 0;
                for (int tap = 0; tap < taps.count; tap++)
                    sum += weights[tap] * first[tap * channels + c];
                out[(y * plan->x.out_size + x) * channels + c] = sum;
            }
        }
    }
}

/* Releases `in`, which may be NULL. The result is not clamped. */
static double *resize_samples(double *in, const hbi_resize_plan *plan) {
    size_t column_samples = (size_t)plan->y.out_size * plan->channels;
    double *weights = calloc((size_t)plan->x.in_size + plan->y.in_size, sizeof *weights);
    double *tall = calloc(column_samples * plan->x.in_size, sizeof *tall);
    double *out =
        in && weights && tall ? calloc(column_samples * plan->x.out_size, sizeof *out) : NULL;
    if (out) {
        resize_columns(in, plan, weights, tall);
        resize_rows(tall, plan, weights, out);
    }
    free(in);
    free(weights);
    free(tall);
    return out;
}

static size_t samples_out(const hbi_resize_plan *plan) {
    return (size_t)plan->x.out_size * plan->y.out_size * plan->channels;
}

double *reference_resize(const hbi_image *in, const hbi_resize_plan *plan) {
    double *out = resize_samples(reference_samples(in), plan);
    for (size_t i = 0; out && i < samples_out(plan); i++)
        out[i] = fmin(fmax(out[i], 0), UINT8_MAX);
    return out;
}

static double to_light(double level, bool linear) {
    if (!linear)
        return level;
    return level > 0.04045 ? pow((level + 0.055) / 1.055, 2.4) : level / 12.92;
}

static double from_light(double light, bool linear) {
    if (!linear)
        return light;
    return light > 0.0031308 ? 1.055 * pow(light, 1 / 2.4) - 0.055 : light * 12.92;
}

static int colours_of(const hbi_fine_plan *plan) {
    return plan->size.channels < 3 ? 1 : 3;
}

static void weigh_pixel(double *pixel, const hbi_fine_plan *plan, double top) {
    int colours = colours_of(plan);
    double alpha = colours < plan->size.channels ? (pixel[colours] /= top) : 1;
    for (int c = 0; c < colours; c++)
        pixel[c] = alpha * to_light(pixel[c] / top, plan->linear);
}

static void restore_pixel(double *pixel, const hbi_fine_plan *plan, double top) {
    int colours = colours_of(plan);
    double weight = colours < plan->size.channels ? pixel[colours] : 1;
    double alpha = fmin(fmax(weight, 0), 1);
    for (int c = 0; c < colours; c++) {
        double light = alpha * top < 0.5 ? 0 : fmin(fmax(pixel[c] / weight, 0), 1);
        if (plan->flattens)
            light =
                alpha * light + (1 - alpha) * to_light(plan->background[c] / 255.0, plan->linear);
        pixel[c] = top * from_light(light, plan->linear);
    }
    if (colours < plan->size.channels)
        pixel[colours] = plan->flattens ? top : top * alpha;
}

double *reference_fine_resize(const hbi_image *in, const hbi_fine_plan *plan) {
    double top = in->is_16_bit ? UINT16_MAX : UINT8_MAX, *samples = reference_samples(in);
    for (size_t i = 0; samples && i < (size_t)in->width * in->height; i++)
        weigh_pixel(samples + i * in->channels, plan, top);
    double *out = resize_samples(samples, &plan->size);
    for (size_t i = 0; out && i < samples_out(&plan->size); i += in->channels)
        restore_pixel(out + i, plan, top);
    return out;
}

double *reference_resize_whole(const hbi_image *in, int width, int height, hbi_filter filter) {
    hbi_resize_plan plan = {
        .x = {in->width, width, 0, in->width},
        .y = {in->height, height, 0, in->height},
        .channels = in->channels,
        .filter = filter,
    };
    return reference_resize(in, &plan);
}
