/* The eight orientations of EXIF, in which 1 is upright. */
#ifndef IMAGEIO_ORIENTATION_H
#define IMAGEIO_ORIENTATION_H

#include "geometry.h"
#include "metadata.h"

enum { HBI_UPRIGHT = 1, HBI_LAST_ORIENTATION = 8 };

/* That of the EXIF, or else of the XMP, or else upright. */
int hbi_orientation_of(const hbi_metadata *metadata);
/* For a picture that has been turned: makes its EXIF and XMP say so. */
void hbi_mark_upright(const hbi_metadata *metadata);

/* Whether rows become columns. */
bool hbi_transposes(int orientation);
hbi_image hbi_upright_shape(hbi_image stored, int orientation);
/* The part of a stored picture that shows what the layout does of the `upright` one. */
hbi_layout hbi_stored_layout(hbi_layout layout, const hbi_image *upright, int orientation);
/* Copies rows of the stored picture, from row `first` on, to their places in the upright one. */
void hbi_place_upright(const hbi_image *rows, int first, const hbi_image *upright, int orientation);

#endif
