/* Every option, and bad usage. */
#include "harness.h"
#include "reference_resize.h"

#include <stdlib.h>

enum { MAX_WORDS = 16 };

/* Runs hbthumb on words that have spaces between them. */
static outcome run_words(const char *line) {
    const char *arguments[MAX_WORDS] = {APP_PATH("hbthumb")};
    char *rest = text_of("%s", line);
    for (size_t i = 1; rest && i + 1 < HBC_COUNT(arguments); i++)
        arguments[i] = strsep(&rest, " ");
    ck_assert_ptr_null(rest);
    return run_program(arguments, NULL);
}

static const struct {
    const char *options;
    int width, height;
} sizes[] = {
    {"--quiet", 256, 171},
    {"-s 60", 60, 40},
    {"--size=100x20", 30, 20},
    {"-s 90x", 90, 60},
    {"-sx50", 75, 50},
    {"-s 600", 300, 200},
    {"-s 600 --enlarge", 600, 400},
    {"-s 600<", 600, 400},
    {"-s 60<", 300, 200},
    {"--enlarge -s 600>", 300, 200},
    {"-s 10x400!", 10, 400},
    {"-s 50 --fit inside", 50, 33},
    {"-s 50 --fit stretch", 50, 50},
    {"-s 40x70 --fit cover", 40, 70},
    {"--fit pad -s 40x70", 40, 70},
};

START_TEST(options_set_the_size) {
    enter_temporary_folder();
    make_png("in.png", 300, 200);
    ck_assert_str_eq(errors_of(run_words(text_of("in.png -o out.png %s", sizes[_i].options)), 0),
                     "");
    assert_picture("out.png", HBI_FORMAT_PNG, sizes[_i].width, sizes[_i].height);
}
END_TEST

START_TEST(each_fit_is_the_one_named) {
    static const char *const names[] = {"inside", "cover", "pad", "stretch"};
    enter_temporary_folder();
    make_png("in.png", 90, 40);
    assert_success(HBTHUMB("in.png", "-o", "out.png", "-s", "30", "--fit", names[_i]));
    hbi_image made = decoded("out.png"), expected = thumbnail_of("in.png", box_of("30", _i), NULL);
    ck_assert_int_eq(largest_difference(&made, &expected), 0);
}
END_TEST

START_TEST(each_filter_is_the_one_named) {
    static const char *const names[] = {"lanczos3", "bicubic", "bilinear", "box", "nearest"};
    enter_temporary_folder();
    make_png("in.png", 200, 150);
    assert_success(HBTHUMB("in.png", "-o", "out.png", "-s", "64", "--filter", names[_i]));
    hbi_image in = decoded("in.png"), out = decoded("out.png");
    for (int filter = 0; filter < (int)HBC_COUNT(names); filter++) {
        double *exact = free_after_test(reference_resize_whole(&in, 64, 48, filter));
        ck_assert_int_eq(reference_max_error(&out, exact) < 1.2, filter == _i);
    }
}
END_TEST

START_TEST(exact_gives_the_pixels_of_a_full_decoding) {
    enter_temporary_folder();
    make_jpeg("in.jpg", 400, 300);
    hbi_image full = load_with_libjpeg("in.jpg");
    save_png("full.png", &full);
    assert_success(HBTHUMB("full.png", "-s", "40", "-o", "expected.png"));
    assert_success(HBTHUMB("in.jpg", "-s", "40", "-o", "exact.png", "--exact"));
    assert_success(HBTHUMB("in.jpg", "-s", "40", "-o", "quick.png"));
    ck_assert(same_bytes("exact.png", "expected.png"));
    ck_assert(!same_bytes("quick.png", "expected.png"));
}
END_TEST

