/* Writes test inputs straight through libjpeg and libpng, in forms that the product never writes.
 * Folders on the way are made as needed. */
#ifndef TESTS_PICTURE_FILES_H
#define TESTS_PICTURE_FILES_H

#include "hbimage.h"

#include <png.h>

typedef struct {
    int across, down; /* luma samples for each of colour; 0 means 2 and 2 */
    int quality;      /* 0 means 90 */
    bool progressive, arithmetic, restarts;
    bool untransformed; /* stored as RGB or CMYK, not YCbCr or YCCK */
    bool by_component;  /* three scans, one for each */
    bool uneven;        /* the two colours are sampled 2 x 1 and 1 x 2 */
} jpeg_form;

/* Four channels are CMYK. */
void save_jpeg(const char *path, const hbi_image *image, jpeg_form form);
/* Its progression, colour space, sampling and quantisation tables, as text. */
const char *jpeg_coding_of(const char *path);
/* What libjpeg alone makes of the file. */
hbi_image load_with_libjpeg(const char *path);

typedef struct {
    int colour_type, depth;
    bool interlaced;
    const png_color *palette; /* has every entry that the depth allows */
    const uint8_t *palette_alpha;
    const png_color_16 *transparent;
} png_form;

/* A row has a byte for each sample, or at depth 16 two, the high one first, unless the image is a
 * 16-bit one. */
void save_png_as(const char *path, const hbi_image *samples, png_form form);
void save_png(const char *path, const hbi_image *image);

/* Writes a file's bytes with `extra` put in before the one at `place`. */
void write_spliced(const char *path, const char *bytes, size_t size, size_t place,
                   const char *extra, size_t extra_size);

#endif
