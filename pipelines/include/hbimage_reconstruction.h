/* A JPEG's pixels from its coefficients, with the very bytes that libjpeg-turbo gives by default:
 * the `islow` transform, fancy upsampling, and RGB or grey. This is not installed. */
#ifndef HBIMAGE_RECONSTRUCTION_H
#define HBIMAGE_RECONSTRUCTION_H

#include "hbimage_coefficients.h"

/* Whether the frame is grey, or YCbCr in 4:4:4, 4:2:2 or 4:2:0, and the worker has a kernel for it
 * that is worth using in place of libjpeg's own. The kernel is loaded here. If that fails the
 * answer is no, since libjpeg gives the same bytes. */
bool hbi_can_reconstruct(hbi_worker *worker, const hbi_frame *frame);

/* The columns of MCUs that the source must give for the rectangle, with all their frequencies. */
hbc_span hbi_reconstruction_columns(const hbi_frame *frame, hbi_rectangle part);

/* Starts on a frame that hbi_can_reconstruct has accepted, and reads nothing yet. The frame is
 * copied. A worker reconstructs one picture at a time, and may resize its rows meanwhile. One that
 * is left unfinished needs no call to end it. */
bool hbi_reconstruction_begin(hbi_worker *worker, const hbi_frame *frame, hbi_rectangle part,
                              hbi_coefficient_source source, hbc_error *error);

typedef enum {
    HBI_RECONSTRUCTED,
    /* A block has numbers so large that libjpeg-turbo's pixels depend on how it overflows. The rows
     * of earlier calls are right, but the rest must come from libjpeg. No error is recorded. */
    HBI_RECONSTRUCTION_IN_DOUBT,
    HBI_RECONSTRUCTION_NO_SOURCE, /* the source returned false; no error is recorded here */
    HBI_RECONSTRUCTION_FAILED,    /* `error` says why */
} hbi_reconstruction_status;

/* Fills `rows` with the rectangle's next rows. It has the rectangle's width, and 1 channel for a
 * grey frame or 3 for colour. Any height will do, but calls for 16 rows or more are the fastest.
 * After any other status than HBI_RECONSTRUCTED, `rows` may hold anything, and the picture is over.
 */
hbi_reconstruction_status hbi_reconstruct_rows(hbi_worker *worker, const hbi_image *rows,
                                               hbc_error *error);

/* Passes over all the rows of MCUs that have not been read, so that the source reaches its end.
 * Returns what the source does. */
bool hbi_reconstruction_finish(hbi_worker *worker);

#endif
