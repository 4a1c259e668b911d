#include "codecs/jpeg/jpeg.h"

#include <sys/param.h>

/* From this quality up, halving the colour's resolution would be the largest loss. */
enum { FULL_CHROMA_QUALITY = 90 };

typedef struct {
    struct jpeg_compress_struct jpeg;
    hbi_jpeg_failure failure;
} jpeg_state;

/* A gain of a few percent is not worth more memory than this, which a photo of 12 megapixels needs
 * with its colour in full. */
enum { MOST_BYTES_TO_OPTIMISE = 80 << 20 };

/* libjpeg holds the coefficients if it is to fit its Huffman tables to them, as it does for every
 * progressive file. */
static int64_t size_of_coefficients(j_compress_ptr jpeg) {
    int across = 1, down = 1, blocks = 0;
    for (int i = 0; i < jpeg->num_components; i++) {
        const jpeg_component_info *component = &jpeg->comp_info[i];
        across = MAX(across, component->h_samp_factor);
        down = MAX(down, component->v_samp_factor);
        blocks += component->h_samp_factor * component->v_samp_factor;
    }
    return (int64_t)sizeof(JBLOCK) * blocks * howmany(jpeg->image_width, across * DCTSIZE) *
           howmany(jpeg->image_height, down * DCTSIZE);
}

static void choose_coding(j_compress_ptr jpeg, const hbi_encoder *encoder) {
    const hbi_coding *kept = hbi_coding_to_keep(encoder);
    int quality = hbi_quality_of(encoder);
    jpeg_set_quality(jpeg, quality, TRUE);
    if (kept)
        hbi_jpeg_code_as(jpeg, kept);
    else if (quality >= FULL_CHROMA_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;

    int64_t held = size_of_coefficients(jpeg);
    jpeg->optimize_coding = held <= MIN(encoder->options->max_memory, MOST_BYTES_TO_OPTIMISE);
    if (encoder->options->progressive || (kept && kept->is_progressive)) {
        if (!hbi_check_memory("writing progressive JPEG", held, encoder->options, encoder->error))
            hbi_jpeg_escape(jpeg->err);
        jpeg_simple_progression(jpeg);
    }
}

static void write_header(j_compress_ptr jpeg, const hbi_encoder *encoder) {
    const hbi_image *image = &encoder->shape;
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, encoder->stream);
    jpeg->image_width = image->width;
    jpeg->image_height = image->height;
    jpeg->input_components = image->channels;
    jpeg->in_color_space = image->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    choose_coding(jpeg, encoder);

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
    write_header(&state->jpeg, encoder);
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
    JPEG_MAX_DIMENSION,
    HBI_ALPHA_NEVER,
    false,
    sizeof(jpeg_state),
    start_jpeg,
    write_jpeg_row,
    finish_jpeg,
    close_jpeg,
    {[HBI_PROFILE] = UINT8_MAX * (HBI_JPEG_MAX_SEGMENT - HBI_JPEG_PART_HEADER),
     [HBI_EXIF] = HBI_JPEG_MAX_SEGMENT - sizeof HBI_EXIF_PREFIX,
     [HBI_XMP] = HBI_JPEG_MAX_SEGMENT - sizeof HBI_XMP_PREFIX,
     [HBI_PHOTOSHOP] = SIZE_MAX,
     [HBI_OTHER] = SIZE_MAX},
    HBI_USUAL_QUALITY,
};