START_TEST(the_background_fills_padding_and_transparency) {
    enter_temporary_folder();
    hbi_image clear = flat_picture(20, 10, 4, 0);
    save_png("in.png", &clear);
    assert_success(
        HBTHUMB("in.png", "-o", "pad.png", "-s", "20", "--fit", "pad", "--background", "#102030"));
    hbi_image padded = decoded("pad.png");
    ck_assert_mem_eq(pixel_at(&padded, 10, 0), "\x10\x20\x30\xff", 4);

    assert_success(HBTHUMB("in.png", "-o", "white.jpg"));
    assert_success(HBTHUMB("in.png", "-o", "grey.jpg", "--background", "grey"));
    ck_assert_mem_eq(decoded("white.jpg").pixels, "\xff\xff\xff", 3);
    ck_assert_mem_eq(decoded("grey.jpg").pixels, "\x80\x80\x80", 3);
}
END_TEST

START_TEST(quality_is_85_unless_set) {
    enter_temporary_folder();
    make_png("in.png", 64, 64);
    assert_success(HBTHUMB("in.png", "-o", "default.jpg"));
    assert_success(HBTHUMB("in.png", "-o", "85.jpg", "-q", "85"));
    assert_success(HBTHUMB("in.png", "-o", "30.jpg", "--quality", "30"));
    ck_assert(same_bytes("default.jpg", "85.jpg"));
    size_t usual = 0, low = 0;
    read_file("85.jpg", &usual);
    read_file("30.jpg", &low);
    ck_assert_uint_lt(low, usual);
}
END_TEST

START_TEST(max_pixels_refuses_larger_pictures) {
    enter_temporary_folder();
    make_png("a.png", 40, 25);
    make_jpeg("b.jpg", 77, 13);
    outcome result = HBTHUMB("a.png", "b.jpg", "-o", "out", "--max-pixels", "1000", "--quiet");
    ck_assert_str_eq(errors_of(result, 1), "hbthumb: b.jpg: the picture is 77 x 13, over the limit "
                                           "of 1000 pixels (--max-pixels)\n");
    ck_assert_str_eq(files_in("out"), "a.png ");
}
END_TEST

START_TEST(threads_and_schedules_change_no_byte) {
    enter_temporary_folder();
    for (int i = 0; i < 12; i++)
        (i % 2 ? make_png : make_jpeg)(text_of("in/%d/picture", i), 100 + 37 * i, 300 - 20 * i);
    assert_success(HBTHUMB("in", "-o", "one", "-s", "90", "-j", "1", "--schedule", "portable"));
    assert_success(HBTHUMB("in", "-o", "five", "-s", "90", "-j", "5", "--schedule", "auto"));
    assert_success(HBTHUMB("in/1", "-o", "alone", "-s", "90", "--jobs=4"));
    assert_success(RUN("diff", "-r", "one", "five"));
    ck_assert(same_bytes("one/1/picture.png", "alone/picture.png"));
}
END_TEST

START_TEST(schedules_that_cannot_run_say_why) {
    enter_temporary_folder();
    make_png("in.png", 8, 8);
    setenv("HB_CPU_DISABLE", "avx2", 1);
    outcome listed = HBTHUMB("--list-schedules");
    assert_success(listed);
    ASSERT_CONTAINS(listed.out, "portable     can run here\n");
#ifndef __x86_64__
    skip_test("only x86 has a schedule that HB_CPU_DISABLE can take away");
#endif
    ASSERT_CONTAINS(listed.out, "avx2         ");
    ck_assert_ptr_null(strstr(listed.out, "avx2         can run here"));
    outcome refused = HBTHUMB("in.png", "-o", "out", "--schedule", "avx2");
    ASSERT_CONTAINS(errors_of(refused, 2), "avx2");
    ck_assert(!file_exists("out"));
}
END_TEST

START_TEST(a_broken_schedule_is_reported_once) {
    enter_temporary_folder();
    for (int i = 0; i < 4; i++)
        make_png(text_of("in/%d.png", i), 8, 8);
    outcome result = HBTHUMB("in", "-o", "out", "-j", "2", "--schedule", ILLEGAL_SCHEDULE);
    const char *message = errors_of(result, 2);
    ASSERT_CONTAINS(message, "no_such_stage");
    ck_assert_ptr_null(strstr(message + 1, "hbthumb: "));
    ck_assert_str_eq(files_in("out"), "");
}
END_TEST

