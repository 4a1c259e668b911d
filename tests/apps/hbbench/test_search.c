/* The search of `hbbench tune`, on a testbed whose times and clock are scripted. */
#include "program.h"
#include "suite.h"
#include "tune/tune.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    bool is_usual;
    int rows, columns, turns;
} scripted_instance;

/* Preparing an instance takes a second, and nothing else takes any time. */
static double clock_reading;
static int alive;
static double (*seconds_of)(const scripted_instance *own, core_choice cores);

static int value_in(const hbi_choice *choice, const char *name, int otherwise) {
    for (int i = 0; i < choice->parameter_count; i++)
        if (!strcmp(choice->parameters[i].name, name))
            return choice->parameters[i].value;
    return otherwise;
}

/* More than 32 rows are illegal, and so is the schedule `wrong`. */
static void *prepare(void *state, const hbi_choice *wanted, const void *defaults, hbi_choice *found,
                     hbc_error *error) {
    (void)state;
    ck_assert_int_eq(defaults != NULL, wanted->parameter_count > 0);
    clock_reading++;
    scripted_instance own = {!strcmp(wanted->schedule, "usual"), value_in(wanted, "rows", 4),
                             value_in(wanted, "columns", 64)};
    if (own.rows > 32 || !strcmp(wanted->schedule, "wrong")) {
        hbc_fail(error, HBC_ERROR_SCHEDULE, "refused");
        return NULL;
    }
    *found = (hbi_choice){"work", "", {{"rows", own.rows}, {"columns", own.columns}, {"off"}}, 3};
    ck_assert_int_eq(value_in(wanted, "off", 0), 0);
    alive++;
    return memcpy(allocated(malloc(sizeof own)), &own, sizeof own);
}

static double take_turn(void *instance, core_choice cores) {
    ((scripted_instance *)instance)->turns++;
    return seconds_of(instance, cores);
}

static void release(void *instance) {
    alive--;
    free(instance);
}

static double now(void) {
    return clock_reading;
}

static search_result search_with(const char *schedule, double budget, hbi_choice *earlier) {
    static const testbed bed = {prepare, take_turn, release, now};
    string_list schedules = {(char *[]){"usual", (char *)schedule}, schedule ? 2 : 1};
    hbi_tuning tuning = {.choices = earlier, .count = earlier != NULL};
    search_result result;
    clock_reading = 0;
    ck_assert(search(&bed, &(search_plan){"usual", &schedules, &tuning, budget}, &result,
                     &(hbc_error){0}));
    ck_assert_int_eq(alive, 0);
    ck_assert_str_eq(result.winner.kernel, "work");
    return result;
}

static double bowl(const scripted_instance *own, core_choice cores) {
    (void)cores;
    return 1 + 32.0 / own->rows + fabs(log2(own->columns / 24.0));
}

START_TEST(the_search_finds_the_best_legal_values) {
    seconds_of = bowl;
    search_result result = search_with(NULL, 1000, NULL);
    ck_assert_str_eq(result.winner.schedule, "usual");
    ck_assert_int_eq(value_in(&result.winner, "rows", 0), 32);
    ck_assert_int_eq(value_in(&result.winner, "columns", 0), 24);
    ck_assert_double_eq_tol(result.speedup, (9 + log2(64 / 24.0)) / 2, 1e-9);
    ck_assert_int_gt(result.passed_over, 0);
}

START_TEST(the_search_stops_at_the_deadline_with_the_best_so_far) {
    seconds_of = bowl;
    search_result result = search_with(NULL, 3, NULL);
    ck_assert_int_eq(result.timed, 2);
    ck_assert_int_eq(result.winner.parameter_count, 1);
    ck_assert_int_eq(value_in(&result.winner, "rows", 0), 16);
}

static double barely_faster(const scripted_instance *own, core_choice cores) {
    (void)cores;
    return own->rows == 8 ? 0.97 : 1;
}

static double lucky_at_first(const scripted_instance *own, core_choice cores) {
    (void)cores;
    return own->rows == 8 && own->turns <= 5 ? 0.5 : 1;
}

static double erratic(const scripted_instance *own, core_choice cores) {
    (void)cores;
    return own->rows != 8 ? 1 : own->turns % 3 ? 0.5 : 2;
}

static double slower_on_all_cores(const scripted_instance *own, core_choice cores) {
    return own->rows != 8 ? 1 : cores == ON_ONE_CORE ? 0.5 : 1.5;
}

static double breaking_down(const scripted_instance *own, core_choice cores) {
    return own->rows != 8 ? 1 : cores == ON_ONE_CORE ? 0.5 : INFINITY;
}

static double (*const unclear[])(const scripted_instance *, core_choice) = {
    barely_faster, lucky_at_first, erratic, slower_on_all_cores, breaking_down};

START_TEST(a_leader_that_is_not_clearly_faster_afresh_is_dropped) {
    seconds_of = unclear[_i];
    search_result result = search_with(NULL, 2, NULL);
    ck_assert_int_eq(result.timed, 1);
    ck_assert_double_eq(result.speedup, 0);
    ck_assert_str_eq(result.winner.schedule, "");
}

static double faster_elsewhere(const scripted_instance *own, core_choice cores) {
    (void)cores;
    return own->is_usual ? 3 : 1;
}

START_TEST(another_schedule_wins_only_if_it_is_right) {
    seconds_of = faster_elsewhere;
    search_result right = search_with("other", 1000, NULL),
                  wrong = search_with("wrong", 1000, NULL);
    ck_assert_str_eq(right.winner.schedule, "other");
    ck_assert_double_eq(right.speedup, 3);
    ck_assert_str_eq(wrong.winner.schedule, "");
    ck_assert_str_eq(wrong.remarks.items[0], "wrong: refused");
    list_free(&wrong.remarks);
}

START_TEST(an_earlier_winner_stays_for_as_long_as_it_wins) {
    hbi_choice earlier = {"work", "other", {{"rows", 32}}, 1};
    seconds_of = bowl;
    search_result result = search_with(NULL, 0, &earlier);
    ck_assert_str_eq(result.winner.schedule, "other");
    ck_assert_int_eq(value_in(&result.winner, "rows", 0), 32);
    seconds_of = barely_faster;
    ck_assert_double_eq(search_with(NULL, 0, &earlier).speedup, 0);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_search_finds_the_best_legal_values);
    tcase_add_test(tests, the_search_stops_at_the_deadline_with_the_best_so_far);
    tcase_add_loop_test(tests, a_leader_that_is_not_clearly_faster_afresh_is_dropped, 0,
                        HBC_COUNT(unclear));
    tcase_add_test(tests, another_schedule_wins_only_if_it_is_right);
    tcase_add_test(tests, an_earlier_winner_stays_for_as_long_as_it_wins);
}
