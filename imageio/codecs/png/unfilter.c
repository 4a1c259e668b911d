/* Undoes PNG's row filters.
 *
 * A byte is predicted from the finished pixels to its left, above it, and at the corner between
 * them, so a row cannot be done many bytes at a time. But a row can follow one pixel behind the row
 * above it. So each of sixteen rows takes a lane of a vector, and they advance on a diagonal:
 *
 *     row 0   . . . . c b 0
 *     row 1   . . . . a 1        What lane 1 needs above it (b) is what lane 0 made for the
 *     row 2   . . . . 2          pixel before, and its corner (c) is its own previous b.
 *
 * Sixteen steps are loaded as a slanted tile and transposed. The lanes that have not yet reached
 * their rows work on the margin of zeros, and leave it so. */
#include "codecs/png/fast_path.h"
#include "codecs/png/predictors.h"

#include <png.h>

_Static_assert((int)HBI_PNG_BAND_ROWS == (int)LANES, "each row of a band has a lane");

static inline void interleave(const lanes *from, lanes *to) {
#pragma GCC unroll 8
    for (int i = 0; i < LANES / 2; i++) {
        lanes a = from[i], b = from[i + LANES / 2];
        to[2 * i] =
            __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        to[2 * i + 1] = __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29,
                                                14, 30, 15, 31);
    }
}

/* Row i of the tile is i strides from its start. */
static void transpose(const uint8_t *from, size_t from_stride, uint8_t *to, size_t to_stride) {
    lanes even[LANES], odd[LANES];
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
        even[i] = load_lanes(from + i * from_stride);
    interleave(even, odd);
    interleave(odd, even);
    interleave(even, odd);
    interleave(odd, even);
#pragma GCC unroll 16
    for (int i = 0; i < LANES; i++)
        store_lanes(to + i * to_stride, even[i]);
}

/* With zeros for the neighbours that they do not use, None, Sub and Up are cases of Paeth. */
typedef struct {
    lanes uses_left, uses_above, uses_corner, averages;
} filter_masks;

static filter_masks masks_of(const hbi_png_band *band) {
    lanes filters = load_lanes(band->filters);
    lanes averages = (lanes)(filters == PNG_FILTER_VALUE_AVG);
    lanes is_paeth = (lanes)(filters == PNG_FILTER_VALUE_PAETH);
    return (filter_masks){(lanes)(filters == PNG_FILTER_VALUE_SUB) | is_paeth,
                          (lanes)(filters == PNG_FILTER_VALUE_UP) | is_paeth, is_paeth, averages};
}

ALWAYS_INLINE lanes predict(const filter_masks *masks, lanes left, lanes above, lanes corner) {
    return paeth_of(left & masks->uses_left, above & masks->uses_above,
                    corner & masks->uses_corner) +
           (average_of(left, above) & masks->averages);
}

/* Moves each lane to the row below. */
static inline lanes move_down(lanes value, uint8_t first) {
    return __builtin_shufflevector((lanes){0}, value, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25,
                                   26, 27, 28, 29, 30) |
           (lanes){first};
}

/* Drops the first of a pixel's bytes, and adds one after the last. */
static inline void advance(lanes *pixel, int size, lanes newest) {
#pragma GCC unroll 8
    for (int i = 1; i < size; i++)
        pixel[i - 1] = pixel[i];
    pixel[size - 1] = newest;
}

/* With a constant for the pixel's size, the neighbours stay in registers. */
ALWAYS_INLINE void sweep(const hbi_png_band *band, int pixel_size) {
    lanes left[HBI_PNG_LARGEST_PIXEL] = {0}, corner[HBI_PNG_LARGEST_PIXEL] = {0}, steps[LANES];
    const filter_masks masks = masks_of(band);
    const size_t slant = band->stride - pixel_size;
    const uint8_t *end = band->rows + band->row_size + (LANES - 1) * pixel_size;
    for (uint8_t *tile = band->rows; tile < end; tile += LANES) {
        const uint8_t *over_tile = tile - band->stride;
        transpose(tile, slant, (uint8_t *)steps, LANES);
        for (int i = 0; i < LANES; i++) {
            lanes above = move_down(left[0], over_tile[i]);
            steps[i] += predict(&masks, left[0], above, corner[0]);
            advance(left, pixel_size, steps[i]);
            advance(corner, pixel_size, above);
        }
        transpose((const uint8_t *)steps, LANES, tile, slant);
    }
}

static void unfilter_diagonally(const hbi_png_band *band) {
    switch (band->pixel_size) {
    case 1: sweep(band, 1); break;
    case 2: sweep(band, 2); break;
    case 3: sweep(band, 3); break;
    case 4: sweep(band, 4); break;
    case 6: sweep(band, 6); break;
    default: sweep(band, HBI_PNG_LARGEST_PIXEL);
    }
}

static void add_row_above(const hbi_png_band *band, uint8_t *row) {
    const uint8_t *above = row - band->stride;
    for (size_t x = 0, size = band->row_size; x < size; x += LANES)
        store_lanes(row + x, load_lanes(row + x) + load_lanes(above + x));
}

static bool looks_left(const hbi_png_band *band) {
    for (int y = 0; y < band->count; y++)
        if (band->filters[y] != PNG_FILTER_VALUE_NONE && band->filters[y] != PNG_FILTER_VALUE_UP)
            return true;
    return false;
}

void hbi_png_unfilter(const hbi_png_band *band) {
    if (looks_left(band)) {
        unfilter_diagonally(band);
        return;
    }
    for (int y = 0; y < band->count; y++)
        if (band->filters[y] == PNG_FILTER_VALUE_UP)
            add_row_above(band, band->rows + y * band->stride);
}
