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
    uint8_t *row, *above; /* each within its margins */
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

/* The palette is filled up with black, since a mask may hold indices beyond its own, such as 255.
 */
static void set_palette(png_structp png, png_infop info, hbi_blob given) {
    png_color palette[PNG_MAX_PALETTE_LENGTH] = {0};
    memcpy(palette, given.bytes, given.size);
    png_set_PLTE(png, info, palette, PNG_MAX_PALETTE_LENGTH);
}

static void write_header(png_structp png, png_infop info, const hbi_image *image, FILE *stream) {
    static const int colour_types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
    png_init_io(png, stream);
    bool has_palette = image->metadata && image->metadata->palette.size && image->channels == 1;
    png_set_IHDR(png, info, image->width, image->height, image->is_16_bit ? 16 : 8,
                 has_palette ? PNG_COLOR_TYPE_PALETTE : colour_types[image->channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (has_palette)
        set_palette(png, info, image->metadata->palette);
    png_write_info(png, info);
}

static bool make_room(png_state *state, const hbi_image *shape) {
    hbi_png_piece *piece = &state->piece;
    piece->stride = 1 + hbi_row_size(shape);
    piece->pixel_size = shape->channels * (shape->is_16_bit ? 2 : 1);
    int pieces = (int)howmany(piece->stride * shape->height, PIECE_SIZE);
    state->rows_a_piece = howmany(shape->height, pieces);
    state->rows_left = shape->height;
    size_t size = piece->stride * state->rows_a_piece;
    piece->filtered = malloc(size + MARGIN);
    piece->plain = malloc(size);
    state->row = calloc(1, MARGIN + piece->stride + MARGIN);
    state->above = calloc(1, MARGIN + piece->stride + MARGIN);
    state->deflater = hbi_png_deflater_new(size);
    return piece->filtered && piece->plain && state->row && state->above && state->deflater;
}

static bool start_png(hbi_encoder *encoder) {
    png_state *state = encoder->state;
    state->png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, encoder->error, on_error, ignore_warning);
    state->info = png_create_info_struct(state->png);
    if (!state->info || !make_room(state, &encoder->shape))
        return hbc_fail(encoder->error, HBC_ERROR_SYSTEM, "out of memory");
    if (setjmp(png_jmpbuf(state->png)))
        return false;
    write_header(state->png, state->info, &encoder->shape, encoder->stream);
    return hbi_png_write_metadata(state->png, &encoder->shape, encoder->error);
}

static void add_row(png_state *state, const hbi_image *shape, const uint8_t *pixels) {
    hbi_png_piece *piece = &state->piece;
    uint8_t *spare = state->above;
    state->above = state->row;
    state->row = spare;
    uint8_t *row = state->row + MARGIN;
    size_t size = piece->stride - 1, at = piece->stride * piece->rows++;
    if (shape->is_16_bit)
        swab(pixels, row, (ssize_t)size); /* PNG is big-endian */
    else
        memcpy(row, pixels, size);
    piece->plain[at] = PNG_FILTER_VALUE_NONE;
    memcpy(piece->plain + at + 1, row, size);
    hbi_png_filter_row(row, state->above + MARGIN, size, piece->pixel_size, piece->filtered + at);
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
    state->piece.rows = 0;
    write_chunks(state->png, data);
    return data.size > 0 || hbc_fail(encoder->error, HBC_ERROR_SYSTEM, "out of memory");
}

static bool write_png_row(hbi_encoder *encoder, const uint8_t *row) {
    png_state *state = encoder->state;
    add_row(state, &encoder->shape, row);
    state->rows_left--;
    return (state->piece.rows < state->rows_a_piece && state->rows_left > 0) ||
           write_piece(encoder);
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
    free(state->piece.filtered);
    free(state->piece.plain);
    free(state->row);
    free(state->above);
}

const hbi_writer hbi_png_writer = {
    HBI_MAX_SIDE,      HBI_ALPHA_ALWAYS, true,
    sizeof(png_state), start_png,        write_png_row,
    finish_png,        close_png,        {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX},
};
