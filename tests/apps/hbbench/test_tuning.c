/* The tuning file, what `auto` makes of it, and the checks and the command that fill it. */
#include "bench.h"
#include "suite.h"
#include "tune/tune.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const hbc_source probe = {"probe",
                                 "const size = 1\n"
                                 "tunable width = 1\n"
                                 "input in: f32[n]\n"
                                 "output out(x < n) = sum(k < size: in(x) * in(x))\n",
                                 .constants = &(const hbc_setting){"size", 2}, .constant_count = 1};

static void begin(void) {
    enter_temporary_folder();
    setenv("HB_SCHEDULE_PATH", ADJUSTABLE_FOLDER, true);
    setenv("HB_TUNING", "tuning.txt", true);
}

static hbi_tuning read_tuning(void) {
    hbi_tuning tuning;
    hbc_error error = {0};
    ck_assert_msg(hbi_tuning_read(&tuning, &error), "%s", error.message);
    if (tuning.choices)
        free_after_test(tuning.choices);
    return tuning;
}

static void write_tuning(const char *lines) {
    write_text("tuning.txt",
               text_of("hbimage-tuning 1\nprocessor %s\n%s", read_tuning().processor, lines));
}

static const char *explained(const char *schedule, hbc_request request) {
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(schedule, &error);
    ck_assert_msg(context, "%s", error.message);
    request = hbi_context_request(context, request);
    char *text = hbc_explain(&request, &error);
    hbi_context_close(context);
    ck_assert_msg(text, "%s", error.message);
    return free_after_test(text);
}

static bool is_tuned(hbc_request request) {
    return strstr(explained("auto", request), "adjustable");
}

static int64_t loaded_width(void) {
    hbc_error error = {0};
    hbi_context *context = hbi_context_open(NULL, &error);
    hbc_kernel *kernel = context ? hbi_context_load(context, (hbc_request){probe}, &error) : NULL;
    ck_assert_msg(kernel, "%s", error.message);
    int64_t width = hbc_pipeline_constant(hbc_kernel_pipeline(kernel), "width", 0);
    hbc_kernel_free(kernel);
    hbi_context_close(context);
    return width;
}

START_TEST(a_tuning_of_version_1_is_applied_on_its_own_processor_alone) {
    begin();
    const char *fixture = read_file(HERE "/tuning-1.txt", NULL);
    write_text("tuning.txt", fixture);
    ck_assert(read_tuning().is_foreign);
    ck_assert(!is_tuned((hbc_request){probe}));
    outcome refused = RUN_APP("hbbench", "tune");
    ASSERT_STATUS(refused, 2);
    ASSERT_CONTAINS(refused.err, "another processor");
    ck_assert_str_eq(read_file("tuning.txt", NULL), fixture);

    write_tuning(strchr(fixture, '#'));
    ck_assert_int_eq(read_tuning().count, 3);
    ck_assert_int_eq(loaded_width(), 16);
}

START_TEST(only_auto_follows_a_tuning_and_only_for_that_kernel) {
    begin();
    write_tuning("probe,size=2 adjustable width=16\n");
    ck_assert(is_tuned((hbc_request){probe}));
    ASSERT_CONTAINS(explained("adjustable", (hbc_request){probe}), "parameter width = 4");
    hbc_request other_format = {probe}, from_file = {probe};
    other_format.source.constants = &(hbc_setting){"size", 3};
    from_file.source.path = "probe.hb";
    ck_assert(!is_tuned(other_format));
    ck_assert(!is_tuned(from_file));
    setenv("HB_TUNING", "off", true);
    ck_assert(!is_tuned((hbc_request){probe}));
}

static const char *const outdated[] = {"adjustable width=16 gone=2", "adjustable width=-1",
                                       "adjustable terms=1", "removed", "cuda"};

START_TEST(a_choice_that_cannot_be_followed_leaves_the_defaults) {
    begin();
    setenv("CUDA_VISIBLE_DEVICES", "", true);
    const char *untuned = explained("auto", (hbc_request){probe});
    write_tuning(text_of("probe,size=2 %s\n", outdated[_i]));
    ck_assert_str_eq(explained("auto", (hbc_request){probe}), untuned);
}

