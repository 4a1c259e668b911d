/* What cannot run on an accelerator is refused with the reason, never run some slower way. */
#include "harness.h"
#include "runtime/plugin.h"

#include <stdlib.h>

#define PRODUCT(a, b, term)                                                                        \
    "input a: " a "[m, n]\ninput b: " b "[n, p]\noutput out(i < m, j < p) = sum(k < n: " term ")"  \
    "\n"
#define BYTES PRODUCT("u8", "i8", "i32(a(i, k)) * i32(b(k, j))")
#define FLOATS PRODUCT("f32", "f32", "a(i, k) * b(k, j)")
#define USING_PRODUCT(output)                                                                      \
    "input a: u8[m, 64]\ninput b: i8[64, 16]\n"                                                    \
    "mid(i, j) = sum(k < 64: i32(a(i, k)) * i32(b(k, j)))\noutput " output "\n"

static hbc_stage *tiled(hbc_schedule *schedule, hbc_place place, int rows, int depth) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_store_in(out, place);
    hbc_vectorize(out, "i", rows);
    hbc_vectorize(out, "j", 16);
    hbc_vectorize(out, "k", depth);
    return out;
}

static void on_amx(hbc_schedule *schedule) {
    tiled(schedule, HBC_IN_AMX_TILES, 16, 64);
}

static void too_shallow(hbc_schedule *schedule) {
    tiled(schedule, HBC_IN_AMX_TILES, 16, 4);
}

static void too_few_rows(hbc_schedule *schedule) {
    tiled(schedule, HBC_IN_AMX_TILES, 8, 64);
}

static void with_no_depth(hbc_schedule *schedule) {
    tiled(schedule, HBC_IN_AMX_TILES, 16, 1);
}

static void in_f16(hbc_schedule *schedule) {
    hbc_set_precision(hbc_stage_named(schedule, "out"), HBC_F16, 1);
}

static hbc_stage *launched(hbc_schedule *schedule, int threads) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_gpu_blocks(out, "i");
    hbc_split(out, "j", "j", "thread", threads);
    hbc_gpu_threads(out, "thread");
    return out;
}

static hbc_stage *inlining_product(hbc_schedule *schedule, hbc_place place, int depth) {
    hbc_stage *mid = hbc_stage_named(schedule, "mid"), *out = hbc_stage_named(schedule, "out");
    hbc_inline(mid);
    hbc_vectorize(mid, "k", depth);
    hbc_store_in(out, place);
    hbc_vectorize(out, "i", 16);
    hbc_vectorize(out, "j", 16);
    return out;
}

static void inlined_on_amx(hbc_schedule *schedule) {
    inlining_product(schedule, HBC_IN_AMX_TILES, 64);
}

static void with_two_sets_of_columns(hbc_schedule *schedule) {
    hbc_stage *out = inlining_product(schedule, HBC_IN_FRAGMENTS, 32);
    hbc_vectorize(out, "z", 8);
    hbc_split(out, "z", "z", "warp", 1);
    hbc_gpu_blocks(out, "i");
    hbc_gpu_warps(out, "warp");
}

static void with_no_threads(hbc_schedule *schedule) {
    hbc_gpu_blocks(hbc_stage_named(schedule, "out"), "i");
}

static void with_too_many_threads(hbc_schedule *schedule) {
    launched(schedule, 2048);
}

static void fragments_for_threads(hbc_schedule *schedule) {
    hbc_store_in(launched(schedule, 32), HBC_IN_FRAGMENTS);
}

static void share_in(hbc_schedule *schedule, const char *loop) {
    hbc_stage *left = hbc_stage_copy(schedule, "a", "left", "i, k");
    hbc_compute_at(left, launched(schedule, 32), loop);
    hbc_store_in(left, HBC_IN_SHARED_MEMORY);
    hbc_gpu_threads(left, "k");
}

static void sharing_a_whole_row(hbc_schedule *schedule) {
    share_in(schedule, "i");
}

static void sharing_within_a_thread(hbc_schedule *schedule) {
    share_in(schedule, "thread");
}