START_TEST(help_and_version_need_nothing_else) {
    outcome help = HBTHUMB("--help"), version = HBTHUMB("--version");
    ck_assert_str_eq(errors_of(help, 0), "");
    ck_assert_str_eq(errors_of(version, 0), "");
    ck_assert_str_eq(version.out, "hbthumb " HB_VERSION "\n");
    ck_assert_str_eq(HBTHUMB("-h").out, help.out);

    /* The manual leaves out no option. */
    const char *manual = text_of("%s%s", read_file(HB_SOURCE_DIR "/docs/hbthumb.md", NULL),
                                 read_file(HB_SOURCE_DIR "/docs/batches.md", NULL));
    ASSERT_CONTAINS(help.out, "--size");
    for (const char *at = strstr(help.out, "--"); at; at = strstr(at + 2, "--")) {
        const char *option = text_of("%.*s", (int)strcspn(at, " \n"), at);
        ASSERT_CONTAINS(manual, option);
    }
}
END_TEST

static const char *const bad_usage[][2] = {
    {"-o out", "no input is given"},
    {"a.png", "no output is given"},
    {"a.png -o", "-o needs a value"},
    {"a.png --output=", "--output needs a value"},
    {"a.png -o out -o other", "-o is given twice"},
    {"a.png -o out --sharpen", "there is no option '--sharpen'"},
    {"a.png -o out -size 5", "'ize' is not a size"},
    {"a.png -o out -z", "there is no option '-z'"},
    {"a.png -o out -s big", "'big' is not a size"},
    {"a.png -o out -s 0", "must be from 1 to"},
    {"a.png -o out -s 5 -s 5", "the size 5 is given twice"},
    {"a.png -o out -s 5x --fit cover", "needs both sides"},
    {"a.png -o out --fit crop", "--fit takes inside, cover, pad or stretch, not 'crop'"},
    {"a.png -o out --filter sinc", "lanczos3"},
    {"a.png -o out --background 300", "'300' is not a colour"},
    {"a.png -o out --format pdf", "'pdf' is not an output format"},
    {"a.png -o out --format gif", "GIF files cannot be written"},
    {"a.png -o out.gif", "GIF files cannot be written"},
    {"a.png -o out.tiff --format png",
     "TIFF files cannot be written; use jpg, png, webp, avif, bmp or tga"},
    {"a.png -o out.heic", "HEIC files cannot be written"},
    {"a.png -o out.exr", "'exr' is not an output format; use jpg, png, webp, avif, bmp or tga"},
    {"a.png -o out.PPM", "end -o with a slash for a folder"},
    {"a.png -o out/%s.jxl", "JPEG XL files cannot be written"},
    {"a.png -o out.png --format jpg", "-o ends in .png, but --format is jpg"},
    {"a.png -o out/%s.jpeg --format bmp", "-o ends in .jpeg, but --format is bmp"},
    {"a.png -o out/%s.npy", "NumPy files cannot be written"},
    {"a.png -o %s.jpg[Q=90]", "-q sets the quality"},
    {"a.png -o out -q 101", "-q takes a whole number from 1 to 100"},
    {"a.png -o out -q 0.9", "-q takes a whole number"},
    {"a.png -o out -q jpg=0", "-q takes a whole number"},
    {"a.png -o out -q png=80", "-q sets a quality for jpg, webp or avif, not for 'png'"},
    {"a.png -o out -q 80,70", "-q has two qualities for one format"},
    {"a.png -o out -q jpg=80,jpeg=70", "-q has two qualities for one format"},
    {"a.png -o out --format jpg,jpeg", "--format has jpg twice"},
    {"a.png -o out --format jpg,", "'' is not an output format"},
    {"a.png -o out/%s.jpg --format jpg,webp", "a pattern with no extension"},
    {"a.png -o - --format jpg,webp", "each input makes 2 outputs"},
    {"a.png -o out.jpg --lossless", "JPEG cannot be --lossless"},
    {"a.png -o out --keep place", "'place' is no kind of metadata"},
    {"a.png -o out --keep exif --keep-metadata", "--keep-metadata copies the position"},
    {"a.png -o a.png --overwrite --keep copyright", "work in place keeps all metadata"},
    {"a.png -o out --gravity north", "--gravity needs --fit cover or --fit pad"},
    {"a.png -o out --fit cover --gravity up", "'up' is not a gravity"},
    {"a.png -o out --fit cover --gravity north --focus 0,0", "either --gravity or --focus"},
    {"a.png -o out --fit cover --focus 30,20", "--focus takes two numbers from 0 to 1"},
    {"a.png -o out --fit cover --focus 0.3", "--focus takes two numbers from 0 to 1"},
    {"a.png -o out --prune", "--prune needs a folder as an input"},
    {"a.png -o out/%w/", "a pattern must end with a file's name"},
    {"a.png b.png -o out/%w.png", "there are 2 inputs"},
    {"a.png -o b.png/out --dry-run", "cannot write in b.png/out/: Not a directory"},
    {"a.png -o out -j 0", "-j takes a whole number"},
    {"a.png -o out --max-pixels 1,000", "--max-pixels takes a whole number"},
    {"a.png -o out --max-memory 2X", "--max-memory takes a size such as 512M or 2G"},
    {"a.png -o out --max-memory -1G", "--max-memory takes a size"},
    {"a.png -o out --max-scans 0", "--max-scans takes a whole number"},
    {"a.png -o out --icc srgb", "--icc takes convert, keep or ignore"},
    {"a.png -o out --schedule quantum", "quantum"},
    {"a.png -o out --schedule ./absent.so", "absent.so"},
    {"a.png b.png -o out.png", "there are 2 inputs"},
    {". -o -", "there are 2 inputs"},
    {"a.png -o out.png -s 5 -s 6", "each input makes 2 outputs"},
    {"- --from-list - -o out", "standard input can be read only once"},
    {"a.png --from-list absent.txt -o out", "cannot read the list absent.txt: No such file"},
    {"--from-list . -o out", "cannot read the list .: Is a directory"},
    {"--from-list /dev/null -o out", "no images were found"},
    {"a.png -o b.png/out", "cannot make the folder b.png/out: Not a directory"},
    {"a.png -o b.png/", "cannot write in b.png/: Not a directory"},
};

