/* The fast path for reading a PNG's pixels: ISA-L inflates them, and rows are unfiltered sixteen at
 * a time.
 *
 * It judges nothing. It takes only data in which libpng would find no fault, and at anything else
 * it doubts, which is what false means below. It only peeks at the source, so libpng can then start
 * on the pixels as if nothing had happened, and say what is wrong. */
#ifndef IMAGEIO_PNG_FAST_PATH_H
#define IMAGEIO_PNG_FAST_PATH_H

#include "io/io.h"

/* The bodies of consecutive IDAT chunks, as one stream. */

typedef struct {
    hbi_source *source;
    size_t ahead; /* of the source; at the end, that is just past the last chunk */
    size_t left;  /* of the current chunk's body */
    uint32_t checksum;
    bool has_ended;
} hbi_png_chunks;

/* The source is at the body of the first chunk, which has this size. */
hbi_png_chunks hbi_png_chunks_at(hbi_source *source, size_t size);
/* Gives fewer bytes than there is room for only at the end. */
bool hbi_png_chunks_read(hbi_png_chunks *chunks, uint8_t *bytes, size_t room, size_t *count);

/* Inflating, of no stream that zlib would refuse. */

typedef struct hbi_png_inflater hbi_png_inflater;

/* The data should inflate to `size` bytes. NULL is a doubt too. Release it with free. */
hbi_png_inflater *hbi_png_inflater_new(hbi_png_chunks *chunks, uint64_t size);
bool hbi_png_inflater_read(hbi_png_inflater *inflater, uint8_t *bytes, size_t count);
/* Whether nothing is left of the stream and the chunks but the right checksum. */
bool hbi_png_inflater_finish(hbi_png_inflater *inflater);

/* Whether the header of a deflate block, from bit `first` of these bytes, is whole and valid. */
bool hbi_deflate_header_is_sound(const uint8_t *bytes, size_t size, size_t first);

/* Undoing the row filters */

enum {
    HBI_PNG_BAND_ROWS = 16,
    HBI_PNG_LARGEST_PIXEL = 8,
    HBI_PNG_ROW_MARGIN = HBI_PNG_BAND_ROWS * (HBI_PNG_LARGEST_PIXEL + 1),
};

/* There is room for all the rows, and the finished row above lies one stride before the first. Each
 * has a margin of zeros before it, and another margin after it that may be overwritten. */
typedef struct {
    uint8_t *rows;
    size_t stride, row_size;
    int pixel_size; /* in whole bytes */
    int count;
    uint8_t filters[HBI_PNG_BAND_ROWS];
} hbi_png_band;

void hbi_png_unfilter(const hbi_png_band *band);

/* Rows, as the file stores them */

typedef struct {
    int width, height, channels, depth;
} hbi_png_storage;

/* Start from {0}. It must not be moved once it has started. */
typedef struct {
    hbi_png_chunks chunks;
    hbi_png_inflater *inflater;
    uint8_t *memory;
    hbi_png_band band;
    int next_in_band, rows_to_inflate;
} hbi_png_rows;

/* For a file that is not interlaced. Release the rows even if this doubts. */
bool hbi_png_rows_start(hbi_png_rows *rows, hbi_png_chunks chunks, hbi_png_storage storage);
/* The row lasts until the next call. NULL is a doubt, and the last row comes only if all the data
 * was sound. */
const uint8_t *hbi_png_rows_next(hbi_png_rows *rows);
void hbi_png_rows_release(hbi_png_rows *rows);

#endif
