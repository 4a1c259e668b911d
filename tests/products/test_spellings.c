/* However a product or a convolution is written, one schedule puts it on each matrix unit. */
#include "targets.h"

#define F_AB "input a: f32[m, d] input b: f32[d, n] "
#define I_AB "input a: u8[m, d] input b: i8[d, n] "
#define F_W "input w: f32[d] input in: f32[m, n] "
#define SIZES "input m: i32 in 1..40 input n: i32 in 1..40 input d: i32 in 1..70 "
#define C " output c(i < m, j < n) = "

/* The inputs are small whole numbers, which bf16 holds exactly, so the bytes must be the
 * interpreter's. Adding 1 hides the sign of a zero, which a scale factor may change. */
static const char *const spellings[] = {
    /* Order */
    F_AB "output c(i < m, j < n) = sum(k < d: a(i, k) * b(k, j))",
    F_AB "output c(i < m, j < n) = sum(k < d: b(k, j) * a(i, k))",
    F_AB "output c(j < n, i < m) = sum(k < d: a(i, k) * b(k, j))",
    "input a: f32[d, m] input b: f32[d, n]" C "sum(k < d: a(k, i) * b(k, j))",
    "input a: f32[m, d] input b: f32[n, d]" C "sum(k < d: a(i, k) * b(j, k))",
    "input a: f32[d, m] input b: f32[n, d]" C "sum(k < d: b(j, k) * a(k, i))",
    "input a: f32[m, d] output c(i < m, j < m) = sum(k < d: a(i, k) * a(j, k))",
    F_AB C "sum(k < d: a(i, d - 1 - k) * b(d - 1 - k, j))",

    /* Scale factors */
    F_AB "input alpha: f32 input beta: f32 input old: f32[m, n]" C
         "alpha * sum(k < d: a(i, k) * b(k, j)) + beta * old(i, j) + 1",
    F_AB "input alpha: f32" C "sum(k < d: alpha * a(i, k) * b(k, j)) + 1",
    F_AB C "sum(k < d: a(i, k) * (b(k, j) * 4) / 8)",
    F_AB C "1 - sum(k < d: -(a(i, k) * b(k, j)))",
    F_AB "input s: f32[m] input t: f32[n] input u: f32[d]" C
         "sum(k < d: t(j) * a(i, k) * b(k, j) * u(k) * s(i)) + 1",

    /* Offsets and flattened indices */
    F_AB C "sum(k < d: a(i + 0, k + 0) * b(0 + k, j))",
    F_AB C "sum(k < d: a(i + 3, k + 1) * b(k - 2, j + 5))",
    F_AB "input top: i32 in -3..9" C "sum(k < d: a(i + top, k) * b(k, 2 * j))",
    SIZES "input a: f32[m * d] input b: f32[d * n]" C "sum(k < d: a(i * d + k) * b(k * n + j))",
    SIZES "input a: f32[m * d + 7] input b: f32[d * n]" C
          "sum(k < d: a(7 + k * m + i) * b(k + j * d))",
    F_AB "output c(p < m * n) = sum(k < d: a(p / n, k) * b(k, p % n))",

    /* Tiled and split sums */
    F_AB C "sum(q < (d + 3) / 4, r < 4: a(i, 4 * q + r) * b(4 * q + r, j))",
    F_AB C "sum(r < 2, q < (d + 1) / 2: a(i, 2 * q + r) * b(2 * q + r, j))",
    F_AB C "sum(q < (d + 7) / 8: 2 * sum(r < 8: a(i, 8 * q + r) * b(8 * q + r, j)))",
    F_AB "part(i, j, q) = sum(r < 8: a(i, 8 * q + r) * b(8 * q + r, j))" C
         "sum(q < (d + 7) / 8: part(i, j, q))",
    F_AB C "sum(k < d: a(i, 2 * k) * b(2 * k, j) + a(i, 2 * k + 1) * b(2 * k + 1, j))",
    F_AB C "sum(k < 5: a(i, k) * b(k, j)) + sum(r < d: a(i, r + 5) * b(r + 5, j))",
    F_AB "output c(p < (m + 7) / 8, q < (n + 7) / 8, i < 8, j < 8) = sum(k < d: a(8 * p + i, k) * "
         "b(k, 8 * q + j))",

    /* Staged and packed operands */
    F_AB "terms(i, j, k) = a(i, k) * b(k, j)" C "sum(k < d: terms(i, j, k))",
    F_AB "turned(j, k) = b(k, j)" C "sum(k < d: a(i, k) * turned(j, k))",
    F_AB "panels(p, k, r) = a(8 * p + r, k)" C "sum(k < d: panels(i / 8, k, i % 8) * b(k, j))",
    "input a: f32[m, d] input b: f32[(d + 1) / 2, n, 2]" C
    "sum(k < d: a(i, k) * b(k / 2, j, k % 2))",
    "input a: f32[3, m, d] input b: f32[3, d, n] output c(p < 3, i < m, j < n) = sum(k < d: a(p, "
    "i, k) * b(p, k, j))",

    /* Conversions */
    I_AB C "sum(k < d: i32(a(i, k)) * i32(b(k, j)))",
    I_AB C "sum(k < d: i32(i16(b(k, j)) * i16(a(i, k))))",
    I_AB C "sum(k < d: i16(a(i, k)) * i16(b(k, j)))",
    I_AB C "sum(k < d: f32(i32(a(i, k)) * i32(b(k, j)))) + 1",
    I_AB C "i64(sum(k < d: (3 * i32(a(i, k)) * i32(b(k, j))) << 2))",
    I_AB "wide(i, k) = i32(a(i, k)) - 128" C "sum(k < d: wide(i, k) * i32(b(k, j)))",
    "input a: u8[m, d] input b: u8[d, n]" C "sum(k < d: u32(a(i, k)) * u32(b(k, j)))",
    "input a: i16[m, d] in -999..999 input b: u8[n, d]" C "sum(k < d: i32(a(i, k)) * i32(b(j, k)))",

    /* Convolutions */
    F_W C "sum(r < d: w(r) * in(i, j + r))",
    F_W C "sum(r < d: in(i - r, j) * w(r))",
    F_W C "sum(r < d: 0.5 * w(d - 1 - r) * in(2 * i + r - 3, j))",
    F_W C "sum(r < d: w(r) * in(clamp(i + r - 2, 0, m - 1), j))",
    F_W C "sum(v < 3, r < d: w(v + r) * in(i + v, j + r))",
    "input w: f32[d] input in: f32[n] output c(t < 5 * n) = sum(r < d: w(r) * in(t + r))",
    "input w: i8[5, 3] input in: u8[m, n]" C
    "sum(r < 3, v < 5: i32(in(i + v, j - r)) * i32(w(v, r)))",
    "input w: i8[3, d] input in: u8[m, n, 3] output c(i < m, j < n, p < 3) = sum(r < d: i32(w(p, "
    "r)) * i32(in(i, j + r, p)))",
    "input w: f32[2, d] input in: f32[m, n]" C "sum(r < d: w(i % 2, r) * in(i / 2 + r, j))",
    "input w: f32[m, 4, 3] input in: f32[4, n]" C "sum(p < 4, r < 3: w(i, p, r) * in(p, j + r))",
    "input w: i8[2, 2, d, 16] input in: u8[5, n, d] output c(y < 4, x < n, o < 16) = sum(v < 2, r "
    "< 2, p < d: i32(in(y + v, x + r, p)) * i32(w(v, r, p, o)))",
};