static const struct {
    const char *text;
    hbc_features needs;
    void (*apply)(hbc_schedule *);
    const char *stage, *reason;
} refusals[] = {
    {BYTES, HBC_CPU_AVX2, on_amx, "out", "the entry's needs lack HBC_CPU_AMX"},
    {FLOATS, HBC_CPU_AMX, on_amx, "out", "its operands are f32; hbc_set_precision"},
    {PRODUCT("u8", "i32", "i32(a(i, k)) * b(k, j)"), HBC_CPU_AMX, on_amx, "out",
     "declared to lie in -8388608..8355711"},
    {PRODUCT("u16", "i16", "i32(a(i, k)) * i32(b(k, j))"), HBC_CPU_AMX, on_amx, "out",
     "are u16 and i16"},
    {PRODUCT("u8", "u8", "i32(min(a(i, k), b(k, j)))"), HBC_CPU_AMX, on_amx, "out",
     "whole steps of 64"},
    {BYTES, HBC_CPU_AMX, too_shallow, "out",
     "the sum along 'k' cannot be stored in AMX tiles: it is vectorized by 4, and must be by 64"},
    {USING_PRODUCT("out(i < m, j < 16) = i64(mid(i, j)) * j"), HBC_CPU_AMX, inlined_on_amx, "out",
     "along 'k' is under a conversion to i64"},
    {USING_PRODUCT("out(i < m, j < 16) = b(0, clamp(mid(i, j), 0, 15))"), HBC_CPU_AMX,
     inlined_on_amx, "out", "along 'k' is inside an index"},
    {USING_PRODUCT("out(i < m, j < 16, z < 16) = mid(i, j) + mid(i, z)"), HBC_GPU_CUDA,
     with_two_sets_of_columns, "out", "along 'k' does not have its rows and columns where"},
    {BYTES, HBC_CPU_AMX, too_few_rows, "out", "an axis of a multiple of 16"},
    {BYTES, HBC_CPU_AMX, with_no_depth, "out", "no sum whose variable is vectorized"},
    {FLOATS, HBC_CPU_AMX, in_f16, "out", "only a GPU has f16"},
    {BYTES, HBC_GPU_CUDA, in_f16, "out", "no sum of f32 products"},
    {BYTES, HBC_CPU_AVX2, with_no_threads, "out", "the entry's needs lack HBC_GPU_CUDA"},
    {BYTES, HBC_GPU_CUDA, with_no_threads, "out", "needs hbc_gpu_threads or hbc_gpu_warps"},
    {BYTES, HBC_GPU_CUDA, with_too_many_threads, "out", "at most 1024"},
    {BYTES, HBC_GPU_CUDA, fragments_for_threads, "out", "go together"},
    {BYTES, HBC_GPU_CUDA, sharing_a_whole_row, "left", "48 KiB of shared memory"},
    {BYTES, HBC_GPU_CUDA, sharing_within_a_thread, "left", "outside the threads of 'out'"},
};

START_TEST(an_illegal_accelerator_schedule_names_the_stage_and_the_obstacle) {
    hbc_request request = request_for(refusals[_i].text, refusals[_i].needs, refusals[_i].apply);
    assert_refused(&request, refusals[_i].stage, refusals[_i].reason);
}
END_TEST

START_TEST(without_its_rule_a_product_is_not_computed_some_other_way) {
    hbc_request request = request_for(BYTES, HBC_CPU_AMX, on_amx);
    hbc_error error = {0};
    free_after_test(hbc_emit(&request, NULL, &error));
    request.disabled_rules = "amx-product";
    ck_assert_ptr_null(hbc_emit(&request, NULL, &error));
    ASSERT_CONTAINS(error.message, "a rule that leads there is disabled");
}
END_TEST

static const struct {
    const char *pipeline;
    bool serves;
} outlines[] = {{"example", true},        {"example: a, b.i8, out.j, out.k", true},
                {"example: a.i8", false}, {"example: out.x", false},
                {"example: c", false},    {"examples", false},
                {"exam", false}};

START_TEST(an_entry_serves_only_a_pipeline_with_the_parts_that_it_lists) {
    hbc_request request = request_for(BYTES, HBC_CPU_AMX, on_amx);
    hbc_error error = {0};
    ((hbc_entry *)request.plugin->plugin->entries)->pipeline = outlines[_i].pipeline;
    free(hbc_emit(&request, NULL, &error));
    ck_assert_str_eq(error.message, outlines[_i].serves
                                        ? ""
                                        : "schedule 'trial' has no entry for pipeline 'example'");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_entry_serves_only_a_pipeline_with_the_parts_that_it_lists, 0,
                        HBC_COUNT(outlines));
    tcase_add_loop_test(tests, an_illegal_accelerator_schedule_names_the_stage_and_the_obstacle, 0,
                        HBC_COUNT(refusals));
    tcase_add_test(tests, without_its_rule_a_product_is_not_computed_some_other_way);
}
