/* --masks, and the padding of masks. */
#include "prep_harness.h"

#define ARRAYS "--masks masks --crop 30 --to npy"

static void make_pair(const char *image, const char *mask) {
    make_png(image, 40, 20);
    make_mask(mask, 40, 20);
}

static const char *const layouts[][3] = {
    {"voc/JPEGImages/a.png", "voc/Class/a.png", "voc/JPEGImages --masks voc/Class"},
    {"voc/JPEGImages/a.png", "voc/Class/a.png", "voc --masks ./voc/Class/"},
    {"ade/images/training/a.png", "ade/annotations/training/a.png",
     "ade/images --masks ade/annotations"},
    {"images/training/a.png", "masks/training/a.png", "images/training/a.png --masks masks"},
    {"images/cat/a.b.png", "masks/a.b.png", "images --masks masks"},
    {"both/a.jpg", "both/a.png", "both --masks both"},
    {"zipped/a.png", "masks/a.png", "a.zip --masks masks"},
};

START_TEST(masks_are_found_in_the_usual_layouts) {
    enter_temporary_folder();
    make_pair(layouts[_i][0], layouts[_i][1]);
    output_of("test ! -d zipped || python3 -m zipfile -c a.zip zipped");
    assert_says(HBPREP("%s -o out --to webdataset --resize 10", layouts[_i][2]), 0,
                "1 done, 0 failed;");
    output_of("tar -xf out/00000.tar 000000000.jpg 000000000.seg.png");
    ck_assert_str_eq(levels_in("000000000.seg.png", false), "20x10: 3 at 0 250 at 10");
}
END_TEST

static const char *const paddings[][3] = {
    {"in --masks masks", "out/a.seg.png", "8x8: 255 at 0 3 at 2 255 at 6"},
    {"in --masks masks --ignore-index 0", "out/a.seg.png", "8x8: 0 at 0 3 at 2 0 at 6"},
    {"in --masks masks", "out/a.depth.png", "8x8: 0 at 0 3 at 2 0 at 6"},
    {"in --masks masks", "out/a.mask.png", "8x8: 0 at 0 3 at 2 0 at 6"},
    {"in", "out/a.mask.png", "8x8: 0 at 0 3 at 2 0 at 6"},
    {"in --ignore-index 9", "out/a.mask.png", "8x8: 9 at 0 3 at 2 9 at 6"},
    {"masks --mask", "out/a.png", "8x8: 0 at 0 3 at 2 0 at 6"},
    {"masks --mask --ignore-index 9", "out/a.png", "8x8: 9 at 0 3 at 2 9 at 6"},
};

START_TEST(masks_are_padded_with_the_ignore_index) {
    enter_temporary_folder();
    make_pair("in/a.png", "masks/a.png");
    output_of("cp masks/a.png in/a.depth.png; cp masks/a.png in/a.mask.png");
    assert_success(HBPREP("%s -o out --resize 8 --fit pad", paddings[_i][0]));
    ck_assert_str_eq(levels_in(paddings[_i][1], true), paddings[_i][2]);
}
END_TEST

START_TEST(a_letterbox_warns_of_padding_with_0) {
    enter_temporary_folder();
    make_pair("in/a.png", "in/a.seg.png");
    assert_says(HBPREP("in -o out --resize 8 --fit pad"), 0, "masks are padded with 0");
    assert_says(HBPREP("in/a.seg.png --mask -o b --resize 8 --fit pad"), 0, "padded with 0");
}
END_TEST

static const struct {
    int channels;
    uint8_t values[3]; /* beside 0 */
    bool are_class_numbers;
} mask_kinds[] = {
    {1, {1, 20, 255}, true}, {1, {150}, true},    {1, {255}},
    {1, {128, 255}},         {1, {16, 191, 255}}, {3, {1}},
};

