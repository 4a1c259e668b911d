/* Samples of several pictures, such as a photo and its mask. */
#include "prep_harness.h"

#define SMALL "--resize 10 --crop 8x6"

static void make_sample(void) {
    enter_temporary_folder();
    make_jpeg("in/s0.jpg", 40, 20);
    make_mask("in/s0.seg.png", 40, 20);
    make_jpeg("in/s0.right.jpg", 40, 20);
    write_text("in/s0.txt", "one");
}

START_TEST(further_pictures_keep_their_field_and_format) {
    make_sample();
    const char *input = _i == 0 ? "in --companions txt,seg.png,right.jpg" : "in.tar";
    output_of("tar -cf in.tar -C in s0.seg.png s0.txt s0.jpg s0.right.jpg");
    assert_success(HBPREP("%s -o shards --to webdataset --format webp " SMALL, input));
    ck_assert_str_eq(members_of("shards/00000.tar"),
                     "000000000.right.jpg 000000000.seg.png 000000000.txt 000000000.webp ");
    assert_success(HBPREP("%s -o files " SMALL " && tar -xf shards/00000.tar", input));
    ck_assert_str_eq(levels_in("files/s0.seg.png", false), "8x6: 3 at 0 250 at 4");
    ck_assert(same_bytes("files/s0.seg.png", "000000000.seg.png"));
    ck_assert(same_bytes("files/s0.right.jpg", "files/s0.jpg"));
    assert_success(HBPREP("%s -o files --resume " SMALL, input));
    ck_assert(same_bytes("files/s0.seg.png", "000000000.seg.png"));

    const char *hex = output_of("od -An -v -tx1 files/s0.seg.png | tr -d ' \n'");
    for (int run = 0; run < 2; run++) {
        assert_success(HBPREP("%s -o array --to npy --resume " SMALL, input));
        ck_assert_str_eq(array_in("array/images.npy").description, "u1 1 6 8 3");
        ck_assert(strstr(column_of("array/manifest.jsonl", "companions_hex"), hex));
    }
}
END_TEST

START_TEST(a_smaller_mask_is_cropped_at_the_same_place) {
    make_sample();
    make_mask("in/s0.seg.png", 10, 5);
    assert_success(HBPREP("in -o out --crop 30x10"));
    ck_assert_str_eq(levels_in("out/s0.seg.png", false), "30x10: 3 at 0 250 at 15");
    make_mask("in/s0.seg.png", 10, 10);
    assert_says(HBPREP("in -o other --crop 4"), 1,
                "its seg.png: it is 10 x 10 and the first picture is 40 x 20");
}
END_TEST

static void make_turned_sample(char orientation) {
    enum { ORIENTATION_AT = 29 };
    char exif[] = "\xff\xe1\0\x22"
                  "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x01\0\0\0\0\0";
    exif[ORIENTATION_AT] = orientation;
    make_sample();
    size_t size = 0;
    const char *jpeg = read_file("in/s0.jpg", &size);
    write_spliced("in/s0.jpg", jpeg, size, 2, exif, sizeof exif);
}

START_TEST(a_mask_whose_sides_cannot_show_how_it_lies_gets_a_note) {
    make_turned_sample(_i ? 3 : 6);
    assert_success(HBPREP("in -o out --manifest rows.jsonl"));
    ck_assert_int_eq(strstr(read_file("rows.jsonl", NULL), "drawn upright") != NULL, _i);
}
END_TEST

START_TEST(a_mask_is_turned_with_its_photo) {
    make_turned_sample(6);
    make_mask("in/s0.upright.png", 20, 40);
    assert_success(HBPREP("in -o out --resize 10"));
    assert_picture("out/s0.jpg", HBI_FORMAT_JPEG, 10, 20);
    ck_assert_str_eq(levels_in("out/s0.seg.png", true), "10x20: 3 at 0 250 at 10");
    ck_assert_str_eq(levels_in("out/s0.upright.png", false), "10x20: 3 at 0 250 at 5");
}
END_TEST

