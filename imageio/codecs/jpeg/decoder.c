/* Reads JPEG through libjpeg, which is lenient where we must not be: it makes up the pixels of a
 * damaged file and only warns. So it is fed by source.c, its warnings are judged by failure.c, and
 * what follows each scan is checked by ending.c. A file of one scan is streamed. One of several
 * scans is first read to its end by scans.c. */
#include "codecs/jpeg/reader.h"

#include <errno.h>
#include <string.h>

static void keep_coding(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    if (decoder->is_cmyk)
        hbi_record_loss(decoder, "its CMYK inks");
    else if (state->is_lossless)
        hbi_record_loss(decoder, "its lossless coding");
    else if (state->jpeg.data_precision > 8)
        hbi_record_loss(decoder, "its depth of over 8 bits");
    else
        decoder->metadata.coding = hbi_jpeg_coding_of(&state->jpeg);
}

static bool open_jpeg(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    j_decompress_ptr jpeg = &state->jpeg;
    jpeg->err = hbi_jpeg_catch(&state->failure, decoder, &state->cause);
    if (setjmp(state->failure.escape))
        return hbi_give_up(decoder, &state->cause);
    jpeg_create_decompress(jpeg);
    hbi_source_keep_copy(decoder->source, decoder->options->max_memory);
    jpeg->src = hbi_jpeg_start_feed(&state->feed);
    hbi_jpeg_read_header(jpeg, &state->segments, decoder);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return hbc_fail(decoder->error, HBC_ERROR_DATA, "JPEG with %d components cannot be read",
                        jpeg->num_components);
    state->is_lossless = hbi_jpeg_is_lossless(jpeg);
    state->has_several_scans = jpeg_has_multiple_scans(jpeg);
    decoder->is_progressive = jpeg->progressive_mode;
    decoder->width = (int)jpeg->image_width;
    decoder->height = (int)jpeg->image_height;
    decoder->channels = jpeg->out_color_space == JCS_GRAYSCALE ? 1 : 3;
    decoder->is_cmyk = jpeg->out_color_space == JCS_CMYK;
    decoder->is_16_bit = jpeg->data_precision > 8 && !decoder->is_cmyk;
    if (decoder->options->replaces_input)
        keep_coding(decoder);
    return true;
}

static bool start_decompressor(hbi_decoder *decoder, double shrink, bool gives_blocks) {
    hbi_jpeg_state *state = decoder->state;
    j_decompress_ptr jpeg = &state->jpeg;
    if (setjmp(state->failure.escape))
        return hbi_give_up(decoder, &state->cause);
    jpeg->buffered_image = state->has_several_scans || gives_blocks;
    if (state->has_several_scans &&
        !hbi_check_memory("a JPEG of several scans", hbi_jpeg_buffer_size(jpeg), decoder->options,
                          decoder->error))
        return false;
    jpeg->scale_num = 1;
    jpeg->scale_denom = hbi_jpeg_reduction(jpeg, shrink);
    jpeg->do_block_smoothing = FALSE; /* see smoothing.c */
    /* Smoothing the colour at a reduced size would blur it more than the full decoding does. */
    jpeg->do_fancy_upsampling = jpeg->scale_denom == 1;
    hbi_jpeg_hold_blocks(jpeg, !state->has_several_scans);
    if (!state->has_several_scans)
        hbi_jpeg_enter_scan(jpeg);
    jpeg_start_decompress(jpeg);
    state->rows = hbi_jpeg_prepare_rows(jpeg);
    decoder->scale = 1.0 / jpeg->scale_denom;
    decoder->scaled_width = (int)jpeg->output_width;
    decoder->scaled_height = (int)jpeg->output_height;
    return true;
}

static bool smooth(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    if (setjmp(state->failure.escape))
        return hbi_give_up(decoder, &state->cause);
    hbi_jpeg_smooth(&state->jpeg);
    return true;
}

static bool start_output(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    if (setjmp(state->failure.escape))
        return hbi_give_up(decoder, &state->cause);
    jpeg_start_output(&state->jpeg, state->jpeg.input_scan_number);
    return true;
}

