/* Sizes and colours as typed, and where the picture goes in its box. */
#include "files.h"
#include "picture_files.h"
#include "pictures.h"
#include "program.h"
#include "reference_resize.h"
#include "suite.h"

START_TEST(sizes_are_parsed) {
    static const struct {
        const char *text;
        hbi_box box;
    } cases[] = {
        {"256", {256, 256, HBI_FIT_INSIDE, HBI_SCALE_BY_FIT}},
        {"640x480", {640, 480, HBI_FIT_INSIDE, HBI_SCALE_BY_FIT}},
        {" 640 X 480 ", {640, 480, HBI_FIT_INSIDE, HBI_SCALE_BY_FIT}},
        {"640\u00d7480", {640, 480, HBI_FIT_INSIDE, HBI_SCALE_BY_FIT}},
        {"064x", {64, 0, HBI_FIT_INSIDE, HBI_SCALE_BY_FIT}},
        {"x48>", {0, 48, HBI_FIT_INSIDE, HBI_SCALE_DOWN}},
        {"9<", {9, 9, HBI_FIT_INSIDE, HBI_SCALE_UP}},
        {"3x4!", {3, 4, HBI_FIT_STRETCH, HBI_SCALE_BY_FIT}},
    };
    for (size_t i = 0; i < HBC_COUNT(cases); i++) {
        hbi_box box = box_of(cases[i].text, HBI_FIT_INSIDE);
        ck_assert_mem_eq(&box, &cases[i].box, sizeof box);
    }
}
END_TEST

START_TEST(bad_sizes_are_refused) {
    static const char *const cases[][2] = {
        {"", "not a size"},
        {"x", "not a size"},
        {"-5", "not a size"},
        {"1.5", "not a size"},
        {"50%", "not a size"},
        {"1x2x3", "not a size"},
        {"10>!", "not a size"},
        {"1 000", "not a size"},
        {"0", "from 1 to"},
        {"0x10", "from 1 to"},
        {"1000001", "from 1 to"},
        {"5x99999999999999999999", "from 1 to"},
        {"10x", "to cover, a size needs both sides"},
    };
    for (size_t i = 0; i < HBC_COUNT(cases); i++) {
        hbi_box box = {7, 7, HBI_FIT_COVER, HBI_SCALE_BY_FIT};
        hbc_error error = {0};
        ck_assert_msg(!hbi_parse_size(cases[i][0], &box, &error), "took '%s'", cases[i][0]);
        ASSERT_CONTAINS(error.message, cases[i][1]);
        ck_assert_int_eq(box.width, 7);
    }
}
END_TEST

START_TEST(colours_are_parsed) {
    static const struct {
        const char *text;
        hbi_colour colour;
    } good[] = {
        {"#102aFf", {16, 42, 255}}, {"102aff", {16, 42, 255}},    {"#f80", {255, 136, 0}},
        {"1,2,3", {1, 2, 3}},       {"255, 0, 10", {255, 0, 10}}, {"9 8 7", {9, 8, 7}},
        {"128", {128, 128, 128}},   {"Black", {0, 0, 0}},
    };
    static const char *const bad[] = {"",        "#12", "f80", "256",  "1,2",
                                      "1,2,3,4", "-1",  "0.5", "mauve"};
    hbi_colour colour;
    for (size_t i = 0; i < HBC_COUNT(good); i++) {
        ck_assert_msg(hbi_parse_colour(good[i].text, &colour, &(hbc_error){0}), "%s", good[i].text);
        ck_assert_mem_eq(&colour, &good[i].colour, sizeof colour);
    }
    for (size_t i = 0; i < HBC_COUNT(bad); i++) {
        hbc_error error = {0};
        ck_assert_msg(!hbi_parse_colour(bad[i], &colour, &error), "took '%s'", bad[i]);
        ASSERT_CONTAINS(error.message, "is not a colour");
    }
}
END_TEST