/* Only the last of the masks is not blank. */
START_TEST(only_class_numbers_are_padded_with_255_unasked) {
    enter_temporary_folder();
    hbi_image mask = flat_picture(8, 4, mask_kinds[_i].channels, 0);
    make_png("in/99.png", 8, 4);
    save_png("masks/99.png", &mask);
    output_of("for i in $(seq 20); do ln in/99.png in/$i.png; cp masks/99.png masks/$i.png; done");
    memcpy(mask.pixels, mask_kinds[_i].values, sizeof mask_kinds[_i].values);
    save_png("masks/99.png", &mask);
    const char *run = "in --masks masks -o out --resize 8";
    if (mask_kinds[_i].are_class_numbers)
        assert_success(HBPREP("%s --fit pad", run));
    else
        assert_says(HBPREP("%s --fit pad", run), 2, "give --ignore-index 0");
    assert_success(HBPREP("%s --fit pad --ignore-index 255", run));
    assert_success(HBPREP("%s --crop 8", run));
}
END_TEST

static const char *const faults[][2] = {
    {"rm masks/b.png", "in/b.png: it has no mask in masks"},
    {"cp square.png masks/b.png", "its mask masks/b.png: it is 20 x 20, but the image is 40 x 20"},
    {"echo text >masks/b.png", "its mask masks/b.png: "},
    {"cp masks/b.png in/b.seg.png", "it has a seg.png of its own"},
    {"mkdir in/x; cp in/b.png in/x", "the mask masks/b.png has the name of in/x/b.png too"},
};

START_TEST(an_image_without_its_own_mask_fails) {
    enter_temporary_folder();
    make_pair("in/a.png", "masks/a.png");
    make_pair("in/b.png", "masks/b.png");
    make_mask("square.png", 20, 20);
    output_of(faults[_i][0]);
    assert_says(HBPREP("in --masks masks -o out --resize 8x8"), 1, faults[_i][1]);
    ck_assert_str_eq(files_in("out"), "a.png a.seg.png ");
}
END_TEST

static const char *const misuses[][2] = {
    {"in -o out --masks city", "they are named like a.png, and the masks like a_labelIds.png"},
    {"in -o out --masks in/a.png", "--masks takes a folder"},
    {"in -o out --masks missing", "--masks takes a folder"},
    {"in -o masks --masks masks --overwrite", "the outputs would go among the masks"},
    {"in -o out --masks masks --mask", "give either --masks"},
    {"in -o out " ARRAYS " --ignore-index 256", "cannot be over 255"},
};

START_TEST(bad_usage_is_named) {
    enter_temporary_folder();
    make_pair("in/a.png", "masks/a.png");
    make_mask("city/a_labelIds.png", 40, 20);
    assert_says(HBPREP("%s", misuses[_i][0]), 2, misuses[_i][1]);
    ck_assert(!file_exists("out"));
}
END_TEST

START_TEST(an_image_with_a_mask_is_not_replaced_in_place) {
    enter_temporary_folder();
    make_pair("in/a.png", "masks/a.png");
    assert_says(HBPREP("in -o in --masks masks --crop 8 --overwrite"), 1, "would no longer fit");
    assert_picture("in/a.png", HBI_FORMAT_PNG, 40, 20);
}
END_TEST

/* Each image and its mask are flat, at the level of their number. 3 has a bad image, 5 no mask and
 * 7 a mask in colour. */
static void make_numbered_pairs(void) {
    enter_temporary_folder();
    for (int i = 0; i < 12; i++) {
        hbi_image image = flat_picture(30, 30, 3, i), mask = flat_picture(30, 30, 1, i);
        save_png(text_of("in/%d.png", i), &image);
        save_png(text_of("masks/%d.png", i), i == 7 ? &image : &mask);
    }
    output_of("truncate -s -20 in/3.png; rm masks/5.png");
}

/* Returns the count of rows. */
static size_t assert_in_step(const char *suffix) {
    stored_array images = array_in(text_of("out/images%s.npy", suffix)),
                 masks = array_in(text_of("out/masks%s.npy", suffix));
    ck_assert_str_eq(images.description, text_of("%s 3", masks.description));
    size_t same = 0;
    while (same < masks.size && images.elements[3 * same] == masks.elements[same])
        same++;
    ck_assert_uint_eq(same, masks.size);
    return masks.size / 30 / 30;
}