static bool return_to_first_scan(hbi_decoder *decoder) {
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

static bool read_scans(hbi_decoder *decoder, double shrink,
                       const hbi_coefficient_request *request) {
    hbi_jpeg_state *state = decoder->state;
    hbi_jpeg_scans_read outcome = hbi_jpeg_read_scans(&state->jpeg, request, state->is_lossless);
    if (outcome == HBI_SCANS_IN_DOUBT && return_to_first_scan(decoder) &&
        start_decompressor(decoder, shrink, true))
        outcome = hbi_jpeg_read_scans(&state->jpeg, NULL, state->is_lossless);
    return outcome == HBI_SCANS_READ && smooth(decoder);
}

static bool start_jpeg(hbi_decoder *decoder, double shrink) {
    hbi_jpeg_state *state = decoder->state;
    if (!start_decompressor(decoder, shrink, false))
        return false;
    hbi_coefficient_request shown = {.shrink = shrink};
    for (int i = 0; i < state->jpeg.num_components; i++) {
        int side = hbi_jpeg_block_size(&state->jpeg.comp_info[i]);
        shown.wanted[i] = (hbi_frequencies){side, side, side == DCTSIZE ? 2 * side - 1 : side};
    }
    return !state->has_several_scans ||
           (read_scans(decoder, shrink, &shown) && start_output(decoder));
}

/* The plain formula that turns CMYK into RGB is not linear, so it needs the pixels. */
static const hbi_frame *frame_of(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    bool has_frame = !state->is_lossless && (!decoder->is_cmyk || decoder->gives_cmyk) &&
                     hbi_jpeg_describe_frame(&state->jpeg, &state->frame);
    return has_frame ? &state->frame : NULL;
}

static bool start_coefficients(hbi_decoder *decoder, const hbi_coefficient_request *request) {
    hbi_jpeg_state *state = decoder->state;
    state->request = *request;
    return start_decompressor(decoder, 1, true) &&
           (!state->has_several_scans || read_scans(decoder, 1, request)) && frame_of(decoder) &&
           hbi_jpeg_take_scan(decoder);
}

static bool read_rows(hbi_jpeg_state *state, const hbi_image *rows) {
    if (setjmp(state->failure.escape))
        return false;
    for (; state->rows_read < rows->height; state->rows_read++)
        hbi_jpeg_read_row(&state->jpeg, &state->rows, hbi_row(rows, state->rows_read));
    return true;
}

static bool read_jpeg(hbi_decoder *decoder, const hbi_image *rows) {
    hbi_jpeg_state *state = decoder->state;
    state->rows_read = 0;
    state->is_lost = state->is_lost || !read_rows(state, rows);
    if (state->is_lost && !hbi_salvage(decoder, &state->cause))
        return false;
    hbi_fill_lost_rows(decoder, rows, state->rows_read);
    return true;
}

static bool check_ending(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    if (setjmp(state->failure.escape))
        return hbi_salvage(decoder, &state->cause);
    if (!state->is_lost && !jpeg_input_complete(&state->jpeg)) {
        hbi_jpeg_check_last_scan(&state->jpeg, hbi_jpeg_leave_scan(&state->jpeg),
                                 state->is_lossless);
        /* This is when libjpeg tells of bytes that it dropped, if it has read the scan. */
        if (!state->entropy)
            jpeg_finish_decompress(&state->jpeg);
    }
    return true;
}

static bool finish_jpeg(hbi_decoder *decoder) {
    if (!check_ending(decoder))
        return false;
    hbi_previews previews = {0};
    if (decoder->options->replaces_input && hbi_source_has_more(decoder->source))
        previews = hbi_jpeg_find_previews(decoder->source);
    return hbi_check_appended_data(decoder, &previews) &&
           hbi_check_nothing_lost(decoder, decoder->error);
}

static void close_jpeg(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    jpeg_destroy_decompress(&state->jpeg);
    hbi_jpeg_release_blocks(&state->blocks);
    hbi_jpeg_release_segments(&state->segments);
}

const hbi_reader hbi_jpeg_reader = {
    sizeof(hbi_jpeg_state),
    open_jpeg,
    start_jpeg,
    read_jpeg,
    finish_jpeg,
    close_jpeg,
    frame_of,
    start_coefficients,
    hbi_jpeg_read_coefficients,
};
