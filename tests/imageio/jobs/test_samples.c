/* hbi_prepare: sizes, crops and colours under each likeness, and masks. */
#include "files.h"
#include "metadata/metadata.h"
#include "picture_files.h"
#include "pictures.h"
#include "program.h"
#include "suite.h"
#include "tagged_files.h"
#include "webp_files.h"

#define OURS HBI_LIKE_HBIMAGE
#define PILLOW HBI_LIKE_PILLOW
#define TORCHVISION HBI_LIKE_TORCHVISION
#define TRANSFORMERS HBI_LIKE_TRANSFORMERS

static hbi_findings findings;
static hbc_error error;

/* Empty if it fails. */
static hbi_image prepared(const char *path, hbi_preparation preparation,
                          const hbi_options *options) {
    static hbi_image samples[16]; /* they stay reachable, so they are no leak */
    static int count;
    hbi_context *context = hbi_context_open(NULL, &error);
    hbi_preparer *preparer = hbi_preparer_new(context, 1, &error);
    hbi_prepare(preparer, &(hbi_input){path, .findings = &findings}, &preparation, options,
                &samples[count], &error);
    hbi_preparer_free(preparer);
    hbi_context_close(context);
    return samples[count++];
}

static void assert_pixel(const hbi_image *image, int x, int y, int red, int green, int blue) {
    ck_assert_msg(image->channels == 3, "%s", error.message);
    const uint8_t *pixel = pixel_at(image, x, y);
    ck_assert_str_eq(text_of("%d %d %d", pixel[0], pixel[1], pixel[2]),
                     text_of("%d %d %d", red, green, blue));
}

START_TEST(each_library_rounds_the_long_side_its_own_way) {
    static const struct {
        hbi_size picture;
        int short_side, long_sides[4];
    } cases[] = {{{500, 375}, 256, {341, 341, 341, 341}},
                 {{500, 333}, 224, {336, 336, 336, 336}},
                 {{333, 500}, 257, {386, 386, 385, 385}},
                 {{50, 20}, 5, {13, 12, 12, 12}},
                 {{20, 70}, 5, {18, 18, 17, 17}}};
    hbi_size size = cases[_i].picture;
    enter_temporary_folder();
    hbi_image picture = flat_picture(size.width, size.height, 1, 77);
    save_png("in.png", &picture);
    for (int like = OURS; like <= TRANSFORMERS; like++) {
        hbi_image sample =
            prepared("in.png", (hbi_preparation){like, .short_side = cases[_i].short_side}, NULL);
        ck_assert_int_eq(size.width > size.height ? sample.width : sample.height,
                         cases[_i].long_sides[like]);
        ck_assert_int_eq(size.width > size.height ? sample.height : sample.width,
                         cases[_i].short_side);
        assert_pixel(&sample, 4, 4, 77, 77, 77);
    }
}
END_TEST

/* Each pixel's level is 10 more than its column. */
static void save_ramp(int width, int height) {
    hbi_image ramp = flat_picture(width, height, 1, 0);
    for (int i = 0; i < width * height; i++)
        *pixel_at(&ramp, i % width, i / width) = (uint8_t)(10 + i % width);
    enter_temporary_folder();
    save_png("in.png", &ramp);
}

START_TEST(each_library_places_its_crop_its_own_way) {
    static const struct {
        int excess, starts[4];
    } cases[] = {{1, {0, 0, 0, 0}}, {3, {1, 1, 2, 1}},      {5, {2, 2, 2, 2}},
                 {7, {3, 3, 4, 3}}, {-3, {-1, -2, -1, -2}}, {-4, {-2, -2, -2, -2}}};
    save_ramp(12 + cases[_i].excess, 4);
    for (int like = OURS; like <= TRANSFORMERS; like++) {
        hbi_image sample = prepared("in.png", (hbi_preparation){like, .crop = {12, 4}}, NULL);
        ASSERT_SIZE(sample, 12, 4);
        for (int x = 0; x < 12; x++) {
            int column = x + cases[_i].starts[like], padding = like == OURS ? 255 : 0;
            int level = column >= 0 && column < 12 + cases[_i].excess ? 10 + column : padding;
            assert_pixel(&sample, x, 3, level, level, level);
        }
    }
}
END_TEST

