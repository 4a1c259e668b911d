/* libpng writes the chunks. The data in IDAT comes from compressor.h, a piece at a time. */
#include "codecs/png/compressor.h"
#include "codecs/png/png_codec.h"

#include <errno.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { PIECE_SIZE = 1 << 20, CHUNK_SIZE = 64 << 10, MARGIN = HBI_PNG_FILTER_MARGIN };

typedef struct {
    png_structp png;
    png_infop info;
    hbi_png_deflater *deflater;
    hbi_png_piece piece;
    int rows_a_piece, rows_left;
    uint8_t *memory; /* the piece, with the row above and the margins */
} png_state;

static void on_error(png_structp png, png_const_charp message) {
    FILE *stream = png_get_io_ptr(png);
    hbc_fail(png_get_error_ptr(png), HBC_ERROR_SYSTEM, "%s",
             stream && ferror(stream) ? strerror(errno) : message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message) {
    (void)png, (void)message;
}

/* A mask may hold indices beyond its palette, such as 255. */
static int highest_index(const hbi_png_piece *piece) {
    uint8_t highest = 0;
    for (size_t i = 0; i < piece->stride * piece->rows; i++)
        highest = MAX(highest, piece->plain[i]);
    return highest;
}

/* The palette is filled up with black as far as the indices go, or may go in rows yet to come. */
static void set_palette(png_state *state, hbi_blob given) {
    png_color palette[PNG_MAX_PALETTE_LENGTH] = {0};
    memcpy(palette, given.bytes, given.size);
    int needed = state->rows_left > 0 ? PNG_MAX_PALETTE_LENGTH : highest_index(&state->piece) + 1;
    png_set_PLTE(state->png, state->info, palette,
                 MAX(needed, (int)(given.size / sizeof *palette)));
}

static bool has_palette(const hbi_image *image) {
    return image->metadata && image->metadata->palette.size && image->channels == 1;
}

static bool write_header(hbi_encoder *encoder) {
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_state *state = encoder->state;
    const hbi_image *image = &encoder->shape;
    if (setjmp(png_jmpbuf(state->png)))
        return false;
    png_init_io(state->png, encoder->stream);
    png_set_IHDR(state->png, state->info, image->width, image->height, image->is_16_bit ? 16 : 8,
                 has_palette(image) ? PNG_COLOR_TYPE_PALETTE : colour_types[image->channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (has_palette(image))
        set_palette(state, image->metadata->palette);
    png_write_info(state->png, state->info);
    return hbi_png_write_metadata(state->png, image, encoder->error);
}

static bool make_room(png_state *state, const hbi_image *shape) {
    hbi_png_piece *piece = &state->piece;
    piece->stride = 1 + hbi_row_size(shape);
    piece->pixel_size = shape->channels * (shape->is_16_bit ? 2 : 1);
    int pieces = (int)howmany(piece->stride * shape->height, PIECE_SIZE);
    state->rows_a_piece = howmany(shape->height, pieces);
    state->rows_left = shape->height;
    size_t size = piece->stride * state->rows_a_piece;
    state->memory = calloc(1, MARGIN + piece->stride + size + MARGIN);
    if (!state->memory)
        return false;
    piece->plain = state->memory + MARGIN + piece->stride;
    state->deflater = hbi_png_deflater_new(size);
    return state->deflater;
}

static bool start_png(hbi_encoder *encoder) {
    png_state *state = encoder->state;
    state->png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, encoder->error, on_error, ignore_warning);
    state->info = png_create_info_struct(state->png);
    if (!state->info || !make_room(state, &encoder->shape))
        return hbc_fail(encoder->error, HBC_ERROR_SYSTEM, "out of memory");
    /* A palette's length depends on the indices, so its header waits for the first piece. */
    return has_palette(&encoder->shape) || write_header(encoder);
}

static void add_row(hbi_png_piece *piece, const hbi_image *shape, const uint8_t *pixels) {
    uint8_t *row = piece->plain + piece->stride * piece->rows++;
    row[0] = PNG_FILTER_VALUE_NONE;
    if (shape->is_16_bit)
        swab(pixels, row + 1, (ssize_t)piece->stride - 1); /* PNG is big-endian */
    else
        memcpy(row + 1, pixels, piece->stride - 1);
}

/* The last row becomes the row above the next piece. */
static void empty_piece(hbi_png_piece *piece) {
    uint8_t *above = piece->plain - piece->stride;
    memcpy(above, above + piece->stride * piece->rows, piece->stride);
    piece->rows = 0;
}

static void write_chunks(png_structp png, hbi_blob data) {
    for (size_t at = 0; at < data.size; at += CHUNK_SIZE)
        png_write_chunk(png, (png_const_bytep) "IDAT", data.bytes + at,
                        MIN(data.size - at, CHUNK_SIZE));
}

static bool write_piece(hbi_encoder *encoder) {
    png_state *state = encoder->state;
    if (setjmp(png_jmpbuf(state->png)))
        return false;
    hbi_blob data = hbi_png_deflate(state->deflater, &state->piece, state->rows_left == 0);
    empty_piece(&state->piece);
    write_chunks(state->png, data);
    return data.size > 0 || hbc_fail(encoder->error, HBC_ERROR_SYSTEM, "out of memory");
}

static bool write_png_row(hbi_encoder *encoder, const uint8_t *row) {
    png_state *state = encoder->state;
    add_row(&state->piece, &encoder->shape, row);
    state->rows_left--;
    if (state->piece.rows < state->rows_a_piece && state->rows_left > 0)
        return true;
    bool is_first = state->piece.rows + state->rows_left == encoder->shape.height;
    if (is_first && has_palette(&encoder->shape) && !write_header(encoder))
        return false;
    return write_piece(encoder);
}

static bool finish_png(hbi_encoder *encoder) {
    png_state *state = encoder->state;
    if (setjmp(png_jmpbuf(state->png)))
        return false;
    png_write_chunk(state->png, (png_const_bytep) "IEND", NULL, 0);
    return true;
}

static void close_png(hbi_encoder *encoder) {
    png_state *state = encoder->state;
    png_destroy_write_struct(&state->png, &state->info);
    hbi_png_deflater_free(state->deflater);
    free(state->memory);
}

const hbi_writer hbi_png_writer = {
    HBI_MAX_SIDE,      HBI_ALPHA_ALWAYS, true,
    sizeof(png_state), start_png,        write_png_row,
    finish_png,        close_png,        {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX},
};
