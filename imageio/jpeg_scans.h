/* Reading a JPEG of several scans, and of a progressive one only those that a thumbnail shows. */
#ifndef IMAGEIO_JPEG_SCANS_H
#define IMAGEIO_JPEG_SCANS_H

#include "jpeg_source.h"

typedef enum {
    HBI_SCANS_FAILED,
    HBI_SCANS_READ,
    HBI_SCANS_IN_DOUBT, /* read the file again and skip none, to tell whether they are whole */
} hbi_jpeg_scans_read;

/* Goes through the whole file, so that truncation is still found. The decompressor has been
 * started in buffered-image mode, and `shrink` is as in decoder.h. It sets the escape for itself,
 * and fails into the decoder's error. */
hbi_jpeg_scans_read hbi_jpeg_read_scans(j_decompress_ptr jpeg, double shrink, bool is_lossless);

#endif
