/* The metadata in a WebP's chunks. */
#ifndef IMAGEIO_WEBP_METADATA_H
#define IMAGEIO_WEBP_METADATA_H

#include "decoder.h"

/* Finds what libwebp passes over and no output gets: unknown chunks, and second ones of a kind.
 * Call it once the rest of the metadata is taken. */
void hbi_webp_find_losses(hbi_decoder *decoder, hbi_blob file);

#endif