START_TEST(a_crop_is_cut_from_the_resized_picture) {
    enter_temporary_folder();
    hbi_image photo = photo_like(300, 201, 3, 1);
    save_png("in.png", &photo);
    hbi_image whole = prepared("in.png", (hbi_preparation){_i, .short_side = 100}, NULL);
    hbi_image crop =
        prepared("in.png", (hbi_preparation){_i, .short_side = 100, .crop = {81, 80}}, NULL);
    ASSERT_SIZE(whole, 149, 100);
    hbi_image middle = {pixel_at(&whole, 34, 10), 81, 80, 3, whole.stride};
    ck_assert_int_le(largest_difference(&crop, &middle), _i == OURS);
}
END_TEST

START_TEST(a_picture_fits_inside_or_only_shrinks) {
    static const struct {
        hbi_preparation preparation;
        hbi_size size;
        bool is_fixed;
    } cases[] = {{{.inside = {20, 20}}, {20, 13}},
                 {{TORCHVISION, .inside = {100, 100}}, {100, 66}},
                 {{PILLOW, .inside = {100, 10}}, {15, 10}},
                 {{.inside = {100, 100}, .only_shrinks = true}, {60, 40}},
                 {{.short_side = 50, .only_shrinks = true}, {60, 40}},
                 {{.short_side = 20, .only_shrinks = true}, {30, 20}},
                 {{.size = {50, 50}, .only_shrinks = true}, {50, 40}},
                 {{.size = {50, 50}}, {50, 50}, true},
                 {{.inside = {20, 20}, .crop = {20, 20}}, {20, 20}, true},
                 {{.inside = {20, 20}, .region = {0, 0, 60, 1}}, {20, 1}, true}};
    hbi_size size = cases[_i].size, fixed = cases[_i].is_fixed ? size : (hbi_size){0};
    save_ramp(60, 40);
    hbi_image sample = prepared("in.png", cases[_i].preparation, NULL);
    ASSERT_SIZE(sample, size.width, size.height);
    ASSERT_SIZE(hbi_fixed_sample_size(&cases[_i].preparation), fixed.width, fixed.height);
}
END_TEST

START_TEST(a_region_stands_for_the_picture) {
    hbi_image photo = photo_like(403, 301, 3, 1);
    enter_temporary_folder();
    save_jpeg("in.jpg", &photo, (jpeg_form){0});
    hbi_image full = load_with_libjpeg("in.jpg");
    save_png("cut.png", &(hbi_image){pixel_at(&full, 37, 53), 300, 211, 3, full.stride});
    hbi_preparation preparation = {_i, .short_side = 60, .crop = {70, 58}};
    hbi_image expected = prepared("cut.png", preparation, NULL);
    preparation.region = (hbi_region){37, 53, 300, 211};
    hbi_image sample = prepared("in.jpg", preparation, NULL);
    ck_assert_int_le(largest_difference(&sample, &expected), _i == OURS ? 5 : 0);
}
END_TEST

START_TEST(a_flip_comes_after_the_padding) {
    save_ramp(3, 2);
    hbi_image sample =
        prepared("in.png", (hbi_preparation){TORCHVISION, .crop = {4, 2}, .flips = true}, NULL);
    assert_pixel(&sample, 0, 1, 0, 0, 0);
    assert_pixel(&sample, 1, 1, 12, 12, 12);
    assert_pixel(&sample, 3, 1, 10, 10, 10);
}
END_TEST

static bool prepare_into(hbi_preparation preparation, hbi_tensor tensor) {
    return hbi_prepare_into(new_worker(), &(hbi_input){"in.png"}, &preparation, NULL, &tensor,
                            &error);
}

