#include "codecs/png/png_codec.h"

#include <errno.h>
#include <png.h>
#include <string.h>
#include <zlib.h>

typedef struct {
    png_structp png;
    png_infop info;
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
    /* Resized pixels seldom repeat. Looking only for runs is five times faster, and on thumbnails
     * of photos the files are no larger. */
    png_set_compression_strategy(png, Z_RLE);
    bool has_palette = image->metadata && image->metadata->palette.size && image->channels == 1;
    png_set_IHDR(png, info, image->width, image->height, image->is_16_bit ? 16 : 8,
                 has_palette ? PNG_COLOR_TYPE_PALETTE : colour_types[image->channels - 1],
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (has_palette)
        set_palette(png, info, image->metadata->palette);
    png_write_info(png, info);
    png_set_swap(png); /* PNG is big-endian */
}

static bool start_png(hbi_encoder *encoder) {
    png_state *state = encoder->state;
    state->png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, encoder->error, on_error, ignore_warning);
    state->info = png_create_info_struct(state->png);
    if (!state->info)
        return hbc_fail(encoder->error, HBC_ERROR_SYSTEM, "out of memory");
    if (setjmp(png_jmpbuf(state->png)))
        return false;
    write_header(state->png, state->info, &encoder->shape, encoder->stream);
    return hbi_png_write_metadata(state->png, &encoder->shape, encoder->error);
}

static bool write_png_row(hbi_encoder *encoder, const uint8_t *row) {
    png_state *state = encoder->state;
    if (setjmp(png_jmpbuf(state->png)))
        return false;
    png_write_row(state->png, row);
    return true;
}

static bool finish_png(hbi_encoder *encoder) {
    png_state *state = encoder->state;
    if (setjmp(png_jmpbuf(state->png)))
        return false;
    png_write_end(state->png, NULL);
    return true;
}

static void close_png(hbi_encoder *encoder) {
    png_state *state = encoder->state;
    png_destroy_write_struct(&state->png, &state->info);
}

const hbi_writer hbi_png_writer = {
    HBI_MAX_SIDE,      HBI_ALPHA_ALWAYS, true,
    sizeof(png_state), start_png,        write_png_row,
    finish_png,        close_png,        {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX},
};