static void assert_selected_and_right(MatrixUnit unit, const char *text, int seed) {
    hbc_request request = request_on_unit(unit, text);
    /* A processor with AVX-512 gets an entry that has only the instructions it can run. */
    hbc_features features = hbc_cpu_features();
    hbc_features needed = strstr(text, "f32[") ? HBC_CPU_AVX512_BF16 : HBC_CPU_AVX512_VNNI;
    if (unit != ON_AVX512 || !(features & HBC_CPU_AVX512) || (features & needed) == needed)
        ck_assert_msg(uses_matrix_instruction(unit, &request), "%s\n%.2500s", text,
                      explanation_of(&request));
    assert_matches_interpreter(&request, &(rng){seed}, 40);
    if (unit == ON_AVX512)
        require_processor(needed); /* else the result was right, but came from other instructions */
    else
        ck_assert(emulated_count(unit == ON_AMX ? "amx.multiply_adds" : "cuda.multiply_adds"));
}

START_TEST(each_spelling_of_a_product_selects_the_matrix_instruction) {
    assert_selected_and_right(_i % UNIT_COUNT, spellings[_i / UNIT_COUNT], _i);
}

static const char words[] =
    "input a: i16[m, d] input b: i16[d, n]" C "sum(k < d: i32(a(i, k)) * i32(b(k, j)))";

START_TEST(a_product_of_i16_selects_the_matrix_instruction) {
    assert_selected_and_right(_i, words, _i);
}

