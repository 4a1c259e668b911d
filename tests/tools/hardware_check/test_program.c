/* The hardware check as a user runs it, on its small cases. No time is asserted. */
#include "emulated.h"
#include "emulators.h"
#include "fakes.h"
#include "files.h"
#include "suite.h"
#include "workloads/workloads.h"

#include <jansson.h>
#include <stdlib.h>

#define CHECK_PROGRAM APP_PATH("hardware_check")
/* The stand-in driver, taken for a real one: the only way to run the timing of a GPU without one.
 * A real cuBLAS cannot work on it. */
#define RUN_WITH_DRIVER(...)                                                                       \
    RUN("env", ("LD_LIBRARY_PATH=" HB_BUILD_DIR "/lib/emulators"), "HB_CUBLAS=./absent.so",        \
        __VA_ARGS__)

/* For what is the same in every pipeline. */
#define FIRST_TWO "--only", "resize", "--only", "matmul"

/* The value at a path such as "machine/device" in the results file, or NULL. */
static json_t *stored(const char *path) {
    static json_t *results;
    json_decref(results);
    json_t *value = results = json_load_file("out.json", 0, NULL);
    ck_assert_msg(results, "out.json is not JSON");
    char *rest = text_of("%s", path);
    while (rest) {
        const char *key = strsep(&rest, "/");
        value = json_is_array(value) ? json_array_get(value, strtoul(key, NULL, 10))
                                     : json_object_get(value, key);
    }
    return value;
}

/* In the second case, which is the first that is more than one element. */
static json_t *finding(const char *pipeline, const char *schedule, const char *key) {
    return stored(text_of("pipelines/%s/cases/1/schedules/%s/%s", pipeline, schedule, key));
}

static void assert_verdict(const char *schedule, bool is_right, bool is_emulated) {
    size_t count = json_object_size(stored("pipelines"));
    ck_assert_uint_ge(count, 2);
    for (size_t i = 0; i < count; i++) {
        const char *name = workload_at(i)->name;
        /* Without a product, the emulators of the matrix units play no part. */
        bool is_spared = workload_at(i)->has_no_product && is_emulated;
        ck_assert_msg(finding(name, schedule, "right") == json_boolean(is_right || is_spared),
                      "%s under %s has the wrong verdict", name, schedule);
        ck_assert(finding(name, schedule, "emulated") ==
                  json_boolean(is_emulated && !(is_spared && !strcmp(schedule, "amx"))));
        ck_assert_double_gt(json_number_value(finding(name, schedule, "compared")), 1000);
    }
}

/* A run checks whichever of the two can be emulated, and then the test is skipped for the other. */
static void require_both_emulators(void) {
    require_features(HBC_CPU_AMX);
    require_features(HBC_GPU_CUDA);
}

/* The largest error in the case of matmul that has this name. */
static double error_in(const char *name, const char *schedule) {
    for (int i = 0; stored(text_of("pipelines/matmul/cases/%d", i)); i++) {
        const char *path = text_of("pipelines/matmul/cases/%d", i);
        if (strcmp(json_string_value(stored(text_of("%s/name", path))), name) != 0)
            continue;
        json_t *error = stored(text_of("%s/schedules/%s/largest_error", path, schedule));
        if (error)
            return json_number_value(error);
    }
    ck_abort_msg("%s was not run under %s", name, schedule);
}

static void assert_more_precise(const char *schedule, const char *finer, const char *coarser) {
    ck_assert_double_lt(error_in(text_of("33x70 by 70x47%s", finer), schedule),
                        error_in(text_of("33x70 by 70x47%s", coarser), schedule));
}

/* What is missing, and what `portable` is compared with, depend on the machine. */
static void assert_keys_kept(const json_t *released, const json_t *now, const char *path) {
    ck_assert_msg(now && json_typeof(now) == json_typeof(released), "%s has changed", path);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach((json_t *)released, key, value) {
        if (!strstr(key, "missing") && !strstr(key, "avx") && strcmp(key, "ratios") != 0 &&
            strcmp(key, "speedups") != 0 &&
            !(json_is_number(value) && json_is_number(json_object_get(now, key))))
            assert_keys_kept(value, json_object_get(now, key), text_of("%s/%s", path, key));
    }
    if (json_array_size(released) > 0)
        assert_keys_kept(json_array_get(released, 0), json_array_get(now, 0), path);
}

