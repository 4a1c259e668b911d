/* Turns a bitmap's stored rows into the decoder's. Levels are scaled just as Pillow scales them. */
#include "codecs/bitmap/bitmap.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { FRACTION_BITS = 32 };

static int field_width(hbi_pixel_field field) {
    return __builtin_popcount(field.mask);
}

static bool is_deep(const hbi_stored_pixels *pixels) {
    for (int c = 0; c < pixels->channels; c++)
        if (field_width(pixels->fields[c]) > 8)
            return true;
    return pixels->maxval > UINT8_MAX;
}

bool hbi_describe_pixels(hbi_decoder *decoder, hbi_stored_pixels *pixels) {
    if (pixels->kind == HBI_PIXELS_INDEXED)
        return hbi_describe_palette(decoder, &pixels->palette);
    decoder->channels = pixels->channels;
    decoder->is_16_bit = is_deep(pixels);
    return hbi_narrow_to_reading(decoder);
}

static unsigned full_level(const hbi_decoder *decoder) {
    return decoder->is_16_bit ? UINT16_MAX : UINT8_MAX;
}

static inline void put_level(uint8_t *row, size_t index, unsigned level, bool is_16_bit) {
    if (is_16_bit)
        ((uint16_t *)row)[index] = level;
    else
        row[index] = level;
}

/* Packed pixels */

/* Fields of up to 8 bits are rounded down, and wider ones to the nearest level. */
static void prepare_field(hbi_pixel_field *field, uint64_t full) {
    int width = field_width(*field), kept = MIN(width, 16);
    if (width == 0) {
        *field = (hbi_pixel_field){.bias = full << FRACTION_BITS};
        return;
    }
    field->shift = __builtin_ctz(field->mask) + width - kept;
    field->scale = howmany(full << FRACTION_BITS, (1U << kept) - 1);
    field->bias = width > 8 ? 1U << (FRACTION_BITS - 1) : 0;
}

static inline void unpack_fields(const hbi_decoder *decoder, const hbi_stored_pixels *pixels,
                                 const uint8_t *stored, size_t size, uint8_t *row) {
    const size_t width = decoder->width, channels = decoder->channels;
    const bool is_16_bit = decoder->is_16_bit;
    for (size_t c = 0; c < channels; c++) {
        const hbi_pixel_field field = pixels->fields[c];
        for (size_t x = 0; x < width; x++) {
            uint64_t value =
                (hbi_bitmap_number(stored + x * size, size) & field.mask) >> field.shift;
            put_level(row, x * channels + c, (value * field.scale + field.bias) >> FRACTION_BITS,
                      is_16_bit);
        }
    }
}

static bool is_bgr(const hbi_decoder *decoder, const hbi_pixel_field *fields) {
    return !decoder->is_16_bit && fields[0].mask == 0xff0000 && fields[1].mask == 0xff00 &&
           fields[2].mask == 0xff && (decoder->channels == 3 || fields[3].mask == 0xff000000);
}

/* Each pixel but the last is moved with 4 bytes, of which the next may overwrite one. */
static void swap_red_and_blue(const uint8_t *stored, size_t size, uint8_t *row, size_t channels,
                              size_t width) {
    for (size_t x = 1; x < width; x++, stored += size, row += channels) {
        uint32_t pixel;
        memcpy(&pixel, stored, sizeof pixel);
        pixel = be32toh(pixel);
        pixel = htole32(pixel >> 8 | pixel << 24);
        memcpy(row, &pixel, sizeof pixel);
    }
    memcpy(row, (uint8_t[]){stored[2], stored[1], stored[0], stored[size - 1]}, channels);
}

static void unpremultiply(uint8_t *row, int width, int channels) {
    for (int x = 0; x < width; x++, row += channels) {
        int alpha = row[channels - 1];
        for (int c = 0; c < channels - 1 && alpha > 0; c++)
            row[c] = MIN((row[c] * UINT8_MAX + alpha / 2) / alpha, UINT8_MAX);
    }
}