static const struct {
    const char *size;
    hbi_fit fit;
    int width, height, thumbnail_width, thumbnail_height;
} layouts[] = {
    {"100x", HBI_FIT_INSIDE, 500, 399, 100, 80}, {"25x", HBI_FIT_INSIDE, 180, 4, 25, 1},
    {"100", HBI_FIT_INSIDE, 1000, 667, 100, 67}, {"100", HBI_FIT_INSIDE, 302, 400, 76, 100},
    {"100", HBI_FIT_INSIDE, 1000, 15, 100, 2},   {"100", HBI_FIT_INSIDE, 1000, 14, 100, 1},
    {"10", HBI_FIT_INSIDE, 1, 1000, 1, 10},      {"x20", HBI_FIT_INSIDE, 300, 40, 150, 20},
    {"60x20", HBI_FIT_INSIDE, 80, 40, 40, 20},   {"100", HBI_FIT_INSIDE, 40, 30, 40, 30},
    {"100>", HBI_FIT_INSIDE, 40, 30, 40, 30},    {"100<", HBI_FIT_INSIDE, 40, 30, 100, 75},
    {"20<", HBI_FIT_INSIDE, 40, 30, 40, 30},     {"7x90!", HBI_FIT_INSIDE, 40, 30, 7, 90},
    {"50x!", HBI_FIT_INSIDE, 40, 30, 50, 50},    {"20x90>", HBI_FIT_STRETCH, 40, 30, 20, 30},
    {"33x21", HBI_FIT_COVER, 700, 699, 33, 21},  {"100", HBI_FIT_COVER, 40, 30, 100, 100},
    {"35>", HBI_FIT_COVER, 40, 30, 35, 30},      {"20<", HBI_FIT_COVER, 40, 30, 20, 20},
    {"20x50", HBI_FIT_PAD, 40, 30, 20, 50},      {"100", HBI_FIT_PAD, 40, 30, 100, 100},
    {"35<", HBI_FIT_PAD, 40, 30, 40, 35},        {"256", HBI_FIT_INSIDE, 1, 1, 1, 1},
};

START_TEST(the_size_does_not_depend_on_the_format) {
    enter_temporary_folder();
    hbi_image picture = flat_picture(layouts[_i].width, layouts[_i].height, 3, 90);
    save_png("in.png", &picture);
    save_jpeg("in.jpg", &picture, (jpeg_form){0});
    hbi_box box = box_of(layouts[_i].size, layouts[_i].fit);
    hbi_image from_png = thumbnail_of("in.png", box, NULL);
    hbi_image from_jpeg = thumbnail_of("in.jpg", box, NULL);
    ASSERT_SIZE(from_png, layouts[_i].thumbnail_width, layouts[_i].thumbnail_height);
    ck_assert_int_le(largest_difference(&from_jpeg, &from_png), 1);
}
END_TEST

START_TEST(cover_shows_the_middle) {
    static const hbi_axis cropped = {901, 30, 150.5, 750.5}, whole = {400, 20, 0, 400};
    enter_temporary_folder();
    hbi_resize_plan plan = {_i ? whole : cropped, _i ? cropped : whole, 3, HBI_FILTER_LANCZOS3};
    hbi_image photo = photo_like(plan.x.in_size, plan.y.in_size, 3, 2);
    save_png("in.png", &photo);
    save_jpeg("in.jpg", &photo, (jpeg_form){.quality = 100, .across = 1, .down = 1});
    double *exact = free_after_test(reference_resize(&photo, &plan));
    hbi_box box = {plan.x.out_size, plan.y.out_size, HBI_FIT_COVER, HBI_SCALE_BY_FIT};
    hbi_image from_png = thumbnail_of("in.png", box, NULL);
    hbi_image from_jpeg = thumbnail_of("in.jpg", box, NULL);
    ck_assert_double_ge(reference_psnr(&from_png, exact), 56);
    ck_assert_double_ge(reference_psnr(&from_jpeg, exact), 50);
}
END_TEST

