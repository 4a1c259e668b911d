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
    hbi_coefficient_request request; /* is zero if libjpeg alone makes the pixels */
    int mcu_rows_given;
    hbi_jpeg_blocks blocks;
    /* While this is set, it has the source, and libjpeg waits at the start of the scan. */
    hbi_entropy_decoder *entropy;
    hbi_source_mark scan_start;

    hbi_jpeg_rows rows;
    int rows_read; /* of the current batch */
} hbi_jpeg_state;

/* Calls that take the decoder fail into its error. These are the members of the hbi_reader. */

const hbi_frame *hbi_jpeg_frame(hbi_decoder *decoder);
bool hbi_jpeg_start_coefficients(hbi_decoder *decoder, const hbi_coefficient_request *request);
bool hbi_jpeg_read_coefficients(hbi_decoder *decoder, int mcu_rows,
                                const hbi_plane_buffer *buffers);
bool hbi_jpeg_start_pixels(hbi_decoder *decoder);
bool hbi_jpeg_read_pixels(hbi_decoder *decoder, const hbi_image *rows);
bool hbi_jpeg_reconstruct(hbi_decoder *decoder, const hbi_image *rows, bool is_last);

/* Starts libjpeg, to give blocks or else pixels, and makes the frame's steps final. A file of
 * several scans is read here, as far as the state's request needs, and can then give both. */
bool hbi_jpeg_start(hbi_decoder *decoder, bool gives_blocks);
/* Takes libjpeg back to where it can be started again. */
bool hbi_jpeg_rewind(hbi_decoder *decoder);

/* Gives the scan to our own entropy decoder, if that can take it. Call it once libjpeg has started.
 */
bool hbi_jpeg_take_scan(hbi_decoder *decoder);
/* Gives the scan back to libjpeg, which finds the source just as it left it. */
bool hbi_jpeg_give_scan_back(hbi_decoder *decoder);
/* Whether our own decoder can have the bands of this file, and then gives it the one that libjpeg
 * has reached. That returns false if it is in doubt. */
bool hbi_jpeg_can_take_bands(hbi_decoder *decoder);
bool hbi_jpeg_take_band(hbi_decoder *decoder);
/* Gives the next rows of MCUs from whichever decoder has the scan, and salvages nothing. It returns
 * false if ours is in doubt, or if libjpeg has failed into the state's cause. */
bool hbi_jpeg_try_coefficients(hbi_jpeg_state *state, int mcu_rows,
                               const hbi_plane_buffer *buffers);

#endif