static void unpack_packed(const hbi_decoder *decoder, const hbi_stored_pixels *pixels,
                          const uint8_t *stored, uint8_t *row) {
    size_t size = pixels->bits / 8;
    if (is_bgr(decoder, pixels->fields))
        swap_red_and_blue(stored, size, row, decoder->channels, decoder->width);
    else if (size == 2)
        unpack_fields(decoder, pixels, stored, 2, row);
    else
        unpack_fields(decoder, pixels, stored, size, row);
    if (pixels->is_premultiplied && decoder->channels % 2 == 0)
        unpremultiply(row, decoder->width, decoder->channels);
}

/* Sampled pixels */

static size_t sample_size(const hbi_stored_pixels *pixels) {
    return pixels->bits / 8 / pixels->channels;
}

/* A mask keeps its stored values. */
static bool list_levels(const hbi_decoder *decoder, hbi_stored_pixels *pixels) {
    bool is_mask = decoder->reading == HBI_READ_INDICES && decoder->channels == 1;
    double full = is_mask ? pixels->maxval : (int)full_level(decoder);
    int count = 1 << 8 * sample_size(pixels);
    if (pixels->maxval == UINT8_MAX && decoder->channels == pixels->channels)
        return true;
    pixels->levels = malloc(count * sizeof *pixels->levels);
    if (!pixels->levels)
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    for (int i = 0; i < count; i++)
        pixels->levels[i] = lrint(fmin((double)i / pixels->maxval, 1) * full);
    return true;
}

/* Takes every `step`th sample to every `spacing`th level, and returns the highest sample. */
static inline unsigned scale_samples(const uint16_t *levels, const uint8_t *stored, size_t size,
                                     size_t step, size_t count, uint8_t *row, size_t spacing,
                                     bool is_16_bit) {
    unsigned highest = 0;
    for (size_t i = 0; i < count; i++, stored += step * size) {
        unsigned sample = size == 1 ? stored[0] : stored[0] << 8 | stored[1];
        highest = MAX(highest, sample);
        put_level(row, i * spacing, levels[sample], is_16_bit);
    }
    return highest;
}

static void unpack_sampled(const hbi_decoder *decoder, const hbi_stored_pixels *pixels,
                           const uint8_t *stored, uint8_t *row) {
    size_t width = decoder->width, channels = decoder->channels, size = sample_size(pixels);
    if (!pixels->levels) {
        memcpy(row, stored, width * channels);
        return;
    }
    for (size_t c = 0; c < channels; c++) {
        uint8_t *first = row + c * (decoder->is_16_bit ? 2 : 1);
        if (scale_samples(pixels->levels, stored + c * size, size, pixels->channels, width, first,
                          channels, decoder->is_16_bit) > (unsigned)pixels->maxval)
            hbi_decoder_note(decoder, "some of its samples are over its maxval, and are clipped");
    }
}

/* Any kind */

static void swap_first_two(hbi_palette *palette) {
    uint8_t first[sizeof *palette->colours];
    memcpy(first, palette->colours[0], sizeof first);
    memcpy(palette->colours[0], palette->colours[1], sizeof first);
    memcpy(palette->colours[1], first, sizeof first);
}

bool hbi_prepare_pixels(const hbi_decoder *decoder, hbi_stored_pixels *pixels) {
    if (pixels->is_inverted)
        swap_first_two(&pixels->palette);
    if (pixels->kind == HBI_PIXELS_INDEXED)
        hbi_prepare_palette(decoder, &pixels->palette, pixels->bits);
    for (int c = 0; pixels->kind == HBI_PIXELS_PACKED && c < pixels->channels; c++)
        prepare_field(&pixels->fields[c], full_level(decoder));
    return pixels->kind != HBI_PIXELS_SAMPLED || list_levels(decoder, pixels);
}

void hbi_unpack_row(const hbi_decoder *decoder, const hbi_stored_pixels *pixels,
                    const uint8_t *stored, uint8_t *row) {
    if (pixels->kind == HBI_PIXELS_INDEXED)
        hbi_look_up_row(decoder, &pixels->palette, stored, row);
    else if (pixels->kind == HBI_PIXELS_PACKED)
        unpack_packed(decoder, pixels, stored, row);
    else
        unpack_sampled(decoder, pixels, stored, row);
}
