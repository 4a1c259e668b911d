/* The segments of a JPEG that matter only to an output that replaces it: comments, IPTC, extended
 * XMP, and those of makers. */
#ifndef IMAGEIO_JPEG_EXTRAS_H
#define IMAGEIO_JPEG_EXTRAS_H

#include "decoder.h"

/* Opens each segment of Photoshop's resources. Its zero byte counts. */
#define HBI_PHOTOSHOP_PREFIX "Photoshop 3.0"

/* These fail only for lack of memory. */
bool hbi_jpeg_take_extra(hbi_decoder *decoder, int marker, hbi_blob body, hbc_error *error);
/* After the last segment. Extended XMP is copied as it is, since the main XMP names it by its
 * digest, so it must hold no picture. */
bool hbi_jpeg_check_extended_xmp(hbi_decoder *decoder, hbc_error *error);

#endif
