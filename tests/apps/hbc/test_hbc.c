/* hbc as a user runs it. */
#include "files.h"
#include "npy.h"
#include "program.h"
#include "random.h"
#include "reference_resize.h"
#include "suite.h"

#include <stdlib.h>
#include <sys/stat.h>

#define HBC(...) RUN_APP("hbc", __VA_ARGS__)

static const char matmul[] =
    "# A matrix product.\n"
    "input a: f32[rows, inner]\n"
    "input b: f32[inner, columns]\n"
    "output out(y < rows, x < columns) = sum(k < inner: a(y, k) * b(k, x))\n";

static const char brighten[] =
    "const offset = 3\n"
    "input a: u8[rows, columns]\n"
    "input gain: i32 in 0..16\n"
    "scaled(y, x) = i32(a(y, x)) * gain\n"
    "output out(y < rows, x < columns) = u8(clamp(scaled(y, x) + offset, 0, 255))\n";

static void save(const char *path, void *data, hbc_type type, int rank, const int64_t *sizes) {
    hbc_array array = hbc_dense_array(data, type, rank, sizes);
    hbc_error error = {0};
    FILE *file = fopen(path, "wb");
    ck_assert(file && hbi_npy_write(file, &array, &error));
    fclose(file);
}

static hbc_array load(const char *path, hbc_type type) {
    hbc_array array;
    hbc_error error = {0};
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file && hbi_npy_read(file, type, &array, &error), "%s: %s", path, error.message);
    fclose(file);
    free_after_test(array.data);
    return array;
}

static void set_up(void) {
    enter_temporary_folder();
    write_text("matmul.hb", matmul);
    write_text("brighten.hb", brighten);
    save("a.npy", (uint8_t[]){0, 1, 2, 10, 100, 200}, HBC_U8, 2, (int64_t[]){2, 3});
}

static void assert_brightened(outcome result, const uint8_t *expected) {
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(read_file("out.npy", NULL) + 10, "'|u1'");
    ck_assert_mem_eq(load("out.npy", HBC_U8).data, expected, 6);
}

START_TEST(list_names_pipelines_and_schedules) {
    outcome result = HBC("list");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "  resize\n    input ");
    ASSERT_CONTAINS(result.out, "  portable   runs here\n");
}

static const char *printed(outcome result) {
    ASSERT_STATUS(result, 0);
    return result.out;
}

START_TEST(emit_prints_c_that_compiles) {
    set_up();
    write_text("kernel.c", printed(HBC("emit", "matmul.hb", "--schedule=portable")));
    outcome compiled = RUN("cc", "-fsyntax-only", "kernel.c");
    ASSERT_STATUS(compiled, 0);
}

START_TEST(each_option_of_emit_reaches_the_compiler) {
    const char *options[] = {"--const=channels=1", "--set=tall_rows=1", "--after=loops",
                             "--disable-rule=dot-product"};
    const char *usual = printed(HBC("emit", "resize", "--schedule=avx512"));
    ck_assert(strcmp(usual, printed(HBC("emit", "resize", "--schedule=avx512"))) == 0);
    for (size_t i = 0; i < HBC_COUNT(options); i++)
        ck_assert_msg(
            strcmp(usual, printed(HBC("emit", "resize", "--schedule=avx512", options[i]))),
            "%s changed nothing", options[i]);
}

START_TEST(explain_shows_the_rules_that_are_left_on) {
    const char *all = printed(HBC("explain", "resize", "--schedule=avx2"));
    ASSERT_CONTAINS(all, "vpmaddwd");
    ASSERT_CONTAINS(all, "x86-saturate-i32-to-u8");
    const char *fewer = printed(HBC("explain", "resize", "--schedule=avx2", "--disable-rule",
                                    "dot-product", "--disable-rule", "x86-saturate-i32-to-u8"));
    ck_assert(!strstr(fewer, "vpmaddwd") && !strstr(fewer, "x86-saturate-i32-to-u8"));
}

