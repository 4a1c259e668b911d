/* The metadata in a PNG's chunks. libpng's own calls for these differ by version in what they
 * refuse, and in whether that ends the picture. */
#ifndef IMAGEIO_PNG_METADATA_H
#define IMAGEIO_PNG_METADATA_H

#include "metadata_rules.h"

#include <png.h>

/* These take ancillary chunks. A name has four letters, and no zero byte. */
bool hbi_png_may_follow_pixels(const char *name, const hbi_options *options);
bool hbi_png_wants_chunk(hbi_decoder *decoder, const char *name, size_t size);
/* Of a chunk that is wanted. Fails only for lack of memory. */
bool hbi_png_take_chunk(hbi_decoder *decoder, const char *name, hbi_blob body, hbc_error *error);
/* If libpng was fed a bKGD chunk. That may be an index, which only libpng can look up. */
void hbi_png_take_background(hbi_decoder *decoder, png_structp png, png_infop info);

/* Straight after png_write_info. It sets libpng's jump for itself. */
bool hbi_png_write_metadata(png_structp png, const hbi_image *image, hbc_error *error);

#endif
