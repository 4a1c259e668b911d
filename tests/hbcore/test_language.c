#include "harness.h"

static hbc_pipeline *parse(const char *text, hbc_error *error) {
    return hbc_pipeline_parse(&(hbc_source){.name = "example", .text = text}, error);
}

/* The value at x = 5, where a = {10, 20, 200} and t = {3, 4, 9}. */
static int64_t value_of(const char *text) {
    hbc_error error = {0};
    hbc_pipeline *pipeline = parse(text, &error);
    ASSERT_OK(error);
    int64_t values[6];
    hbc_array inputs[] = {hbc_dense_array((uint8_t[]){10, 20, 200}, HBC_U8, 1, (int64_t[]){3}),
                          hbc_dense_array((int32_t[]){3, 4, 9}, HBC_I32, 1, (int64_t[]){3})};
    hbc_array output = hbc_dense_array(values, HBC_I64, 1, (int64_t[]){6});
    hbc_interpret(pipeline, inputs, &output, &error);
    hbc_pipeline_free(pipeline);
    ASSERT_OK(error);
    return values[5];
}

#define HEAD "input a: u8[n]\ninput t: i32[n] ascending\n"

static const struct {
    const char *expression;
    int64_t value;
} meanings[] = {
    {"1 + 2 * x", 11},
    {"1 << x - 3", 4},
    {"select(x & 1 == 1, 7, 8)", 7},
    {"select(x < 5 or x > 4 and x != 6, 7, 8)", 7},
    {"-x / 2", -3},
    {"-x % 3", 1},
    {"x % -3", -1},
    {"t(0) / (t(1) - 4) + t(0) % (t(1) - 4)", 0},
    {"a(2) + a(2)", 144},
    {"i8(a(2))", -56},
    {"i8(a(2)) >> 1", -28},
    {"a(0) << 9", 20},
    {"a(2) + x", 205},
    {"a(x) + a(-1)", 0},
    {"t(x) * 10 + t(-1)", 93},
    {"i32(-2.75) * 10 + i32(2.75)", -18},
    {"u8(f32(x) * 1e3)", 255},
    {"u8(f32(x) - 10.5)", 0},
    {"i16(f32(x - 5) / 0)", -32768},
    {"i32(f32(x) / 2 * 10)", 25},
    {"clamp(x, 0, n - 1)", 2},
    {"sum(r < n, s < 2: i32(a(r)) * i32(s + 1))", 690},
    {"sum(r < n: r) + sum(r < n: 1)", 6},
};

START_TEST(expressions_mean_what_the_manual_says) {
    const char *text = text_of(HEAD "output out(x < 6) = i64(%s)", meanings[_i].expression);
    ck_assert_msg(value_of(text) == meanings[_i].value, "%s is %ld", meanings[_i].expression,
                  (long)value_of(text));
}
END_TEST

static const struct {
    const char *declarations;
    int64_t value; /* of f(5) */
} stages[] = {
    {"f(i) = scan(i: 100, f(i - 1) + i32(i))", 115},
    {"f(i) = scan(i: i, f(i - 1) + f(i - 2))", -29},
    {"f(i) = scan(i: a(0), f(i - 7) + a(2) + a(2))", 154},
    {"g(i) = scan(i: i * 2, g(i - 1))\nf(i) = g(-i)", -10},
    {"g(k, i) = scan(i: k, g((k + 1) % 2, i - 1) * 2)\nf(i) = g(1, i)", 64},
    {"scan(i) = i + 1\nf(i) = scan(i)", 6},
    {"type pixel = unsigned(8)\nf(i) = pixel(i * 100)", 244},
    {"const bytes = 2\ntype pixel = unsigned(8 * bytes)\nf(i) = pixel(-i)", 65531},
    {"type pixel = unsigned(32)\nf(i) = pixel(-i)", 4294967291},
    {"type(i) = i + 2\nf(i) = type(i)", 7},
};

START_TEST(scans_and_named_types_mean_what_the_manual_says) {
    const char *text = text_of(HEAD "%s\noutput out(x < 6) = i64(f(x))", stages[_i].declarations);
    ck_assert_int_eq(value_of(text), stages[_i].value);
}
END_TEST

START_TEST(a_constant_chooses_the_type_of_an_input) {
    hbc_error error = {0};
    hbc_source source = {"example",
                         "const bits = 8\ntype pixel = unsigned(bits)\ninput a: pixel[n]\n"
                         "output out(x < n) = a(x)",
                         NULL, &(hbc_setting){"bits", 16}, 1};
    hbc_pipeline *pipeline = hbc_pipeline_parse(&source, &error);
    ASSERT_OK(error);
    ck_assert_int_eq(hbc_pipeline_input(pipeline, 0).type, HBC_U16);
    hbc_pipeline_free(pipeline);
}
END_TEST