/* Release 0.1.0 wrote the sample with these options. Scripts read it, and so must read today's. */
START_TEST(results_keep_the_keys_of_version_1) {
    enter_temporary_folder();
    ASSERT_STATUS(RUN(CHECK_PROGRAM, "--quick", "--only", "resize", "out.json"), 0);
    json_t *released =
        json_load_file(HB_SOURCE_DIR "/tests/tools/hardware_check/format-1.json", 0, NULL);
    json_t *now = json_load_file("out.json", 0, NULL);
    ck_assert_ptr_nonnull(released);
    assert_keys_kept(released, now, "");
    json_decref(now);
    json_decref(released);
}
END_TEST

START_TEST(under_emulation_all_is_checked_and_nothing_timed) {
    enter_temporary_folder();
    outcome result = RUN_EMULATED(CHECK_PROGRAM, "out.json");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "are emulated");
    ASSERT_CONTAINS(result.out, "tensorcore over cuda: not measured");
    ck_assert_int_eq(json_integer_value(stored("format_version")), 1);
    ck_assert_str_eq(json_string_value(stored("mode")), "emulated");
    ck_assert(stored("passed") == json_true());
    ck_assert_uint_eq(json_object_size(stored("pipelines")), workload_count());
    assert_verdict("portable", true, false);
    if (can_emulate(HBC_CPU_AMX)) {
        assert_verdict("amx", true, true);
        assert_more_precise("amx", ", terms=3", ", terms=2");
    }
    if (can_emulate(HBC_GPU_CUDA)) {
        assert_verdict("cuda", true, true);
        assert_verdict("tensorcore", true, true);
        assert_more_precise("tensorcore", ", terms=3", ", terms=2");
        assert_more_precise("tensorcore", ", f16=1", "");
        ck_assert(finding("denoise-fast", "cuda-fast-dct", "right") == json_true());
        ASSERT_CONTAINS(result.out, "cuda-fast-dct (emulated)");
    }
    ASSERT_CONTAINS(result.out, "cublas is missing: nothing is timed under emulation");
    const char *text = read_file("out.json", NULL);
    ck_assert(!strstr(text, "second") && !strstr(text, "speedup"));
    require_both_emulators();
}

START_TEST(wrong_products_fail_the_schedules_that_use_them) {
    if (!can_emulate(HBC_GPU_CUDA))
        require_features(HBC_CPU_AMX);
    enter_temporary_folder();
    outcome result =
        RUN_EMULATED("env", "HB_EMULATOR_FAULT=wrong-products", CHECK_PROGRAM, "out.json");
    ASSERT_STATUS(result, 1);
    ck_assert(stored("passed") == json_false());
    ck_assert_uint_eq(json_object_size(stored("pipelines")), workload_count());
    assert_verdict("portable", true, false);
    if (can_emulate(HBC_CPU_AMX))
        assert_verdict("amx", false, true);
    if (can_emulate(HBC_GPU_CUDA)) {
        assert_verdict("cuda", true, true);
        assert_verdict("tensorcore", false, true);
        ck_assert(finding("denoise-fast", "cuda-fast-dct", "right") == json_true());
    }
    require_both_emulators();
}

static void assert_figure(const char *path) {
    ck_assert_msg(json_number_value(stored(path)) > 0, "there is no %s", path);
}

START_TEST(a_gpu_is_timed_with_and_without_copies_beside_pytorch) {
    require_features(HBC_GPU_CUDA);
    enter_temporary_folder();
    use_fake_torch("working");
    outcome result = RUN_WITH_DRIVER(CHECK_PROGRAM, FIRST_TWO, "--quick", "out.json");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "the aim of 1.5");
    ck_assert(json_is_string(stored("machine/device")));
    assert_figure("machine/upload_bytes_per_second");
    assert_figure("machine/download_bytes_per_second");
    assert_figure("pipelines/resize/cases/1/schedules/tensorcore/kernel_seconds");
    assert_figure("pipelines/resize/cases/1/schedules/tensorcore/with_copies_seconds");
    assert_figure("pipelines/matmul/cases/1/schedules/cuda/copies_alone_seconds");
    assert_figure("pipelines/resize/cases/1/pytorch_seconds");
    assert_figure("pipelines/resize/ratios/0/mean_speedup");
    assert_figure("pipelines/resize/ratios/1/mean_speedup");
    ASSERT_CONTAINS(json_string_value(stored("pipelines/matmul/cublas_missing")), "absent.so");
    ck_assert_ptr_null(stored("pipelines/resize/cublas_missing"));
}

