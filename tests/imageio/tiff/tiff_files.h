/* Writes TIFF files for tests, through libtiff. */
#ifndef TESTS_TIFF_FILES_H
#define TESTS_TIFF_FILES_H

#include "attempts.h"
#include "tagged_files.h"

#include <tiffio.h>

/* Neither is a multiple of a tile's side, nor of the pixels in a byte. */
enum { TIFF_WIDTH = 37, TIFF_HEIGHT = 29, TIFF_PIXELS = TIFF_WIDTH * TIFF_HEIGHT };

/* An entry of one number, for a directory that exif_of lays out. */
#define NUMBER(tag, number)                                                                        \
    { tag, EXIF_LONG, WORDS(number) }

/* Any field but the first three may be 0, for what is usual. */
typedef struct {
    int photometric, samples, bits;
    int compression, predictor, number_format;
    int extra_count;
    uint16_t extras[2];
    int tile_side, strip_rows;
    bool is_planar, reverses_bits;
    const char *mode; /* of TIFFOpen: "wb" is big-endian, and "w8" BigTIFF */
    int width, height;
    int kind, orientation;
    int palette_step; /* entry i is i, 255 - i and 7 times this; 257 by default */
} tiff_form;

/* Gives random samples that fill the form's range, which for floats is 0 to 1. */
double *random_samples(tiff_form form);
double *samples_of(const hbi_image *image);

/* Adds a directory, with whatever tags the caller has set on it. */
void add_picture(TIFF *tiff, tiff_form form, const double *samples);
/* Writes "in.tif" in the working folder, and gives its bytes. */
hbi_blob tiff_of(tiff_form form, const double *samples);

/* It keeps 16 bits, and uses no profile. */
attempt try_tiff(hbi_blob file);
/* Gives the whole picture as a sample of that likeness, or as a mask. */
attempt try_preparing_tiff(hbi_blob file, hbi_preparation preparation);
/* `index` counts the samples of a dense image of either depth. */
int level_in(const hbi_image *image, size_t index);

#endif
