#include "codecs/bitmap/palette.h"

#include <string.h>
#include <sys/param.h>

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

bool hbi_check_gaps(const hbi_decoder *decoder, int64_t coded_pixels, hbc_error *cause) {
    enum { MOST_GAPS = 1 << 25 }; /* a whole screen of 8K */
    return (int64_t)decoder->width * decoder->height - coded_pixels <= MOST_GAPS ||
           hbc_fail(cause, HBC_ERROR_DATA,
                    "it claims to be %d x %d, but holds no data for over %d of those pixels",
                    decoder->width, decoder->height, MOST_GAPS);
}

/* Looking up */

void hbi_prepare_palette(const hbi_decoder *decoder, hbi_palette *palette, int bits) {
    const size_t channels = decoder->channels, pixels = 8 / bits;
    palette->bits = bits;
    palette->expansions.size = pixels * channels;
    for (int value = 0; value <= UINT8_MAX; value++)
        for (size_t x = 0; x < pixels; x++)
            memcpy(palette->expansions.pixels[value] + x * channels,
                   palette->colours[hbi_packed_sample(&(uint8_t){value}, x, bits)], channels);
}

static bool has_stray_index(const hbi_palette *palette, const uint8_t *indices, size_t width) {
    if (palette->count >= 1 << palette->bits)
        return false;
    uint8_t highest = 0;
    if (palette->bits == 8)
        for (size_t x = 0; x < width; x++)
            highest = MAX(highest, indices[x]);
    else
        for (size_t x = 0; x < width; x++)
            highest = MAX(highest, hbi_packed_sample(indices, x, palette->bits));
    return highest >= palette->count;
}

void hbi_look_up_row(const hbi_decoder *decoder, const hbi_palette *palette, const uint8_t *indices,
                     uint8_t *row) {
    hbi_expand_row(&palette->expansions, indices, row, (size_t)decoder->width * decoder->channels);
    if (has_stray_index(palette, indices, decoder->width))
        hbi_decoder_note(decoder, "some of its pixels are not in its palette, and are black");
}