static outcome run_with_cublas(const char *fault) {
    require_features(HBC_GPU_CUDA);
    if (!*FAKE_CUBLAS)
        skip_test("the fake cuBLAS needs the CUDA Toolkit's cublas_v2.h");
    enter_temporary_folder();
    setenv("FAKE_CUBLAS_FAULT", fault, 1);
    return RUN_WITH_DRIVER(("HB_CUBLAS=" FAKE_CUBLAS), "HB_CPU_DISABLE=avx2", CHECK_PROGRAM,
                           "--only", "matmul", "--quick", "out.json");
}

START_TEST(cublas_is_checked_and_timed_beside_matmul) {
    outcome result = run_with_cublas("");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "cublas is cuBLAS 12.3.4");
    ASSERT_CONTAINS(result.out, "the aim of 0.65\n");
    ck_assert(stored("pipelines/matmul/cases/1/cublas/right") == json_true());
    ck_assert_int_eq(json_integer_value(stored("pipelines/matmul/cases/1/cublas/compared")),
                     33 * 47);
    assert_figure("pipelines/matmul/cases/1/cublas/kernel_seconds");
    assert_figure("pipelines/matmul/ratios/2/mean_speedup");
    ck_assert_ptr_null(stored("pipelines/matmul/cases/1/cublas/with_copies_seconds"));
    ck_assert_ptr_null(stored("pipelines/matmul/cases/1/schedules/cublas"));
}

static const struct {
    const char *fault, *key, *message;
} cublas_faults[] = {
    {"no-start", "cublas_missing", "failed to start (CUBLAS_STATUS_NOT_INITIALIZED)"},
    {"unsupported", "cases/1/cublas/problem", "failed to multiply (CUBLAS_STATUS_NOT_SUPPORTED)"},
    {"unwritten-corner", "cases/1/cublas/problem", "wrong output: row 0, column 0"},
};

START_TEST(a_faulty_cublas_has_no_time_and_is_no_failure) {
    outcome result = run_with_cublas(cublas_faults[_i].fault);
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, cublas_faults[_i].message);
    ASSERT_CONTAINS(result.out, "tensorcore over cublas: not measured");
    ck_assert(json_is_string(stored(text_of("pipelines/matmul/%s", cublas_faults[_i].key))));
    ck_assert_ptr_null(stored("pipelines/matmul/cases/1/cublas/kernel_seconds"));
}

START_TEST(the_ratios_of_the_paper_are_reported) {
    require_features(HBC_GPU_CUDA);
    enter_temporary_folder();
    outcome result = RUN_WITH_DRIVER(CHECK_PROGRAM, "--only", "biquad", "--only", "denoise-fast",
                                     "--quick", "out.json");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "the aim of 1.2\n");
    ASSERT_CONTAINS(result.out, "the aim of 4\n");
    ASSERT_CONTAINS(result.out, "the aim of 1.1\n");
    assert_figure("pipelines/biquad/ratios/0/mean_speedup");
    assert_figure("pipelines/denoise-fast/ratios/1/mean_speedup");
    ck_assert_ptr_null(stored("pipelines/resize"));
}

START_TEST(missing_hardware_is_listed_and_is_no_failure) {
    enter_temporary_folder();
    outcome result =
        RUN_WITH_DRIVER("HB_EMULATOR_FAULT=no-device", "HB_CPU_DISABLE=avx2", CHECK_PROGRAM,
                        FIRST_TWO, "--only", "denoise-fast", "--quick", "out.json");
    ASSERT_STATUS(result, 0);
    ck_assert(json_is_string(stored("machine/device_missing")));
    ASSERT_CONTAINS(json_string_value(stored("machine/schedules_missing/avx2")), "needs avx2");
    ck_assert_ptr_null(finding("resize", "tensorcore", "right"));
    ck_assert_ptr_null(finding("denoise-fast", "cuda-fast-dct", "right"));
    assert_figure("machine/host_copy_bytes_per_second");
    assert_figure("pipelines/resize/cases/1/schedules/portable/kernel_seconds");
}