START_TEST(an_app_says_once_why_a_tuning_cannot_be_followed) {
    begin();
    write_tuning("resize,channels=3 portable gone=2\n");
    outcome result = RUN_APP("hbthumb", HB_SOURCE_DIR "/images/scene.jpg",
                             HB_SOURCE_DIR "/images/noisy-scene.png", "-o", "thumbs", "-j2");
    ASSERT_STATUS(result, 0);
    const char *notice = "hbthumb: resize runs with the default settings";
    ASSERT_CONTAINS(result.err, notice);
    ASSERT_CONTAINS(result.err, "has no parameter 'gone'");
    ck_assert_ptr_null(strstr(strstr(result.err, notice) + 1, notice));
}

START_TEST(without_a_compiler_the_default_kernel_serves) {
    begin();
    setenv("XDG_CACHE_HOME", free_after_test(realpath(".", NULL)), true);
    write_text("my-cc", "#!/bin/sh\nexec cc \"$@\"\n");
    ck_assert_int_eq(chmod("my-cc", 0755), 0);
    setenv("HB_CC", "./my-cc", true);
    ck_assert_int_eq(loaded_width(), 1);
    write_tuning("probe,size=2 adjustable width=8\n");
    ck_assert(is_tuned((hbc_request){probe}));
    ck_assert_int_eq(remove("my-cc"), 0);
    ck_assert_int_eq(loaded_width(), 1);
}

static const struct {
    const char *text, *message;
    bool follows_header;
} damaged[] = {
    {"", "tuning.txt:1: the file ends"},
    {"{}\n", "tuning.txt:1: expected 'hbimage-tuning'"},
    {"hbimage-tuning 2\n", "tuning.txt:1: it is from a later release"},
    {"hbimage-tuning 1\nmatmul avx2\n", "tuning.txt:2: expected 'processor'"},
    {"matmul\n", "tuning.txt:3: expected a kernel", true},
    {"matmul ./mine.so\n", "tuning.txt:3: expected a kernel", true},
    {"matmul avx2\nbiquad avx2 tile=big\n", "tuning.txt:4: expected parameters", true},
    {"matmul avx2 task_rows=4294967297\n", "tuning.txt:3: expected parameters", true},
    {"matmul avx2 task_rows=9", "tuning.txt:3: the line is cut short", true},
};

START_TEST(a_damaged_file_is_named_with_its_line) {
    begin();
    if (damaged[_i].follows_header)
        write_tuning(damaged[_i].text);
    else
        write_text("tuning.txt", damaged[_i].text);
    hbc_error error = {0};
    ck_assert_ptr_null(hbi_context_open("auto", &error));
    ASSERT_CONTAINS(error.message, damaged[_i].message);
    ASSERT_CONTAINS(explained("portable", (hbc_request){probe}), "portable");
}

START_TEST(storing_changes_one_line_of_this_machines_file) {
    begin();
    unsetenv("HB_TUNING");
    setenv("XDG_CONFIG_HOME", free_after_test(realpath(".", NULL)), true);
    hbi_choice choices[] = {{"a", "one", {{"x", 1}}, 1},
                            {"b", "two"},
                            {"c", "three"},
                            {"a", "four", {{"y", 2}, {"z", 3}}, 2},
                            {"c"}};
    for (size_t i = 0; i < HBC_COUNT(choices); i++)
        ck_assert(store_choice(&choices[i], &(hbc_error){0}));
    hbi_tuning tuning = read_tuning();
    ASSERT_CONTAINS(tuning.path, text_of("%s/hbimage/tuning/", getenv("XDG_CONFIG_HOME")));
    ck_assert_str_eq(
        read_file(tuning.path, NULL),
        text_of("hbimage-tuning 1\nprocessor %s\nb two\na four y=2 z=3\n", tuning.processor));
    setenv("HB_CPU_DISABLE", "avx2", true);
    hbi_tuning lesser = read_tuning();
    ck_assert_int_eq(!strcmp(lesser.path, tuning.path),
                     !strcmp(lesser.processor, tuning.processor));
}

/* Its output is scaled by 1 under another schedule, 2 under `adjustable`, and 3 at a width of 32.
 */
static const hbc_source width_probe = {
    "probe",
    "const size = 1\n"
    "tunable width = 1\n"
    "input in: f32[m, n]\n"
    "output out(y < m, x < n) =\n"
    "    sum(k < size: in(y, x) * in(y, x)) * f32(min(width, 2) + width / 32 % 2)\n",
    .constants = &(const hbc_setting){"size", 2}, .constant_count = 1};