START_TEST(bad_usage_does_nothing) {
    enter_temporary_folder();
    make_png("a.png", 8, 8);
    make_png("b.png", 8, 8);
    outcome result = run_words(bad_usage[_i][0]);
    ASSERT_CONTAINS(errors_of(result, 2), bad_usage[_i][1]);
    ck_assert_str_eq(result.out, "");
    ck_assert_str_eq(RUN("ls", "-A").out, "a.png\nb.png\n");
}
END_TEST

START_TEST(the_number_of_sizes_is_limited) {
    outcome result = SHELL("\"$0\" a.png -o out $(seq -f --size=%g 33)");
    ASSERT_CONTAINS(errors_of(result, 2), "at most 32 sizes");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, options_set_the_size, 0, HBC_COUNT(sizes));
    tcase_add_loop_test(tests, each_fit_is_the_one_named, HBI_FIT_INSIDE, HBI_FIT_STRETCH + 1);
    tcase_add_loop_test(tests, each_filter_is_the_one_named, HBI_FILTER_LANCZOS3,
                        HBI_FILTER_NEAREST + 1);
    tcase_add_test(tests, exact_gives_the_pixels_of_a_full_decoding);
    tcase_add_test(tests, the_background_fills_padding_and_transparency);
    tcase_add_test(tests, quality_is_85_unless_set);
    tcase_add_test(tests, max_pixels_refuses_larger_pictures);
    tcase_add_test(tests, threads_and_schedules_change_no_byte);
    tcase_add_test(tests, schedules_that_cannot_run_say_why);
    tcase_add_test(tests, a_broken_schedule_is_reported_once);
    tcase_add_test(tests, help_and_version_need_nothing_else);
    tcase_add_loop_test(tests, bad_usage_does_nothing, 0, HBC_COUNT(bad_usage));
    tcase_add_test(tests, the_number_of_sizes_is_limited);
}