START_TEST(a_tensor_gets_the_sample_as_bytes_or_as_normalised_planes) {
    enum { WIDTH = 83, HEIGHT = 9 };
    static uint8_t bytes[HEIGHT][WIDTH][3];
    static float planes[3][HEIGHT][WIDTH];
    const hbi_normalisation levels = {{0.5F, 0.4F, 0.3F}, {0.2F, 0.3F, 0.4F}};
    hbi_image photo = photo_like(120, 40, 3, 1);
    enter_temporary_folder();
    save_png("in.png", &photo);
    hbi_preparation preparation = {TORCHVISION, .size = {WIDTH, HEIGHT}, .flips = _i};
    hbi_image expected = prepared("in.png", preparation, NULL);
    ck_assert(prepare_into(preparation, (hbi_tensor){bytes, {WIDTH, HEIGHT}}));
    ck_assert(prepare_into(preparation, (hbi_tensor){planes, {WIDTH, HEIGHT}, &levels}));
    ck_assert_mem_eq(bytes, expected.pixels, sizeof bytes);
    int wrong = 0;
    for (int i = 0; i < 3 * HEIGHT * WIDTH; i++) {
        int c = i % 3, x = i / 3 % WIDTH, y = i / 3 / WIDTH;
        wrong +=
            planes[c][y][x] != ((float)bytes[y][x][c] / 255 - levels.mean[c]) / levels.deviation[c];
    }
    ck_assert_int_eq(wrong, 0);
    ck_assert(!prepare_into(preparation, (hbi_tensor){bytes, {HEIGHT, WIDTH}}));
    ASSERT_CONTAINS(error.message, "the sample is 83 x 9, and its place is 9 x 83");
}
END_TEST

START_TEST(a_picture_covers_the_bucket_nearest_in_shape) {
    static const hbi_size buckets[] = {{32, 32}, {48, 24}, {24, 48}};
    static const hbi_size pictures[] = {{130, 100}, {150, 100}, {10, 200}};
    save_ramp(pictures[_i].width, pictures[_i].height);
    hbi_image sample =
        prepared("in.png", (hbi_preparation){.buckets = buckets, .bucket_count = 3}, NULL);
    ASSERT_SIZE(sample, buckets[_i].width, buckets[_i].height);
    ck_assert_int_lt(*pixel_at(&sample, 0, 0), 30);
}
END_TEST

START_TEST(alpha_is_flattened_or_as_in_pillow_dropped) {
    const char *path = _i ? "in.webp" : "in.png";
    hbi_image veiled = flat_picture(20, 20, 4, 51);
    enter_temporary_folder();
    if (_i)
        save_webp(path, &veiled, true);
    else
        save_png(path, &veiled);
    hbi_image ours = prepared(path, (hbi_preparation){OURS, .short_side = 8}, NULL);
    hbi_image theirs = prepared(path, (hbi_preparation){PILLOW, .short_side = 8}, NULL);
    assert_pixel(&ours, 3, 3, 214, 214, 214);
    assert_pixel(&theirs, 3, 3, 51, 51, 51);
}
END_TEST

static void save_deep(int channels, uint16_t level) {
    uint16_t levels[3] = {level, level, level};
    enter_temporary_folder();
    save_png("in.png",
             &(hbi_image){(uint8_t *)levels, 1, 1, channels, 2 * channels, .is_16_bit = true});
}

START_TEST(pillow_cuts_16_bit_colour_and_clips_16_bit_grey) {
    save_deep(_i ? 1 : 3, 0x01f0);
    hbi_image ours = prepared("in.png", (hbi_preparation){OURS}, NULL),
              theirs = prepared("in.png", (hbi_preparation){PILLOW}, NULL);
    int level = _i ? 255 : 1;
    assert_pixel(&ours, 0, 0, 2, 2, 2);
    assert_pixel(&theirs, 0, 0, level, level, level);
    ck_assert_int_eq(strstr(findings.notes, "clipped") != NULL, _i);
}
END_TEST