/* This stands in front of libhbcore, so that at a width of 64 nothing is written. */
bool hbc_kernel_run(const hbc_kernel *kernel, const hbc_array *inputs, const hbc_array *output,
                    hbc_workspace *workspace, hbc_error *error) {
    __typeof__(hbc_kernel_run) *real = NULL;
    *(void **)&real = dlsym(RTLD_NEXT, "hbc_kernel_run");
    return hbc_pipeline_constant(hbc_kernel_pipeline(kernel), "width", 0) == 64 ||
           real(kernel, inputs, output, workspace, error);
}

static bool accept_any(const Task *task, const hbc_array *usual) {
    (void)task, (void)usual;
    return true;
}

static Inputs one_matrix(const Case *sizes) {
    return (Inputs){{random_matrix(HBC_F32, 2, sizes->sizes[0], 1)}, 1};
}

/* Gives the reason why the choice is refused, or "". */
static const char *refusal_of(const testbed *bed, hbi_choice wanted, const void *defaults) {
    hbc_error error = {0};
    void *instance = bed->prepare(bed->state, &wanted, defaults, &(hbi_choice){0}, &error);
    if (instance)
        bed->release(instance);
    return text_of("%s", error.message);
}

START_TEST(the_testbed_discovers_parameters_and_admits_none_that_changes_results) {
    begin();
    Workload workload = {.typical = workload_named("matmul")->typical,
                         .source = &width_probe,
                         .make_data = one_matrix};
    testbed bed;
    hbc_error error = {0};
    hbi_choice found;
    ck_assert(testbed_open(&bed, (kernel_cases){&workload, 0, 1}, (Size){.samples = 64}, &error));
    void *defaults = bed.prepare(bed.state, &(hbi_choice){"", "adjustable"}, NULL, &found, &error);
    ck_assert_msg(defaults, "%s", error.message);
    ck_assert_str_eq(found.kernel, "probe,size=2");
    ck_assert_int_eq(found.parameter_count, 2);
    ck_assert_str_eq(found.parameters[1].name, "terms");
    ck_assert_int_eq(found.parameters[1].value, 3);
    ck_assert_str_eq(refusal_of(&bed, (hbi_choice){"", "adjustable", {{"width", 8}}, 1}, defaults),
                     "");
    ASSERT_CONTAINS(refusal_of(&bed, (hbi_choice){"", "portable"}, NULL), "not as exact");
    workload.is_as_good = accept_any;
    ck_assert_str_eq(refusal_of(&bed, (hbi_choice){"", "portable"}, NULL), "");
    const hbi_tuned_parameter refused[] = {{"width", 32}, {"width", 64}, {"terms", 2}};
    for (size_t i = 0; i < HBC_COUNT(refused); i++)
        ASSERT_CONTAINS(refusal_of(&bed, (hbi_choice){"", "adjustable", {refused[i]}, 1}, defaults),
                        i < 2 ? "differs" : "precision");
    bed.release(defaults);
    testbed_close(&bed);
}

START_TEST(tune_drops_a_stale_choice_and_keeps_other_pipelines) {
    begin();
    write_tuning("resize,channels=3 removed\nmatmul portable task_rows=48\n");
    outcome tuned =
        RUN_APP("hbbench", "tune", "resize", "--size=64x48", "--budget=0.001", "--schedule=auto");
    ASSERT_STATUS(tuned, 0);
    ASSERT_CONTAINS(tuned.out, "removed: there is no schedule");
    const char *shown = RUN_APP("hbbench", "tune", "--show").out;
    ASSERT_CONTAINS(shown, "Tuning file: tuning.txt\nmatmul portable task_rows=48\n");
    ck_assert_ptr_null(strstr(shown, "removed"));
}

static const char *const refusals[][3] = {
    {"HB_EMULATED=1", "resize", "emulation"},
    {"HB_TUNING=off", "resize", "nowhere to store"},
    {"HB_TUNING=file/tuning.txt", "resize", "cannot write file/tuning.txt"},
    {"HB_EMULATED=0", "sharpen", "no pipeline 'sharpen'"},
    {"HB_EMULATED=0", "--budget=0", "--budget"},
    {"HB_EMULATED=0", "--schedule=" ADJUSTABLE_FOLDER "/adjustable.so", "HB_SCHEDULE_PATH"},
};

