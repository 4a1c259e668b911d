/* The rules of measurement, on contenders whose times and quality are scripted. */
#include "benchmark.h"
#include "program.h"
#include "suite.h"

#include <math.h>

enum { ROUNDS = 3 };

typedef struct {
    char letter;
    double db;
    double seconds[2 * ROUNDS]; /* turn by turn; 0 is a failure */
    int turns;
} script;

/* Who was called, in order: capitals for checks. */
static char calls[64];

static bool check(void *state, const void *task, finding *found, hbc_error *error) {
    (void)task, (void)error;
    const script *own = state;
    calls[strlen(calls)] = (char)(own->letter - 'a' + 'A');
    found->db = own->db;
    return true;
}

static bool take_turn(void *state, const void *task, double *seconds, hbc_error *error) {
    (void)task;
    script *own = state;
    calls[strlen(calls)] = own->letter;
    *seconds = own->seconds[own->turns++];
    return *seconds > 0 || hbc_fail(error, HBC_ERROR_SYSTEM, "broke down");
}

/* The first script is the product's, and the rest are peers'. */
static benchmark *enter_all(script *scripts, size_t count) {
    memset(calls, 0, sizeof calls);
    benchmark *bench =
        benchmark_new((benchmark_rules){ROUNDS, 1, USUAL_STANDARDS, .has_mean = true}, "scripted");
    for (size_t i = 0; i < count; i++)
        benchmark_enter(bench, (char[]){scripts[i].letter, 0}, "1",
                        (contender){i ? ROLE_PEER : ROLE_PRODUCT, &scripts[i], .time = take_turn,
                                    .check = check});
    return bench;
}

static json_t *run(script *scripts, size_t count, int cases) {
    benchmark *bench = enter_all(scripts, count);
    for (int i = 0; i < cases; i++)
        benchmark_run_case(bench, (benchmark_case){0}, "case");
    return benchmark_finish(bench, &(hbc_error){0});
}

static const json_t *measured(const json_t *suite, int in_case, int place, const char *key) {
    const json_t *one_case = json_array_get(json_object_get(suite, "cases"), in_case);
    return json_object_get(json_array_get(json_object_get(one_case, "measurements"), place), key);
}

static const json_t *summary(const json_t *suite, const char *key) {
    return json_object_get(json_array_get(json_object_get(suite, "summary"), 0), key);
}

START_TEST(all_contenders_are_checked_and_then_take_turns_at_going_first) {
    script scripts[] = {{'a', 58, {1, 1, 1}, 0}, {'b', 58, {1, 1, 1}, 0}, {'c', 58, {1, 1, 1}, 0}};
    json_decref(run(scripts, 3, 1));
    ck_assert_str_eq(calls, "ABCabcbcacab");
}

START_TEST(the_speedup_is_the_median_of_each_rounds_ratio) {
    script scripts[] = {{'a', 58, {1, 2, 10}, 0}, {'b', 45, {3, 20, 40}, 0}};
    json_t *suite = run(scripts, 2, 1);
    /* The ratio of the medians would be 10. */
    ck_assert_double_eq(json_real_value(measured(suite, 0, 0, "speedup")), 4);
    ck_assert_double_eq(json_real_value(measured(suite, 0, 0, "median_seconds")), 2);
    ck_assert_double_eq(json_real_value(measured(suite, 0, 1, "db")), 45);
    ck_assert_uint_eq(json_array_size(measured(suite, 0, 1, "seconds")), ROUNDS);
    json_decref(suite);
}

START_TEST(the_mean_is_geometric_and_against_each_cases_faster_peer) {
    script scripts[] = {{'a', 58, {1, 1, 1, 1, 1, 1}, 0},
                        {'b', 58, {2, 2, 2, 9, 9, 9}, 0},
                        {'c', 58, {5, 5, 5, 8, 8, 8}, 0}};
    json_t *suite = run(scripts, 3, 2);
    ck_assert_str_eq(json_string_value(measured(suite, 0, 0, "against")), "b");
    ck_assert_str_eq(json_string_value(measured(suite, 1, 0, "against")), "c");
    ck_assert_double_eq_tol(json_real_value(summary(suite, "mean_speedup")), 4, 1e-12);
    ck_assert_double_eq(json_real_value(summary(suite, "least_speedup")), 2);
    json_decref(suite);
}

