/* Gives a JPEG's pixels, which are always libjpeg-turbo's to the byte.
 *
 * Where the worker can reconstruct the frame, it makes just the part that is wanted, from the
 * coefficients. That is the fast path of hbi_reader. It is given up at the first sign of trouble,
 * whether in the codes or in the numbers, and libjpeg then makes the pixels from the top. */
#include "codecs/jpeg/reader.h"
#include "hbimage_reconstruction.h"

/* From the coefficients */

/* libjpeg cannot turn from giving the blocks of a streamed scan to giving its pixels, but must then
 * start again. So it waits to give pixels, unless the blocks have to come from it. */
static bool streams_blocks(const hbi_jpeg_state *state) {
    return !state->has_several_scans && state->jpeg.arith_code;
}

static bool give_up_fast_path(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    decoder->has_fast_path = false;
    if (state->entropy)
        return hbi_jpeg_give_scan_back(decoder);
    if (!streams_blocks(state))
        return true;
    /* Any damage so far will be met again, and no note is made twice. */
    state->cause = (hbc_error){0};
    state->failure.pads_restarts = false;
    return hbi_jpeg_rewind(decoder) && hbi_jpeg_start(decoder, false);
}

static bool try_coefficients(void *state, int mcu_rows, const hbi_plane_buffer *buffers) {
    return hbi_jpeg_try_coefficients(state, mcu_rows, buffers);
}

static bool start_fast_path(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    state->request = (hbi_coefficient_request){
        .mcu_columns = hbi_reconstruction_columns(&state->frame, decoder->part), .shrink = 1};
    for (int i = 0; i < state->frame.plane_count; i++)
        state->request.wanted[i] = (hbi_frequencies){DCTSIZE, DCTSIZE, 2 * DCTSIZE - 1};
    if (!hbi_jpeg_start(decoder, streams_blocks(state)) || !hbi_jpeg_take_scan(decoder))
        return false;
    /* The frame's steps were not known when it was first asked. */
    decoder->has_fast_path = (state->entropy || state->jpeg.buffered_image) &&
                             hbi_can_reconstruct(decoder->worker, &state->frame);
    if (!decoder->has_fast_path)
        return give_up_fast_path(decoder);
    return hbi_reconstruction_begin(decoder->worker, &state->frame, decoder->part,
                                    (hbi_coefficient_source){try_coefficients, state},
                                    decoder->error);
}

bool hbi_jpeg_reconstruct(hbi_decoder *decoder, const hbi_image *rows, bool is_last) {
    hbi_reconstruction_status status = hbi_reconstruct_rows(decoder->worker, rows, decoder->error);
    if (status == HBI_RECONSTRUCTION_FAILED)
        return false;
    bool is_sure =
        status == HBI_RECONSTRUCTED && (!is_last || hbi_reconstruction_finish(decoder->worker));
    return is_sure || give_up_fast_path(decoder);
}

bool hbi_jpeg_start_pixels(hbi_decoder *decoder) {
    const hbi_frame *frame = decoder->worker ? hbi_jpeg_frame(decoder) : NULL;
    return frame && hbi_can_reconstruct(decoder->worker, frame) ? start_fast_path(decoder)
                                                                : hbi_jpeg_start(decoder, false);
}

/* From libjpeg */

static bool read_rows(hbi_jpeg_state *state, const hbi_image *rows) {
    if (setjmp(state->failure.escape))
        return false;
    for (; state->rows_read < rows->height; state->rows_read++)
        hbi_jpeg_read_row(&state->jpeg, &state->rows, hbi_row(rows, state->rows_read));
    return true;
}

bool hbi_jpeg_read_pixels(hbi_decoder *decoder, const hbi_image *rows) {
    hbi_jpeg_state *state = decoder->state;
    state->rows_read = 0;
    state->is_lost = state->is_lost || !read_rows(state, rows);
    if (state->is_lost && !hbi_salvage(decoder, &state->cause))
        return false;
    hbi_fill_lost_rows(decoder, rows, state->rows_read);
    return true;
}
