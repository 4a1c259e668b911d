/* Filters a PNG's rows and deflates them, a piece of the picture at a time. */
#ifndef IMAGEIO_PNG_COMPRESSOR_H
#define IMAGEIO_PNG_COMPRESSOR_H

#include "metadata/metadata.h"

/* A row to be filtered has so many zeros before it and after it, and so has the row above. */
enum { HBI_PNG_FILTER_MARGIN = 16 };

/* Writes the filter that suits the row, and then the filtered bytes. It may overwrite a margin's
 * worth after those. */
void hbi_png_filter_row(const uint8_t *row, const uint8_t *above, size_t size, int pixel_size,
                        uint8_t *to);

/* Some rows, each after its filter's byte. They are held both with filters and without. */
typedef struct {
    uint8_t *filtered, *plain;
    size_t stride;
    int pixel_size, rows;
} hbi_png_piece;

typedef struct hbi_png_deflater hbi_png_deflater;

/* `size` is that of the largest piece. NULL if there is no memory. */
hbi_png_deflater *hbi_png_deflater_new(size_t size);
/* Gives the next part of the zlib stream, which lasts until the next call. It is empty if there is
 * no memory. */
hbi_blob hbi_png_deflate(hbi_png_deflater *deflater, const hbi_png_piece *piece, bool is_last);
void hbi_png_deflater_free(hbi_png_deflater *deflater);

#endif
