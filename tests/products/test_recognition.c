/* What is not a product, what surrounds one, and handing one to CBLAS. */
#include "targets.h"

#include <stdlib.h>

#define F_AB "input a: f32[m, d] input b: f32[d, n] "
#define I_AB "input a: u8[m, d] input b: i8[d, n] "
#define C " output c(i < m, j < n) = "
#define AB "sum(k < d: a(i, k) * b(k, j))"
#define NO_FACTORS "its term is not a product of two factors"

static const struct {
    const char *text, *reason;
} near_misses[] = {
    {F_AB C "sum(k < d: a(i, k) + b(k, j))", NO_FACTORS},
    {F_AB C "sum(k < d: max(a(i, k) * b(k, j), 0))", NO_FACTORS},
    {F_AB C "sum(k < d: select(k <= i - j, a(i, k) * b(k, j), 0))", NO_FACTORS},
    {F_AB C "sum(k < d: a(i, k) * b(0, j))", NO_FACTORS},
    {I_AB C "sum(k < d: i32(i8(a(i, k)) * b(k, j)))", NO_FACTORS},
    {I_AB C "sum(k < d: i32(a(i, k)) * i32(b(k, j)) / 2)", NO_FACTORS},
    {I_AB C "sum(k < d: (i32(a(i, k)) * i32(b(k, j))) >> 3)", NO_FACTORS},
    {I_AB C "sum(k < d: i64(a(i, k)) * i64(b(k, j)))", "summed in i64"},
    {F_AB C "sum(k < d: (a(i, k) - b(k, j)) * (a(i, k) - b(k, j)))", "the same variables"},
    {F_AB "output c(i < m) = sum(k < d: a(i, k) * b(k, i))", "the same variables"},
    {F_AB "output c(i < m) = sum(k < d: a(i, k) * b(k, 0))", "do not slide"},
    {F_AB C "sum(k < d: a(i, k) * b(k, i + j))", "do not slide"},
    {F_AB "output c(p < m * n) = sum(k < d: a(p / 2, k) * b(k, p / 3))", "the same variables"},
    {F_AB "s(i, j) = scan(j: 0.0, s(i, j - 1) + " AB ")" C "s(i, j)", "sums of a scan"},
};

START_TEST(a_sum_that_is_nearly_a_product_is_left_alone) {
    MatrixUnit unit = _i % UNIT_COUNT;
    hbc_request request = request_on_unit(unit, near_misses[_i / UNIT_COUNT].text);
    ASSERT_CONTAINS(explanation_of(&request), near_misses[_i / UNIT_COUNT].reason);
    ck_assert(!strstr(explanation_of(&request), "rule find-products"));
    ck_assert(!uses_matrix_instruction(unit, &request));
    assert_matches_interpreter(&request, &(rng){_i}, 20);
}

