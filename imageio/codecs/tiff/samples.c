/* Turns decoded samples into the decoder's rows.
 *
 * In general a row is unpacked into 16-bit words, from 0 to `top`, changed there in place until it
 * has the decoder's channels, and packed. The usual layouts go straight to the row instead. */
#include "codecs/tiff/tiff_codec.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { STEP = UINT16_MAX / UINT8_MAX };

static bool is_managed(const hbi_tiff_samples *samples) {
    return samples->decoder->reading == HBI_READ_COLOUR_MANAGED;
}

/* Unpacking */

/* The samples of a row that belong to one channel, and the place of their levels. */
typedef struct {
    const uint8_t *row;
    size_t first, step, count;
    uint16_t *levels;
    size_t level_step;
} channel;

/* A sample's highest bit comes first, whatever the file's byte order. */
static unsigned packed_sample(const uint8_t *row, size_t index, size_t bits) {
    size_t start = index * bits, end = start + bits;
    uint32_t window = 0;
    for (size_t byte = start / 8; byte < (end + 7) / 8; byte++)
        window = window << 8 | row[byte];
    return window >> (7 - (end + 7) % 8) & ((1U << bits) - 1);
}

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
    default: return packed_sample(row, i, layout->bits);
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
        unsigned sample = packed_sample(from.row, from.first + i * from.step, bits);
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

static bool is_dense(const hbi_tiff_layout *layout) {
    return !layout->is_planar && layout->samples == layout->channels;
}

