/* Turns decoded samples into the decoder's rows.
 *
 * In general a row is unpacked into 16-bit words, from 0 to `top`, changed there in place until it
 * has the decoder's channels, and packed. The usual layouts go straight to the row instead. */
#include "codecs/tiff/tiff_codec.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { STEP = UINT16_MAX / UINT8_MAX };

static bool is_managed(const hbi_tiff_samples *samples) {
    return samples->decoder->reading == HBI_READ_COLOUR_MANAGED;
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
    hbi_tiff_unpack(samples, from, pixels);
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
        convert_in_steps(samples, from, pixels, samples->expansions.pixels[value]);
    }
    samples->expansions.size = pixels * samples->decoder->channels;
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
    if (hbi_tiff_is_dense(layout) && step == channels) {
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
    else if (needs_no_change(samples) && layout->bits == 16 && hbi_tiff_is_dense(layout) &&
             is_managed(samples))
        pack(samples, (const uint16_t *)*from, count, to);
    else if (samples->expansions.size > 0)
        hbi_expand_row(&samples->expansions, *from, to, count);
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
