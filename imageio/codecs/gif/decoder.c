/* Shows a GIF's first frame on its canvas, as Pillow does. The canvas grows to hold a frame that
 * overhangs it. Around a smaller frame it has the clear index, or else index 0. */
#include "codecs/gif/gif.h"

#include <string.h>
#include <sys/param.h>

typedef struct {
    hbi_gif_file file;
    hbi_lzw lzw;
    hbi_palette palette;
    hbi_image canvas_row; /* of indices */
    int rows_read;

    /* An interlaced frame's rows come out of order, so its indices are held. */
    hbi_image frame;
    int frame_rows; /* from the top, that could be had */
} gif_state;

/* Opening */

/* A file with no palette at all is grey. */
static hbi_palette palette_of(const hbi_gif_file *file) {
    const GifFileType *gif = file->handle;
    const ColorMapObject *map = gif->Image.ColorMap ? gif->Image.ColorMap : gif->SColorMap;
    hbi_palette palette =
        map ? hbi_black_palette(map->ColorCount) : hbi_grey_palette(HBI_PALETTE_ROOM);
    for (int i = 0; map && i < map->ColorCount; i++)
        memcpy(palette.colours[i], &map->Colors[i], sizeof *map->Colors);
    palette.has_alpha = file->clear_index != NO_TRANSPARENT_COLOR;
    if (palette.has_alpha) {
        palette.colours[file->clear_index][3] = 0;
        palette.count = MAX(palette.count, file->clear_index + 1);
    }
    return palette;
}

static bool open_gif(hbi_decoder *decoder) {
    gif_state *state = decoder->state;
    if (!hbi_gif_open(&state->file, decoder))
        return hbi_give_up(decoder, &state->file.cause);
    const GifFileType *gif = state->file.handle;
    if (gif->Image.Width < 1 || gif->Image.Height < 1)
        return hbc_fail(decoder->error, HBC_ERROR_DATA, "bad GIF: its first frame has no pixels");
    decoder->width = MAX(gif->SWidth, gif->Image.Left + gif->Image.Width);
    decoder->height = MAX(gif->SHeight, gif->Image.Top + gif->Image.Height);
    if (gif->AspectByte != 0) /* a pixel's width is then this plus 15, in 64ths of its height */
        decoder->resolution = hbi_resolution_from(64, gif->AspectByte + 15, 0);
    if (decoder->options->replaces_input)
        decoder->metadata.coding.format = HBI_FORMAT_GIF;
    state->palette = palette_of(&state->file);
    return hbi_describe_palette(decoder, &state->palette);
}

/* Starting */

/* With `spreads`, each row also covers those of later passes, in case they never come. */
static void read_passes(gif_state *state, bool spreads) {
    static const struct { int first, step; } passes[] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}};
    const hbi_image *frame = &state->frame;
    for (size_t i = 0; i < HBC_COUNT(passes); i++) {
        for (int y = passes[i].first; y < frame->height; y += passes[i].step) {
            const uint8_t *row = hbi_lzw_row(&state->lzw, frame->width);
            if (!row)
                return;
            int end = MIN(y + (spreads ? passes[i].step - passes[i].first : 1), frame->height);
            for (int copy = y; copy < end; copy++)
                memcpy(hbi_row(frame, copy), row, frame->width);
            state->frame_rows = MAX(state->frame_rows, end);
        }
    }
}

static bool hold_interlaced_frame(hbi_decoder *decoder, gif_state *state) {
    const GifImageDesc *frame = &state->file.handle->Image;
    if (!hbi_check_memory("an interlaced GIF", (int64_t)frame->Width * frame->Height,
                          decoder->options, decoder->error) ||
        !hbi_image_new(frame->Width, frame->Height, 1, &state->frame, decoder->error))
        return false;
    read_passes(state, decoder->options->salvage);
    return state->file.cause.status == HBC_OK || hbi_salvage(decoder, &state->file.cause);
}

static bool start_gif(hbi_decoder *decoder) {
    gif_state *state = decoder->state;
    const GifImageDesc *frame = &state->file.handle->Image;
    hbi_prepare_palette(decoder, &state->palette, 8);
    return hbi_check_gaps(decoder, (int64_t)frame->Width * frame->Height, decoder->error) &&
           (hbi_lzw_start(&state->lzw, &state->file) || hbi_salvage(decoder, &state->file.cause)) &&
           hbi_image_new(decoder->width, 1, 1, &state->canvas_row, decoder->error) &&
           (!frame->Interlace || hold_interlaced_frame(decoder, state));
}

/* Reading. These two return NULL if the row is lost. */

static const uint8_t *frame_row(gif_state *state, int y) {
    if (!state->frame.pixels)
        return hbi_lzw_row(&state->lzw, state->file.handle->Image.Width);
    return y < state->frame_rows ? hbi_row(&state->frame, y) : NULL;
}

static const uint8_t *next_canvas_row(gif_state *state) {
    const GifImageDesc *frame = &state->file.handle->Image;
    const hbi_image *canvas = &state->canvas_row;
    int y = state->rows_read++ - frame->Top;
    memset(canvas->pixels, MAX(state->file.clear_index, 0), canvas->width);
    if (y < 0 || y >= frame->Height)
        return canvas->pixels;
    const uint8_t *row = frame_row(state, y);
    if (!row)
        return NULL;
    memcpy(canvas->pixels + frame->Left, row, frame->Width);
    return canvas->pixels;
}

static bool read_gif(hbi_decoder *decoder, const hbi_image *rows) {
    gif_state *state = decoder->state;
    for (int y = 0; y < rows->height; y++) {
        hbi_image row = hbi_rows(rows, y, 1);
        const uint8_t *indices = next_canvas_row(state);
        if (indices)
            hbi_look_up_row(decoder, &state->palette, indices, row.pixels);
        else if (hbi_salvage(decoder, &state->file.cause))
            hbi_fill_lost_rows(decoder, &row, 0);
        else
            return false;
    }
    return true;
}

static bool finish_gif(hbi_decoder *decoder) {
    gif_state *state = decoder->state;
    const hbc_error *cause = &state->file.cause;
    bool is_salvaged = cause->status != HBC_OK, has_more_pixels = false, is_animated = false;
    if (!is_salvaged && !(hbi_lzw_finish(&state->lzw, &has_more_pixels) &&
                          hbi_gif_read_on(&state->file, &is_animated))) {
        if (cause->status != HBC_ERROR_DATA)
            return hbi_give_up(decoder, cause);
        hbi_decoder_note(decoder, HBI_ODD_ENDING);
    }
    if (has_more_pixels)
        hbi_decoder_note(decoder, "its data runs on past its last pixel, so it may be damaged");
    if (is_animated) {
        hbi_decoder_note(decoder, "it is animated, and only its first frame is used");
        hbi_record_loss(decoder, "the frames of its animation");
    }
    return hbi_check_nothing_lost(decoder, decoder->error) &&
           hbi_check_appended_data(decoder, &(hbi_previews){0});
}

static void close_gif(hbi_decoder *decoder) {
    gif_state *state = decoder->state;
    hbi_gif_close(&state->file);
    hbi_image_free(&state->canvas_row);
    hbi_image_free(&state->frame);
}

const hbi_reader hbi_gif_reader = {
    sizeof(gif_state), open_gif, start_gif, read_gif, finish_gif, close_gif,
};
