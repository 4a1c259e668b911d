/* Lossy WebP with lossless alpha, or lossless WebP. libwebp takes the whole picture at once. */
#include "codecs/webp/webp.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>
#include <webp/encode.h>
#include <webp/mux_types.h>

/* libwebp 1.2 peaks at 7 on a photo, at 23 on noise, and at 41 on a photo with detailed alpha. */
enum { BYTES_A_PIXEL = 24, BYTES_A_PIXEL_WITH_ALPHA = 48 };

/* In lossless coding the quality is an effort, and this is Pillow's. At less, a photo takes half
 * the time and is 1% larger, but a drawing may be 80% larger. */
enum { LOSSLESS_EFFORT = 80 };

/* With these, alpha is as small as Pillow's, and takes no longer. */
enum { ALPHA_EFFORT = 50, ALPHA_METHOD = 5 };

typedef struct {
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter coded;
    WebPMemoryWriter coded_alpha; /* of a lossy picture, as a lossless file of its own */
    hbi_image rgb; /* for lossy colour without alpha, which libwebp converts faster than ARGB */
    int next_row;
    hbi_blob exif;
} webp_state;

static bool start_webp(hbi_encoder *encoder) {
    webp_state *state = encoder->state;
    const hbi_image *shape = &encoder->shape;
    bool is_lossless = hbi_writes_lossless(encoder);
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
    WebPMemoryWriterInit(&state->coded_alpha);
    state->picture.width = shape->width;
    state->picture.height = shape->height;
    state->picture.writer = WebPMemoryWrite;
    state->picture.custom_ptr = &state->coded;
    if (shape->channels == 3 && !is_lossless)
        return hbi_image_like(shape, shape->height, &state->rgb, encoder->error);
    state->picture.use_argb = true;
    return WebPPictureAlloc(&state->picture) ||
           hbc_fail(encoder->error, HBC_ERROR_SYSTEM, "out of memory");
}

static bool keep_row(hbi_encoder *encoder, const uint8_t *row) {
    webp_state *state = encoder->state;
    if (state->rgb.pixels) {
        memcpy(hbi_row(&state->rgb, state->next_row++), row, hbi_row_size(&state->rgb));
        return true;
    }
    uint32_t *argb = state->picture.argb + (size_t)state->next_row++ * state->picture.argb_stride;
    int channels = encoder->shape.channels, step = channels >= 3 ? 1 : 0;
    bool has_alpha = hbi_has_alpha(&encoder->shape);
    for (int x = 0; x < encoder->shape.width; x++, row += channels) {
        uint32_t alpha = has_alpha ? row[channels - 1] : UINT8_MAX;
        argb[x] = alpha << 24 | row[0] << 16 | row[step] << 8 | row[2 * step];
    }
    return true;
}

