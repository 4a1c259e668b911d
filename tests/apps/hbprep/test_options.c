/* The options that bear on the pixels. The library's suites compare those with Pillow's. */
#include "prep_harness.h"

#include <lcms2.h>
#include <stdlib.h>

static void splice_segment(const char *path, uint8_t marker, const char *body, size_t body_size) {
    size_t size = 0, length = body_size + 2;
    char *segment = free_after_test(malloc(length + 2));
    memcpy(segment, (uint8_t[]){0xff, marker, length >> 8, length & 0xff}, 4);
    memcpy(segment + 4, body, body_size);
    const char *bytes = read_file(path, &size);
    write_spliced(path, bytes, size, 2, segment, length + 2);
}

/* It lies on its side, is in linear light, and is large enough for a shortcut. */
static void make_awkward_jpeg(const char *path) {
    static const char exif[] =
        "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0";
    enum { PROFILE_AT = sizeof "ICC_PROFILE" + 2 };
    char icc[2048] = "ICC_PROFILE\0\1\1";
    cmsUInt32Number size = sizeof icc - PROFILE_AT;
    cmsToneCurve *line = cmsBuildGamma(NULL, 1);
    cmsHPROFILE profile = cmsCreateRGBProfile(
        cmsD50_xyY(), &(cmsCIExyYTRIPLE){{0.64, 0.33, 1}, {0.3, 0.6, 1}, {0.15, 0.06, 1}},
        (cmsToneCurve *[]){line, line, line});
    ck_assert(cmsSaveProfileToMem(profile, icc + PROFILE_AT, &size));
    cmsCloseProfile(profile);
    cmsFreeToneCurve(line);
    make_jpeg(path, 203, 150);
    splice_segment(path, 0xe2, icc, PROFILE_AT + size);
    splice_segment(path, 0xe1, exif, sizeof exif);
}

static hbi_image made_with(const char *input, const char *flags) {
    assert_success(HBPREP("%s -o made.png %s", input, flags));
    return decoded("made.png");
}

static void assert_same_picture(hbi_image first, hbi_image second) {
    ASSERT_SIZE(first, second.width, second.height);
    ck_assert_int_eq(largest_difference(&first, &second), 0);
}

static const struct {
    const char *flags;
    hbi_preparation preparation;
} preparations[] = {
    {"", {0}},
    {"--resize 20", {.short_side = 20}},
    {"--resize 20x20", {.size = {20, 20}}},
    {"--resize 20 --crop 12x30", {.short_side = 20, .crop = {12, 30}}},
    {"--resize 21 --like pillow", {HBI_LIKE_PILLOW, .short_side = 21}},
    {"--crop 16 --like torchvision --resize 21",
     {HBI_LIKE_TORCHVISION, .short_side = 21, .crop = {16, 16}}},
};

START_TEST(sizes_and_likenesses_give_the_pixels_that_the_library_gives) {
    enter_temporary_folder();
    make_awkward_jpeg("a.jpg");
    assert_same_picture(made_with("a.jpg", preparations[_i].flags),
                        prepared("a.jpg", preparations[_i].preparation, NULL));
}
END_TEST

START_TEST(a_flag_asks_for_what_a_likeness_leaves_out) {
    static const char *const flags[] = {"--rotate", "--icc convert", "--shortcuts", "--filter box"};
    enter_temporary_folder();
    make_awkward_jpeg("a.jpg");
    hbi_options options = hbi_options_like(HBI_LIKE_PILLOW);
    options.no_rotate = _i != 0;
    options.profile = _i == 1 ? HBI_PROFILE_CONVERT : HBI_PROFILE_IGNORE;
    options.exact = _i != 2;
    options.filter = _i == 3 ? HBI_FILTER_BOX : HBI_FILTER_BICUBIC;
    hbi_preparation preparation = {HBI_LIKE_PILLOW, .size = {16, 16}};
    hbi_image expected = prepared("a.jpg", preparation, &options),
              plain = prepared("a.jpg", preparation, NULL);
    ck_assert_int_gt(largest_difference(&expected, &plain), 0);
    assert_same_picture(made_with("a.jpg", text_of("--resize 16x16 --like pillow %s", flags[_i])),
                        expected);
    assert_same_picture(made_with("a.jpg", text_of("%s --like pillow --resize 16x16", flags[_i])),
                        expected);
}
END_TEST

START_TEST(a_likeness_writes_png_unless_jpeg_is_asked_for) {
    static const char *const cases[][2] = {
        {"-o out", "a.png "},
        {"-o out/%s", "a.png "},
        {"-o out -q 85", "a.jpg "},
        {"-o out --format jpg", "a.jpg "},
        {"-o out/%s.jpg", "a.jpg "},
        {"-o out/b.webp -q 85", "b.webp "},
        {"-o s --to webdataset; mkdir out; tar -xf s/*.tar -C out", "000000000.png "},
    };
    enter_temporary_folder();
    make_jpeg("a.jpg", 8, 8);
    assert_success(HBPREP("a.jpg --like torchvision %s", cases[_i][0]));
    ck_assert_str_eq(files_in("out"), cases[_i][1]);
}
END_TEST

