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

/* Writes each row with the filter that suits it. `to` needs a margin after it. Without the filter
 * that averages, the choices are the same as Pillow's. */
void hbi_png_filter(const hbi_png_piece *piece, bool may_average, uint8_t *to);

typedef struct hbi_png_deflater hbi_png_deflater;

/* `size` is that of the largest piece. NULL if there is no memory. */
hbi_png_deflater *hbi_png_deflater_new(size_t size);
/* Gives the next part of the zlib stream, which lasts until the next call. It is empty if there is
 * no memory. */
hbi_blob hbi_png_deflate(hbi_png_deflater *deflater, const hbi_png_piece *piece, bool is_last);
void hbi_png_deflater_free(hbi_png_deflater *deflater);

#endif
