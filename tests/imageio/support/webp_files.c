#include "webp_files.h"

#include "files.h"
#include "pictures.h"

#include <webp/decode.h>
#include <webp/encode.h>
#include <webp/mux.h>

static WebPData encoded(const hbi_image *image, bool is_lossless) {
    uint8_t *bytes = NULL;
    int width = image->width, height = image->height, stride = (int)image->stride;
    bool has_alpha = image->channels == 4;
    size_t size = is_lossless ? (has_alpha ? WebPEncodeLosslessRGBA : WebPEncodeLosslessRGB)(
                                    image->pixels, width, height, stride, &bytes)
                              : (has_alpha ? WebPEncodeRGBA : WebPEncodeRGB)(
                                    image->pixels, width, height, stride, 95, &bytes);
    ck_assert_uint_gt(size, 0);
    return (WebPData){bytes, size};
}

void save_webp(const char *path, const hbi_image *image, bool is_lossless) {
    WebPData file = encoded(image, is_lossless);
    write_file(path, file.bytes, file.size);
    WebPDataClear(&file);
}

static void add_frame(WebPMux *mux, const hbi_image *image, int margin) {
    WebPMuxFrameInfo frame = {encoded(image, true), margin, margin, 100, WEBP_CHUNK_ANMF};
    ck_assert_int_eq(WebPMuxPushFrame(mux, &frame, true), WEBP_MUX_OK);
    WebPDataClear(&frame.bitstream);
}

void save_animated_webp(const char *path, const hbi_image *first, int margin) {
    hbi_image second = flat_picture(first->width + margin, first->height + margin, 3, 0);
    WebPMux *mux = WebPMuxNew();
    WebPData file = {0};
    add_frame(mux, first, margin);
    add_frame(mux, &second, 0);
    ck_assert_int_eq(WebPMuxSetAnimationParams(mux, &(WebPMuxAnimParams){0}), WEBP_MUX_OK);
    ck_assert_int_eq(WebPMuxAssemble(mux, &file), WEBP_MUX_OK);
    write_file(path, file.bytes, file.size);
    WebPDataClear(&file);
    WebPMuxDelete(mux);
}

hbi_image load_with_libwebp(const char *path, int channels) {
    size_t size = 0;
    const uint8_t *bytes = (uint8_t *)read_file(path, &size);
    int width = 0, height = 0;
    ck_assert(WebPGetInfo(bytes, size, &width, &height));
    hbi_image image = flat_picture(width, height, channels, 0);
    ck_assert_ptr_nonnull((channels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto)(
        bytes, size, image.pixels, image.stride * height, (int)image.stride));
    return image;
}
