/* Decides what metadata goes on to the output, and keeps that true of the new picture. */
#ifndef IMAGEIO_KEPT_METADATA_H
#define IMAGEIO_KEPT_METADATA_H

#include "decoder.h"

/* Once the orientation, the resolution and the colour have been read from it. Fails if the output
 * replaces the input, and something would be lost. */
bool hbi_settle_metadata(hbi_decoder *decoder);
/* For a picture whose pixels are now sRGB: removes whatever says otherwise. */
void hbi_mark_srgb(hbi_metadata *metadata);

#endif
