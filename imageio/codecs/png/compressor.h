/* Filters a PNG's rows and deflates them, a piece of the picture at a time. */
#ifndef IMAGEIO_PNG_COMPRESSOR_H
#define IMAGEIO_PNG_COMPRESSOR_H

#include "metadata/metadata.h"

/* The filters work in whole vectors, which may reach so far beyond the bytes that they need. */
enum { HBI_PNG_FILTER_MARGIN = 16 };

/* Some rows with no filter, each after the byte that says so. The row above lies before the first,
 * and is zeros at the top of the picture. There is a margin before that and after the last. */
typedef struct {
    uint8_t *plain;
    size_t stride;
    int pixel_size, rows;
} hbi_png_piece;

/* Writes each row with the filter that suits it. `to` needs a margin after it. */
void hbi_png_filter(const hbi_png_piece *piece, uint8_t *to);

/* Our own deflate, which takes only the matches that cost less than their bytes would. */

enum { HBI_DEFLATE_WINDOW = 32 << 10, HBI_DEFLATE_LONGEST_MATCH = 258 };

typedef struct {
    uint16_t value;    /* a byte, or the length of a match */
    uint16_t distance; /* 0 for a byte */
} hbi_deflate_token;

/* The bytes need a margin after them. `effort` is how many earlier places are tried for each match.
 * Returns the count of the tokens, which is at most that of the bytes, or 0 if there is no memory.
 */
size_t hbi_find_paying_matches(hbi_blob bytes, int effort, hbi_deflate_token *tokens);
/* Ends on a whole byte. Returns the size, or 0 if that might not fit in `room`. */
size_t hbi_write_deflate_blocks(const hbi_deflate_token *tokens, size_t count, bool is_last,
                                hbi_blob room);

typedef struct hbi_png_deflater hbi_png_deflater;

/* `size` is that of the largest piece. NULL if there is no memory. */
hbi_png_deflater *hbi_png_deflater_new(size_t size);
/* Gives the next part of the zlib stream, which lasts until the next call. It is empty if there is
 * no memory. */
hbi_blob hbi_png_deflate(hbi_png_deflater *deflater, const hbi_png_piece *piece, bool is_last);
void hbi_png_deflater_free(hbi_png_deflater *deflater);

#endif