START_TEST(a_likeness_rotates_only_if_asked) {
    uint8_t on_its_side[] = "II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0";
    hbi_image photo = photo_like(60, 40, 3, 1);
    photo.metadata = &(hbi_metadata){.exif = {on_its_side, sizeof on_its_side}};
    enter_temporary_folder();
    ck_assert(hbi_encode_file(&photo, "in.png", NULL, &error));
    hbi_image upright = decoded("in.png");
    save_png("upright.png", &upright);
    hbi_preparation preparation = {TORCHVISION, .short_side = 20};
    hbi_options rotating = hbi_options_like(HBI_LIKE_TORCHVISION);
    rotating.no_rotate = false;
    hbi_image stored = prepared("in.png", preparation, NULL),
              turned = prepared("in.png", preparation, &rotating);
    hbi_image expected = prepared("upright.png", preparation, NULL);
    ASSERT_SIZE(stored, 30, 20);
    ASSERT_SIZE(turned, 20, 30);
    ck_assert_int_eq(largest_difference(&turned, &expected), 0);
}
END_TEST

START_TEST(a_likeness_decodes_in_full_unless_asked) {
    hbi_image photo = photo_like(803, 601, 3, 1);
    enter_temporary_folder();
    save_jpeg("in.jpg", &photo, (jpeg_form){0});
    hbi_image full = load_with_libjpeg("in.jpg");
    save_png("in.png", &full);
    hbi_preparation preparation = {PILLOW, .short_side = 60};
    hbi_options hasty = hbi_options_like(HBI_LIKE_PILLOW);
    hasty.exact = false;
    hbi_image expected = prepared("in.png", preparation, NULL),
              exact = prepared("in.jpg", preparation, NULL),
              quick = prepared("in.jpg", preparation, &hasty);
    ck_assert_int_eq(largest_difference(&exact, &expected), 0);
    ck_assert_int_gt(largest_difference(&quick, &expected), 0);
    ck_assert_int_lt(largest_difference(&quick, &expected), 12);
}
END_TEST

START_TEST(a_mask_keeps_its_indices_and_its_palette) {
    static const png_color palette[16] = {[3] = {200, 0, 0}, [9] = {0, 0, 100}};
    hbi_image indices = flat_picture(40, 20, 1, 3);
    for (int y = 0; y < 20; y++)
        memset(pixel_at(&indices, 20, y), 9, 20);
    enter_temporary_folder();
    save_png_as("in.png", &indices,
                (png_form){PNG_COLOR_TYPE_PALETTE, 4, .palette = palette,
                           .palette_alpha = (uint8_t[16]){0}});
    hbi_image mask = prepared(
        "in.png", (hbi_preparation){_i, .short_side = 5, .crop = {12, 5}, .is_mask = true}, NULL);
    ck_assert_int_eq(mask.channels, 1);
    ck_assert_mem_eq(pixel_at(&mask, 0, 2), ((uint8_t[]){0, 3, 3, 3, 3, 3, 9, 9, 9, 9, 9, 0}), 12);
    ck_assert(hbi_encode_file(&mask, "out.png", NULL, &error));
    hbi_image again = prepared("out.png", (hbi_preparation){.is_mask = true}, NULL),
              shown = decoded("out.png");
    ck_assert_int_eq(largest_difference(&again, &mask), 0);
    assert_pixel(&shown, 2, 2, 200, 0, 0);
}
END_TEST

START_TEST(a_16_bit_mask_keeps_its_depth) {
    save_deep(1, 1234);
    hbi_image mask = prepared("in.png", (hbi_preparation){.short_side = 3, .is_mask = true}, NULL);
    ck_assert(mask.is_16_bit && mask.channels == 1);
    ck_assert_int_eq(((uint16_t *)mask.pixels)[8], 1234);
}
END_TEST

