/* Pictures whose pixels are indices of up to 8 bits. GIF shares this with the bitmap formats. */
#ifndef IMAGEIO_BITMAP_PALETTE_H
#define IMAGEIO_BITMAP_PALETTE_H

#include "codecs/codecs.h"
#include "codecs/expansions.h"

enum { HBI_PALETTE_ROOM = 256 };

typedef struct {
    uint8_t colours[HBI_PALETTE_ROOM][4]; /* RGBA, until the picture has been described */
    int count;
    bool has_alpha;

    /* Once prepared. */
    int bits;
    hbi_expansions expansions;
} hbi_palette;

/* Every entry is opaque black, as is usual for indices past `count`. */
hbi_palette hbi_black_palette(int count);
/* Runs evenly from black to white. */
hbi_palette hbi_grey_palette(int count);

/* Sets the decoder's channels, and makes each entry the pixel that its index gives in the decoder's
 * way of reading. Take any ICC profile first. */
bool hbi_describe_palette(hbi_decoder *decoder, hbi_palette *palette);
/* Call it once the entries are final. An index has 1, 2, 4 or 8 bits. */
void hbi_prepare_palette(const hbi_decoder *decoder, hbi_palette *palette, int bits);
/* Fills a row. The leftmost index of a byte is in its highest bits. */
void hbi_look_up_row(const hbi_decoder *decoder, const hbi_palette *palette, const uint8_t *indices,
                     uint8_t *row);

/* A GIF's canvas and BMP's runs may leave pixels out, so a few bytes could ask for seconds of work.
 * This fails, into `cause`, if more of them are left out than any real file would need. */
bool hbi_check_gaps(const hbi_decoder *decoder, int64_t coded_pixels, hbc_error *cause);

/* Takes the file's alpha, and the depth of its colour, from a decoder that is not to give them. */
bool hbi_narrow_to_reading(hbi_decoder *decoder);

#endif
