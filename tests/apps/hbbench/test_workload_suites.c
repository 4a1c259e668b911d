/* One description in check/workloads is all that hbbench needs to list, time and tune a pipeline.
 */
#include "bench.h"
#include "suite.h"
#include "workloads/workloads.h"

#include <jansson.h>
#include <stdlib.h>

static const char *size_option(const Workload *workload) {
    return workload->usual_samples ? "--samples=19" : "--size=40x24";
}

START_TEST(help_lists_each_workload_as_a_suite_and_as_a_pipeline_to_tune) {
    const char *suites = strstr(RUN_APP("hbbench", "--help").out, "Suites");
    ck_assert_ptr_nonnull(suites);
    const char *pipelines = strstr(suites, "Pipelines to tune");
    ck_assert_ptr_nonnull(pipelines);
    for (size_t i = 0; workload_at(i); i++) {
        const char *entry = text_of("\n  %s ", workload_at(i)->name);
        ASSERT_CONTAINS(text_of("%.*s", (int)(pipelines - suites), suites), entry);
        ASSERT_CONTAINS(pipelines, entry);
    }
}

/* The suites resize, denoise and convolve time the library on photos, and have tests of their own.
 */
START_TEST(each_workload_is_checked_and_timed_as_a_suite) {
    enter_temporary_folder();
    const char *command[64] = {
        APP_PATH("hbbench"),   "run",          "--json=out.json", "--rounds=1",
        "--schedule=portable", "--samples=19", "--size=40x24"};
    const char **names = command + 7, **end = names;
    for (size_t i = 0; workload_at(i); i++)
        if (!strstr(" resize denoise convolve ", text_of(" %s ", workload_at(i)->name)))
            *end++ = workload_at(i)->name;
    ASSERT_STATUS(run_program(command, NULL), 0);
    json_t *results = json_load_file("out.json", 0, NULL);
    for (; names < end; names++) {
        double db = 0, seconds = 0;
        json_unpack(results, "{s{s{s[{s[{sFsF}]}]}}}", "suites", *names, "cases", "measurements",
                    "db", &db, "median_seconds", &seconds);
        ck_assert_msg(db > 45 && seconds > 0, "%s has %g dB in %g s", *names, db, seconds);
    }
    json_decref(results);
}

static outcome tuned(const Workload *workload) {
    enter_temporary_folder();
    setenv("HB_TUNING", "tuning.txt", true);
    setenv("HB_CPU_DISABLE", "avx2", true); /* `portable` is then the usual schedule */
    return RUN_APP("hbbench", "tune", workload->name, size_option(workload), "--budget=0.001",
                   "--schedule=auto");
}

/* Tuning files hold these names, and the library must ask for the same ones. */
static const char *const released_kernels[][2] = {
    {"resize", "resize,channels=3"},
    {"gaussian", "gaussian,channels=3"},
    {"gaussian", "gaussian,channels=3,factor=4"},
    {"denoise", "denoise,channels=3"},
    {"denoise", "denoise,channels=3,fast=1"},
    {"biquad", "biquad"},
    {"convolve", "convolve,channels=3,taps"},
    {"matmul", "matmul"},
};

START_TEST(each_workload_is_tuned_under_the_name_that_the_library_asks_for) {
    const Workload *workload = workload_at(_i);
    outcome result = tuned(workload);
    ASSERT_STATUS(result, 0);
    Case sizes = typical_case(workload, (Size){0}, 0);
    ASSERT_CONTAINS(result.out,
                    text_of("\n%s", source_for(workload, &sizes, &(Constants){0}).name));
    for (size_t i = 0; i < HBC_COUNT(released_kernels); i++) {
        if (strcmp(released_kernels[i][0], workload->name) != 0)
            continue;
        const char *line = text_of("\n%s: ", released_kernels[i][1]);
        ASSERT_CONTAINS(result.out, line);
        ck_assert_msg(!strstr(strstr(result.out, line) + 1, line), "it is tuned twice");
    }
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, help_lists_each_workload_as_a_suite_and_as_a_pipeline_to_tune);
    tcase_add_test(tests, each_workload_is_checked_and_timed_as_a_suite);
    tcase_add_loop_test(tests, each_workload_is_tuned_under_the_name_that_the_library_asks_for, 0,
                        (int)workload_count());
}