START_TEST(a_tar_is_grouped_as_webdataset_reads_it) {
    make_sample();
    output_of("cd in; cp s0.jpg s1.jpg; cp s0.seg.png s1.png; cp s0.jpg s2.rgb.jpg; "
              "cp s0.seg.png s2.depth.png; echo 1 >s2.cls; tar -cf ../in.tar s1* s2*");
    assert_success(HBPREP("in.tar -o shards --to webdataset"));
    ck_assert_str_eq(members_of("shards/00000.tar"),
                     "000000000.jpg 000000000.png 000000001.cls 000000001.depth.png "
                     "000000001.rgb.jpg ");
    assert_success(HBPREP("in.tar -o files"));
    ck_assert_str_eq(files_in("files"), "s1.jpg s1.png s2.cls s2.depth.png s2.rgb.jpg ");
}
END_TEST

START_TEST(ordinary_dotted_names_stay_samples_of_their_own) {
    enter_temporary_folder();
    make_jpeg("in/cat.jpg", 8, 8);
    output_of(
        "cd in; for name in cat.0 cat.1 img.001 img.002 St.Louis St.Paul a.rf.e3b0 a.rf.f2c1; "
        "do cp cat.jpg $name.jpg; done; tar -cf ../in.tar *");
    assert_says(HBPREP("in in.tar -o out --to webdataset"), 0, "18 done, 0 failed");
}
END_TEST

START_TEST(a_further_picture_goes_along_only_if_it_is_an_input_or_asked_for) {
    make_sample();
    assert_success(HBPREP("in/s0.jpg -o photo && \"$0\" in/s0.seg.png -o mask --mask"));
    ck_assert_str_eq(files_in("photo"), "s0.jpg s0.txt ");
    ck_assert_str_eq(files_in("mask"), "s0.seg.png ");
    assert_success(HBPREP("in/s0.jpg -o both --companions seg.png"));
    ck_assert_str_eq(files_in("both"), "s0.jpg s0.seg.png ");
}
END_TEST

START_TEST(no_further_picture_is_replaced_in_place) {
    make_sample();
    output_of("rm in/s0.right.jpg; cp -r in before");
    assert_says(HBPREP("in -o in --overwrite " SMALL), 1, "it would be replaced");
    output_of("diff -r -x " JOURNAL " before in");
}
END_TEST

START_TEST(folders_in_a_webdatasets_keys_do_not_split_its_samples) {
    make_sample();
    output_of("mkdir A B; for key in A/1 A/2 B/3; do cp in/s0.jpg $key.jpg; "
              "cp in/s0.seg.png $key.png; done; printf 5 | tee A/1.cls >A/2.cls; "
              "tar --sort=name -cf in.tar A B");
    assert_success(HBPREP("in.tar -o out --to webdataset"));
    ck_assert_str_eq(members_of("out/00000.tar"),
                     "000000000.cls 000000000.jpg 000000000.png 000000001.cls 000000001.jpg "
                     "000000001.png 000000002.jpg 000000002.png ");
}
END_TEST

START_TEST(a_picture_with_its_own_caption_or_label_is_a_sample) {
    static const char *const descriptions[] = {
        "echo one >john.doe.txt; echo two >john.roe.caption",
        "echo 1 >john.doe.jpg.cls; echo 2 >john.roe.png.cls",
        "printf 'file_name,text\\njohn.doe.jpg,one\\njohn.roe.png,two' >metadata.csv",
    };
    enter_temporary_folder();
    make_jpeg("in/john.doe.jpg", 8, 8);
    make_png("in/john.roe.png", 8, 8);
    output_of(text_of("cd in; %s; tar -cf ../two.tar *; cp john.doe.jpg john.jpg; "
                      "tar -cf ../three.tar *",
                      descriptions[_i]));
    assert_says(HBPREP("two.tar -o two"), 0, "2 done, 0 failed;");
    assert_says(HBPREP("three.tar in -o six --to webdataset"), 0, "6 done, 0 failed;");
}
END_TEST

