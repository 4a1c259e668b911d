/* Illegal directives, and that legal ones do what they are for. */
#include "harness.h"

static const char pipeline[] = "const k = 3\n"
                               "input in: u8[h, w]\n"
                               "first(y, x) = i32(in(y, x))\n"
                               "second(y, x) = sum(r < k: first(y + r, x))\n"
                               "output out(y < h, x < w) = second(y, x) + first(y, x)\n";

static int which;

/* In the order of `reasons`. */
static void break_a_rule(hbc_schedule *schedule) {
    hbc_stage *first = hbc_stage_named(schedule, "first"),
              *second = hbc_stage_named(schedule, "second");
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_split(out, "y", "strip", "row", 6);
    switch (which) {
    case 0: hbc_parallel(hbc_stage_named(schedule, "third"), "y"); break;
    case 1: hbc_parallel(hbc_stage_named(schedule, "in"), "y"); break;
    case 2: hbc_vectorize(second, "z", 4); break;
    case 3: hbc_split(second, "x", "a", "b", 0); break;
    case 4: hbc_vectorize(out, "row", 4); break;
    case 5: hbc_vectorize(out, "strip", 2); break;
    case 6: hbc_vectorize(second, "x", 1 << 20); break;
    case 7: hbc_split(second, "x", "y", "b", 2); break;
    case 8: hbc_split(second, "x", "a b", "c", 2); break;
    case 9: hbc_reorder(out, "row, strip"); break;
    case 10: hbc_reorder(second, "r, x"); break;
    case 11: hbc_parallel(second, "r"); break;
    case 12: hbc_unroll(out, "x"); break;
    case 13: hbc_fuse(out, "strip", "x", "both"); break;
    case 14: hbc_inline(out); break;
    case 15: hbc_inline(second), hbc_vectorize(second, "x", 4); break;
    case 16: hbc_compute_at(first, second, "y"); break;
    case 17: hbc_compute_at(second, first, "y"); break;
    case 18: hbc_compute_at(second, out, "strip"), hbc_store_at(second, out, "row"); break;
    case 19:
        hbc_parallel(out, "strip"), hbc_compute_at(second, out, "row"),
            hbc_store_at(second, NULL, NULL);
        break;
    case 20:
        hbc_parallel(out, "strip"), hbc_compute_at(second, out, "row"), hbc_parallel(second, "x");
        break;
    case 21: hbc_pack(first, "y/4, x"); break;
    case 22: hbc_pack(out, "x, y"); break;
    case 23: hbc_stage_copy(schedule, "in", "copy", "y"); break;
    case 24: hbc_stage_work(out, "first"); break;
    case 25: hbc_prefetch(second, "in", "y", 1); break;
    case 26: hbc_set_tunable(schedule, "k", 4); break;
    default: hbc_vectorize(first, NULL, 4);
    }
}

static const struct {
    const char *stage, *reason;
} reasons[] = {
    {"'third'", "no such stage"},
    {"'in'", "that is an input"},
    {"'second'", "no loop 'z' (it has y, x, r)"},
    {"'second'", "the factor must be from 1"},
    {"'out'", "6 steps, which 4 does not divide"},
    {"'out'", "only the innermost loop"},
    {"'second'", "a tile has at most"},
    {"'second'", "already has a loop 'y'"},
    {"'second'", "'a b' is not a name"},
    {"'out'", "must stay inside"},
    {"'second'", "belongs to a sum"},
    {"'second'", "belongs to a sum"},
    {"'out'", "only the inner loop of a split"},
    {"'out'", "must be directly outside"},
    {"'out'", "the output is always computed outermost"},
    {"'second'", "is inlined"},
    {"'first'", "'out' reads it from outside"},
    {"'second'", "not a later stage"},
    {"'second'", "stored at or outside"},
    {"'second'", "would share the ring"},
    {"'second'", "inside parallel loop 'strip'"},
    {"'first'", "must hold all of 'y' once"},
    {"'out'", "the caller chooses"},
    {"'in'", "needs 2 variables"},
    {"'out'", "the name 'first' is taken"},
    {"'second'", "not an input array that the stage reads"},
    {"'example'", "no tunable named 'k'"},
    {"'first'", "no loop ''"},
};