START_TEST(a_schedule_that_cannot_run_here_can_still_be_read) {
    set_up();
    setenv("HB_CPU_DISABLE", "avx2", 1);
    ASSERT_CONTAINS(printed(HBC("explain", "resize", "--schedule=avx512")), "vpdpbusd");
    outcome result = HBC("run", "brighten.hb", "a=a.npy", "gain=1", "--schedule=avx2", "-oout.npy");
    unsetenv("HB_CPU_DISABLE");
    ASSERT_STATUS(result, 2);
    ck_assert_msg(strcasestr(result.err, "avx2"), "%s", result.err);
    ck_assert(!file_exists("out.npy"));
}

static const char *const ways[] = {"--interpret", "--schedule=portable", "--schedule=auto"};

START_TEST(a_matrix_product_is_right) {
    enum { ROWS = 7, INNER = 13, COLUMNS = 37 };
    set_up();
    /* Whole numbers add exactly in any order. They are saved as integers, for hbc to convert. */
    int32_t a[ROWS * INNER], b[INNER * COLUMNS];
    rng random = {_i};
    for (size_t i = 0; i < HBC_COUNT(a); i++)
        a[i] = random_between(&random, -9, 9);
    for (size_t i = 0; i < HBC_COUNT(b); i++)
        b[i] = random_between(&random, -9, 9);
    save("a.npy", a, HBC_I32, 2, (int64_t[]){ROWS, INNER});
    save("b.npy", b, HBC_I32, 2, (int64_t[]){INNER, COLUMNS});

    outcome result =
        HBC("run", "matmul.hb", "b=b.npy", "a=a.npy", ways[_i], "-j3", "-o", "out.npy");
    ASSERT_STATUS(result, 0);
    hbc_array out = load("out.npy", HBC_F32);
    ck_assert(out.rank == 2 && out.dims[0].size == ROWS && out.dims[1].size == COLUMNS);
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        int sum = 0;
        for (int k = 0; k < INNER; k++)
            sum += a[i / COLUMNS * INNER + k] * b[k * COLUMNS + i % COLUMNS];
        ck_assert_float_eq(((float *)out.data)[i], sum);
    }
}

START_TEST(scalars_and_constants_reach_the_pipeline) {
    set_up();
    assert_brightened(HBC("run", "brighten.hb", "a=a.npy", "gain=2", ways[_i], "-o", "out.npy"),
                      (uint8_t[]){3, 5, 7, 23, 203, 255});
    save("gain.npy", &(int64_t){1}, HBC_I64, 0, NULL);
    assert_brightened(HBC("run", "brighten.hb", "a=a.npy", "gain=gain.npy", "--const", "offset=-2",
                          ways[_i], "-o", "out.npy"),
                      (uint8_t[]){0, 0, 0, 8, 98, 198});
}

START_TEST(f64_keeps_its_digits_from_file_to_file) {
    set_up();
    write_text("scale.hb", "input a: f64[n]\ninput by: f64\noutput out(x < n) = a(x) * by\n");
    save("a.npy", (double[]){1e300, 1.0 / 3}, HBC_F64, 1, (int64_t[]){2});
    ASSERT_STATUS(HBC("run", "scale.hb", "a=a.npy", "by=0.1", ways[_i], "-o", "out.npy"), 0);
    const double *out = load("out.npy", HBC_F64).data;
    ck_assert(out[0] == 1e300 * 0.1 && out[1] == 1.0 / 3 * 0.1);
}

START_TEST(a_bound_input_is_compiled_in_and_not_given_again) {
    set_up();
    save("w.npy", (float[]){1, 0, -1, 0.5F, 0.5F, 0}, HBC_F32, 2, (int64_t[]){2, 3});
    save("b.npy", (float[]){1, 2, 4, 8, 16, 32}, HBC_F32, 2, (int64_t[]){3, 2});
    outcome result = HBC("run", "matmul", "--bind", "a=w.npy", "b=b.npy", ways[_i], "-oout.npy");
    ASSERT_STATUS(result, 0);
    const float expected[] = {-15, -30, 2.5F, 5}, *product = load("out.npy", HBC_F32).data;
    for (size_t i = 0; i < HBC_COUNT(expected); i++)
        ck_assert_float_eq(product[i], expected[i]);
}

