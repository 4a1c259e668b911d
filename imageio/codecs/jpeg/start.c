/* Starts libjpeg on a file whose header it has read. */
#include "codecs/jpeg/reader.h"

#include <errno.h>
#include <string.h>

static bool start_decompressor(hbi_decoder *decoder, bool gives_blocks) {
    hbi_jpeg_state *state = decoder->state;
    j_decompress_ptr jpeg = &state->jpeg;
    if (setjmp(state->failure.escape))
        return hbi_give_up(decoder, &state->cause);
    if (state->has_several_scans &&
        !hbi_check_memory("a JPEG of several scans", hbi_jpeg_buffer_size(jpeg), decoder->options,
                          decoder->error))
        return false;
    jpeg->buffered_image = state->has_several_scans || gives_blocks;
    jpeg->do_block_smoothing = FALSE; /* see smoothing.c */
    hbi_jpeg_hold_blocks(jpeg);
    if (!state->has_several_scans)
        hbi_jpeg_enter_scan(jpeg);
    jpeg_start_decompress(jpeg);
    state->rows = hbi_jpeg_prepare_rows(jpeg);
    return true;
}

bool hbi_jpeg_rewind(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    j_decompress_ptr jpeg = &state->jpeg;
    if (setjmp(state->failure.escape))
        return hbi_give_up(decoder, &state->cause);
    if (!hbi_source_return(decoder->source, 0))
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    jpeg_abort_decompress(jpeg);
    state->failure.is_cut = false;
    jpeg->src = hbi_jpeg_start_feed(&state->feed);
    hbi_jpeg_reread_header(jpeg);
    return true;
}

static hbi_jpeg_scans_read read_again(hbi_decoder *decoder,
                                      const hbi_coefficient_request *request) {
    hbi_jpeg_state *state = decoder->state;
    return hbi_jpeg_rewind(decoder) && start_decompressor(decoder, true)
               ? hbi_jpeg_read_scans(&state->jpeg, request, state->is_lossless, false)
               : HBI_SCANS_FAILED;
}

static bool read_scans(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    hbi_jpeg_scans_read outcome = hbi_jpeg_read_scans(
        &state->jpeg, &state->request, state->is_lossless, hbi_jpeg_can_take_bands(decoder));
    if (outcome == HBI_BAND_IN_DOUBT)
        outcome = read_again(decoder, &state->request);
    if (outcome == HBI_SCANS_IN_DOUBT)
        outcome = read_again(decoder, NULL);
    return outcome == HBI_SCANS_READ;
}

static bool start_output(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    if (setjmp(state->failure.escape))
        return hbi_give_up(decoder, &state->cause);
    hbi_jpeg_smooth(&state->jpeg);
    jpeg_start_output(&state->jpeg, state->jpeg.input_scan_number);
    return true;
}

bool hbi_jpeg_start(hbi_decoder *decoder, bool gives_blocks) {
    hbi_jpeg_state *state = decoder->state;
    if (!start_decompressor(decoder, gives_blocks) ||
        (state->has_several_scans && !(read_scans(decoder) && start_output(decoder))))
        return false;
    hbi_jpeg_frame(decoder);
    return true;
}