START_TEST(an_illegal_directive_names_the_stage_and_the_reason) {
    which = _i;
    hbc_request request = request_for(pipeline, 0, break_a_rule);
    hbc_error error = {0};
    ck_assert_ptr_null(hbc_kernel_load(&request, &error));
    ck_assert_int_eq(error.status, HBC_ERROR_SCHEDULE);
    ASSERT_CONTAINS(error.message, reasons[_i].stage);
    ASSERT_CONTAINS(error.message, reasons[_i].reason);
}
END_TEST

static void use_everything(hbc_schedule *schedule) {
    hbc_stage *first = hbc_stage_named(schedule, "first"),
              *second = hbc_stage_named(schedule, "second");
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_tile(out, "y", "x", hbc_parameter(schedule, "rows", 8), 32);
    hbc_fuse(out, "y_tile", "x_tile", "tile");
    hbc_parallel(out, "tile");
    hbc_vectorize(out, "x", 8);
    hbc_unroll(out, "x");
    hbc_inline(second);
    hbc_compute_at(first, out, "y");
    hbc_store_at(first, out, "tile");
    hbc_vectorize(first, "x", 16);
    hbc_prefetch(first, "in", "y", 2);
}

START_TEST(each_directive_shows_in_the_program) {
    hbc_request request = request_for(pipeline, best_target_up_to(1), use_everything);
    hbc_error error = {0};
    const char *program = free_after_test(hbc_emit(&request, "flatten", &error));
    const char *parts[] = {"parallel out_y_tile",
                           "fused with out_tile",
                           "ring of first",
                           "y in 8 * out_y_tile + out_y .. 8 * out_y_tile + out_y + 2, as a ring",
                           "unrolled out_x in 0 .. 3",
                           "prefetch in[",
                           "guarded tile x_lane < 8"};
    for (size_t i = 0; i < HBC_COUNT(parts); i++)
        ASSERT_CONTAINS(program, parts[i]);
    ck_assert_ptr_null(strstr(program, "second"));
    assert_matches_interpreter(&request, &(rng){1}, 100);
}
END_TEST

static void vectorized_around_a_spent_loop(hbc_schedule *schedule) {
    hbc_stage *out = hbc_stage_named(schedule, "out");
    hbc_split(out, "x", "x", "spent", 2);
    hbc_vectorize(out, "spent", 2);
    hbc_vectorize(out, "x", 4);
    hbc_compute_at(hbc_stage_named(schedule, "second"), out, "spent");
}

START_TEST(a_loop_of_one_step_covers_the_whole_tile) {
    hbc_request request = request_for(pipeline, 0, vectorized_around_a_spent_loop);
    assert_matches_interpreter(&request, &(rng){1}, 40);
}
END_TEST

START_TEST(parameters_can_be_overridden_by_name) {
    hbc_request request = request_for(pipeline, 0, use_everything);
    hbc_error error = {0};
    request.parameters = &(hbc_setting){"rows", 5};
    request.parameter_count = 1;
    const char *explanation = free_after_test(hbc_explain(&request, &error));
    ASSERT_CONTAINS(explanation, "hbc_split(out, \"y\", \"y_tile\", \"y\", 5)");
    request.parameters = &(hbc_setting){"columns", 5};
    ck_assert_ptr_null(hbc_explain(&request, &error));
    ASSERT_CONTAINS(error.message, "no parameter 'columns' for pipeline 'example' (it has rows)");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_illegal_directive_names_the_stage_and_the_reason, 0,
                        HBC_COUNT(reasons));
    tcase_add_test(tests, each_directive_shows_in_the_program);
    tcase_add_test(tests, a_loop_of_one_step_covers_the_whole_tile);
    tcase_add_test(tests, parameters_can_be_overridden_by_name);
}
