/* WebP, through libwebp. */
#ifndef IMAGEIO_WEBP_H
#define IMAGEIO_WEBP_H

#include "codecs/codecs.h"

/* Reads a WebP chunk by chunk, and leaves libwebp a file whose ending is in order. */

/* Start from {0}. It has no frame but the first, and no chunk after that but metadata. */
typedef struct {
    uint8_t *bytes; /* from malloc */
    size_t size;
    int frames;     /* that the input began */
    bool is_odd;    /* its chunks do not end where it says */
    bool is_short;  /* bytes are missing, up to the end of the first frame */
    size_t missing; /* from the chunk in which the input ended */
} hbi_webp_file;

/* Fails into the decoder's error, but never for damage. It leaves the source after the last chunk.
 */
bool hbi_webp_read_file(hbi_decoder *decoder, hbi_webp_file *file);

/* WebP stores no quality, only the quantisers that followed from it. */

/* About the quality, 1 to 100, at which libwebp quantises as the body of this VP8 chunk does. */
int hbi_webp_quality_of(const uint8_t *bytes, size_t size);

/* This is `strip` of hbi_reader. */
size_t hbi_webp_strip(hbi_blob file);

#endif
