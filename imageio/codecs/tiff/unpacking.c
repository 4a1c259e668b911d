/* Unpacks a row's samples, of any depth and kind of number, into the 16-bit levels that samples.c
 * works on. */
#include "codecs/tiff/tiff_codec.h"

#include <math.h>
#include <sys/param.h>

/* The samples of a row that belong to one channel, and the place of their levels. */
typedef struct {
    const uint8_t *row;
    size_t first, step, count;
    uint16_t *levels;
    size_t level_step;
} channel;

static double value_of_half(uint16_t half) {
    enum { FRACTION_BITS = 10, ONE = 1 << FRACTION_BITS, BIAS = 15, SPECIAL = 31 };
    int exponent = half >> FRACTION_BITS & SPECIAL, fraction = half % ONE;
    double size = (exponent ? fraction + ONE : 2 * fraction) * (double)(1U << exponent) /
                  (1 << (BIAS + FRACTION_BITS));
    if (exponent == SPECIAL)
        size = fraction ? NAN : INFINITY;
    return half > INT16_MAX ? -size : size;
}

static inline double float_at(const void *row, size_t index, int bits) {
    if (bits == 16)
        return value_of_half(((const uint16_t *)row)[index]);
    return bits == 32 ? ((const float *)row)[index] : ((const double *)row)[index];
}

static double value_at(const hbi_tiff_layout *layout, const void *row, size_t i) {
    bool is_signed = layout->number_format == SAMPLEFORMAT_INT;
    if (layout->number_format == SAMPLEFORMAT_IEEEFP)
        return float_at(row, i, layout->bits);
    switch (layout->bits) {
    case 8: return is_signed ? ((const int8_t *)row)[i] : ((const uint8_t *)row)[i];
    case 16: return is_signed ? ((const int16_t *)row)[i] : ((const uint16_t *)row)[i];
    case 32: return ((const int32_t *)row)[i]; /* Pillow too takes it as signed */
    case 64: return (double)((const int64_t *)row)[i];
    default: return hbi_packed_sample(row, i, layout->bits);
    }
}

/* NaN becomes 0. */
static inline double clamped(double value, double top) {
    return value > 0 ? MIN(value, top) : 0;
}

static void unpack_values(hbi_tiff_samples *samples, channel from) {
    bool is_mask = samples->decoder->reading == HBI_READ_INDICES;
    for (size_t i = 0; i < from.count; i++) {
        double value = value_at(samples->layout, from.row, from.first + i * from.step);
        from.levels[i] = (uint16_t)clamped(value, samples->top);
        samples->has_bad_index |= is_mask && from.levels[i] != value;
    }
}

/* Editing leaves values a little past the ends, and those do not count as outside. */
static void unpack_floats(hbi_tiff_samples *samples, channel from) {
    const double least = -0.1, most = 1.5, top = samples->top;
    const int bits = samples->layout->bits;
    int64_t inside = 0, outside = 0;
    for (size_t i = 0; i < from.count; i++) {
        double value = float_at(from.row, from.first + i * from.step, bits);
        from.levels[i * from.level_step] = (uint16_t)(int)(clamped(value, 1) * top + 0.5);
        inside += (value > 0) & (value <= most);
        outside += (value < least) | (value > most);
    }
    samples->floats_inside += inside;
    samples->floats_outside += outside;
}

static void unpack_packed(channel from, size_t bits, unsigned top) {
    const float scale = (float)top / (float)((1U << bits) - 1);
    for (size_t i = 0; i < from.count; i++) {
        unsigned sample = hbi_packed_sample(from.row, from.first + i * from.step, bits);
        from.levels[i * from.level_step] = (uint16_t)((float)sample * scale + 0.5F);
    }
}

static void unpack_bytes(channel from, unsigned scale) {
    for (size_t i = 0; i < from.count; i++)
        from.levels[i * from.level_step] = from.row[from.first + i * from.step] * scale;
}

static void unpack_words(channel from, int shift) {
    const uint16_t *words = (const uint16_t *)from.row;
    for (size_t i = 0; i < from.count; i++)
        from.levels[i * from.level_step] = words[from.first + i * from.step] >> shift;
}

static void unpack_channel(hbi_tiff_samples *samples, channel from, bool is_index) {
    const hbi_tiff_layout *layout = samples->layout;
    unsigned top = is_index ? (1U << layout->bits) - 1 : samples->top;
    if (layout->model == HBI_TIFF_VALUES)
        unpack_values(samples, from);
    else if (layout->number_format == SAMPLEFORMAT_IEEEFP)
        unpack_floats(samples, from);
    else if (layout->bits == 8)
        unpack_bytes(from, top / UINT8_MAX);
    else if (layout->bits == 16)
        unpack_words(from, top == UINT8_MAX ? 8 : 0);
    else
        unpack_packed(from, layout->bits, top);
}

void hbi_tiff_unpack(hbi_tiff_samples *samples, const uint8_t *const *from, size_t pixels) {
    const hbi_tiff_layout *layout = samples->layout;
    size_t channels = layout->channels;
    bool has_palette = layout->model == HBI_TIFF_PALETTE;
    if (hbi_tiff_is_dense(layout) && !has_palette) {
        unpack_channel(samples, (channel){*from, 0, 1, pixels * channels, samples->levels, 1},
                       false);
        return;
    }
    for (size_t c = 0; c < channels; c++) {
        channel one = {from[0], layout->sample_of[c], layout->samples,
                       pixels,  samples->levels + c,  channels};
        if (layout->is_planar)
            one = (channel){from[c], 0, 1, pixels, samples->levels + c, channels};
        unpack_channel(samples, one, has_palette && c == 0);
    }
}
