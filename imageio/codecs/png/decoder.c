/* libpng reads the header, and has the verdict on any damage. The fast path tries the pixels first.
 * If it doubts, libpng starts on them from the top, and drops the rows that were already given. */
#include "codecs/png/png_codec.h"

#include <png.h>

#define BAD_DATA "IDAT: CRC error"

typedef struct {
    png_structp png;
    png_infop info;
    hbi_png_source feed;
    hbc_error cause;
    int passes;
    int rows_read;   /* of the current batch */
    bool is_lost;    /* libpng has failed, and the rest is made up */
    hbi_image whole; /* of an interlaced file, whose rows are finished only by its last pass */
    int next_row;

    bool is_on_fast_path;
    hbi_png_rows fast;
    hbi_png_samples samples;
    int rows_ahead; /* the fast path has given these, and libpng has not read them */
} png_state;

/* libpng reads on to the end of zlib's data within the call that gives the last row. */
static bool has_every_row(const png_state *state) {
    if (state->passes == 0)
        return false;
    return state->passes > 1 ? png_get_current_pass_number(state->png) >= state->passes
                             : png_get_current_row_number(state->png) >=
                                   png_get_image_height(state->png, state->info);
}

static void on_error(png_structp png, png_const_charp message) {
    png_state *state = png_get_error_ptr(png);
    hbc_fail(&state->cause, HBC_ERROR_DATA, "bad PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    png_state *state = png_get_error_ptr(png);
    hbi_decoder_note(state->feed.decoder, "%s", message);
}

static void on_read(png_structp png, png_bytep bytes, size_t count) {
    png_state *state = png_get_io_ptr(png);
    bool flowing = hbi_png_source_read(&state->feed, bytes, count);
    if (state->feed.has_bad_data && !has_every_row(state))
        png_error(png, BAD_DATA);
    if (!flowing)
        png_longjmp(png, 1);
}

static int channels_of(png_structp png, png_infop info) {
    int type = png_get_color_type(png, info);
    bool has_alpha = (type & PNG_COLOR_MASK_ALPHA) || png_get_valid(png, info, PNG_INFO_tRNS);
    return (type & PNG_COLOR_MASK_COLOR ? 3 : 1) + (has_alpha ? 1 : 0);
}

/* Describes the picture for the ways of reading that drop alpha. */
static bool describe_without_alpha(hbi_decoder *decoder, png_structp png, png_infop info) {
    int type = png_get_color_type(png, info), count = 0;
    bool gives_indices = decoder->reading == HBI_READ_INDICES && type == PNG_COLOR_TYPE_PALETTE;
    if (!hbi_accept_plain_samples(decoder, decoder->is_16_bit && type != PNG_COLOR_TYPE_GRAY))
        return false;
    decoder->channels = type & PNG_COLOR_MASK_COLOR && !gives_indices ? 3 : 1;
    decoder->is_16_bit = decoder->is_16_bit && type == PNG_COLOR_TYPE_GRAY;
    png_colorp palette = NULL;
    return !gives_indices || !png_get_PLTE(png, info, &palette, &count) ||
           hbi_blob_set(&decoder->metadata.palette, palette, count * sizeof *palette,
                        decoder->error);
}

static bool open_png(hbi_decoder *decoder) {
    png_state *state = decoder->state;
    state->feed = (hbi_png_source){.decoder = decoder, .error = &state->cause};
    state->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, state, on_error, on_warning);
    state->info = png_create_info_struct(state->png);
    if (!state->info)
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    if (setjmp(png_jmpbuf(state->png)))
        return hbi_give_up(decoder, &state->cause);
    png_set_read_fn(state->png, state, on_read);
    /* The caller has limits of its own, with a clearer message. */
    png_set_user_limits(state->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(state->png, state->info);
    png_set_crc_action(state->png, PNG_CRC_QUIET_USE, PNG_CRC_NO_CHANGE);
    decoder->width = (int)png_get_image_width(state->png, state->info);
    decoder->height = (int)png_get_image_height(state->png, state->info);
    decoder->channels = channels_of(state->png, state->info);
    decoder->is_16_bit = png_get_bit_depth(state->png, state->info) == 16;
    hbi_png_take_background(decoder, state->png, state->info);
    hbi_png_source_look_ahead(&state->feed);
    if (decoder->options->replaces_input)
        decoder->metadata.coding.format = HBI_FORMAT_PNG;
    return decoder->reading == HBI_READ_COLOUR_MANAGED ||
           describe_without_alpha(decoder, state->png, state->info);
}

static void choose_transforms(const hbi_decoder *decoder, png_structp png) {
    if (decoder->reading == HBI_READ_INDICES)
        png_set_packing(png);
    else
        png_set_expand(png);
    if (decoder->reading != HBI_READ_COLOUR_MANAGED)
        png_set_strip_alpha(png);
    if (decoder->is_16_bit)
        png_set_swap(png); /* PNG is big-endian */
    else if (decoder->reading == HBI_READ_COLOUR_MANAGED)
        png_set_scale_16(png);
    else
        png_set_strip_16(png);
}

/* A salvaged picture shows just where libpng failed, and the fast path may get a little further. */
static bool start_fast_path(hbi_decoder *decoder) {
    png_state *state = decoder->state;
    return !decoder->options->salvage &&
           png_get_interlace_type(state->png, state->info) == PNG_INTERLACE_NONE &&
           hbi_png_describe_samples(&state->samples, decoder, state->png, state->info) &&
           hbi_png_rows_start(&state->fast, hbi_png_source_chunks(&state->feed),
                              state->samples.stored);
}

static bool start_png(hbi_decoder *decoder) {
    png_state *state = decoder->state;
    if (setjmp(png_jmpbuf(state->png)))
        return hbi_give_up(decoder, &state->cause);
    state->is_on_fast_path = start_fast_path(decoder);
    choose_transforms(decoder, state->png);
    state->passes = png_set_interlace_handling(state->png);
    png_read_update_info(state->png, state->info);
    hbi_image shape = hbi_decoder_shape(decoder);
    if (png_get_rowbytes(state->png, state->info) != hbi_row_size(&shape))
        png_error(state->png, "its transparency does not suit its colour type");
    return state->passes == 1 ||
           hbi_check_memory("an interlaced PNG", (int64_t)hbi_row_size(&shape) * shape.height,
                            decoder->options, decoder->error);
}

/* With `spreads`, each pass also covers the pixels of later ones, in case those never come. */
static void read_passes(png_state *state, const hbi_image *rows, bool spreads) {
    for (; state->rows_ahead > 0; state->rows_ahead--)
        png_read_row(state->png, NULL, NULL);
    for (int pass = 0; pass < state->passes; pass++) {
        for (int y = 0; y < rows->height; y++) {
            uint8_t *row = hbi_row(rows, y);
            png_read_row(state->png, spreads ? NULL : row, spreads ? row : NULL);
            state->rows_read += pass == 0;
        }
    }
}

static bool try_passes(png_state *state, const hbi_image *rows, bool spreads) {
    if (setjmp(png_jmpbuf(state->png))) {
        bool is_ending = has_every_row(state) && state->cause.status == HBC_ERROR_DATA;
        state->rows_read = is_ending ? rows->height : state->rows_read;
        return is_ending;
    }
    read_passes(state, rows, spreads);
    return true;
}

static bool read_rows(hbi_decoder *decoder, const hbi_image *rows) {
    png_state *state = decoder->state;
    state->rows_read = 0;
    state->is_lost = state->is_lost || !try_passes(state, rows, decoder->options->salvage);
    if (state->is_lost && !hbi_salvage(decoder, &state->cause))
        return false;
    hbi_fill_lost_rows(decoder, rows, state->rows_read);
    return true;
}

static bool try_fast_path(png_state *state, const hbi_image *rows) {
    for (int y = 0; y < rows->height; y++) {
        const uint8_t *stored = hbi_png_rows_next(&state->fast);
        if (!stored)
            return false;
        hbi_image row = hbi_rows(rows, y, 1);
        hbi_png_convert_row(&state->samples, stored, &row);
    }
    if (state->rows_ahead + rows->height == state->samples.stored.height &&
        !hbi_png_source_pass_chunks(&state->feed, &state->fast.chunks))
        return false;
    state->rows_ahead += rows->height;
    return true;
}

static bool read_png(hbi_decoder *decoder, const hbi_image *rows) {
    png_state *state = decoder->state;
    state->is_on_fast_path = state->is_on_fast_path && try_fast_path(state, rows);
    if (state->is_on_fast_path)
        return true;
    if (state->passes == 1 || rows->height == decoder->height)
        return read_rows(decoder, rows);
    if (!state->whole.pixels &&
        !(hbi_image_like(rows, decoder->height, &state->whole, decoder->error) &&
          read_rows(decoder, &state->whole)))
        return false;
    hbi_image next = hbi_rows(&state->whole, state->next_row, rows->height);
    hbi_copy_rows(&next, rows, 0);
    state->next_row += rows->height;
    return true;
}

/* The pixels have two checksums, the chunk's and zlib's, and either vouches for them. If the file
 * ends before both, it must end about where they would have been. */
static bool are_pixels_sound(const hbi_png_source *feed, bool is_chunk_cut) {
    enum { LONGEST_ZLIB_ENDING = 16 }; /* the end of a block, an empty one, and the checksum */
    if (!is_chunk_cut && !feed->has_bad_data)
        return true;
    hbi_png_verdict verdict = hbi_png_verify(feed->decoder->source, feed->data_start);
    return verdict == HBI_PNG_SOUND || (verdict == HBI_PNG_CUT && !feed->has_bad_data &&
                                        feed->data_left <= LONGEST_ZLIB_ENDING);
}

static bool check_ending(hbi_decoder *decoder) {
    png_state *state = decoder->state;
    hbi_png_source *feed = &state->feed;
    bool is_chunk_cut = !hbi_png_source_end_data(feed);
    if (!are_pixels_sound(feed, is_chunk_cut)) {
        hbc_fail(&state->cause, HBC_ERROR_DATA, "bad PNG: " BAD_DATA); /* unless it was cut */
        return hbi_salvage(decoder, &state->cause);
    }
    if (state->cause.status != HBC_OK || !hbi_png_source_end_file(feed))
        hbi_decoder_note(decoder, HBI_ODD_ENDING);
    if (feed->has_bad_data)
        hbi_decoder_note(decoder, "its last IDAT chunk has a bad checksum");
    return state->cause.status != HBC_ERROR_SYSTEM || hbi_give_up(decoder, &state->cause);
}

static bool finish_png(hbi_decoder *decoder) {
    const png_state *state = decoder->state;
    decoder->may_have_spare_data = !state->is_on_fast_path; /* libpng does not look */
    return (state->is_lost || check_ending(decoder)) &&
           hbi_check_appended_data(decoder, &(hbi_previews){0});
}

static void close_png(hbi_decoder *decoder) {
    png_state *state = decoder->state;
    png_destroy_read_struct(&state->png, &state->info, NULL);
    hbi_png_rows_release(&state->fast);
    hbi_image_free(&state->whole);
}

const hbi_reader hbi_png_reader = {
    sizeof(png_state), open_png, start_png, read_png, finish_png, close_png, hbi_png_strip,
};
