/* A request for a lossless output is met or refused, and a WebP is laid out properly. */
#include "random.h"
#include "webp_files.h"
#include "written.h"

#include <webp/mux.h>

static hbi_options lossless(hbi_format format, int quality) {
    hbi_options options = options_for(format, quality);
    options.lossless = true;
    return options;
}

START_TEST(lossless_webp_keeps_even_hidden_colours) {
    enter_temporary_folder();
    hbi_image noise = flat_picture(37, 21, _i, 0);
    random_fill(&(rng){1}, noise.pixels, (size_t)noise.width * noise.height * _i);
    for (int x = 0; x < noise.width; x++)
        pixel_at(&noise, x, 3)[_i - 1] = 0;
    hbi_blob file = encoded(&noise, lossless(HBI_FORMAT_WEBP, HBI_UNSET_QUALITY));
    write_file("out.webp", file.bytes, file.size);
    hbi_image result = load_with_libwebp("out.webp", _i);
    ck_assert_int_eq(largest_difference(&result, &noise), 0);
}
END_TEST

START_TEST(what_cannot_be_lossless_is_refused) {
    static const struct {
        hbi_format format;
        int quality;
        const char *message;
    } cases[] = {{HBI_FORMAT_JPEG, HBI_UNSET_QUALITY, "JPEG cannot be written losslessly"},
                 {HBI_FORMAT_WEBP, 100, "a lossless output has no quality"}};
    hbi_image photo = photo_like(8, 8, 3, 1);
    encoding result = try_encoding(&photo, lossless(cases[_i].format, cases[_i].quality));
    ck_assert(!result.is_done);
    ck_assert_int_eq(result.error.status, HBC_ERROR_ARGUMENT);
    ASSERT_CONTAINS(result.error.message, cases[_i].message);
}
END_TEST

/* libwebp's muxer checks the flags against the chunks, and assembles them in the proper order. */
START_TEST(the_chunks_of_a_webp_are_as_libwebp_lays_them_out) {
    bool has_alpha = _i & 1, is_lossless = _i & 2, has_metadata = _i & 4;
    hbi_metadata metadata = {.exif = BYTES("MM\0*\0\0\0\x08\0\0\0\0\0\0"), .xmp = BYTES("odd")};
    for (int width = 297; width <= 300; width++) {
        hbi_image photo = photo_like(width, 9, has_alpha ? 4 : 3, width);
        photo.metadata = has_metadata ? &metadata : NULL;
        hbi_options options = options_for(HBI_FORMAT_WEBP, HBI_UNSET_QUALITY);
        options.lossless = is_lossless;
        hbi_blob file = encoded(&photo, options);
        WebPMux *mux = WebPMuxCreate(&(WebPData){file.bytes, file.size}, false);
        WebPData again = {0};
        ck_assert_int_eq(WebPMuxAssemble(mux, &again), WEBP_MUX_OK);
        ASSERT_SAME_BYTES(file, again);
        WebPDataClear(&again);
        WebPMuxDelete(mux);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, lossless_webp_keeps_even_hidden_colours, 3, 5);
    tcase_add_loop_test(tests, what_cannot_be_lossless_is_refused, 0, 2);
    tcase_add_loop_test(tests, the_chunks_of_a_webp_are_as_libwebp_lays_them_out, 0, 8);
}