START_TEST(wide_integers_are_a_product_in_vectors) {
    hbc_request request = request_on_unit(_i, "input a: i32[m, d] input b: i16[d, n]" C
                                              "sum(k < d: a(i, k) * i32(b(k, j)))");
    ASSERT_CONTAINS(explanation_of(&request), "is a matrix product");
    ck_assert(!uses_matrix_instruction(_i, &request));
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

/* As products, these would take far more time or memory, or give another result. */
static const struct {
    const char *text, *explanation;
} better_as_written[] = {
    {F_AB "input z: u8 output c(p < m * n) = sum(k < d: a(p / z, k) * b(k, p % z))",
     "c: the sum over k is no product"},
    {F_AB "p(i, j) = " AB C "sum(r < 9: p(i + r, j))", "c: the sum over r is no product"},
    {F_AB "t(y, x) = sum(s < 9: b(0, s) * a(y, x + s))" C "sum(r < 9: t(i + r, j))",
     "c: the sum over r is no product"},
    {F_AB "t(i, j, r) = sum(k < d: a(i + r, k) * b(k, j))" C "sum(r < 9: t(i, j, r) * t(i, j, r))",
     "c: the sum over r is no product"},
    {F_AB "output c(i < m) = sum(j < n: max(" AB ", 0))", "for every term of the sum around it"},
    {F_AB "output c(i < 3, j < 3) = " AB, "too small to fill a tile"},
    {F_AB "r(y, x) = 1 / a(y, x)" C "sum(k < 3: b(k, 0) * r(i + k, j))", "data has a quotient"},
};

START_TEST(a_product_that_would_do_harm_is_left_alone) {
    hbc_request request = request_on("avx2", better_as_written[_i].text);
    ASSERT_CONTAINS(explanation_of(&request), better_as_written[_i].explanation);
}

static int count_of(const char *text, const char *word) {
    int count = 0;
    while ((text = strstr(text, word)))
        count++, text++;
    return count;
}

/* The names of the stages that get memory, each after a space. */
static const char *stored_stages(const hbc_request *request) {
    hbc_error error = {0};
    const char *text = free_after_test(hbc_emit(request, "loops", &error)), *names = "";
    ASSERT_OK(error);
    while ((text = strstr(text, "allocate "))) {
        text += strlen("allocate");
        names = text_of("%s%.*s", names, (int)strcspn(text, ":"), text);
    }
    return names;
}

static const char chain[] =
    "input x: f32[m, d] input w: f32[d, e] input bias: f32[e] input v: f32[e, n]\n"
    "first(i, j) = sum(k < d: x(i, k) * w(k, j))\n"
    "biased(i, j) = first(i, j) + bias(j)\n"
    "hidden(i, j) = clamp(biased(i, j), 0, 200)\n" C "sum(k < e: hidden(i, k) * v(k, j))";

/* Only the four operands are stored, and the first product's tiles write one of them. */
START_TEST(a_chain_of_products_is_never_unpacked) {
    hbc_request request = request_on_unit(_i, chain);
    const char *stored = stored_stages(&request);
    ck_assert_msg(count_of(stored, " ") == 4 && count_of(stored, " left") == 2 &&
                      count_of(stored, " right") == 2,
                  "%s", stored);
    ASSERT_CONTAINS(explanation_of(&request), "is a matrix product, kept in left1");
    hbc_request unfused = request;
    unfused.disabled_rules = "propagate-layout";
    ASSERT_CONTAINS(stored_stages(&unfused), " biased hidden");
    assert_matches_interpreter(&request, &(rng){1}, 70);
}

START_TEST(a_layout_is_propagated_only_where_it_pays) {
    static const struct {
        const char *ending;
        bool is_unpacked;
    } cases[] = {{"p(i, j) + x(i, j) * y(i, j) + z(0, j)", false},
                 {"p(i, j) + x(i, j) * y(i, j) + z(i, j)", true},
                 {"p(i, j) + p(i, j + 1)", true},
                 {"p(0, j) + x(i, j)", true}};
    hbc_request request =
        request_on("avx2", text_of(F_AB "input x: f32[m, n] input y: f32[m, n] input z: f32[m, n] "
                                        "p(i, j) = " AB C "%s",
                                   cases[_i].ending));
    ck_assert_int_eq(count_of(stored_stages(&request), " p"), cases[_i].is_unpacked);
    if (_i == 1)
        ASSERT_CONTAINS(explanation_of(&request), "3 other matrices would have to come in tiles");
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

START_TEST(packing_is_fused_with_its_producer) {
    hbc_request request = request_on("avx2", F_AB "squared(i, k) = a(i, k) * a(i, k)" C
                                                  "sum(k < d: squared(i, k) * b(k, j))");
    ck_assert(!strstr(stored_stages(&request), "squared"));
}

/* Past its extent, the right operand would be 1 / 0. */
START_TEST(padding_is_zero_in_both_operands) {
    hbc_request request = request_on_unit(_i, F_AB C "sum(k < d: a(i, k) / b(k, j))");
    const char *text = free_after_test(hbc_emit(&request, "pad", &(hbc_error){0}));
    ck_assert_int_eq(count_of(text, "select("), 1);
}

START_TEST(the_windows_of_a_signal_are_never_all_stored) {
    hbc_request request = request_on("avx2", F_AB C "sum(k < d: a(i, k) * b(0, j + k))");
    const char *text = free_after_test(hbc_emit(&request, "loops", &(hbc_error){0}));
    ASSERT_CONTAINS(text, "  allocate right1");
}

START_TEST(a_few_channels_are_not_padded_to_a_tile) {
    hbc_request request =
        request_on("avx2", F_AB "output c(p < 2, t < n) = sum(k < d: a(0, k) * b(p, t + k))");
    ASSERT_CONTAINS(explanation_of(&request), "right1(b0, row, column)");
}

static void in_tiles_of_tiles(hbc_schedule *schedule) {
    const hbc_product *product = hbc_find_products(schedule);
    hbc_pack(product->left.stage, "row/8, column/6, row/2%4, column/3%2, row%2, column%3");
    hbc_pack(product->right.stage, "column/16, row/4, column/4%4, row%4, column%4");
    hbc_vectorize(product->result.stage, "row", 2);
    hbc_vectorize(product->result.stage, "column", 16);
    hbc_split(product->result.stage, "k", "step", "k", 12);
}

START_TEST(operands_may_be_padded_tiles_of_tiles) {
    hbc_request request = request_for(chain, target_number(_i), in_tiles_of_tiles);
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

START_TEST(a_bound_operand_is_packed_when_compiling) {
    float weights[20][30];
    for (int i = 0; i < 20 * 30; i++)
        weights[i / 30][i % 30] = (float)(i * i % 13 - 6);
    hbc_request request = request_on("amx", "input a: f32[m, 20] input b: f32[20, 30] output "
                                            "c(i < m, j < 30) = sum(k < 20: a(i, k) * b(k, j))");
    request.source.bindings =
        &(hbc_binding){"b", hbc_dense_array(weights, HBC_F32, 2, (int64_t[]){20, 30})};
    request.source.binding_count = 1;
    ASSERT_CONTAINS(explanation_of(&request), "stage right1: computed when compiling");
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

START_TEST(cblas_takes_a_bound_operand_as_it_is) {
    hbc_request request = request_on("blas", "input a: f32[2, 2] input b: f32[2, n] output c(i < "
                                             "2, j < n) = sum(k < 2: a(i, k) * b(k, j))");
    request.source.bindings =
        &(hbc_binding){"a", hbc_dense_array((float[]){1, 0, 2, 1}, HBC_F32, 2, (int64_t[]){2, 2})};
    request.source.binding_count = 1;
    ASSERT_CONTAINS(explanation_of(&request), "hands it to CBLAS");
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

static const struct {
    const char *text;
    int calls;
    const char *reason;
} for_blas[] = {
    {"input a: f32[d, m] input b: f32[n, d] input old: f32[m, n]" C
     "sum(k < d: 2 * b(j, k + 1) * a(k, i)) + 3 * old(i, j) + 1",
     1},
    {"input a: f32[3, m, d] input b: f32[d, n] output c(p < 3, i < m, j < n) = "
     "sum(k < d: a(p, i, k) * b(k, j))",
     1},
    {chain, 2},
    {I_AB C "sum(k < d: i32(a(i, k)) * i32(b(k, j)))", 0, "its operands are integers"},
    {F_AB C "sum(k < 3: a(0, k) * b(i + k, j))", 0, "it is a convolution"},
    {F_AB C "sum(r < 2, q < d: a(i, 2 * q + r) * b(2 * q + r, j))", 0, "do not merge into one"},
};

START_TEST(cblas_takes_what_it_can_and_says_why_not) {
    hbc_request request = request_on("blas", for_blas[_i].text);
    const char *code = free_after_test(hbc_emit(&request, NULL, &(hbc_error){0}));
    ck_assert_int_eq(count_of(code, "hbc_sgemm(ROW_MAJOR"), for_blas[_i].calls);
    if (for_blas[_i].reason)
        ASSERT_CONTAINS(explanation_of(&request), for_blas[_i].reason);
    assert_matches_interpreter(&request, &(rng){1}, 40);
}

START_TEST(without_a_library_blas_says_what_to_install) {
    setenv("HB_BLAS", "./absent.so", 1);
    hbc_request request = request_on("blas", chain);
    hbc_error error = {0};
    ck_assert_ptr_null(hbc_kernel_load(&request, &error));
    ck_assert_int_eq(error.status, HBC_ERROR_HARDWARE);
    ASSERT_CONTAINS(error.message, "install OpenBLAS");
}

static void packed_for_blas(hbc_schedule *schedule) {
    const hbc_product *product = hbc_find_products(schedule);
    hbc_call_blas(product);
    hbc_pack(product->left.stage, "column, row");
}

START_TEST(cblas_refuses_another_layout) {
    hbc_request request = request_for(F_AB C AB, HBC_LIBRARY_CBLAS, packed_for_blas);
    assert_refused(&request, "product1", "nor its operands be packed");
}

static const char *const small_products[] = {
    "input a: i16[h, w, 8, 8]\ninput m: i16[8, 8]\n"
    "t(y, x, r, u) = i16(sum(v < 8: i32(m(r, v)) * i32(a(y, x, v, u))) >> 11)\n"
    "output out(y < h, x < w, r < 8, c < 8) = sum(u < 8: i32(t(y, x, r, u)) * i32(m(c, u)))",
    "input a: f32[n, 9, 5]\ninput b: f32[n, 5, 8]\n"
    "output out(z < n, i < 9, j < 8) = sum(k < 5: a(z, i, k) * b(z, k, j))",
};

START_TEST(many_small_products_have_their_batch_in_the_tile) {
    hbc_request request = request_on("avx2", small_products[_i]);
    ASSERT_CONTAINS(explanation_of(&request), _i ? "\"row\", 9)" : "\"b1\", 2)");
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, _i ? 70 : 7);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, many_small_products_have_their_batch_in_the_tile, 0,
                        HBC_COUNT(small_products));
    tcase_add_loop_test(tests, a_sum_that_is_nearly_a_product_is_left_alone, 0,
                        UNIT_COUNT * HBC_COUNT(near_misses));
    tcase_add_loop_test(tests, wide_integers_are_a_product_in_vectors, 0, UNIT_COUNT);
    tcase_add_loop_test(tests, a_product_that_would_do_harm_is_left_alone, 0,
                        HBC_COUNT(better_as_written));
    tcase_add_loop_test(tests, a_chain_of_products_is_never_unpacked, 0, UNIT_COUNT);
    tcase_add_loop_test(tests, a_layout_is_propagated_only_where_it_pays, 0, 4);
    tcase_add_test(tests, packing_is_fused_with_its_producer);
    tcase_add_loop_test(tests, padding_is_zero_in_both_operands, ON_AMX, UNIT_COUNT);
    tcase_add_test(tests, the_windows_of_a_signal_are_never_all_stored);
    tcase_add_test(tests, a_few_channels_are_not_padded_to_a_tile);
    tcase_add_loop_test(tests, operands_may_be_padded_tiles_of_tiles, 0, 2);
    tcase_add_test(tests, a_bound_operand_is_packed_when_compiling);
    tcase_add_loop_test(tests, cblas_takes_what_it_can_and_says_why_not, 0, HBC_COUNT(for_blas));
    tcase_add_test(tests, without_a_library_blas_says_what_to_install);
    tcase_add_test(tests, cblas_takes_a_bound_operand_as_it_is);
    tcase_add_test(tests, cblas_refuses_another_layout);
}
