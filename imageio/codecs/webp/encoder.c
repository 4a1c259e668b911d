/* Lossy WebP with lossless alpha, or lossless WebP. libwebp takes the whole picture
 * at once. */
#include "codecs/webp/webp.h"

#include <webp/encode.h>
#include <webp/mux.h>

/* libwebp 1.2 peaks at 7 on a photo, at 23 on noise, and at 41 on a photo with detailed alpha. */
enum { BYTES_A_PIXEL = 24, BYTES_A_PIXEL_WITH_ALPHA = 48 };

/* In lossless coding the quality is an effort, and this is Pillow's. At less, a photo takes half
 * the time and is 1% larger, but a drawing may be 80% larger. */
enum { LOSSLESS_EFFORT = 80 };

typedef struct {
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter coded;
    int next_row;
} webp_state;

static bool start_webp(hbi_encoder *encoder) {
    webp_state *state = encoder->state;
    const hbi_image *shape = &encoder->shape;
    const hbi_coding *kept = hbi_coding_to_keep(encoder);
    bool is_lossless = encoder->options->lossless || (kept && kept->is_lossless);
    int64_t pixel_size =
        hbi_has_alpha(shape) || is_lossless ? BYTES_A_PIXEL_WITH_ALPHA : BYTES_A_PIXEL;
    if (!hbi_check_quality(encoder) ||
        !hbi_check_memory("writing WebP", pixel_size * shape->width * shape->height,
                          encoder->options, encoder->error))
        return false;
    if (!WebPConfigInit(&state->config) || !WebPPictureInit(&state->picture))
        return hbc_fail(encoder->error, HBC_ERROR_SYSTEM, "libwebp does not match its headers");
    state->config.lossless = is_lossless;
    state->config.quality = is_lossless ? LOSSLESS_EFFORT : (float)hbi_quality_of(encoder);
    state->config.exact = is_lossless; /* keeps the colour of clear pixels */
    WebPMemoryWriterInit(&state->coded);
    state->picture.use_argb = true;
    state->picture.width = shape->width;
    state->picture.height = shape->height;
    state->picture.writer = WebPMemoryWrite;
    state->picture.custom_ptr = &state->coded;
    return WebPPictureAlloc(&state->picture) ||
           hbc_fail(encoder->error, HBC_ERROR_SYSTEM, "out of memory");
}

static bool keep_row(hbi_encoder *encoder, const uint8_t *row) {
    webp_state *state = encoder->state;
    uint32_t *argb = state->picture.argb + (size_t)state->next_row++ * state->picture.argb_stride;
    int channels = encoder->shape.channels, step = channels >= 3 ? 1 : 0;
    bool has_alpha = hbi_has_alpha(&encoder->shape);
    for (int x = 0; x < encoder->shape.width; x++, row += channels) {
        uint32_t alpha = has_alpha ? row[channels - 1] : UINT8_MAX;
        argb[x] = alpha << 24 | row[0] << 16 | row[step] << 8 | row[2 * step];
    }
    return true;
}

static bool encode(webp_state *state, hbc_error *error) {
    if (WebPEncode(&state->config, &state->picture))
        return true;
    WebPEncodingError code = state->picture.error_code;
    if (code == VP8_ENC_ERROR_PARTITION0_OVERFLOW || code == VP8_ENC_ERROR_PARTITION_OVERFLOW ||
        code == VP8_ENC_ERROR_FILE_TOO_BIG)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the picture has too much detail for WebP; use a lower quality, or JPEG");
    /* The other codes are for settings that were checked. */
    return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

static bool add_chunk(WebPMux *mux, const char *name, hbi_blob body) {
    return body.size == 0 ||
           WebPMuxSetChunk(mux, name, &(WebPData){body.bytes, body.size}, false) == WEBP_MUX_OK;
}

/* A failure to write stays on the stream, where the caller finds it. */
static bool write_with_metadata(const hbi_encoder *encoder, const WebPData *plain) {
    hbi_metadata metadata = hbi_metadata_to_write(&encoder->shape, HBI_FORMAT_WEBP);
    uint8_t room[HBI_RESOLUTION_EXIF_SIZE];
    if (metadata.exif.size == 0) /* WebP has no other place for it */
        metadata.exif = hbi_resolution_as_exif(metadata.resolution, room);
    WebPMux *mux = WebPMuxCreate(plain, false);
    WebPData file = {0};
    bool assembled =
        mux && add_chunk(mux, "ICCP", metadata.profile) && add_chunk(mux, "EXIF", metadata.exif) &&
        add_chunk(mux, "XMP ", metadata.xmp) && WebPMuxAssemble(mux, &file) == WEBP_MUX_OK;
    if (assembled)
        fwrite(file.bytes, 1, file.size, encoder->stream);
    WebPDataClear(&file);
    WebPMuxDelete(mux);
    return assembled || hbc_fail(encoder->error, HBC_ERROR_SYSTEM, "out of memory");
}

static bool finish_webp(hbi_encoder *encoder) {
    webp_state *state = encoder->state;
    return encode(state, encoder->error) &&
           write_with_metadata(encoder, &(WebPData){state->coded.mem, state->coded.size});
}

static void close_webp(hbi_encoder *encoder) {
    webp_state *state = encoder->state;
    WebPPictureFree(&state->picture);
    WebPMemoryWriterClear(&state->coded);
}

const hbi_writer hbi_webp_writer = {
    WEBP_MAX_DIMENSION,
    HBI_ALPHA_ALWAYS,
    false,
    sizeof(webp_state),
    start_webp,
    keep_row,
    finish_webp,
    close_webp,
    {[HBI_PROFILE] = SIZE_MAX, [HBI_EXIF] = SIZE_MAX, [HBI_XMP] = SIZE_MAX},
    HBI_USUAL_QUALITY,
};
