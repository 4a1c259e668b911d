#include "encoder.h"
#include "jpeg_failure.h"
#include "jpeg_metadata.h"

/* From here up, halving the colour's resolution would be the largest loss. */
enum { FULL_CHROMA_QUALITY = 90 };

typedef struct {
    struct jpeg_compress_struct jpeg;
    hbi_jpeg_failure failure;
} jpeg_state;

static void write_header(j_compress_ptr jpeg, const hbi_image *image, FILE *stream, int quality) {
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, stream);
    jpeg->image_width = image->width;
    jpeg->image_height = image->height;
    jpeg->input_components = image->channels;
    jpeg->in_color_space = image->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, quality, TRUE);
    if (quality >= FULL_CHROMA_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;

    hbi_jpeg_set_resolution(jpeg, image);
    jpeg_start_compress(jpeg, TRUE);
    hbi_jpeg_write_metadata(jpeg, image);
}

static bool start_jpeg(hbi_encoder *encoder) {
    jpeg_state *state = encoder->state;
    if (!hbi_check_quality(encoder))
        return false;
    state->jpeg.err = hbi_jpeg_catch(&state->failure, NULL, encoder->error);
    if (setjmp(state->failure.escape))
        return false;
    write_header(&state->jpeg, &encoder->shape, encoder->stream, hbi_quality_of(encoder));
    return true;
}

static bool write_jpeg_row(hbi_encoder *encoder, const uint8_t *row) {
    jpeg_state *state = encoder->state;
    if (setjmp(state->failure.escape))
        return false;
    jpeg_write_scanlines(&state->jpeg, &(JSAMPROW){(JSAMPROW)row}, 1);
    return true;
}

static bool finish_jpeg(hbi_encoder *encoder) {
    jpeg_state *state = encoder->state;
    if (setjmp(state->failure.escape))
        return false;
    jpeg_finish_compress(&state->jpeg);
    return true;
}

static void close_jpeg(hbi_encoder *encoder) {
    jpeg_state *state = encoder->state;
    jpeg_destroy_compress(&state->jpeg);
}

const hbi_writer hbi_jpeg_writer = {
    JPEG_MAX_DIMENSION, HBI_ALPHA_NEVER, false,       sizeof(jpeg_state),
    start_jpeg,         write_jpeg_row,  finish_jpeg, close_jpeg,
};