START_TEST(rows_stay_in_step_through_failures_stops_and_new_seeds) {
    make_numbered_pairs();
    assert_says(HBPREP("in -o out " ARRAYS " --shuffle 1 -j3"), 1, "9 done, 3 failed");
    ck_assert_uint_eq(assert_in_step(""), 9);
    ck_assert_ptr_null(strstr(read_file("out/manifest.jsonl", NULL), "companions"));
    const char *run = "\"$0\" in -o out " ARRAYS " --shuffle 2 -j3";
    assert_says(script_with_hbprep(text_of("ulimit -f 30; %s", run)), 1, "File too large");
    ck_assert_uint_eq(assert_in_step(""), 9);
    assert_says(script_with_hbprep(text_of("%s --resume", run)), 1, "by an earlier run");
    ck_assert_uint_eq(assert_in_step(""), 9);
    script_with_hbprep(text_of("mv out resumed; %s", run));
    output_of("diff -r -x " JOURNAL
              " resumed out && cp masks/4.png masks/5.png && cp in/4.png in/5.png");
    assert_says(script_with_hbprep(text_of("%s --resume", run)), 1, "10 done");
    ck_assert_uint_eq(assert_in_step(""), 10);
}
END_TEST

/* The new classes are too long to write, which stops the run just after images.npy is replaced. */
START_TEST(no_old_array_outlasts_its_images) {
    enter_temporary_folder();
    make_pair("in/a/a.png", "masks/a.png");
    const char *run = "\"$0\" in -o out --masks masks --crop 2 --to npy";
    assert_success(script_with_hbprep(run));
    output_of("for i in $(seq 40); do mkdir in/$(printf %0250d $i); done");
    assert_says(script_with_hbprep(text_of("ulimit -f 8; %s", run)), 1, "classes.txt");
    ck_assert_str_eq(output_of("ls out"), "classes.txt\nimages.npy\n");
    assert_says(script_with_hbprep(text_of("%s --resume", run)), 0, "");
    ck_assert_str_eq(labels_in("out/labels.npy"), "40 ");
}
END_TEST

START_TEST(each_part_has_its_own_masks) {
    make_numbered_pairs();
    script_with_hbprep("for part in $(seq 0 13); do \"$0\" in -o out " ARRAYS
                       " --shuffle 1 --part $part/14; done");
    size_t rows = 0;
    for (int i = 0; i < 14; i++)
        rows += assert_in_step(text_of("-%05d-of-00014", i));
    ck_assert_uint_eq(rows, 9);
}
END_TEST

START_TEST(old_masks_go_with_their_images_and_a_users_stay) {
    make_numbered_pairs();
    ASSERT_STATUS(HBPREP("in -o out " ARRAYS), 1);
    ASSERT_STATUS(HBPREP("in -o out --crop 30 --to npy"), 1);
    ck_assert_str_eq(files_in("out"), "images.npy labels.npy manifest.jsonl ");
    write_text("out/masks.npy", "mine");
    ASSERT_STATUS(HBPREP("in -o out --crop 30 --to npy"), 1);
    assert_says(HBPREP("in -o out " ARRAYS), 2, "out/masks.npy");
    ck_assert_str_eq(read_file("out/masks.npy", NULL), "mine");
    ASSERT_STATUS(HBPREP("in -o out --overwrite " ARRAYS), 1);
    ck_assert_uint_eq(assert_in_step(""), 9);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, masks_are_found_in_the_usual_layouts, 0, HBC_COUNT(layouts));
    tcase_add_loop_test(tests, masks_are_padded_with_the_ignore_index, 0, HBC_COUNT(paddings));
    tcase_add_test(tests, a_letterbox_warns_of_padding_with_0);
    tcase_add_loop_test(tests, only_class_numbers_are_padded_with_255_unasked, 0,
                        HBC_COUNT(mask_kinds));
    tcase_add_loop_test(tests, an_image_without_its_own_mask_fails, 0, HBC_COUNT(faults));
    tcase_add_loop_test(tests, bad_usage_is_named, 0, HBC_COUNT(misuses));
    tcase_add_test(tests, an_image_with_a_mask_is_not_replaced_in_place);
    tcase_add_test(tests, rows_stay_in_step_through_failures_stops_and_new_seeds);
    tcase_add_test(tests, no_old_array_outlasts_its_images);
    tcase_add_test(tests, each_part_has_its_own_masks);
    tcase_add_test(tests, old_masks_go_with_their_images_and_a_users_stay);
}
