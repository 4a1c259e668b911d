#include "reference_convolution.h"

#include <math.h>

double reference_sample(const hbc_array *array, int64_t y, int64_t x, int channel) {
    int64_t at = y * array->dims[0].stride + x * array->dims[1].stride + channel;
    if (array->type == HBC_F32)
        return ((const float *)array->data)[at];
    return array->type == HBC_U16 ? ((const uint16_t *)array->data)[at]
                                  : ((const uint8_t *)array->data)[at];
}

static int64_t nearest_within(int64_t index, int64_t size) {
    if (index < 0)
        return 0;
    return index < size ? index : size - 1;
}

static double white_of(const hbc_array *array) {
    return array->type == HBC_U16 ? UINT16_MAX : UINT8_MAX;
}

/* What one result draws on. Without alpha, every pixel has a weight of 1. */
typedef struct {
    double weighted, cover, gain;
} sums;

static sums sums_at(const hbc_array *in, const hbi_convolution *convolution, int64_t y, int64_t x,
                    int channel, bool has_alpha) {
    const hbi_weights *kernel = &convolution->kernel;
    int down = convolution->halves ? 2 : 1, up = convolution->doubles ? 2 : 1;
    sums total = {0};
    for (int i = 0; i < kernel->rows * kernel->columns; i++) {
        int64_t row = y * down + i / kernel->columns - kernel->rows / 2,
                column = x * down + i % kernel->columns - kernel->columns / 2;
        if (row % up != 0 || column % up != 0)
            continue;
        row = nearest_within(row / up, in->dims[0].size);
        column = nearest_within(column / up, in->dims[1].size);
        double weight = kernel->weights[i];
        total.gain += weight;
        if (has_alpha)
            weight *= reference_sample(in, row, column, (int)in->dims[2].size - 1) / white_of(in);
        total.cover += weight;
        total.weighted += weight * reference_sample(in, row, column, channel);
    }
    return total;
}

static bool smooths(const hbi_convolution *convolution) {
    const hbi_weights *kernel = &convolution->kernel;
    int up = convolution->doubles ? 2 : 1;
    double gains[4] = {0}, squares[4] = {0};
    for (int i = 0; i < kernel->rows * kernel->columns; i++) {
        int phase = i / kernel->columns % up * up + i % kernel->columns % up;
        gains[phase] += kernel->weights[i];
        squares[phase] += pow(kernel->weights[i], 2);
    }
    for (int phase = 0; phase < up * up; phase++)
        if (gains[phase] <= 0 || squares[phase] > 1.001 * pow(gains[phase], 2))
            return false;
    return !convolution->keeps_alpha;
}

static double unclipped(const hbc_array *in, const hbi_convolution *convolution, int64_t y,
                        int64_t x, int channel) {
    int down = convolution->halves ? 2 : 1, up = convolution->doubles ? 2 : 1;
    int64_t channels = in->dims[2].size;
    bool is_last = channels % 2 == 0 && channel == channels - 1,
         has_alpha = channels % 2 == 0 && in->type != HBC_F32;
    sums total = sums_at(in, convolution, y, x, channel, has_alpha);
    double own = reference_sample(in, y * down / up, x * down / up, channel);
    if (!has_alpha)
        return is_last && convolution->keeps_alpha ? own : total.weighted;
    if (!smooths(convolution))
        return is_last ? own : total.weighted + own * (total.gain - total.cover);
    double alpha = white_of(in) * total.cover / total.gain;
    return is_last ? alpha : white_of(in) * total.weighted / fmax(alpha, 0.001);
}

double reference_convolved(const hbc_array *in, const hbi_convolution *convolution, int64_t y,
                           int64_t x, int channel) {
    double level = unclipped(in, convolution, y, x, channel);
    return in->type == HBC_F32 ? level : fmin(fmax(level, 0), white_of(in));
}