static void unpack(hbi_tiff_samples *samples, const uint8_t *const *from, size_t pixels) {
    const hbi_tiff_layout *layout = samples->layout;
    size_t channels = layout->channels;
    bool has_palette = layout->model == HBI_TIFF_PALETTE;
    if (is_dense(layout) && !has_palette) {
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

/* Changing levels in place */

/* Pillow rounds down. */
static void unpremultiply(const hbi_tiff_samples *samples, size_t pixels) {
    const size_t colours = samples->layout->colours;
    const unsigned top = samples->top, rounds = is_managed(samples);
    for (uint16_t *pixel = samples->levels; pixels > 0; pixels--, pixel += colours + 1) {
        unsigned alpha = pixel[colours];
        for (size_t c = 0; alpha < top && c < colours; c++)
            pixel[c] = alpha ? MIN((pixel[c] * top + alpha / 2 * rounds) / alpha, top) : 0;
    }
}

/* With no alpha there is no ink, which leaves the white of the paper. */
static void premultiply_inks(const hbi_tiff_samples *samples, size_t pixels) {
    for (uint16_t *pixel = samples->levels; pixels > 0; pixels--, pixel += 5)
        for (size_t c = 0; c < 4; c++)
            pixel[c] = ((unsigned)pixel[c] * pixel[4] + samples->top / 2) / samples->top;
}

static void invert(const hbi_tiff_samples *samples, size_t pixels) {
    const size_t colours = samples->layout->colours, channels = samples->layout->channels;
    const uint16_t top = samples->top;
    uint16_t *levels = samples->levels;
    for (size_t i = 0; i < pixels * channels; i++)
        levels[i] ^= top;
    for (size_t x = 0; channels > colours && x < pixels; x++)
        levels[x * channels + colours] ^= top;
}

/* This is the plain formula, for inks that have been inverted. */
static void cmyk_to_rgb(const hbi_tiff_samples *samples, size_t pixels) {
    const size_t channels = samples->layout->channels;
    const unsigned top = samples->top;
    for (uint16_t *pixel = samples->levels; pixels > 0; pixels--, pixel += channels)
        for (size_t c = 0; c < 3; c++)
            pixel[c] = ((unsigned)pixel[c] * pixel[3] + top / 2) / top;
}

/* The pixels grow, so they are done from the right. */
static void look_up_colours(const hbi_tiff_samples *samples, size_t pixels) {
    const hbi_tiff_layout *layout = samples->layout;
    const size_t channels = layout->channels;
    bool is_deep = samples->top == UINT16_MAX;
    int shift = is_deep ? 0 : layout->palette_shift;
    int scale = is_deep && layout->palette_shift == 0 ? STEP : 1;
    for (size_t x = pixels; x-- > 0;) {
        uint16_t index = samples->levels[x * channels];
        uint16_t *pixel = samples->levels + x * (channels + 2);
        if (channels == 2)
            pixel[3] = samples->levels[x * channels + 1];
        for (size_t c = 0; c < 3; c++)
            pixel[c] = (layout->palette[c][index] >> shift) * scale;
    }
}

/* Pillow's tables have each product in 64ths, and it rounds their sums down. */
static int sixty_fourths(double factor, int chroma) {
    return (int)(factor * (chroma - 128) * 64 + 0.5);
}

static void ycbcr_to_rgb(const hbi_tiff_samples *samples, size_t pixels) {
    for (uint16_t *pixel = samples->levels; pixels > 0; pixels--, pixel += 3) {
        int luma = pixel[0] * 64, blue = pixel[1], red = pixel[2];
        int sums[] = {luma + sixty_fourths(1.402, red),
                      luma + sixty_fourths(-0.34414, blue) + sixty_fourths(-0.71414, red),
                      luma + sixty_fourths(1.772, blue)};
        for (size_t c = 0; c < 3; c++)
            pixel[c] = MIN(MAX(sums[c], 0) / 64, UINT8_MAX);
    }
}

static void settle_alpha(const hbi_tiff_samples *samples, size_t pixels) {
    const hbi_tiff_layout *layout = samples->layout;
    bool has_plain_levels = layout->model != HBI_TIFF_PALETTE && layout->model != HBI_TIFF_LAB;
    if (layout->model == HBI_TIFF_CMYK) {
        if (!layout->is_premultiplied)
            premultiply_inks(samples, pixels);
    } else if (layout->is_premultiplied && has_plain_levels) {
        unpremultiply(samples, pixels);
    }
}

/* Returns how many levels a pixel has afterwards. */
static size_t change_levels(const hbi_tiff_samples *samples, size_t pixels) {
    const hbi_tiff_layout *layout = samples->layout;
    if (layout->channels > layout->colours)
        settle_alpha(samples, pixels);
    switch (layout->model) {
    case HBI_TIFF_PALETTE: look_up_colours(samples, pixels); return layout->channels + 2;
    case HBI_TIFF_INVERTED_GREY: invert(samples, pixels); break;
    case HBI_TIFF_LAB: hbi_tiff_convert_lab(&samples->lab, samples->levels, pixels); break;
    case HBI_TIFF_YCBCR: ycbcr_to_rgb(samples, pixels); break;
    case HBI_TIFF_CMYK:
        invert(samples, pixels);
        if (!samples->decoder->gives_cmyk)
            cmyk_to_rgb(samples, pixels);
        break;
    default: break;
    }
    return layout->channels;
}

/* Packing */

static void keep_first_channels(uint16_t *levels, size_t pixels, size_t from, size_t to) {
    for (size_t x = 0; x < pixels; x++)
        for (size_t c = 0; c < to; c++)
            levels[x * to + c] = levels[x * from + c];
}

/* The rounding equals (level + 128) / 257, in a form that stays within 16 bits. */
static void pack(const hbi_tiff_samples *samples, const uint16_t *restrict levels, size_t count,
                 uint8_t *restrict to) {
    if (samples->decoder->is_16_bit) {
        memcpy(to, levels, count * sizeof *levels);
    } else if (samples->top == UINT16_MAX) {
        for (size_t i = 0; i < count; i++) {
            uint16_t raised = MIN(levels[i], UINT16_MAX - 128) + 128;
            to[i] = (uint16_t)(raised - (raised >> 8)) >> 8;
        }
    } else {
        for (size_t i = 0; i < count; i++)
            to[i] = (uint8_t)levels[i];
    }
}

static void convert_in_steps(hbi_tiff_samples *samples, const uint8_t *const *from, size_t pixels,
                             uint8_t *to) {
    unpack(samples, from, pixels);
    size_t channels = change_levels(samples, pixels), wanted = samples->decoder->channels;
    if (channels > wanted)
        keep_first_channels(samples->levels, pixels, channels, wanted);
    pack(samples, samples->levels, pixels * wanted, to);
}

/* Shortcuts */

static void list_expansions(hbi_tiff_samples *samples) {
    const hbi_tiff_layout *layout = samples->layout;
    if (layout->samples > 1 || 8 % layout->bits != 0 || layout->number_format != SAMPLEFORMAT_UINT)
        return;
    size_t pixels = 8 / layout->bits;
    for (int value = 0; value <= UINT8_MAX; value++) {
        const uint8_t byte = value, *from[HBI_TIFF_MOST_CHANNELS] = {&byte};
        convert_in_steps(samples, from, pixels, samples->expansions[value]);
    }
    samples->expansion_size = pixels * samples->decoder->channels;
}

static inline void expand_by(const hbi_tiff_samples *samples, const uint8_t *from, uint8_t *to,
                             size_t row_size, size_t size) {
    for (; row_size >= size; row_size -= size, to += size)
        memcpy(to, samples->expansions[*from++], size);
    if (row_size > 0)
        memcpy(to, samples->expansions[*from], row_size);
}

/* A copy of a constant size needs no call. */
static void expand(const hbi_tiff_samples *samples, const uint8_t *from, uint8_t *to,
                   size_t row_size) {
    switch (samples->expansion_size) {
    case 1: expand_by(samples, from, to, row_size, 1); break;
    case 2: expand_by(samples, from, to, row_size, 2); break;
    case 3: expand_by(samples, from, to, row_size, 3); break;
    case 8: expand_by(samples, from, to, row_size, 8); break;
    default: expand_by(samples, from, to, row_size, samples->expansion_size); break;
    }
}

static bool needs_no_change(const hbi_tiff_samples *samples) {
    const hbi_tiff_layout *layout = samples->layout;
    return (layout->model == HBI_TIFF_GREY || layout->model == HBI_TIFF_RGB) &&
           layout->number_format == SAMPLEFORMAT_UINT && !layout->is_premultiplied;
}

static void gather_bytes(const hbi_tiff_samples *samples, const uint8_t *const *from, size_t pixels,
                         uint8_t *restrict to) {
    const hbi_tiff_layout *layout = samples->layout;
    const size_t channels = samples->decoder->channels;
    const size_t step = layout->is_planar ? 1 : layout->samples;
    if (is_dense(layout) && step == channels) {
        memcpy(to, *from, pixels * channels);
        return;
    }
    for (size_t c = 0; c < channels; c++) {
        const uint8_t *row = layout->is_planar ? from[c] : *from + layout->sample_of[c];
        for (size_t x = 0; x < pixels; x++)
            to[x * channels + c] = row[x * step];
    }
}

void hbi_tiff_convert(hbi_tiff_samples *samples, const uint8_t *const *from, size_t pixels,
                      uint8_t *to) {
    const hbi_tiff_layout *layout = samples->layout;
    size_t count = pixels * samples->decoder->channels;
    if (needs_no_change(samples) && layout->bits == 8)
        gather_bytes(samples, from, pixels, to);
    else if (needs_no_change(samples) && layout->bits == 16 && is_dense(layout) &&
             is_managed(samples))
        pack(samples, (const uint16_t *)*from, count, to);
    else if (samples->expansion_size > 0)
        expand(samples, *from, to, count);
    else
        convert_in_steps(samples, from, pixels, to);
}

/* Starting and ending */

bool hbi_tiff_start_samples(hbi_tiff_samples *samples, const hbi_decoder *decoder,
                            const hbi_tiff_layout *layout) {
    samples->decoder = decoder;
    samples->layout = layout;
    bool is_lab = layout->model == HBI_TIFF_LAB;
    bool is_deep = decoder->is_16_bit || is_lab || (is_managed(samples) && layout->bits > 8);
    samples->top = is_deep ? UINT16_MAX : UINT8_MAX;
    /* Expansions are made from up to 8 pixels. */
    samples->levels = calloc(MAX(decoder->width, 8), HBI_TIFF_MOST_CHANNELS * sizeof(uint16_t));
    if (!samples->levels ||
        (is_lab && !hbi_tiff_start_lab(&samples->lab, layout, decoder->reading)))
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    list_expansions(samples);
    return true;
}

/* A photo may have some highlights past white, but measurements lie mostly outside. */
bool hbi_tiff_check_values(const hbi_tiff_samples *samples) {
    enum { INSIDE_FOR_EACH_OUTSIDE = 3 };
    const hbi_decoder *decoder = samples->decoder;
    if (samples->has_bad_index)
        return hbc_fail(decoder->error, HBC_ERROR_DATA,
                        "the mask has values that are not whole numbers from 0 to 65535");
    if (samples->floats_outside * INSIDE_FOR_EACH_OUTSIDE > samples->floats_inside)
        return hbc_fail(decoder->error, HBC_ERROR_DATA,
                        "TIFF with floats that do not run from 0 to 1 cannot be read");
    if (samples->floats_outside > 0)
        hbi_decoder_note(decoder, "its floats are clipped at 0 and 1");
    return true;
}

void hbi_tiff_release_samples(hbi_tiff_samples *samples) {
    free(samples->levels);
    hbi_tiff_release_lab(&samples->lab);
}
