/* No option is silently ignored, by a run or by --resume. */
#include "batch_harness.h"

static const char *const contradictions[][2] = {
    {"hbthumb in -o out --format jpg --format webp", "--format is given twice"},
    {"hbthumb in -o out -q 50 --quality 60", "--quality is given twice"},
    {"hbprep in -o out --crop 8 --crop 9", "--crop is given twice"},
    {"hbiir in -o out --gaussian 1 --gaussian 2", "--gaussian is given twice"},
    {"hbdenoise in -o out --sigma 1 --sigma 2", "--sigma is given twice"},
    {"hbdenoise in -o out --format jpg,webp", "only hbthumb takes a list"},
    {"hbprep in -o out/%s_%w.jpg", "-o has %w, which only hbthumb fills in"},
    {"hbthumb in -o out/%f.jpg", "-o has %f"},
    {"hbthumb in -o out/%03d.png", "-o has %03d"},
};

START_TEST(what_cannot_be_honoured_is_bad_usage) {
    enter_temporary_folder();
    make_pictures(1);
    ASSERT_CONTAINS(errors_of(SCRIPT("%s", contradictions[_i][0]), 2), contradictions[_i][1]);
    ck_assert(!file_exists("out"));
}
END_TEST

START_TEST(a_percent_sign_may_be_part_of_a_name) {
    enter_temporary_folder();
    make_pictures(1);
    assert_success(SCRIPT("mkdir 5%%wide && hbthumb in -o 5%%wide/caf%%e9_50%%_%%s.png -s 4 -s 5 "
                          "--icc keep --icc keep"));
    ck_assert(file_exists("5%wide/4/caf%e9_50%_0.png"));
}
END_TEST

START_TEST(an_option_that_does_not_apply_says_so) {
    enter_temporary_folder();
    make_pictures(2);
    ck_assert_str_eq(errors_of(SCRIPT("hbthumb in -o a --quiet -q 50 --keep-metadata"), 0), "");
    ck_assert_str_eq(
        errors_of(SCRIPT("hbthumb in -o b --quiet -q 50 --keep-metadata --format bmp"), 0),
        "hbthumb: -q does not apply, since no output is JPEG, WebP or AVIF\n"
        "hbthumb: --keep-metadata does not apply, since no output is JPEG, PNG, WebP or AVIF\n");
}
END_TEST

static const char *const idle_options[][2] = {
    {"--format png --progressive", "--progressive does not apply, since no output is JPEG"},
    {"--lossless", "--lossless does not apply, since no output is WebP or AVIF"},
    {"--format webp --lossless -q 9", "-q does not apply, since the outputs are lossless"},
    {"-q 9,webp=9", "-q webp=9 does not apply, since no output has that format"},
    {"--format tga --keep exif",
     "--keep does not apply, since no output is JPEG, PNG, WebP or AVIF"},
    {"--use-preview", "--use-preview does not apply, since no input is HEIC, AVIF or TIFF"},
    {"--background transparent --fit pad --format jpg",
     "--background transparent does not apply, since JPEG has no alpha"},
    {"--background transparent",
     "--background transparent does not apply, since it is for the padding of hbthumb --fit pad"},
};

START_TEST(an_idle_option_gets_one_warning) {
    enter_temporary_folder();
    make_pictures(2);
    ck_assert_str_eq(errors_of(SCRIPT("hbthumb in -o out --quiet %s", idle_options[_i][0]), 0),
                     text_of("hbthumb: %s\n", idle_options[_i][1]));
}
END_TEST

START_TEST(an_output_keeps_and_follows_the_time_of_its_input) {
    enter_temporary_folder();
    make_jpeg("in/a.jpg", 20, 20);
    static const char script[] = "touch -d @%s in/a.jpg && hbthumb in -o out --keep mtime %s && "
                                 "stat -c %%.1Y out/a.jpg";
    ck_assert_str_eq(SCRIPT(script, "1000.5", "").out, "1000.5\n");
    ck_assert_str_eq(SCRIPT(script, "1000.5", "").out, "1000.5\n");
    ck_assert_str_eq(SCRIPT(script, "2000.5", "--resume").out, "2000.5\n");
}
END_TEST