START_TEST(exact_takes_no_shortcut) {
    enter_temporary_folder();
    make_jpeg("a.jpg", 200, 150);
    hbi_options options = hbi_default_options();
    options.exact = true;
    hbi_image exact = made_with("a.jpg", "--resize 16 --exact"),
              quick = made_with("a.jpg", "--resize 16");
    assert_same_picture(exact, prepared("a.jpg", (hbi_preparation){.short_side = 16}, &options));
    ck_assert_int_gt(largest_difference(&exact, &quick), 0);
}
END_TEST

START_TEST(the_release_of_pillow_orders_the_passes) {
    enter_temporary_folder();
    make_png("tall.png", 8, 900);
    hbi_image old = made_with("tall.png", "--resize 5x40 --like pillow --pillow 12.1"),
              usual = made_with("tall.png", "--resize 5x40 --like pillow");
    assert_same_picture(
        old, prepared("tall.png", (hbi_preparation){HBI_LIKE_PILLOW, 1201, .size = {5, 40}}, NULL));
    ck_assert_int_gt(largest_difference(&old, &usual), 0);
}
END_TEST

START_TEST(each_picture_takes_the_nearest_bucket) {
    static const char *const cases[][3] = {
        {"--buckets 16x16,24x8 --buckets 10x20", "16 10 24 24 ", "16 20 8 8 "},
        {"--bucket-area 16 --bucket-step 4", "16 12 32 32 ", "16 20 8 8 "},
        {"--bucket-area 128", "128 64 256 256 ", "128 256 64 64 "},
    };
    enter_temporary_folder();
    make_png("in/a.png", 50, 52);
    make_png("in/b.png", 30, 62);
    make_png("in/c.png", 90, 30);
    make_png("in/d.png", 200, 20);
    assert_success(HBPREP("in -o out --manifest m %s", cases[_i][0]));
    ck_assert_str_eq(column_of("m", "width"), cases[_i][1]);
    ck_assert_str_eq(column_of("m", "height"), cases[_i][2]);
}
END_TEST

static void make_indexed_mask(const char *path) {
    png_color palette[256] = {[3] = {200, 0, 0}, [250] = {0, 0, 200}};
    hbi_image indices = flat_picture(8, 8, 1, 3);
    for (int y = 0; y < 8; y++)
        memset(pixel_at(&indices, 4, y), 250, 4);
    save_png_as(path, &indices, (png_form){PNG_COLOR_TYPE_PALETTE, 8, .palette = palette});
}

START_TEST(a_mask_keeps_its_indices_and_its_palette) {
    enter_temporary_folder();
    make_indexed_mask("in/a.png");
    make_png("in/colour.png", 8, 8);
    assert_says(HBPREP("in -o array --mask --resize 4x1 --to npy"), 1,
                "colour.png: the mask is in colour");
    stored_array array = array_in("array/images.npy");
    ck_assert_str_eq(array.description, "u1 1 1 4");
    ck_assert_mem_eq(array.elements, "\3\3\xfa\xfa", 4);

    assert_success(HBPREP("in -o shards --mask --resize 4x1 --to webdataset"));
    output_of("tar -xf shards/00000.tar && \"$0\" 000000000.png --mask -o again.npy");
    ck_assert_mem_eq(array_in("again.npy").elements, "\3\3\xfa\xfa", 4);
    ck_assert_mem_eq(decoded("000000000.png").pixels, "\xc8\0\0", 3);
}
END_TEST

START_TEST(a_deep_mask_stays_deep) {
    enter_temporary_folder();
    hbi_image flat = flat_picture(4, 2, 1, 100), deep = deepened(&flat);
    save_png_as("a.png", &deep, (png_form){PNG_COLOR_TYPE_GRAY, 16});
    assert_success(HBPREP("a.png -o out --mask --format npy"));
    ck_assert_str_eq(array_in("out/a.npy").description, "u2 2 4");
    ck_assert_mem_eq(array_in("out/a.npy").elements, deep.pixels, 8);
    assert_says(HBPREP("a.png -o array --mask --crop 2 --to npy"), 1, "16 bits deep");
}
END_TEST

