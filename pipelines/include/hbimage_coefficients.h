/* A JPEG's DCT coefficients on their way from its reader to the pipelines that make pixels of them.
 * This is not installed. */
#ifndef HBIMAGE_COEFFICIENTS_H
#define HBIMAGE_COEFFICIENTS_H

#include "hbimage_internal.h"

enum { HBI_BLOCK_SIDE = 8, HBI_BLOCK_SIZE = 64, HBI_MOST_PLANES = 4 };

/* What the planes hold. Adobe's CMYK and YCCK store 255 for no ink. */
typedef enum {
    HBI_PLANES_GREY,
    HBI_PLANES_YCBCR,
    HBI_PLANES_RGB,
    HBI_PLANES_CMYK,
    HBI_PLANES_YCCK,
} hbi_plane_colours;

/* One component of the picture. */
typedef struct {
    int across, down;               /* its blocks in an MCU; 1 and 1 if it is the only plane */
    uint16_t steps[HBI_BLOCK_SIZE]; /* of quantisation, at 8 v + u for frequency v down, u across */
} hbi_plane;

/* The picture is a grid of MCUs, whose last row and column may reach past its edges. */
typedef struct {
    int width, height;
    int mcu_width, mcu_height; /* in pixels; each is a multiple of every plane's blocks that way */
    int mcu_columns, mcu_rows;
    hbi_plane_colours colours;
    bool inverts_inks;   /* CMYK and YCCK that store 0 for no ink */
    bool is_progressive; /* each further frequency that is wanted may then cost a whole scan */
    int plane_count;
    hbi_plane planes[HBI_MOST_PLANES];
} hbi_frame;

/* The frequencies of a plane that are wanted: those with v < `down`, u < `across` and
 * u + v < `diagonals`. {8, 8, 15} is all of them, and {1, 1, 1} only each block's average. */
typedef struct {
    int down, across, diagonals;
} hbi_frequencies;

/* Where a plane's coefficients are to go, still quantised, as a matrix. That of frequency (v, u) in
 * the block at (by, bx) goes to `data[by * block_row_stride + v * row_stride + bx * across + u]`,
 * for all v < `down` and u < `across`. Those past the last diagonal may be anything. Each row has
 * room for 8 more numbers after its last block, which may be overwritten. */
typedef struct {
    int16_t *data;
    ptrdiff_t block_row_stride, row_stride;
} hbi_plane_buffer;

/* Gives the next `mcu_rows` rows of MCUs, from the top down, into a buffer for each plane. The
 * frequencies and the columns of MCUs were agreed before, and `bx` counts from the first of those
 * columns. If `buffers` is NULL, the rows are passed over. On failure the source has recorded why.
 */
typedef struct {
    bool (*read)(void *state, int mcu_rows, const hbi_plane_buffer *buffers);
    void *state;
} hbi_coefficient_source;

#endif