static double error_bound_in(const char *explanation) {
    static const char opening[] = "error at most ";
    ASSERT_CONTAINS(explanation, opening);
    return strtod(strstr(explanation, opening) + strlen(opening), NULL);
}

/* The weights are of rank 1, but for a thousandth. */
START_TEST(a_tolerance_is_spent_but_not_passed) {
    enum { SIDE = 9 };
    set_up();
    write_text("filter.hb", "input a: u8[rows, columns]\n"
                            "input w: f32[m, n]\n"
                            "output out(y < rows - m + 1, x < columns - n + 1) =\n"
                            "    sum(r < n, v < m: w(v, r) * f32(a(y + v, x + r)))\n");
    rng random = {3};
    float weights[SIDE][SIDE];
    for (int v = 0; v < SIDE; v++)
        for (int r = 0; r < SIDE; r++)
            weights[v][r] =
                (float)((v + 1.5) * (r + 2.25) / 3000 + random_between(&random, -100, 100) * 1e-6);
    save("w.npy", weights, HBC_F32, 2, (int64_t[]){SIDE, SIDE});
#define EXPLAINING "explain", "filter.hb", "--bind=w=w.npy", "--schedule=portable"
    ck_assert_double_lt(error_bound_in(printed(HBC(EXPLAINING))), 0.01);
    double loose = error_bound_in(printed(HBC(EXPLAINING, "--tolerance=3")));
    ck_assert_double_gt(loose, 0.01);
    ck_assert_double_le(loose, 3);
}

START_TEST(a_dash_is_standard_input_or_output) {
    set_up();
    const char *arguments[] = {APP_PATH("hbc"), "run", "brighten.hb", "a=-", "gain=1.0",
                               "--interpret",   "-o",  "-",           NULL};
    outcome result = run_program(arguments, "a.npy");
    write_file("out.npy", result.out, result.out_size);
    assert_brightened(result, (uint8_t[]){3, 4, 5, 13, 103, 203});
}

START_TEST(a_pipeline_file_may_have_any_name) {
    set_up();
    const char *path = "my pipelines/2nd try (caf\xc3\xa9).v1.txt";
    write_text(path, brighten);
    assert_brightened(HBC("run", path, "a=a.npy", "gain=0", "-o", "out.npy"),
                      (uint8_t[]){3, 3, 3, 3, 3, 3});
}

START_TEST(resize_builds_its_own_tables) {
    enum { WIDTH = 41, HEIGHT = 29 };
    set_up();
    int channels = _i == 0 ? 1 : _i, rank = _i == 0 ? 2 : 3;
    uint8_t pixels[HEIGHT * WIDTH * 4];
    random_fill(&(rng){_i}, pixels, sizeof pixels);
    save("in.npy", pixels, HBC_U8, rank, (int64_t[]){HEIGHT, WIDTH, channels});

    outcome result = HBC("run", "resize", "in=in.npy", "--size", "17x11", "--filter", "bilinear",
                         "-o", "out.npy");
    ASSERT_STATUS(result, 0);
    hbc_array out = load("out.npy", HBC_U8);
    ck_assert(out.rank == rank && out.dims[0].size == 11 && out.dims[1].size == 17);
    hbi_image in = {pixels, WIDTH, HEIGHT, channels, WIDTH * channels};
    hbi_image small = {out.data, 17, 11, channels, 17 * channels};
    const double *exact = free_after_test(reference_resize_whole(&in, 17, 11, HBI_FILTER_BILINEAR));
    ck_assert_double_le(reference_max_error(&small, exact), 1.01);
}