START_TEST(a_mask_is_padded_with_its_ignore_index) {
    hbi_preparation letterbox = {
        .inside = {3, 1}, .crop = {3, 1}, .is_mask = true, .ignore_index = 255};
    save_ramp(1, 1);
    ck_assert_mem_eq(prepared("in.png", letterbox, NULL).pixels, ((uint8_t[]){255, 10, 255}), 3);
    save_deep(1, 1234);
    ck_assert_mem_eq(prepared("in.png", letterbox, NULL).pixels, ((uint16_t[]){255, 1234, 255}), 6);
    ck_assert(!prepare_into(letterbox, (hbi_tensor){(uint8_t[3]){0}, {3, 1}}));
    ASSERT_CONTAINS(error.message, "the mask has 16 bits");
}
END_TEST

START_TEST(a_probe_gives_the_upright_size) {
    hbi_header header;
    enter_temporary_folder();
    save_tagged("in.jpg", photo_like(60, 40, 3, 1),
                exif_of(FIELDS({0x112, EXIF_SHORT, BYTES("\0\x06")}), NULL), NOTHING);
    ck_assert(hbi_probe(&(hbi_input){"in.jpg"}, NULL, &header, &error));
    ASSERT_SIZE(header, 40, 60);
    ck_assert(header.channels == 3 && header.format == HBI_FORMAT_JPEG && !header.is_16_bit);
}
END_TEST

START_TEST(bad_preparations_are_refused) {
    static const hbi_size bucket = {8, 8};
    static const struct {
        hbi_preparation preparation;
        const char *message;
    } cases[] = {{{.short_side = 5, .size = {4, 4}}, "only one of"},
                 {{.size = {4, 0}}, "a size of 4 x 0"},
                 {{.buckets = &bucket, .bucket_count = 1, .crop = {4, 4}}, "its own crop"},
                 {{.buckets = &bucket, .bucket_count = 1, .only_shrinks = true}, "only shrink"},
                 {{.region = {1, 1, 0, 4}}, "a box of 0 x 4"},
                 {{.region = {1, 0, 30, 20}}, "does not lie within the picture, which is 30 x 20"},
                 {{.region = {0, -1, 3, 2}}, "a box of 3 x 2 at 0, -1"},
                 {{.crop = {40, 40}, .is_mask = true, .ignore_index = 256}, "cannot hold"},
                 {{HBI_LIKE_PILLOW, .short_side = HBI_MAX_SIDE}, "no side may be over"},
                 {{HBI_LIKE_PILLOW, .crop = {40000, 40000}}, "--max-pixels"}};
    save_ramp(30, 20);
    ck_assert_ptr_null(prepared("in.png", cases[_i].preparation, NULL).pixels);
    ASSERT_CONTAINS(error.message, cases[_i].message);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_library_rounds_the_long_side_its_own_way, 0, 5);
    tcase_add_loop_test(tests, each_library_places_its_crop_its_own_way, 0, 6);
    tcase_add_loop_test(tests, a_crop_is_cut_from_the_resized_picture, 0, 3);
    tcase_add_loop_test(tests, a_picture_fits_inside_or_only_shrinks, 0, 10);
    tcase_add_loop_test(tests, a_region_stands_for_the_picture, 0, 3);
    tcase_add_test(tests, a_flip_comes_after_the_padding);
    tcase_add_loop_test(tests, a_tensor_gets_the_sample_as_bytes_or_as_normalised_planes, 0, 2);
    tcase_add_loop_test(tests, a_picture_covers_the_bucket_nearest_in_shape, 0, 3);
    tcase_add_loop_test(tests, alpha_is_flattened_or_as_in_pillow_dropped, 0, 2);
    tcase_add_loop_test(tests, pillow_cuts_16_bit_colour_and_clips_16_bit_grey, 0, 2);
    tcase_add_test(tests, a_likeness_rotates_only_if_asked);
    tcase_add_test(tests, a_likeness_decodes_in_full_unless_asked);
    tcase_add_loop_test(tests, a_mask_keeps_its_indices_and_its_palette, 0, 3);
    tcase_add_test(tests, a_16_bit_mask_keeps_its_depth);
    tcase_add_test(tests, a_mask_is_padded_with_its_ignore_index);
    tcase_add_test(tests, a_probe_gives_the_upright_size);
    tcase_add_loop_test(tests, bad_preparations_are_refused, 0, 10);
}
