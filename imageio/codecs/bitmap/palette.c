#include "codecs/bitmap/palette.h"

#include <string.h>

enum { ALPHA = 3 };

hbi_palette hbi_black_palette(int count) {
    hbi_palette palette = {.count = count};
    for (int i = 0; i < HBI_PALETTE_ROOM; i++)
        palette.colours[i][ALPHA] = UINT8_MAX;
    return palette;
}

hbi_palette hbi_grey_palette(int count) {
    hbi_palette palette = hbi_black_palette(count);
    for (int i = 0; i < count; i++)
        memset(palette.colours[i], i * UINT8_MAX / (count - 1), 3);
    return palette;
}

/* Describing */

bool hbi_narrow_to_reading(hbi_decoder *decoder) {
    if (decoder->reading == HBI_READ_COLOUR_MANAGED)
        return true;
    bool is_grey = decoder->channels < 3;
    if (!hbi_accept_plain_samples(decoder, decoder->is_16_bit && !is_grey))
        return false;
    decoder->channels = is_grey ? 1 : 3;
    decoder->is_16_bit = decoder->is_16_bit && is_grey;
    return true;
}

static bool is_all_grey(const hbi_palette *palette) {
    for (int i = 0; i < palette->count; i++)
        if (memcmp(palette->colours[i], palette->colours[i] + 1, 2) != 0)
            return false;
    return true;
}

/* That is how these formats store grey. */
static bool gives_own_indices(const hbi_palette *palette) {
    for (int i = 0; i < palette->count; i++)
        if (palette->colours[i][0] != i)
            return false;
    return is_all_grey(palette);
}

static void stretch_to_grey(hbi_palette *palette) {
    for (int i = palette->count; i < HBI_PALETTE_ROOM; i++)
        memset(palette->colours[i], i, 3);
    palette->count = HBI_PALETTE_ROOM;
}

static bool pass_on(hbi_decoder *decoder, const hbi_palette *palette) {
    uint8_t colours[HBI_PALETTE_ROOM][3];
    for (int i = 0; i < palette->count; i++)
        memcpy(colours[i], palette->colours[i], sizeof *colours);
    return hbi_blob_set(&decoder->metadata.palette, colours, palette->count * sizeof *colours,
                        decoder->error);
}

bool hbi_describe_palette(hbi_decoder *decoder, hbi_palette *palette) {
    bool is_plain_grey = gives_own_indices(palette);
    if (is_plain_grey)
        stretch_to_grey(palette); /* as Pillow does, however short the palette */
    bool needs_colour = !is_all_grey(palette) || decoder->metadata.profile.size > 0;
    decoder->channels = palette->has_alpha ? 4 : needs_colour ? 3 : 1;
    if (!hbi_narrow_to_reading(decoder))
        return false;
    if (decoder->reading != HBI_READ_INDICES)
        return true;
    bool is_passed_on = is_plain_grey || pass_on(decoder, palette);
    decoder->channels = 1;
    *palette = hbi_grey_palette(HBI_PALETTE_ROOM);
    return is_passed_on;
}

/* Looking up */

static inline unsigned index_at(const uint8_t *indices, size_t x, size_t bits) {
    return bits == 8 ? indices[x] : (uint8_t)(indices[x * bits / 8] << x * bits % 8) >> (8 - bits);
}

/* Returns the highest index. Each pixel but the last is copied with 4 bytes, which is one move. */
static inline unsigned look_up(const hbi_palette *palette, const uint8_t *indices, size_t bits,
                               size_t width, size_t channels, uint8_t *row) {
    unsigned highest = index_at(indices, width - 1, bits);
    const uint8_t *last = palette->colours[highest];
    for (size_t x = 0; x < width - 1; x++, row += channels) {
        unsigned index = index_at(indices, x, bits);
        highest = index > highest ? index : highest;
        if (channels == 1)
            *row = palette->colours[index][0];
        else
            memcpy(row, palette->colours[index], sizeof *palette->colours);
    }
    memcpy(row, last, channels);
    return highest;
}

void hbi_look_up_row(const hbi_decoder *decoder, const hbi_palette *palette, const uint8_t *indices,
                     int bits, uint8_t *row) {
    size_t width = decoder->width, channels = decoder->channels;
    unsigned highest;
    if (bits < 8)
        highest = look_up(palette, indices, bits, width, channels, row);
    else if (channels == 1)
        highest = look_up(palette, indices, 8, width, 1, row);
    else
        highest = look_up(palette, indices, 8, width, channels, row);
    if (highest >= (unsigned)palette->count)
        hbi_decoder_note(decoder, "some of its pixels are not in its palette, and are black");
}