/* Arguments after "hbc", with room for the NULL that ends them. */
static const struct {
    const char *arguments[9];
    int status;
    const char *message;
} mistakes[] = {
#define RUNNING "run", "-oout.npy"
    {{"compile"}, 2, "the commands are"},
    {{"emit"}, 2, "emit needs a pipeline"},
    {{"emit", "nonesuch"}, 2, "'nonesuch' is neither a file nor a built-in"},
    {{"emit", "."}, 1, "Is a directory"},
    {{"emit", "a.npy"}, 1, "binary"},
    {{"emit", "resize", "--colour"}, 2, "--help"},
    {{"emit", "resize", "--schedule=nonesuch"}, 2, "nonesuch"},
    {{"emit", "resize", "--after=nonesuch"}, 2, "nonesuch"},
    {{"emit", "resize", "--set=nonesuch=1"}, 2, "nonesuch"},
    {{"emit", "resize", "--const=nonesuch=1"}, 2, "nonesuch"},
    {{"emit", "resize", "--disable-rule=nonesuch"}, 2, "nonesuch"},
    {{"emit", "resize", "--const=n"}, 2, "NAME=VALUE"},
    {{"emit", "resize", "--const=n=1.5"}, 2, "whole number"},
    {{"emit", "resize", "--set=n=1", "--set=n=2"}, 2, "given twice"},
    {{"emit", "resize", "-oout.npy"}, 2, "--output does not apply to 'hbc emit'"},
    {{"emit", "matmul", "--bind=a.npy"}, 2, "--bind takes NAME=FILE.npy"},
    {{"emit", "matmul", "--bind=c=a.npy"}, 2, "--bind c=a.npy: there is no such input"},
    {{"emit", "matmul", "--bind=a=gone.npy"}, 1, "a=gone.npy: No such file"},
    {{"emit", "matmul", "--bind=a=a.npy", "--bind=a=a.npy"}, 2, "'a' is bound twice"},
    {{"emit", "matmul", "--tolerance=1"}, 2, "--tolerance needs --bind"},
    {{"emit", "matmul", "--bind=a=a.npy", "--tolerance=-1"}, 2, "--tolerance takes a number"},
    {{RUNNING, "matmul", "--bind=a=a.npy", "a=a.npy", "b=a.npy"}, 2, "'a' is both bound and given"},
    {{RUNNING, "matmul", "--bind=a=a.npy", "b=a.npy"}, 2, "input 'b' has size 2"},
    {{"run", "brighten.hb", "a=a.npy", "gain=1"}, 2, "needs -o"},
    {{"run", "brighten.hb", "a=a.npy", "gain=1", "-ono/out.npy"}, 1, "cannot write no/out.npy"},
    {{RUNNING, "brighten.hb", "a.npy"}, 2, "NAME=FILE.npy"},
    {{RUNNING, "brighten.hb", "a=a.npy"},
     2,
     "nothing is given for 'gain'; the inputs are: a, gain"},
    {{RUNNING, "brighten.hb", "a=a.npy", "gian=1"}, 2, "no input 'gian'"},
    {{RUNNING, "brighten.hb", "a=a.npy", "gain=1", "gain=2"}, 2, "given twice"},
    {{RUNNING, "brighten.hb", "a=a.npy", "gain=1.5"}, 2, "i32, cannot hold"},
    {{RUNNING, "brighten.hb", "a=a.npy", "gain=1,5"}, 2, "neither a number nor a file"},
    {{RUNNING, "brighten.hb", "a=a.npy", "gain=17"}, 2, "gain"},
    {{RUNNING, "brighten.hb", "a=7", "gain=1"}, 2, "takes an .npy file"},
    {{RUNNING, "brighten.hb", "a=gone.npy", "gain=1"}, 1, "a=gone.npy: No such file"},
    {{RUNNING, "brighten.hb", "a=matmul.hb", "gain=1"}, 1, "a=matmul.hb: it is not an .npy"},
    {{RUNNING, "brighten.hb", "--interpret", "--schedule=portable"}, 2, "does not apply"},
    {{RUNNING, "brighten.hb", "a=a.npy", "gain=1", "-oother.npy"}, 2, "-o is given twice"},
    {{"emit", "resize", "--schedule=portable", "--schedule=auto"}, 2, "--schedule is given twice"},
    {{"emit", "resize", "--disable-rule="}, 2, "--disable-rule needs a value"},
    {{"emit", "resize", "--after"}, 2, "--after needs a value"},
    {{"list", "--interpret=yes"}, 2, "--interpret takes no value"},
    {{"list", "-xj2"}, 2, "there is no option '-x'"},
    {{"run", "brighten.hb", "a=a.npy", "gain=1", "-oout.png"}, 2, "must end in .npy"},
    {{"list", "--\033[2J"}, 2, "no option '--\\x1b[2J'"},
    {{"emit", "\033[2J\302\233"}, 2, "'\\x1b[2J\\u009b' is neither"},
    {{RUNNING, "brighten.hb", "--size=4x4"}, 2, "--size belongs to"},
    {{RUNNING, "matmul.hb", "a=a.npy", "b=a.npy"}, 2, "input 'b' has size 2"},
    {{RUNNING, "resize", "in=a.npy"}, 2, "--size WxH"},
    {{RUNNING, "resize", "in=a.npy", "--size=4x"}, 2, "a width and a height"},
    {{RUNNING, "resize", "in=a.npy", "--size=4x4", "--filter=sharp"}, 2, "lanczos3"},
    {{RUNNING, "resize", "in=a.npy", "--size=4x4", "--interpret"}, 2, "does not apply"},
};