static hbi_image part_of(const hbi_image *image, int x, int y, int width, int height) {
    return (hbi_image){pixel_at(image, x, y), width, height, image->channels, image->stride};
}

START_TEST(a_crop_alone_copies_pixels) {
    enter_temporary_folder();
    hbi_image photo = photo_like(45, 30, 3, 3), middle = part_of(&photo, 7, 0, 30, 30);
    save_png("in.png", &photo);
    hbi_image thumbnail = thumbnail_of("in.png", box_of("30", HBI_FIT_COVER), NULL);
    ck_assert_int_eq(largest_difference(&thumbnail, &middle), 0);
}
END_TEST

/* A box of 20 x 20 is cut from 50 x 30, and 10 x 6 is padded to it. */
static const struct {
    const char *gravity; /* or NULL for the focus */
    float right, down;
    int crop_x, crop_y, pad_x, pad_y;
} placings[] = {
    {"Centre", 0, 0, 15, 5, 5, 7},       {"north", 0, 0, 15, 0, 5, 0},
    {"southeast", 0, 0, 30, 10, 10, 14}, {"west", 0, 0, 0, 5, 0, 7},
    {NULL, -0.2F, 0.1F, 5, 8, 3, 8},     {NULL, 0.4F, -0.3F, 30, 0, 9, 3},
};

static hbi_box placed_box(const char *size, hbi_fit fit, int placing) {
    hbi_box box = box_of(size, fit);
    box.focus_right = placings[placing].right;
    box.focus_down = placings[placing].down;
    const char *gravity = placings[placing].gravity;
    ck_assert(!gravity || hbi_parse_gravity(gravity, &box, &(hbc_error){0}));
    return box;
}

START_TEST(cover_keeps_the_focus_of_the_upright_picture) {
    enter_temporary_folder();
    hbi_box box = placed_box("20<", HBI_FIT_COVER, _i);
    for (int orientation = 1; orientation <= 8; orientation++) {
        hbi_image photo = orientation > 4 ? photo_like(30, 50, 3, 4) : photo_like(50, 30, 3, 4);
        save_png("in.png", &photo);
        hbi_image made[2];
        ck_assert(try_thumbnails(&(hbi_input){"in.png", .orientation = orientation},
                                 (hbi_box[]){box, box_of("50", HBI_FIT_INSIDE)}, 2, NULL, made,
                                 &(hbc_error){0}));
        hbi_image kept = part_of(&made[1], placings[_i].crop_x, placings[_i].crop_y, 20, 20);
        ck_assert_int_eq(largest_difference(&made[0], &kept), 0);
    }
}
END_TEST

START_TEST(pad_places_the_picture_by_the_focus_and_may_be_clear) {
    enter_temporary_folder();
    hbi_image picture = flat_picture(10, 6, 3, 70);
    save_png("in.png", &picture);
    hbi_options options = hbi_default_options();
    options.clear_padding = true;
    hbi_image padded = thumbnail_of("in.png", placed_box("20", HBI_FIT_PAD, _i), &options);
    hbi_image expected = flat_picture(20, 20, 4, 0);
    for (int i = 0; i < 10 * 6; i++)
        memcpy(pixel_at(&expected, placings[_i].pad_x + i % 10, placings[_i].pad_y + i / 10),
               (uint8_t[]){70, 70, 70, 255}, 4);
    ck_assert_int_eq(largest_difference(&padded, &expected), 0);

    options.format = HBI_FORMAT_JPEG;
    padded = thumbnail_of("in.png", placed_box("20", HBI_FIT_PAD, 0), &options);
    ck_assert_int_eq(padded.channels, 3);
    ck_assert_int_eq(*padded.pixels, 255);
}
END_TEST

