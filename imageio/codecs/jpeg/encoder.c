#include "codecs/jpeg/writer.h"

#include <sys/param.h>

/* From this quality up, halving the colour's resolution would be the largest loss. */
enum { FULL_CHROMA_QUALITY = 90 };

/* Fitted tables save a few percent, which is not worth more memory than this. It is enough for a
 * file of about 10 MB. */
enum { MOST_BYTES_HELD = 64 << 20 };

typedef struct {
    struct jpeg_compress_struct file;
    hbi_jpeg_failure failure;

    /* libjpeg writes a progressive file alone, and these are for any other. */
    hbi_jpeg_transformer transformer;
    hbi_jpeg_scan_writer scan;
} jpeg_state;

static void choose_coding(j_compress_ptr jpeg, const hbi_encoder *encoder) {
    const hbi_coding *kept = hbi_coding_to_keep(encoder);
    int quality = hbi_quality_of(encoder);
    jpeg_set_quality(jpeg, quality, TRUE);
    if (kept)
        hbi_jpeg_code_as(jpeg, kept);
    else if (quality >= FULL_CHROMA_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
}

static bool is_progressive(const hbi_encoder *encoder) {
    const hbi_coding *kept = hbi_coding_to_keep(encoder);
    return encoder->options->progressive || (kept && kept->is_progressive);
}

/* libjpeg holds every coefficient of a progressive file. */
static bool check_progressive_memory(j_compress_ptr file, const hbi_encoder *encoder) {
    int blocks = 0, across = 1, down = 1; /* of an MCU */
    for (const jpeg_component_info *plane = file->comp_info;
         plane < file->comp_info + file->num_components; plane++) {
        blocks += plane->h_samp_factor * plane->v_samp_factor;
        across = MAX(across, plane->h_samp_factor);
        down = MAX(down, plane->v_samp_factor);
    }
    int64_t mcus = (int64_t)howmany(encoder->shape.width, across * DCTSIZE) *
                   howmany(encoder->shape.height, down * DCTSIZE);
    return hbi_check_memory("writing progressive JPEG", mcus * blocks * (int64_t)sizeof(JBLOCK),
                            encoder->options, encoder->error);
}

static void create_compressor(j_compress_ptr jpeg, const hbi_encoder *encoder) {
    const hbi_image *image = &encoder->shape;
    jpeg_create_compress(jpeg);
    jpeg->image_width = image->width;
    jpeg->image_height = image->height;
    jpeg->input_components = image->channels;
    jpeg->in_color_space = image->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    choose_coding(jpeg, encoder);
}

static void write_header(j_compress_ptr file, const hbi_encoder *encoder) {
    jpeg_stdio_dest(file, encoder->stream);
    if (is_progressive(encoder))
        jpeg_simple_progression(file);
    hbi_jpeg_set_resolution(file, &encoder->shape);
    jpeg_start_compress(file, TRUE);
    hbi_jpeg_write_metadata(file, &encoder->shape);
}

static void start_sequential(jpeg_state *state, const hbi_encoder *encoder) {
    hbi_jpeg_start_scan_writer(&state->scan, &state->file,
                               MIN(encoder->options->max_memory, MOST_BYTES_HELD));
    state->transformer.jpeg.err = state->file.err;
    create_compressor(&state->transformer.jpeg, encoder);
    hbi_jpeg_start_transformer(&state->transformer, &state->scan);
}

static bool start_jpeg(hbi_encoder *encoder) {
    jpeg_state *state = encoder->state;
    if (!hbi_check_quality(encoder))
        return false;
    state->file.err = hbi_jpeg_catch(&state->failure, NULL, encoder->error);
    if (setjmp(state->failure.escape))
        return false;
    create_compressor(&state->file, encoder);
    if (is_progressive(encoder) && !check_progressive_memory(&state->file, encoder))
        return false;
    write_header(&state->file, encoder);
    if (!state->file.progressive_mode)
        start_sequential(state, encoder);
    return true;
}

static bool write_jpeg_row(hbi_encoder *encoder, const uint8_t *row) {
    jpeg_state *state = encoder->state;
    if (setjmp(state->failure.escape))
        return false;
    jpeg_write_scanlines(state->file.progressive_mode ? &state->file : &state->transformer.jpeg,
                         &(JSAMPROW){(JSAMPROW)row}, 1);
    return true;
}

static bool finish_jpeg(hbi_encoder *encoder) {
    jpeg_state *state = encoder->state;
    if (setjmp(state->failure.escape))
        return false;
    if (state->file.progressive_mode)
        jpeg_finish_compress(&state->file);
    else
        hbi_jpeg_finish_scan(&state->scan);
    return true;
}

static void close_jpeg(hbi_encoder *encoder) {
    jpeg_state *state = encoder->state;
    jpeg_destroy_compress(&state->file);
    jpeg_destroy_compress(&state->transformer.jpeg);
    hbi_jpeg_release_scan_writer(&state->scan);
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