START_TEST(a_wrong_output_is_not_timed) {
    script scripts[] = {{'a', LEAST_PRODUCT_DB - 1, {1, 1, 1}, 0},
                        {'b', LEAST_PEER_DB - 1, {1, 1, 1}, 0},
                        {'c', LEAST_PEER_DB, {1, 1, 1}, 0}};
    json_t *suite = run(scripts, 3, 1);
    ck_assert_str_eq(calls, "ABCccc");
    ASSERT_CONTAINS(json_string_value(measured(suite, 0, 0, "problem")), "wrong output: 39.0 dB");
    ck_assert_ptr_null(measured(suite, 0, 1, "median_seconds"));
    json_decref(suite);
}

START_TEST(a_case_without_a_sound_peer_leaves_no_mean) {
    script scripts[] = {{'a', 58, {1, 1, 1, 1, 1, 1}, 0}, {'b', 58, {2, 2, 2, 2, 0}, 0}};
    json_t *suite = run(scripts, 2, 2);
    ck_assert_str_eq(json_string_value(measured(suite, 1, 1, "problem")), "broke down");
    ck_assert_ptr_nonnull(measured(suite, 0, 0, "speedup"));
    ck_assert_ptr_null(measured(suite, 1, 0, "speedup"));
    ck_assert_ptr_null(summary(suite, "mean_speedup"));
    json_decref(suite);
}

START_TEST(a_perfect_output_has_a_finite_quality) {
    script alone = {'a', INFINITY, {1, 1, 1}, 0};
    json_t *suite = run(&alone, 1, 1);
    ck_assert_double_eq(json_real_value(measured(suite, 0, 0, "db")), MOST_DB);
    json_decref(suite);
}

START_TEST(a_peer_short_of_the_standard_is_timed_but_not_compared_with) {
    script scripts[] = {{'a', 58, {1, 1, 1}, 0}, {'b', 47, {2, 2, 2}, 0}, {'c', 48, {5, 5, 5}, 0}};
    benchmark *bench = enter_all(scripts, 3);
    rules_of(bench)->required = (standards){.most = 50, .least_to_compare = 48};
    benchmark_run_case(bench, (benchmark_case){0}, "case");
    json_t *suite = benchmark_finish(bench, &(hbc_error){0});
    ck_assert_str_eq(json_string_value(measured(suite, 0, 0, "against")), "c");
    ck_assert_double_eq(json_real_value(measured(suite, 0, 0, "db")), 50);
    ck_assert_double_eq(json_real_value(measured(suite, 0, 1, "median_seconds")), 2);
    json_decref(suite);
}

static bool check_and_time(void *state, const void *task, finding *found, hbc_error *error) {
    found->seconds = 12;
    return check(state, task, found, error);
}

START_TEST(a_contender_that_is_timed_by_its_check_takes_no_turns) {
    script product = {'a', 58, {1, 2, 3}, 0}, slow = {'b', 58, {0}, 0};
    benchmark *bench = enter_all(&product, 1);
    benchmark_enter(bench, "b", "1",
                    (contender){ROLE_PEER, &slow, .time = take_turn, .check = check_and_time});
    benchmark_run_case(bench, (benchmark_case){0}, "case");
    json_t *suite = benchmark_finish(bench, &(hbc_error){0});
    ck_assert_str_eq(calls, "ABaaa");
    ck_assert_uint_eq(json_array_size(measured(suite, 0, 1, "seconds")), 1);
    ck_assert_double_eq(json_real_value(measured(suite, 0, 0, "speedup")), 6);
    json_decref(suite);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, all_contenders_are_checked_and_then_take_turns_at_going_first);
    tcase_add_test(tests, the_speedup_is_the_median_of_each_rounds_ratio);
    tcase_add_test(tests, the_mean_is_geometric_and_against_each_cases_faster_peer);
    tcase_add_test(tests, a_wrong_output_is_not_timed);
    tcase_add_test(tests, a_case_without_a_sound_peer_leaves_no_mean);
    tcase_add_test(tests, a_perfect_output_has_a_finite_quality);
    tcase_add_test(tests, a_peer_short_of_the_standard_is_timed_but_not_compared_with);
    tcase_add_test(tests, a_contender_that_is_timed_by_its_check_takes_no_turns);
}