START_TEST(floats_are_normalised_with_channels_first) {
    static const struct {
        const char *flags, *path, *description;
        hbi_normalisation levels;
    } cases[] = {
        {"--float", "out/a.npy", "f4 3 4 6", {{0, 0, 0}, {1, 1, 1}}},
        {"--mean .5 --std .25,.5,2 --to npy",
         "out/images.npy",
         "f4 1 3 4 6",
         {{.5f, .5f, .5f}, {.25f, .5f, 2}}},
        {"--mean -1,0,1 --to webdataset && tar -xf out/00000.tar",
         "000000000.npy",
         "f4 3 4 6",
         {{-1, 0, 1}, {1, 1, 1}}},
    };
    enter_temporary_folder();
    make_png("a.png", 6, 4);
    assert_success(HBPREP("a.png -o out --crop 6x4 %s", cases[_i].flags));
    stored_array array = array_in(cases[_i].path);
    ck_assert_str_eq(array.description, cases[_i].description);
    hbi_image picture = decoded("a.png");
    const hbi_normalisation *levels = &cases[_i].levels;
    for (int i = 0; i < 3 * 24; i++) {
        int c = i / 24;
        float level = pixel_at(&picture, i % 6, i / 6 % 4)[c] / 255.0f;
        ck_assert_float_eq_tol(((const float *)array.elements)[i],
                               (level - levels->mean[c]) / levels->deviation[c], 1e-5);
    }
}
END_TEST

static const char *const misuses[][2] = {
    {"--resize 0", "--resize takes N or WxH"},
    {"--crop 4x", "--crop takes N or WxH"},
    {"--buckets 4x4,,8x2", "--buckets takes N or WxH"},
    {"--buckets 4x4 --crop 4", "buckets set the size"},
    {"--buckets 4x4 --bucket-area 64", "either --buckets or --bucket-area"},
    {"--bucket-step 8", "needs --bucket-area"},
    {"--bucket-area 32", "give a smaller --bucket-step"},
    {"--like opencv", "--like takes pillow, torchvision or transformers"},
    {"--pillow 12", "--pillow needs --like"},
    {"--rotate --no-rotate", "either --rotate or --no-rotate"},
    {"--shortcuts --exact", "either --shortcuts or --exact"},
    {"--mask --float", "cannot be float"},
    {"--mask --filter box", "no other --filter"},
    {"--mask --format jpg", "only png and npy"},
    {"--float --format png", "only npy holds floats"},
    {"--mean 0,1", "--mean takes one number or three"},
    {"--mean 0,1,0,1", "--mean takes one number or three"},
    {"--mean 123.7,116.3,103.5", "from -1 to 1"},
    {"--std 0", "above 0"},
    {"--std 58.4,57.1,57.4", "divide levels by 255"},
    {"--to parquet", "--to takes files, webdataset or npy"},
    {"--to npy --resize 8", "needs one size for all"},
    {"--to npy --crop 8 --format png", "no other --format"},
    {"--shard-size 5", "needs --to webdataset"},
    {"--companions png", "--companions cannot name png"},
    {"--companions txt,,json", "--companions takes extensions"},
    {"--part 2/2", "--part takes I/N"},
    {"--part 1", "--part takes I/N"},
};

START_TEST(bad_usage_is_named_and_writes_nothing) {
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    for (size_t i = 0; i < HBC_COUNT(misuses); i++)
        assert_says(HBPREP("a.png -o out %s", misuses[i][0]), 2, misuses[i][1]);
    assert_says(HBPREP("a.png -o out.npy --crop 4 --to npy"), 2, "-o must be a folder");
    assert_says(HBPREP("a.png -o out.tar --to webdataset"), 2, "-o must be a folder");
    assert_says(HBPREP("a.png -o out.tar"), 2, "tar");
    ck_assert_str_eq(files_in("."), "a.png ");
}
END_TEST

START_TEST(an_option_that_has_no_effect_is_named) {
    static const char *const cases[][2] = {
        {"--filter box --crop 4", "--filter does not apply"},
        {"--like pillow --shortcuts", "--shortcuts does not apply"},
        {"--mask --resize 4 --shortcuts", "--shortcuts does not apply"},
        {"--like pillow --background white", "--background does not apply"},
        {"--mask --icc convert", "--icc does not apply"},
    };
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    assert_says(HBPREP("a.png -o out %s", cases[_i][0]), 0, cases[_i][1]);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_option_that_has_no_effect_is_named, 0, 5);
    tcase_add_loop_test(tests, sizes_and_likenesses_give_the_pixels_that_the_library_gives, 0,
                        HBC_COUNT(preparations));
    tcase_add_loop_test(tests, a_flag_asks_for_what_a_likeness_leaves_out, 0, 4);
    tcase_add_loop_test(tests, a_likeness_writes_png_unless_jpeg_is_asked_for, 0, 7);
    tcase_add_test(tests, exact_takes_no_shortcut);
    tcase_add_test(tests, the_release_of_pillow_orders_the_passes);
    tcase_add_loop_test(tests, each_picture_takes_the_nearest_bucket, 0, 3);
    tcase_add_test(tests, a_mask_keeps_its_indices_and_its_palette);
    tcase_add_test(tests, a_deep_mask_stays_deep);
    tcase_add_loop_test(tests, floats_are_normalised_with_channels_first, 0, 3);
    tcase_add_test(tests, bad_usage_is_named_and_writes_nothing);
}