START_TEST(a_refused_tune_stores_nothing) {
    begin();
    write_text("file", "");
    outcome refused = RUN("env", refusals[_i][0], APP_PATH("hbbench"), "tune", refusals[_i][1]);
    ASSERT_STATUS(refused, 2);
    ASSERT_CONTAINS(refused.err, refusals[_i][2]);
    ck_assert(!file_exists("tuning.txt"));
}

START_TEST(tune_keeps_the_users_comments) {
    begin();
    write_tuning("# for the cluster\n\nresize,channels=3 removed\n");
    outcome tuned =
        RUN_APP("hbbench", "tune", "resize", "--size=64x48", "--budget=0.001", "--schedule=auto");
    ASSERT_STATUS(tuned, 0);
    ASSERT_CONTAINS(read_file("tuning.txt", NULL), "\n# for the cluster\n\n");
}

START_TEST(a_read_only_file_stops_tune_before_it_starts) {
    begin();
    write_tuning("resize,channels=3 removed\n");
    ck_assert_int_eq(chmod("tuning.txt", 0444), 0);
    outcome refused = RUN_APP("hbbench", "tune", "resize", "--size=64x48", "--budget=0.001");
    ASSERT_STATUS(refused, 2);
    ck_assert_str_eq(refused.out, "");
    ASSERT_CONTAINS(read_file("tuning.txt", NULL), "removed");
}

START_TEST(the_stored_tuning_is_shown_as_text) {
    begin();
    write_tuning("matmul \033[2J\n");
    ASSERT_CONTAINS(RUN_APP("hbbench", "tune", "--show").out, "matmul \\x1b[2J\n");
}

/* A file that is done again gets a new inode. */
static bool resume_redoes(const char *tuning) {
    write_tuning(tuning);
    struct stat before = {0}, after = {0};
    stat("out/a.jpg", &before);
    outcome resumed = RUN_APP("hbiir", "photos", "--gaussian=2", "-o", "out", "--resume");
    ASSERT_STATUS(resumed, 0);
    ck_assert_int_eq(stat("out/a.jpg", &after), 0);
    return before.st_ino != after.st_ino;
}

START_TEST(resume_minds_another_schedule_but_not_parameters) {
    begin();
    size_t size = 0;
    const char *photo = read_file(HB_SOURCE_DIR "/images/scene.jpg", &size);
    write_file("photos/a.jpg", photo, size);
    hbi_context *context = hbi_context_open("auto", &(hbc_error){0});
    ck_assert(resume_redoes(""));
    ck_assert(!resume_redoes(text_of("matmul %s task_rows=48\n", hbi_context_schedule(context))));
    ck_assert(!resume_redoes("probe removed\n"));
    ck_assert(resume_redoes("probe adjustable\n"));
    hbi_context_close(context);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_tuning_of_version_1_is_applied_on_its_own_processor_alone);
    tcase_add_test(tests, only_auto_follows_a_tuning_and_only_for_that_kernel);
    tcase_add_loop_test(tests, a_choice_that_cannot_be_followed_leaves_the_defaults, 0,
                        HBC_COUNT(outdated));
    tcase_add_test(tests, an_app_says_once_why_a_tuning_cannot_be_followed);
    tcase_add_test(tests, without_a_compiler_the_default_kernel_serves);
    tcase_add_loop_test(tests, a_damaged_file_is_named_with_its_line, 0, HBC_COUNT(damaged));
    tcase_add_test(tests, storing_changes_one_line_of_this_machines_file);
    tcase_add_test(tests, the_testbed_discovers_parameters_and_admits_none_that_changes_results);
    tcase_add_test(tests, tune_drops_a_stale_choice_and_keeps_other_pipelines);
    tcase_add_loop_test(tests, a_refused_tune_stores_nothing, 0, HBC_COUNT(refusals));
    tcase_add_test(tests, tune_keeps_the_users_comments);
    tcase_add_test(tests, a_read_only_file_stops_tune_before_it_starts);
    tcase_add_test(tests, the_stored_tuning_is_shown_as_text);
    tcase_add_test(tests, resume_minds_another_schedule_but_not_parameters);
}