/* A command, its defaults typed out, and options that each change its work. */
static const struct {
    const char *command, *defaults, *changes[16];
} apps[] = {
    {"hbthumb",
     "-s 256x256 -q 85 --fit inside --filter lanczos3 --background '#fff' --icc convert "
     "--format jpeg",
     {"-s 9", "--fit pad", "--enlarge", "--filter box", "--exact", "--linear", "-q 84",
      "--background red", "--no-rotate", "--icc keep", "--keep-metadata", "-q jpg=84",
      "--progressive", "--keep copyright", "--keep mtime"}},
    {"hbthumb --fit pad --format webp",
     "--gravity centre --progressive -q jpg=9 --exclude x",
     {"--gravity north", "--focus 0.4,0.5", "--background transparent", "--lossless", "-q webp=9"}},
    {"hbprep",
     "--to files --filter lanczos3",
     {"--resize 9", "--resize 9x9", "--crop 9", "--buckets 8x8", "--bucket-area 64",
      "--like pillow --format jpg"}},
    {"hbprep --float",
     "--mean 0.0 --std 1,1,1",
     {"--mean 0.5", "--std 1,1,2", "--like torchvision"}},
    {"hbdenoise", "--schedule auto", {"--sigma 3", "--fast"}},
    {"hbfilter --general --preset box:3", "--down 1", {"--down 2", "--up 2"}},
};

static bool is_kept(const char *command, const char *options) {
    outcome result =
        SCRIPT("rm -rf out && cp -r first out && %s in -o out --resume %s", command, options);
    return strstr(errors_of(result, 0), "by an earlier run") != NULL;
}

START_TEST(resuming_goes_by_the_value_of_every_option) {
    enter_temporary_folder();
    make_jpeg("in/a.jpg", 20, 20);
    make_jpeg("in/b.jpg", 21, 20);
    assert_success(SCRIPT("%s in -o first", apps[_i].command));
    ck_assert(is_kept(apps[_i].command, apps[_i].defaults));
    for (const char *const *change = apps[_i].changes; *change; change++)
        ck_assert_msg(!is_kept(apps[_i].command, *change), "%s", *change);
}
END_TEST

START_TEST(names_cannot_drive_the_terminal) {
    enter_temporary_folder();
    const char *name = "\033[2J\xc2\x9b\xe2\x80\xae\xe2\x80\xac\x9b\xc3\xa9",
               *shown = "\\x1b[2J\\u009b\\u202e\\u202c\\x9b\xc3\xa9";
    ASSERT_CONTAINS(errors_of(HBTHUMB(name, "-o", "out"), 1), shown);
    ASSERT_CONTAINS(errors_of(HBTHUMB("--from-list", name, "-o", "out"), 2), shown);
    outcome result =
        HBTHUMB("\x7f\xc2\x9b\xe2\x80\xae\xe2\x80\xac", "-o", "out", "--manifest", "-");
    ASSERT_CONTAINS(result.out, "{\"input\":\"\\u007f\\u009b\\u202e\\u202c\"");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, what_cannot_be_honoured_is_bad_usage, 0, HBC_COUNT(contradictions));
    tcase_add_test(tests, a_percent_sign_may_be_part_of_a_name);
    tcase_add_test(tests, an_option_that_does_not_apply_says_so);
    tcase_add_loop_test(tests, an_idle_option_gets_one_warning, 0, HBC_COUNT(idle_options));
    tcase_add_test(tests, an_output_keeps_and_follows_the_time_of_its_input);
    tcase_add_loop_test(tests, resuming_goes_by_the_value_of_every_option, 0, HBC_COUNT(apps));
    tcase_add_test(tests, names_cannot_drive_the_terminal);
}