START_TEST(a_wrong_schedule_fails_the_run_and_the_rest_are_kept) {
    enter_temporary_folder();
    add_victim(_i ? "fails-later" : "wrong-middle");
    outcome result =
        RUN_WITH_DRIVER("HB_EMULATOR_FAULT=no-device", "HB_CPU_DISABLE=avx2",
                        TEST_PROGRAM("sabotaged_check"), FIRST_TWO, "--quick", "out.json");
    ASSERT_STATUS(result, 1);
    ASSERT_CONTAINS(result.out, "FAILED");
    ck_assert(stored("passed") == json_false());
    assert_verdict("portable", true, false);
    assert_verdict("victim", false, false);
    ASSERT_CONTAINS(json_string_value(finding("resize", "victim", "problem")),
                    _i ? "the \"device\" was lost" : "wrong output");
    ck_assert_ptr_null(finding("resize", "victim", "kernel_seconds"));
}

START_TEST(the_report_shows_a_name_as_text) {
    enter_temporary_folder();
    write_text("plugins/<script>\033.so", "");
    outcome result = RUN("env", "HB_SCHEDULE_PATH=plugins", "HB_CPU_DISABLE=avx2", CHECK_PROGRAM,
                         "--only", "resize", "--quick", "out.json");
    ASSERT_STATUS(result, 0);
    ASSERT_CONTAINS(result.out, "- \\<script\\>\\\\x1b is missing");
    ck_assert(!strstr(result.out, "<script>") && !strchr(result.out, '\033'));
}

static const struct {
    const char *first, *second, *message;
} mistakes[] = {
    {"out.json", "--fast", "no option '--fast'"},
    {"out.json", "another.json", "'another.json' is not expected"},
    {"--only", "blur", "--only needs the name of a pipeline"},
    {"out.json", "--only", "--only needs a value"},
    {"--only", "biquad", "--only needs a FILE"},
    {"nowhere/out.json", NULL, "cannot write nowhere/out.json"},
    {"nowhere/\033[2J", NULL, "cannot write nowhere/\\x1b[2J"},
    {"-\033[2J", NULL, "no option '-\\x1b"},
};

START_TEST(a_mistake_stops_the_run_before_it_starts) {
    enter_temporary_folder();
    write_text("out.json", "an earlier run");
    outcome result = RUN(CHECK_PROGRAM, mistakes[_i].first, mistakes[_i].second);
    ASSERT_STATUS(result, 2);
    ASSERT_CONTAINS(result.err, mistakes[_i].message);
    ck_assert_str_eq(result.out, "");
    ck_assert_str_eq(read_file("out.json", NULL), "an earlier run");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, results_keep_the_keys_of_version_1);
    tcase_add_test(tests, under_emulation_all_is_checked_and_nothing_timed);
    tcase_add_test(tests, wrong_products_fail_the_schedules_that_use_them);
    tcase_add_test(tests, a_gpu_is_timed_with_and_without_copies_beside_pytorch);
    tcase_add_test(tests, the_ratios_of_the_paper_are_reported);
    tcase_add_test(tests, cublas_is_checked_and_timed_beside_matmul);
    tcase_add_loop_test(tests, a_faulty_cublas_has_no_time_and_is_no_failure, 0,
                        HBC_COUNT(cublas_faults));
    tcase_add_test(tests, missing_hardware_is_listed_and_is_no_failure);
    tcase_add_loop_test(tests, a_wrong_schedule_fails_the_run_and_the_rest_are_kept, 0, 2);
    tcase_add_test(tests, the_report_shows_a_name_as_text);
    tcase_add_loop_test(tests, a_mistake_stops_the_run_before_it_starts, 0, HBC_COUNT(mistakes));
}
