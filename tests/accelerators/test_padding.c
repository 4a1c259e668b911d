/* A sum is lengthened to a matrix unit's whole steps only if the extra terms are surely zero. */
#include "harness.h"

#define BYTES "input a: u8[m, 20]\ninput b: i8[20, p]\n"
#define FLOATS(n) "input a: f32[m, " n "]\ninput b: f32[" n ", p]\n"
#define BYTE_PRODUCT "output out(i < m, j < p) = sum(k < 20: i32(left(i, k)) * i32(right(k, j)))\n"
#define FLOAT_PRODUCT(n) "output out(i < m, j < p) = sum(k < " n ": left(i, k) * right(k, j))\n"
#define BOTH(left, right) "left(i, k) = " left "\nright(k, j) = " right "\n"

static bool has_floats;

static void on_amx(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_store_in(out, HBC_IN_AMX_TILES);
    if (has_floats)
        hbc_set_precision(out, HBC_BF16, 1);
    hbc_vectorize(out, "i", 16);
    hbc_vectorize(out, "j", 16);
    hbc_vectorize(out, "k", has_floats ? 32 : 64);
}

static hbc_request request_on_amx(const char *text) {
    has_floats = strstr(text, "f32");
    return request_for(text, target_number(1) | HBC_CPU_AMX, on_amx);
}

static const char *const vanishing[] = {
    FLOATS("n") BOTH("a(i, k) + 1", "b(k, j)") FLOAT_PRODUCT("n"),
    /* `right` would be infinite past the end, but with a constant extent it is not computed there.
     */
    FLOATS("20") BOTH("a(i, k)", "b(k, j) / f32(k / 20 - 1)") FLOAT_PRODUCT("20"),
    BYTES BOTH("a(i, min(k, 19))", "select(k < 20, b(k / 2, j), 0)") BYTE_PRODUCT,
};

START_TEST(a_sum_is_lengthened_if_one_operand_vanishes_past_its_end) {
    hbc_request request = request_on_amx(vanishing[_i]);
    use_emulators();
    assert_matches_interpreter(&request, &(rng){(uint64_t)_i}, 50);
    ck_assert_uint_gt(emulated_count("amx.multiply_adds"), 0);
}
END_TEST

static const char *const lasting[] = {
    FLOATS("n") BOTH("a(i, k) + 1", "b(k + 1, j)") FLOAT_PRODUCT("n"),
    FLOATS("n") BOTH("a(i, k) * (1 / a(i, 0))", "b(0, j)") FLOAT_PRODUCT("n"),
    BYTES BOTH("a(i, min(k, 19))", "b(k % 20, j)") BYTE_PRODUCT,
    BYTES BOTH("scan(k: u8(0), left(i, k - 1) + a(i, k))", "b(0, j)") BYTE_PRODUCT,
};

START_TEST(a_sum_whose_extra_terms_may_not_be_zero_is_refused) {
    hbc_request request = request_on_amx(lasting[_i]);
    assert_refused(&request, "out", "the sum over 'k' must run in whole steps");
    assert_refused(&request, "out", "the size of an input that a factor of its term reads");
}
END_TEST

static void staged_in_f32(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out"), *left = hbc_stage_named(schedule, "left");
    hbc_inline(hbc_stage_named(schedule, "right"));
    hbc_split(out, "j", "j", "thread", 32);
    hbc_split(out, "k", "step", "k", 8);
    hbc_gpu_blocks(out, "i");
    hbc_gpu_threads(out, "thread");
    hbc_compute_at(left, out, "step");
    hbc_store_in(left, HBC_IN_SHARED_MEMORY);
    hbc_gpu_threads(left, "k");
}

/* Nothing promises that these are finite, and zero times infinity is not zero. */
START_TEST(a_sum_in_full_f32_is_lengthened_only_if_both_operands_vanish) {
    hbc_request request = request_for(vanishing[0], HBC_GPU_CUDA, staged_in_f32);
    assert_refused(&request, "out", "whole steps of 8");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_sum_is_lengthened_if_one_operand_vanishes_past_its_end, 0,
                        HBC_COUNT(vanishing));
    tcase_add_test(tests, a_sum_in_full_f32_is_lengthened_only_if_both_operands_vanish);
    tcase_add_loop_test(tests, a_sum_whose_extra_terms_may_not_be_zero_is_refused, 0,
                        HBC_COUNT(lasting));
}