static const char *const spellings[] = {
    "\xef\xbb\xbf" HEAD "output out(x < 6) = x + a(0)\n",
    "input a: u8[n]\r\ninput t: i32[n] ascending\r\n\r\noutput out(x < 6) = x + a(0) # sum\r\n",
    "# old\rinput a: u8[n]\rinput t: i32[n] ascending\routput out(x < 6) = x + a(0)",
    "\n\n# caf\xc3\xa9\n\t" HEAD "output out ( x<6 )=\n\tx\xc2\xa0+\n a(0)  \n\n",
    HEAD "in(y) = a(y)\noutput out(x < 6) = x + in(0)",
};

START_TEST(a_text_as_people_save_it_means_the_same) {
    ck_assert_int_eq(value_of(spellings[_i]), 15);
}
END_TEST

static const struct {
    const char *text, *message;
} mistakes[] = {
    {"", "expected an output"},
    {HEAD "output out(x) = 1", "expected '<' and the size"},
    {HEAD "output out(x < n) = b(x)", "3:21: 'b' is not defined"},
    {HEAD "f(x) = f(x - 1)\noutput out(x < n) = f(x)", "'f' is not defined"},
    {HEAD "output out(x < n) = a(x, 0)", "'a' takes 1 argument, not 2"},
    {HEAD "output out(x < n) = a(x) + t(x)", "u8 and the other i32: convert one, as in i32("},
    {HEAD "output out(x < n) = a(x) + 256", "256 does not fit in u8"},
    {HEAD "output out(x < n) = a(0.5)", "expected an integer"},
    {HEAD "output out(x < n) = x < 1", "a comparison is not a number"},
    {HEAD "output out(x < n) = select(x, 1, 2)", "expected a comparison"},
    {HEAD "output out(x < n) = 1.5 % 2", "'%' needs integers"},
    {HEAD "output out(x < n) = sum(r < x: r)", "an extent may use only"},
    {HEAD "output out(x < n) = sum(r < n - 1: r)", "might have no terms"},
    {HEAD "output out(x < n) = sum(r < n: r) + sum(r < 2: r)", "a different extent"},
    {HEAD "output out(n < n) = 1", "'n' is already defined"},
    {HEAD "output out(x < n) = (1 + ", "but the text ends"},
    {HEAD "output out(x < n) = 1\nf(x) = 2", "the output comes last"},
    {HEAD "output out(x < n) = 2x", "cannot run into a letter"},
    {HEAD "output out(x < n) = 99999999999999999999", "too large"},
    {HEAD "output out(x < n) = x \xe2\x88\x92 1", "only plain ASCII"},
    {"input a: i32[n]\nf(v) = v\noutput out(x < n) = f(a(x))", "clamp it"},
    {"input k: i32\nf(v) = v\noutput out(x < 9) = f(i32(x) + k)", "keep it in i64"},
    {"input a: f16[n]", "expected a type"},
    {"input a: u8[0]", "a size must be from 1"},
    {"input a: u8[n, m] ascending", "one dimension"},
    {"input a: u8[n] in 5..3", "must be from 5 to 255"},
    {"input a: u8[b, c, d, e, f, g, h]", "at most 6 dimensions"},
    {"input sum: u8", "a word of the language"},
    {"f(x) = scan(y: 0, f(x - 1))", "'y' is not one of the stage's variables"},
    {"f(x) = scan(0, f(x - 1))", "the variable that the scan runs along"},
    {"f(x) = scan(x: f(0), f(x - 1))", "1:16: 'f' is not defined"},
    {"f(x) = scan(x: 0, f(x))", "only at x less a constant from 1 to 65536"},
    {"f(x) = scan(x: 0, f(x + 1))", "only at x less a constant"},
    {"f(x) = scan(x: 0, f(x / 2))", "only at x less a constant"},
    {"f(x) = scan(x: 0, f(x - 65537))", "only at x less a constant"},
    {"f(y, x) = scan(x: 0, f(y - 1, x - 1))", "only at the same y, or at a few fixed values"},
    {"f(x) = scan(x: 0, 1)", "never reads 'f', so it needs no scan"},
    {"f(x) = scan(x: 0, f32(f(x - 1)))", "this is f32, and the scan starts as i32"},
    {"f(x) = scan(x: 0, f(x - 1) < 1)", "a comparison is not a number"},
    {"f(x) = 1 + scan(x: 0, f(x - 1))", "a scan is the whole of a stage"},
    {"f(x) = scan(x: 0, f(x - 1)) + 1", "a scan is the whole of a stage"},
    {"output out(x < 9) = scan(x: 0, out(x - 1))", "a stage other than the output"},
    {"type t = unsigned(12)", "this is 12, and must be 8, 16 or 32"},
    {"type t = signed(8)", "expected 'unsigned'"},
    {"type u8 = unsigned(8)", "a word of the language"},
    {"type t = unsigned(8)\ntype t = unsigned(16)", "'t' is already defined"},
    {"type t = unsigned(8)\nf(t) = 1", "'t' is already defined"},
    {"type t = unsigned(8)\ninput a: u8[t]", "'t' is already defined"},
    {"typo t = unsigned(8)", "expected '('"},
};