START_TEST(a_product_of_i16_is_dot_products_of_bytes_without_tensor_cores) {
    hbc_request request = request_on("cuda", words);
    ASSERT_CONTAINS(explanation_of(&request), "instruction dp4a.u32.u32");
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

#define ONE_OF(random, ...)                                                                        \
    ((const char *[]){                                                                             \
        __VA_ARGS__})[random_between(random, 0, HBC_COUNT(((const char *[]){__VA_ARGS__})) - 1)]

/* Declares an input that holds a matrix, in some order, and `NAME_at(p, k)` to read it. */
static const char *random_operand(rng *random, const char *name, const char *type,
                                  const char *size) {
    static const struct {
        const char *shape, *index;
    } orders[] = {{"%s, d", "p, k"},
                  {"d, %s", "k, p"},
                  {"%s * d", "p * d + k"},
                  {"%s + 2, d + 1", "p + 2, k + 1"},
                  {"(%s + 3) / 4, d, 4", "p / 4, k, p % 4"},
                  {"(d + 3) / 4, %s, 4", "k / 4, p, k % 4"}};
    int order = random_between(random, 0, HBC_COUNT(orders) - 1);
    const char *shape = orders[order].shape, *hole = strstr(shape, "%s");
    return text_of("input %s: %s[%.*s%s%s]\n%s_at(p, k) = %s(%s)\n", name, type,
                   (int)(hole - shape), shape, size, hole + 2, name, name, orders[order].index);
}

static const char *random_term(rng *random, const char *type, const char *k, bool slides) {
    const char *a =
        slides ? text_of("%s(a_at(0, %s))", type, k) : text_of("%s(a_at(i, %s))", type, k);
    const char *b = text_of("%s(b_at(j, %s%s))", type, slides ? "i + " : "", k);
    bool is_swapped = random_between(random, 0, 1);
    const char *before = ONE_OF(random, "", "2 * ", "-"), *between = ONE_OF(random, "", "4 * ");
    return text_of("%s%s * %s%s", before, is_swapped ? b : a, between, is_swapped ? a : b);
}

static const char *random_spelling(rng *random) {
    static const char *const sums[][2] = {{"r < d", "r"},
                                          {"r < d", "(d - 1 - r)"},
                                          {"q < (d + 3) / 4, r < 4", "(4 * q + r)"},
                                          {"r < 3, q < (d + 2) / 3", "(3 * q + r)"}};
    bool in_floats = random_between(random, 0, 1), slides = random_between(random, 0, 3) == 0;
    const char *const *sum = sums[random_between(random, 0, HBC_COUNT(sums) - 1)];
    const char *a =
        random_operand(random, "a", in_floats ? "f32" : ONE_OF(random, "u8", "i8"), "m");
    const char *b =
        random_operand(random, "b", in_floats ? "f32" : ONE_OF(random, "u8", "i8"), "n");
    const char *term = random_term(random, in_floats ? "f32" : "i32", sum[1], slides);
    const char *order = ONE_OF(random, "i < m, j < n", "j < n, i < m");
    return text_of(SIZES "\n%s%stotal(i, j) = sum(%s: %s)\noutput c(%s) = %s + 1", a, b, sum[0],
                   term, order, ONE_OF(random, "total(i, j)", "max(total(i, j) * 2, 0)"));
}

START_TEST(a_random_spelling_of_a_product_selects_the_matrix_instruction) {
    assert_selected_and_right(_i % UNIT_COUNT, random_spelling(&(rng){_i / UNIT_COUNT + 1}), _i);
}

/* These have other tiles, and no matrix unit. */
START_TEST(spellings_of_products_are_right_without_a_matrix_unit) {
    static const char *const names[] = {"portable", "avx2", "avx512", "cuda", "blas"};
    hbc_request request =
        request_on(names[_i % HBC_COUNT(names)], spellings[_i * 7 % HBC_COUNT(spellings)]);
    ASSERT_CONTAINS(explanation_of(&request), "rule find-products");
    assert_matches_interpreter(&request, &(rng){_i}, 40);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_spelling_of_a_product_selects_the_matrix_instruction, 0,
                        UNIT_COUNT * HBC_COUNT(spellings));
    tcase_add_loop_test(tests, a_product_of_i16_selects_the_matrix_instruction, 0, UNIT_COUNT);
    tcase_add_test(tests, a_product_of_i16_is_dot_products_of_bytes_without_tensor_cores);
    tcase_add_loop_test(tests, a_random_spelling_of_a_product_selects_the_matrix_instruction, 0,
                        UNIT_COUNT * seed_count(4));
    tcase_add_loop_test(tests, spellings_of_products_are_right_without_a_matrix_unit, 0,
                        seed_count(10));
}
