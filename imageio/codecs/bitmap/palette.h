/* Pictures whose pixels are indices of up to 8 bits. GIF shares this with the bitmap formats. */
#ifndef IMAGEIO_BITMAP_PALETTE_H
#define IMAGEIO_BITMAP_PALETTE_H

#include "codecs/codecs.h"

enum { HBI_PALETTE_ROOM = 256 };

typedef struct {
    uint8_t colours[HBI_PALETTE_ROOM][4]; /* RGBA, until the picture has been described */
    int count;
    bool has_alpha;
} hbi_palette;

/* Every entry is opaque black, as is usual for indices past `count`. */
hbi_palette hbi_black_palette(int count);
/* Runs evenly from black to white. */
hbi_palette hbi_grey_palette(int count);

/* Sets the decoder's channels, and makes each entry the pixel that its index gives in the decoder's
 * way of reading. Take any ICC profile first. */
bool hbi_describe_palette(hbi_decoder *decoder, hbi_palette *palette);
/* Fills a row. The leftmost index of a byte is in its highest bits. */
void hbi_look_up_row(const hbi_decoder *decoder, const hbi_palette *palette, const uint8_t *indices,
                     int bits, uint8_t *row);

/* Takes the file's alpha, and the depth of its colour, from a decoder that is not to give them. */
bool hbi_narrow_to_reading(hbi_decoder *decoder);

#endif