START_TEST(augmented_copies_in_class_folders_are_samples) {
    enter_temporary_folder();
    make_jpeg("in/cat/a.jpg", 8, 8);
    make_png("in/dog/b.png", 8, 8);
    output_of("cd in; cp cat/a.jpg cat/a.flip.jpg; cp cat/a.jpg cat/a.rot90.jpg; "
              "for name in dog/b.aug1 dog/b.mask cat/a.normal; do cp dog/b.png $name.png; done; "
              "tar --sort=name -cf ../in.tar *");
    assert_says(HBPREP("%s -o out --crop 4 --to npy", _i == 0 ? "in" : "in.tar"), 0,
                "5 done, 0 failed; 0 with captions, 5 with labels; 2 further pictures");
    ck_assert_str_eq(labels_in("out/labels.npy"), "0 0 0 1 1 ");
}
END_TEST

START_TEST(a_stereo_pair_in_a_tars_class_folders_is_one_sample) {
    enter_temporary_folder();
    make_jpeg("A/1.left.jpg", 8, 8);
    output_of("mkdir B; for name in A/1.right B/2 B/2.right; do cp A/1.left.jpg $name.jpg; done; "
              "tar -cf in.tar A B");
    assert_says(HBPREP("in.tar -o out"), 0, "2 with labels; 2 further pictures");
}
END_TEST

START_TEST(the_companions_option_says_which_pictures_go_along) {
    make_sample();
    make_png("in/s0.flip.png", 40, 20);
    outcome result = HBPREP("in -o out --to webdataset --companions right.jpg");
    assert_says(result, 0, "does not name are passed over, such as in/s0.seg.png");
    ck_assert_str_eq(members_of("out/00000.tar"),
                     "000000000.jpg 000000001.jpg 000000001.right.jpg ");
}
END_TEST

START_TEST(a_colour_png_that_is_named_as_a_mask_keeps_its_colours) {
    static const uint8_t sides[2][4] = {{200, 0, 30, 255}, {10, 90, 250, 0}},
                         white[] = {255, 255, 255};
    int channels = _i;
    make_sample();
    hbi_image mask = flat_picture(40, 20, channels, 0);
    for (int i = 0; i < 40 * 20; i++)
        memcpy(pixel_at(&mask, i % 40, i / 40), sides[i % 40 >= 20], channels);
    save_png("in/s0.seg.png", &mask);
    assert_success(HBPREP("in -o out " SMALL));
    hbi_image made = decoded("out/s0.seg.png");
    ck_assert_int_eq(made.channels, 3);
    for (int x = 0; x < 8; x++)
        ck_assert_mem_eq(pixel_at(&made, x, 3), x >= 4 && channels == 4 ? white : sides[x >= 4], 3);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, folders_in_a_webdatasets_keys_do_not_split_its_samples);
    tcase_add_loop_test(tests, a_picture_with_its_own_caption_or_label_is_a_sample, 0, 3);
    tcase_add_loop_test(tests, augmented_copies_in_class_folders_are_samples, 0, 2);
    tcase_add_test(tests, a_stereo_pair_in_a_tars_class_folders_is_one_sample);
    tcase_add_test(tests, the_companions_option_says_which_pictures_go_along);
    tcase_add_loop_test(tests, a_colour_png_that_is_named_as_a_mask_keeps_its_colours, 3, 5);
    tcase_add_loop_test(tests, further_pictures_keep_their_field_and_format, 0, 2);
    tcase_add_test(tests, a_smaller_mask_is_cropped_at_the_same_place);
    tcase_add_test(tests, a_mask_is_turned_with_its_photo);
    tcase_add_loop_test(tests, a_mask_whose_sides_cannot_show_how_it_lies_gets_a_note, 0, 2);
    tcase_add_test(tests, a_tar_is_grouped_as_webdataset_reads_it);
    tcase_add_test(tests, ordinary_dotted_names_stay_samples_of_their_own);
    tcase_add_test(tests, a_further_picture_goes_along_only_if_it_is_an_input_or_asked_for);
    tcase_add_test(tests, no_further_picture_is_replaced_in_place);
}
