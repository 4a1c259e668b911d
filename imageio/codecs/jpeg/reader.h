/* What the parts of the JPEG reader share. decoder.c opens with an account of them. */
#ifndef IMAGEIO_JPEG_READER_H
#define IMAGEIO_JPEG_READER_H

#include "codecs/jpeg/entropy.h"
#include "codecs/jpeg/jpeg.h"

typedef struct {
    struct jpeg_decompress_struct jpeg;
    hbi_jpeg_feed feed;
    hbi_jpeg_failure failure;
    hbc_error cause;
    hbi_jpeg_segments segments;
    bool is_lossless, has_several_scans;
    bool is_lost; /* libjpeg has failed, and the rest is made up */

    hbi_frame frame;
    hbi_coefficient_request request;
    int mcu_rows_given;
    hbi_jpeg_blocks blocks;
    /* While this is set, it has the source, and libjpeg waits at the start of the scan. */
    hbi_entropy_decoder *entropy;
    hbi_source_mark scan_start;

    hbi_jpeg_rows rows;
    int rows_read; /* of the current batch */
} hbi_jpeg_state;

/* The calls that return a bool fail into the decoder's error, unless they say otherwise. */

/* Gives the scan to our own entropy decoder, if that can take it. libjpeg has been started, and the
 * frame and the request are set. */
bool hbi_jpeg_take_scan(hbi_decoder *decoder);
/* Gives the scan back to libjpeg, which finds the source just as it left it. */
bool hbi_jpeg_give_scan_back(hbi_decoder *decoder);

/* Gives the next rows of MCUs from whichever decoder has the scan, and records no error. It returns
 * false if ours is in doubt, or if libjpeg has failed into the state's cause. */
bool hbi_jpeg_try_coefficients(hbi_jpeg_state *state, int mcu_rows,
                               const hbi_plane_buffer *buffers);
/* The same, but libjpeg settles any doubt, and damage is salvaged if the options ask for that. */
bool hbi_jpeg_read_coefficients(hbi_decoder *decoder, int mcu_rows,
                                const hbi_plane_buffer *buffers);

#endif
