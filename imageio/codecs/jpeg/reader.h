/* What the parts of the JPEG reader share. */
#ifndef IMAGEIO_JPEG_READER_H
#define IMAGEIO_JPEG_READER_H

#include "codecs/jpeg/jpeg.h"

typedef struct {
    struct jpeg_decompress_struct jpeg;
    hbi_jpeg_feed feed;
    hbi_jpeg_failure failure;
    hbc_error cause;
    hbi_jpeg_segments segments;
    bool is_lossless, has_several_scans;
    bool is_lost; /* libjpeg has failed, and the rest is made up */

    hbi_jpeg_blocks blocks;
    hbi_frame frame;
    hbi_coefficient_request request;
    int mcu_rows_given;

    hbi_jpeg_rows rows;
    int rows_read; /* of the current batch */
} hbi_jpeg_state;

/* This is the reader's `read_coefficients`. */
bool hbi_jpeg_read_coefficients(hbi_decoder *decoder, int mcu_rows,
                                const hbi_plane_buffer *buffers);

#endif
