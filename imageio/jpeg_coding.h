/* Takes a JPEG's coding from a decompressor, and gives it to a compressor. */
#ifndef IMAGEIO_JPEG_CODING_H
#define IMAGEIO_JPEG_CODING_H

#include "jpeg_failure.h"

/* Once the header is read, of a file with one or three components. */
hbi_coding hbi_jpeg_coding_of(j_decompress_ptr jpeg);
/* After jpeg_set_defaults. May escape. */
void hbi_jpeg_code_as(j_compress_ptr jpeg, const hbi_coding *coding);

#endif
