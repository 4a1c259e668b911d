#include "damage.h"
#include "image.h"
#include "options.h"
#include "png_metadata.h"
#include "png_source.h"

#include <png.h>

/* libpng asks for so many bytes at once, and loses them all if the file ends among them. */
enum { SALVAGE_READ_SIZE = 64 };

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
} png_state;

static void on_error(png_structp png, png_const_charp message) {
    const hbi_png_source *feed = png_get_error_ptr(png);
    hbc_fail(feed->error, HBC_ERROR_DATA, "bad PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message) {
    const hbi_png_source *feed = png_get_error_ptr(png);
    hbi_decoder_note(feed->decoder, "%s", message);
}

static void on_read(png_structp png, png_bytep bytes, size_t count) {
    if (!hbi_png_source_read(png_get_io_ptr(png), bytes, count))
        png_longjmp(png, 1);
}

static int channels_of(png_structp png, png_infop info) {
    int type = png_get_color_type(png, info);
    bool has_alpha = (type & PNG_COLOR_MASK_ALPHA) || png_get_valid(png, info, PNG_INFO_tRNS);
    return (type & PNG_COLOR_MASK_COLOR ? 3 : 1) + (has_alpha ? 1 : 0);
}

/* For the readings that drop alpha. */
static bool describe_without_alpha(hbi_decoder *decoder, png_structp png, png_infop info) {
    int type = png_get_color_type(png, info), count = 0;
    bool gives_indices = decoder->reading == HBI_READ_INDICES && type == PNG_COLOR_TYPE_PALETTE;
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
    state->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &state->feed, on_error, on_warning);
    state->info = png_create_info_struct(state->png);
    if (!state->info)
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    if (setjmp(png_jmpbuf(state->png)))
        return hbi_give_up(decoder, &state->cause);
    png_set_read_fn(state->png, &state->feed, on_read);
    /* The caller has limits of its own, with a clearer message. */
    png_set_user_limits(state->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    if (decoder->options->salvage)
        png_set_compression_buffer_size(state->png, SALVAGE_READ_SIZE);
    png_read_info(state->png, state->info);
    decoder->width = (int)png_get_image_width(state->png, state->info);
    decoder->height = (int)png_get_image_height(state->png, state->info);
    decoder->channels = channels_of(state->png, state->info);
    decoder->is_16_bit = png_get_bit_depth(state->png, state->info) == 16;
    hbi_png_take_background(decoder, state->png, state->info);
    hbi_png_source_look_ahead(&state->feed);
    return decoder->reading == HBI_READ_TRULY ||
           describe_without_alpha(decoder, state->png, state->info);
}

static void choose_transforms(const hbi_decoder *decoder, png_structp png) {
    if (decoder->reading == HBI_READ_INDICES)
        png_set_packing(png);
    else
        png_set_expand(png);
    if (decoder->reading != HBI_READ_TRULY)
        png_set_strip_alpha(png);
    if (decoder->is_16_bit)
        png_set_swap(png); /* PNG is big-endian */
    else if (decoder->reading == HBI_READ_TRULY)
        png_set_scale_16(png);
    else
        png_set_strip_16(png);
}

static bool start_png(hbi_decoder *decoder, double shrink) {
    (void)shrink;
    png_state *state = decoder->state;
    decoder->scale = 1;
    decoder->scaled_width = decoder->width;
    decoder->scaled_height = decoder->height;
    if (setjmp(png_jmpbuf(state->png)))
        return hbi_give_up(decoder, &state->cause);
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
    for (int pass = 0; pass < state->passes; pass++) {
        for (int y = 0; y < rows->height; y++) {
            uint8_t *row = hbi_row(rows, y);
            png_read_row(state->png, spreads ? NULL : row, spreads ? row : NULL);
            state->rows_read += pass == 0;
        }
    }
}

static bool try_passes(png_state *state, const hbi_image *rows, bool spreads) {
    if (setjmp(png_jmpbuf(state->png)))
        return false;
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

static bool read_png(hbi_decoder *decoder, const hbi_image *rows) {
    png_state *state = decoder->state;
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

static bool finish_png(hbi_decoder *decoder) {
    png_state *state = decoder->state;
    if (setjmp(png_jmpbuf(state->png)))
        return hbi_salvage(decoder, &state->cause);
    if (!state->is_lost)
        png_read_end(state->png, NULL);
    return true;
}

static void close_png(hbi_decoder *decoder) {
    png_state *state = decoder->state;
    png_destroy_read_struct(&state->png, &state->info, NULL);
    hbi_image_free(&state->whole);
}

const hbi_reader hbi_png_reader = {
    sizeof(png_state), open_png, start_png, read_png, finish_png, close_png,
};
