/* Reads JPEG, as coefficients (coefficients.c) or as pixels (pixels.c).
 *
 * libjpeg reads every header and passes every verdict. It is lenient where we must not be: it makes
 * up the pixels of a damaged file and only warns. So it is fed by source.c, its warnings are judged
 * by failure.c, and what follows each scan is checked by ending.c. A file of one scan is streamed.
 * One of several scans is first read to its end by scans.c.
 *
 * Our own entropy decoder and our own reconstruction only save time. Wherever libjpeg might warn or
 * give something else, they hand the file over to it. */
#include "codecs/jpeg/reader.h"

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
    jpeg->src = hbi_jpeg_start_feed(&state->feed);
    hbi_jpeg_read_header(jpeg, &state->segments, decoder);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return hbc_fail(decoder->error, HBC_ERROR_DATA, "JPEG with %d components cannot be read",
                        jpeg->num_components);
    state->is_lossless = hbi_jpeg_is_lossless(jpeg);
    state->has_several_scans = jpeg_has_multiple_scans(jpeg);
    decoder->width = (int)jpeg->image_width;
    decoder->height = (int)jpeg->image_height;
    decoder->channels = jpeg->out_color_space == JCS_GRAYSCALE ? 1 : 3;
    decoder->is_cmyk = jpeg->out_color_space == JCS_CMYK;
    decoder->is_16_bit = jpeg->data_precision > 8 && !decoder->is_cmyk;
    if (decoder->options->replaces_input)
        keep_coding(decoder);
    return true;
}

/* The plain formula that turns CMYK into RGB is not linear, so it needs the pixels. */
const hbi_frame *hbi_jpeg_frame(hbi_decoder *decoder) {
    hbi_jpeg_state *state = decoder->state;
    bool has_frame = !state->is_lossless && (!decoder->is_cmyk || decoder->gives_cmyk) &&
                     hbi_jpeg_describe_frame(&state->jpeg, &state->frame);
    return has_frame ? &state->frame : NULL;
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
    hbi_jpeg_release_blocks(decoder);
    hbi_jpeg_release_segments(&state->segments);
}

const hbi_reader hbi_jpeg_reader = {
    .state_size = sizeof(hbi_jpeg_state),
    .open = open_jpeg,
    .start = hbi_jpeg_start_pixels,
    .read = hbi_jpeg_read_pixels,
    .finish = finish_jpeg,
    .close = close_jpeg,
    .strip = hbi_jpeg_strip,
    .try_fast_path = hbi_jpeg_reconstruct,
    .frame = hbi_jpeg_frame,
    .start_coefficients = hbi_jpeg_start_coefficients,
    .read_coefficients = hbi_jpeg_read_coefficients,
};