START_TEST(a_mistake_is_named_and_spoils_no_output) {
    set_up();
    write_text("out.npy", "an earlier result");
    const char *arguments[1 + HBC_COUNT(mistakes[0].arguments)] = {APP_PATH("hbc")};
    memcpy(arguments + 1, mistakes[_i].arguments, sizeof mistakes[_i].arguments);
    outcome result = run_program(arguments, NULL);
    ASSERT_CONTAINS(result.err, mistakes[_i].message);
    ASSERT_STATUS(result, mistakes[_i].status);
    ck_assert_str_eq(result.out, "");
    ck_assert_str_eq(read_file("out.npy", NULL), "an earlier result");
}

/* "$0" is hbc. */
static const char *const overwriting[][2] = {
    {"\"$0\" run brighten.hb a=a.npy gain=2 -o ./brighten.hb", "overwrite the pipeline"},
    {"\"$0\" run brighten.hb a=a.npy gain=2 --interpret -o a.npy", "overwrite the input a=a.npy"},
    {"\"$0\" run brighten.hb a=- gain=2 -o a.npy < a.npy", "overwrite the input a=-"},
    {"ln -s a.npy b && \"$0\" run resize in=b --size 2x2 -o a.npy", "overwrite the input in=b"},
    {"\"$0\" run brighten.hb --bind a=a.npy gain=2 -o a.npy", "overwrite the input a=a.npy"},
    {"touch s.so && \"$0\" run matmul.hb --schedule ./s.so -o s.so", "overwrite the schedule"},
};

START_TEST(a_file_that_is_read_is_never_overwritten) {
    set_up();
    const char *before = printed(RUN("cksum", "a.npy", "brighten.hb"));
    outcome result = RUN("sh", "-c", overwriting[_i][0], APP_PATH("hbc"));
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, overwriting[_i][1]);
    const char *after = printed(RUN("cksum", "a.npy", "brighten.hb"));
    ck_assert_str_eq(after, before);
}

START_TEST(a_fault_in_the_text_is_shown_in_place) {
    set_up();
    write_text("wrong.hb", "input a: u8[n]\noutput out(x < n) = b(x)\n");
    outcome result = HBC("explain", "wrong.hb");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.err, "wrong.hb:2:");
    ASSERT_CONTAINS(result.err, "output out(x < n) = b(x)\n");
    ASSERT_CONTAINS(result.err, "^");
}

