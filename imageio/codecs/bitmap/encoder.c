/* BMP and TGA, through stb_image_write, which takes the whole picture at once. */
#include "codecs/codecs.h"

#include <endian.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* A private copy, whose global settings nothing else in the process can change. */
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

typedef int stb_writer(stbi_write_func *put, void *context, int width, int height, int channels,
                       const void *pixels);

typedef struct {
    hbi_image whole;
    int next_row;
    size_t written;
} bitmap_state;

/* A failure stays on the stream, where the caller finds it. */
static void put_bytes(void *encoder, void *bytes, int count) {
    fwrite(bytes, 1, count, ((hbi_encoder *)encoder)->stream);
}

/* stb leaves the resolution at zero. It hands over each field of the header on its own. */
static void put_bmp_bytes(void *context, void *bytes, int count) {
    enum { X_RESOLUTION_AT = 38, Y_RESOLUTION_AT = 42 };
    hbi_encoder *encoder = context;
    bitmap_state *state = encoder->state;
    const hbi_metadata *metadata = encoder->shape.metadata;
    size_t place = state->written;
    state->written += count;
    if ((place != X_RESOLUTION_AT && place != Y_RESOLUTION_AT) || !metadata ||
        metadata->resolution.is_ratio) {
        put_bytes(encoder, bytes, count);
        return;
    }
    double dpi = place == X_RESOLUTION_AT ? metadata->resolution.x : metadata->resolution.y;
    uint32_t field = htole32(lround(fmin(dpi / HBI_METRES_AN_INCH, INT32_MAX)));
    put_bytes(encoder, &field, sizeof field);
}

static bool start_bitmap(hbi_encoder *encoder) {
    bitmap_state *state = encoder->state;
    const hbi_image *shape = &encoder->shape;
    /* stb counts bytes in an int. The margin is for its headers and padded rows. */
    if ((int64_t)shape->width * shape->height >= INT_MAX / 5)
        return hbc_fail(encoder->error, HBC_ERROR_ARGUMENT,
                        "%d x %d is too large for BMP or TGA; use PNG", shape->width,
                        shape->height);
    return hbi_check_memory("writing BMP or TGA", (int64_t)hbi_row_size(shape) * shape->height,
                            encoder->options, encoder->error) &&
           hbi_image_like(shape, shape->height, &state->whole, encoder->error);
}

static bool keep_row(hbi_encoder *encoder, const uint8_t *row) {
    bitmap_state *state = encoder->state;
    memcpy(hbi_row(&state->whole, state->next_row++), row, hbi_row_size(&state->whole));
    return true;
}

static bool finish_with(stb_writer *write, stbi_write_func *put, hbi_encoder *encoder) {
    const hbi_image *whole = &((bitmap_state *)encoder->state)->whole;
    return write(put, encoder, whole->width, whole->height, whole->channels, whole->pixels) ||
           hbc_fail(encoder->error, HBC_ERROR_ARGUMENT, "the picture cannot be encoded");
}

static bool finish_bmp(hbi_encoder *encoder) {
    return finish_with(stbi_write_bmp_to_func, put_bmp_bytes, encoder);
}

static bool finish_tga(hbi_encoder *encoder) {
    return finish_with(stbi_write_tga_to_func, put_bytes, encoder);
}

static void close_bitmap(hbi_encoder *encoder) {
    hbi_image_free(&((bitmap_state *)encoder->state)->whole);
}

const hbi_writer hbi_bmp_writer = {
    HBI_MAX_SIDE, HBI_ALPHA_WITH_RGB, false,      sizeof(bitmap_state),
    start_bitmap, keep_row,           finish_bmp, close_bitmap,
};
const hbi_writer hbi_tga_writer = {
    UINT16_MAX,   HBI_ALPHA_WITH_RGB, false,      sizeof(bitmap_state),
    start_bitmap, keep_row,           finish_tga, close_bitmap,
};