START_TEST(a_mistake_in_a_pipelines_text_is_named) {
    hbc_error error = {0};
    ck_assert_ptr_null(parse(mistakes[_i].text, &error));
    ck_assert_int_eq(error.status, HBC_ERROR_LANGUAGE);
    ASSERT_CONTAINS(error.message, mistakes[_i].message);
}
END_TEST

START_TEST(an_error_shows_its_line_and_a_caret) {
    hbc_error error = {0};
    parse("input a: u8[n]\r\noutput out(x < n) =\r\n\ta(x) + gain # louder\r\n", &error);
    ck_assert_str_eq(error.message, "example:3:9: 'gain' is not defined above\n"
                                    "\ta(x) + gain # louder\n"
                                    "\t       ^");
}
END_TEST

START_TEST(deep_nesting_is_an_error_and_not_a_crash) {
    static char text[100000] = "output out(x < 1) = ";
    memset(text + strlen(text), _i ? '(' : '-', sizeof text - strlen(text) - 1);
    hbc_error error = {0};
    ck_assert_ptr_null(parse(text, &error));
    ASSERT_CONTAINS(error.message, "too long or too deep");
}
END_TEST

START_TEST(a_damaged_text_parses_or_gets_a_caret) {
    static const char sound[] =
        "const k = 3\ninput a: u8[h, w * k] in 0..99\ninput t: i32[n] ascending\n"
        "type p = unsigned(16)\ng(y, x) = scan(x: p(y), g(y % 2, x - k) + p(a(y, x)))\n"
        "f(y, x) = sum(r < k: i32(g(y, t(x / 2) + r))) >> 1\n"
        "output out(y < h, x < w) = select(x < y, f32(f(y, x)), 0.5)";
    rng random = {1};
    for (int trial = 0; trial < 3000; trial++) {
        char text[sizeof sound];
        memcpy(text, sound, sizeof sound);
        for (int i = random_between(&random, 1, 3); i > 0; i--)
            text[random_between(&random, 0, sizeof sound - 2)] =
                sound[random_between(&random, 0, sizeof sound - 1)];
        hbc_error error = {0};
        hbc_pipeline *pipeline = parse(text, &error);
        ck_assert_msg(pipeline || error.message[strlen(error.message) - 1] == '^', "%s",
                      error.message);
        hbc_pipeline_free(pipeline);
    }
}
END_TEST

START_TEST(a_caller_sets_constants) {
    hbc_error error = {0};
    hbc_source source = {"example", "const k = 2\nconst twice = 2 * k\noutput out(x < k) = 0", NULL,
                         &(hbc_setting){"k", 7}, 1};
    hbc_pipeline *pipeline = hbc_pipeline_parse(&source, &error);
    ASSERT_OK(error);
    ck_assert_int_eq(hbc_pipeline_constant(pipeline, "twice", 0), 14);
    hbc_pipeline_free(pipeline);
    source.constants = &(hbc_setting){"q", 7};
    ck_assert_ptr_null(hbc_pipeline_parse(&source, &error));
    ASSERT_CONTAINS(error.message, "no constant named 'q'");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, expressions_mean_what_the_manual_says, 0, HBC_COUNT(meanings));
    tcase_add_loop_test(tests, scans_and_named_types_mean_what_the_manual_says, 0,
                        HBC_COUNT(stages));
    tcase_add_test(tests, a_constant_chooses_the_type_of_an_input);
    tcase_add_loop_test(tests, a_text_as_people_save_it_means_the_same, 0, HBC_COUNT(spellings));
    tcase_add_loop_test(tests, a_mistake_in_a_pipelines_text_is_named, 0, HBC_COUNT(mistakes));
    tcase_add_test(tests, an_error_shows_its_line_and_a_caret);
    tcase_add_loop_test(tests, deep_nesting_is_an_error_and_not_a_crash, 0, 2);
    tcase_add_test(tests, a_damaged_text_parses_or_gets_a_caret);
    tcase_add_test(tests, a_caller_sets_constants);
}