START_TEST(names_and_texts_reach_the_terminal_as_text) {
    set_up();
    write_text("\033[2J.hb", brighten);
    ASSERT_CONTAINS(printed(HBC("explain", "\033[2J.hb")), "pipeline \\x1b[2J under");
    write_text("wrong.hb", "output out(x < 1) = b(x) # \033[2J\n");
    ASSERT_CONTAINS(HBC("explain", "wrong.hb").err, "b(x) # \\x1b[2J\n");
    write_text("plugins/\033[2J.so", "");
    setenv("HB_SCHEDULE_PATH", "plugins", 1);
    const char *listing = printed(HBC("list"));
    ASSERT_CONTAINS(listing, "  \\x1b[2J ");
    ck_assert_ptr_null(strchr(listing, '\033'));
}

START_TEST(a_replaced_output_keeps_its_permissions_and_a_read_only_one_stays) {
    set_up();
    write_text("out.npy", "private");
    ck_assert_int_eq(chmod("out.npy", 0600), 0);
    assert_brightened(HBC("run", "brighten.hb", "a=a.npy", "gain=0", "--interpret", "-oout.npy"),
                      (uint8_t[]){3, 3, 3, 3, 3, 3});
    ck_assert_str_eq(printed(RUN("stat", "-c%a", "out.npy")), "600\n");
    write_text("kept.npy", "kept");
    ck_assert_int_eq(chmod("kept.npy", 0444), 0);
    outcome result = HBC("run", "brighten.hb", "a=a.npy", "gain=0", "--interpret", "-okept.npy");
    ASSERT_STATUS(result, 1);
    ck_assert_str_eq(read_file("kept.npy", NULL), "kept");
}

START_TEST(resize_refuses_an_array_that_is_no_picture) {
    set_up();
    save("in.npy", (uint8_t[5]){0}, HBC_U8, 3, (int64_t[]){1, 1, 5});
    outcome result = HBC("run", "resize", "in=in.npy", "--size=2x2", "-o", "out.npy");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.err, "1 to 4 channels");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, list_names_pipelines_and_schedules);
    tcase_add_test(tests, emit_prints_c_that_compiles);
    tcase_add_test(tests, each_option_of_emit_reaches_the_compiler);
    tcase_add_test(tests, explain_shows_the_rules_that_are_left_on);
    tcase_add_test(tests, a_schedule_that_cannot_run_here_can_still_be_read);
    tcase_add_loop_test(tests, a_matrix_product_is_right, 0, HBC_COUNT(ways));
    tcase_add_loop_test(tests, scalars_and_constants_reach_the_pipeline, 0, HBC_COUNT(ways));
    tcase_add_loop_test(tests, f64_keeps_its_digits_from_file_to_file, 0, HBC_COUNT(ways));
    tcase_add_loop_test(tests, a_bound_input_is_compiled_in_and_not_given_again, 0,
                        HBC_COUNT(ways));
    tcase_add_test(tests, a_tolerance_is_spent_but_not_passed);
    tcase_add_test(tests, a_dash_is_standard_input_or_output);
    tcase_add_test(tests, a_pipeline_file_may_have_any_name);
    tcase_add_loop_test(tests, resize_builds_its_own_tables, 0, 5);
    tcase_add_loop_test(tests, a_mistake_is_named_and_spoils_no_output, 0, HBC_COUNT(mistakes));
    tcase_add_loop_test(tests, a_file_that_is_read_is_never_overwritten, 0, HBC_COUNT(overwriting));
    tcase_add_test(tests, a_fault_in_the_text_is_shown_in_place);
    tcase_add_test(tests, names_and_texts_reach_the_terminal_as_text);
    tcase_add_test(tests, a_replaced_output_keeps_its_permissions_and_a_read_only_one_stays);
    tcase_add_test(tests, resize_refuses_an_array_that_is_no_picture);
}
