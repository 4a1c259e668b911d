/* Inflates and unfilters a band of rows at a time, and hands them out one by one. */
#include "codecs/png/fast_path.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A band then takes about 4 MiB at most. libpng holds only two rows, so it gets the wider ones. */
enum { LONGEST_ROW = 256 << 10 };

bool hbi_png_rows_start(hbi_png_rows *rows, hbi_png_chunks chunks, hbi_png_storage storage) {
    int pixel_bits = storage.channels * storage.depth;
    uint64_t row_size = howmany((uint64_t)storage.width * pixel_bits, 8);
    if (row_size > LONGEST_ROW)
        return false;
    size_t stride = row_size + 2 * HBI_PNG_ROW_MARGIN;
    rows->memory = calloc(1 + HBI_PNG_BAND_ROWS, stride);
    if (!rows->memory)
        return false;
    rows->band = (hbi_png_band){rows->memory + stride + HBI_PNG_ROW_MARGIN, stride, row_size,
                                howmany(pixel_bits, 8)};
    rows->rows_to_inflate = storage.height;
    rows->chunks = chunks;
    rows->inflater = hbi_png_inflater_new(&rows->chunks, (1 + row_size) * storage.height);
    return rows->inflater != NULL;
}

static bool read_band(hbi_png_rows *rows) {
    hbi_png_band *band = &rows->band;
    if (band->count > 0)
        memcpy(band->rows - band->stride, band->rows + (band->count - 1) * band->stride,
               band->row_size);
    band->count = MIN(rows->rows_to_inflate, HBI_PNG_BAND_ROWS);
    for (int y = 0; y < band->count; y++)
        if (!hbi_png_inflater_read(rows->inflater, &band->filters[y], 1) ||
            band->filters[y] >= PNG_FILTER_VALUE_LAST ||
            !hbi_png_inflater_read(rows->inflater, band->rows + y * band->stride, band->row_size))
            return false;
    hbi_png_unfilter(band);
    rows->next_in_band = 0;
    rows->rows_to_inflate -= band->count;
    return rows->rows_to_inflate > 0 || hbi_png_inflater_finish(rows->inflater);
}

const uint8_t *hbi_png_rows_next(hbi_png_rows *rows) {
    if (rows->next_in_band == rows->band.count && !read_band(rows))
        return NULL;
    return rows->band.rows + rows->next_in_band++ * rows->band.stride;
}

void hbi_png_rows_release(hbi_png_rows *rows) {
    free(rows->inflater);
    free(rows->memory);
    *rows = (hbi_png_rows){0};
}
