/* Reading BMP, TGA and Netpbm, which are each a short header and then rows of pixels.
 *
 * A format's own file turns its header into an hbi_bitmap. decoder.c then loads the stored rows, a
 * band at a time and in whichever order they lie, and pixels.c gives them the decoder's layout.
 *
 * stb_image cannot serve here. It takes a truncated file for a whole one, ignores Netpbm's maxval,
 * gives its 16-bit samples in the wrong byte order, and reads no run-length BMP. */
#ifndef IMAGEIO_BITMAP_H
#define IMAGEIO_BITMAP_H

#include "codecs/bitmap/palette.h"

typedef enum {
    HBI_PIXELS_INDEXED,
    HBI_PIXELS_PACKED,  /* a little-endian number, with a field of bits for each channel */
    HBI_PIXELS_SAMPLED, /* one or two big-endian bytes for each channel */
} hbi_pixel_kind;

/* A pixel's level is ((pixel & mask) >> shift) * scale + bias, in units of 2^-32. */
typedef struct {
    uint32_t mask;
    int shift;
    uint64_t scale, bias;
} hbi_pixel_field;

typedef struct {
    hbi_pixel_kind kind;
    int bits; /* of a pixel */

    /* If indexed. */
    hbi_palette palette;
    bool is_inverted; /* a stored 0 stands for index 1, and 1 for 0 */

    int channels; /* unless indexed */

    /* If packed. Only the masks are for the format to set. */
    hbi_pixel_field fields[4];
    bool is_premultiplied;

    /* If sampled. */
    int maxval;
    uint16_t *levels; /* for every sample that could be stored; NULL if each is its own level */
} hbi_stored_pixels;

typedef struct hbi_bitmap hbi_bitmap;

/* Fills the band with the file's next rows, and returns how many bytes of it are sound. A fault
 * goes to the bitmap's cause. */
typedef size_t hbi_band_loader(hbi_decoder *decoder, hbi_bitmap *bitmap);

struct hbi_bitmap {
    /* From the header. */
    hbi_stored_pixels pixels;
    int64_t start; /* of the rows */
    size_t stride;
    bool is_bottom_up, is_right_to_left;
    /* Bits of a packed pixel that some programs fill with alpha, and others leave blank. */
    uint32_t doubtful_bits;
    hbi_band_loader *decode; /* reads on from the source's place; NULL if rows are stored as is */
    bool is_run_length;      /* its band is then the whole picture, which starts as zeros */

    hbc_error cause;
    uint8_t *band;
    int band_height, band_first;
    size_t band_size; /* that is sound */
    int rows_read;
};

/* Each sets the decoder's sides, and what the header gives of the bitmap. */
bool hbi_open_bmp(hbi_decoder *decoder, hbi_bitmap *bitmap);
bool hbi_open_tga(hbi_decoder *decoder, hbi_bitmap *bitmap);
bool hbi_open_netpbm(hbi_decoder *decoder, hbi_bitmap *bitmap);

hbi_band_loader hbi_decode_bmp_rle4, hbi_decode_bmp_rle8; /* both give a byte for each pixel */

/* These go by a file's first bytes, and are strict, since neither has much of a signature. */
bool hbi_starts_as_tga(const uint8_t *bytes, size_t size);
bool hbi_starts_as_netpbm(const uint8_t *bytes, size_t size);

/* Sets the decoder's channels and depth. */
bool hbi_describe_pixels(hbi_decoder *decoder, hbi_stored_pixels *pixels);
/* Call it once the decoder's depth is final. A packed channel with no mask is at its full level. */
bool hbi_prepare_pixels(const hbi_decoder *decoder, hbi_stored_pixels *pixels);
void hbi_unpack_row(const hbi_decoder *decoder, const hbi_stored_pixels *pixels,
                    const uint8_t *stored, uint8_t *row);

/* Reads a part of a header or a palette, which the file must have in full. */
bool hbi_read_bitmap_part(hbi_decoder *decoder, int64_t place, void *bytes, size_t count);

/* A little-endian number of up to 4 bytes. */
static inline uint32_t hbi_bitmap_number(const uint8_t *bytes, size_t size) {
    uint32_t number = 0;
    for (size_t i = 0; i < size; i++)
        number |= (uint32_t)bytes[i] << 8 * i;
    return number;
}

/* Returns -1 at the end of the file, or after a failure to read. */
static inline int hbi_bitmap_byte(hbi_source *source, hbc_error *error) {
    if (source->available == 0 && !hbi_source_refill(source, error))
        return -1;
    source->available--;
    return *source->next++;
}

#endif