START_TEST(pad_centres_on_the_background) {
    static const struct {
        int channels, padded_channels;
        hbi_colour background;
        uint8_t border[4], inside[4];
    } cases[] = {
        {1, 1, {9, 9, 9}, {9}, {70}},
        {1, 3, {1, 2, 3}, {1, 2, 3}, {70, 70, 70}},
        {2, 2, {9, 9, 9}, {9, 255}, {70, 70}},
        {2, 4, {1, 2, 3}, {1, 2, 3, 255}, {70, 70, 70, 70}},
        {3, 3, {1, 2, 3}, {1, 2, 3}, {70, 70, 70}},
        {4, 4, {1, 2, 3}, {1, 2, 3, 255}, {70, 70, 70, 70}},
    };
    enter_temporary_folder();
    hbi_image picture = flat_picture(6, 4, cases[_i].channels, 70);
    save_png("in.png", &picture);
    hbi_options options = hbi_default_options();
    options.background = cases[_i].background;
    hbi_image expected = flat_picture(10, 9, cases[_i].padded_channels, 0);
    for (int y = 0; y < expected.height; y++) {
        for (int x = 0; x < expected.width; x++) {
            bool inside = x >= 2 && x < 8 && y >= 2 && y < 6;
            memcpy(pixel_at(&expected, x, y), inside ? cases[_i].inside : cases[_i].border,
                   expected.channels);
        }
    }
    hbi_image padded = thumbnail_of("in.png", box_of("10x9", HBI_FIT_PAD), &options);
    ck_assert_int_eq(largest_difference(&padded, &expected), 0);
}
END_TEST

START_TEST(impossible_boxes_are_refused) {
    static const struct {
        hbi_box box;
        const char *cause;
    } cases[] = {
        {{0, 0, HBI_FIT_INSIDE, HBI_SCALE_BY_FIT}, "a box of 0 x 0"},
        {{-1, 5, HBI_FIT_INSIDE, HBI_SCALE_BY_FIT}, "a box of -1 x 5"},
        {{5, 5, (hbi_fit)9, HBI_SCALE_BY_FIT}, "unknown fit"},
        {{5, 5, HBI_FIT_COVER, .focus_down = 0.6F}, "the focus lies outside"},
        {{0, 5, HBI_FIT_PAD, HBI_SCALE_BY_FIT}, "to pad, a size needs both sides"},
        {{0, 900000, HBI_FIT_INSIDE, HBI_SCALE_UP}, "the thumbnail is 9000000 x 900000"},
        {{50000, 50000, HBI_FIT_PAD, HBI_SCALE_BY_FIT}, "the thumbnail is 50000 x 50000, over"},
    };
    enter_temporary_folder();
    hbi_image picture = flat_picture(20, 2, 1, 0), thumbnail;
    save_png("in.png", &picture);
    for (size_t i = 0; i < HBC_COUNT(cases); i++) {
        hbc_error error = {0};
        ck_assert(!try_thumbnails(&(hbi_input){.path = "in.png"}, &cases[i].box, 1, NULL,
                                  &thumbnail, &error));
        ASSERT_CONTAINS(error.message, cases[i].cause);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, sizes_are_parsed);
    tcase_add_test(tests, bad_sizes_are_refused);
    tcase_add_test(tests, colours_are_parsed);
    tcase_add_loop_test(tests, the_size_does_not_depend_on_the_format, 0, HBC_COUNT(layouts));
    tcase_add_loop_test(tests, cover_shows_the_middle, 0, 2);
    tcase_add_test(tests, a_crop_alone_copies_pixels);
    tcase_add_loop_test(tests, cover_keeps_the_focus_of_the_upright_picture, 0,
                        HBC_COUNT(placings));
    tcase_add_loop_test(tests, pad_places_the_picture_by_the_focus_and_may_be_clear, 0,
                        HBC_COUNT(placings));
    tcase_add_loop_test(tests, pad_centres_on_the_background, 0, 6);
    tcase_add_test(tests, impossible_boxes_are_refused);
}