static bool encode(const WebPConfig *config, WebPPicture *picture, hbc_error *error) {
    if (WebPEncode(config, picture))
        return true;
    WebPEncodingError code = picture->error_code;
    if (code == VP8_ENC_ERROR_PARTITION0_OVERFLOW || code == VP8_ENC_ERROR_PARTITION_OVERFLOW ||
        code == VP8_ENC_ERROR_FILE_TOO_BIG)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the picture has too much detail for WebP; use a lower quality, or JPEG");
    /* The other codes are for settings that were checked. */
    return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

/* Alpha is stored as the green of a lossless picture. libwebp 1.2 makes that up to 15% larger than
 * later versions do, unless it is given as such a picture. */
static bool encode_alpha(webp_state *state, hbc_error *error) {
    const WebPPicture *whole = &state->picture;
    WebPConfig config = state->config;
    config.lossless = true;
    config.quality = ALPHA_EFFORT;
    config.method = ALPHA_METHOD;
    WebPPicture alpha = {0};
    if (!WebPPictureCopy(whole, &alpha))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    for (size_t i = 0; i < (size_t)alpha.argb_stride * alpha.height; i++)
        alpha.argb[i] = 0xff000000 | alpha.argb[i] >> 24 << 8;
    alpha.custom_ptr = &state->coded_alpha;
    bool is_coded = encode(&config, &alpha, error);
    WebPPictureFree(&alpha);
    return is_coded;
}

/* Colours are weighted by alpha, and the hidden ones are smoothed, before alpha is put aside. */
static bool encode_colour(webp_state *state, hbc_error *error) {
    WebPPicture *picture = &state->picture;
    if (!WebPPictureARGBToYUVA(picture, WEBP_YUV420))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    WebPCleanupTransparentArea(picture);
    picture->colorspace = WEBP_YUV420;
    picture->a = NULL;
    return encode(&state->config, picture, error);
}

/* The file. libwebp's muxer cannot add alpha to a picture, so the chunks are written here. A
 * failure to write stays on the stream, where the caller finds it. */

enum { RIFF_HEADER = 12, CHUNK_HEADER = 8, LOSSLESS_HEADER = 5, EXTENDED_HEADER = 10 };

typedef struct {
    const char *name;
    hbi_blob body; /* the chunk is left out if this is empty */
} chunk;

/* libwebp gives a file of one chunk, whose size leaves out the padding. */
static chunk chunk_in(const WebPMemoryWriter *coded) {
    uint8_t *start = coded->mem + RIFF_HEADER;
    uint32_t size = 0;
    memcpy(&size, start + CHUNK_HEADER - sizeof size, sizeof size);
    return (chunk){(char *)start, {start + CHUNK_HEADER, le32toh(size)}};
}

/* One byte, which says that the alpha is compressed, takes the place of the lossless header. */
static hbi_blob alpha_body(const WebPMemoryWriter *coded) {
    if (coded->size == 0)
        return (hbi_blob){0};
    hbi_blob body = hbi_blob_after(chunk_in(coded).body, LOSSLESS_HEADER - 1);
    body.bytes[0] = 1;
    return body;
}

static void put_chunk_header(FILE *stream, const char *name, size_t size) {
    fwrite(name, 1, 4, stream);
    fwrite(&(uint32_t){htole32(size)}, sizeof(uint32_t), 1, stream);
}

static void write_chunks(FILE *stream, const chunk *chunks, size_t count) {
    size_t size = RIFF_HEADER - CHUNK_HEADER;
    for (size_t i = 0; i < count; i++)
        size += chunks[i].body.size ? CHUNK_HEADER + roundup(chunks[i].body.size, 2) : 0;
    put_chunk_header(stream, "RIFF", size);
    fputs("WEBP", stream);
    for (size_t i = 0; i < count; i++) {
        hbi_blob body = chunks[i].body;
        if (body.size == 0)
            continue;
        put_chunk_header(stream, chunks[i].name, body.size);
        fwrite(body.bytes, 1, body.size, stream);
        fwrite("", 1, body.size % 2, stream);
    }
}

static bool write_file(const hbi_encoder *encoder, bool has_alpha) {
    webp_state *state = encoder->state;
    hbi_metadata metadata = hbi_metadata_to_write(&encoder->shape, HBI_FORMAT_WEBP);
    if (!hbi_exif_with_resolution(&metadata, &state->exif, encoder->error))
        return false;
    int flags = (metadata.profile.size ? ICCP_FLAG : 0) | (state->exif.size ? EXIF_FLAG : 0) |
                (metadata.xmp.size ? XMP_FLAG : 0);
    bool is_extended = flags || state->coded_alpha.size;
    int right = encoder->shape.width - 1, bottom = encoder->shape.height - 1;
    uint8_t header[EXTENDED_HEADER] = {flags | (has_alpha ? ALPHA_FLAG : 0), [4] = right,
                                       right >> 8, [7] = bottom, bottom >> 8};
    chunk chunks[] = {{"VP8X", {header, is_extended ? sizeof header : 0}},
                      {"ICCP", metadata.profile},
                      {"ALPH", alpha_body(&state->coded_alpha)},
                      chunk_in(&state->coded),
                      {"EXIF", state->exif},
                      {"XMP ", metadata.xmp}};
    write_chunks(encoder->stream, chunks, HBC_COUNT(chunks));
    return true;
}

static bool finish_webp(hbi_encoder *encoder) {
    webp_state *state = encoder->state;
    hbc_error *error = encoder->error;
    if (state->rgb.pixels &&
        !WebPPictureImportRGB(&state->picture, state->rgb.pixels, (int)state->rgb.stride))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    hbi_image_free(&state->rgb);
    bool has_alpha = hbi_has_alpha(&encoder->shape) && WebPPictureHasTransparency(&state->picture);
    bool is_coded = has_alpha && !state->config.lossless
                        ? encode_alpha(state, error) && encode_colour(state, error)
                        : encode(&state->config, &state->picture, error);
    return is_coded && write_file(encoder, has_alpha);
}

static void close_webp(hbi_encoder *encoder) {
    webp_state *state = encoder->state;
    hbi_image_free(&state->rgb);
    hbi_blob_clear(&state->exif);
    WebPPictureFree(&state->picture);
    WebPMemoryWriterClear(&state->coded);
    WebPMemoryWriterClear(&state->coded_alpha);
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
