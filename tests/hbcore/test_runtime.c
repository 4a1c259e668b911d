/* Checks on entry, the kernel cache, threads and fork. */
#include "harness.h"

#include <glob.h>
#include <linux/capability.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const char pipeline[] = "input in: u8[h, w * 2]\n"
                               "input rows: i32[n] ascending\n"
                               "input gains: i16[n, 16] in -9..9\n"
                               "output out(y < n, x < w) = i16(in(rows(y), 2 * x)) * gains(y, 0)\n";

typedef struct {
    uint8_t pixels[4][4];
    int32_t rows[3];
    int16_t gains[3][16], result[3][2];
    hbc_array inputs[3], output;
} Job;

static void prepare(Job *job) {
    *job = (Job){
        .pixels = {{0}, {1, 2, 3, 4}, {5, 6, 7, 8}}, .rows = {1, 1, 2}, .gains = {{1}, {-2}, {9}}};
    job->inputs[0] = hbc_dense_array(job->pixels, HBC_U8, 2, (int64_t[]){4, 4});
    job->inputs[1] = hbc_dense_array(job->rows, HBC_I32, 1, (int64_t[]){3});
    job->inputs[2] = hbc_dense_array(job->gains, HBC_I16, 2, (int64_t[]){3, 16});
    job->output = hbc_dense_array(job->result, HBC_I16, 2, (int64_t[]){3, 2});
}

static hbc_kernel *load(const char *text, hbc_error *error) {
    hbc_request request = request_for(text, 0, hbc_schedule_plainly);
    return hbc_kernel_load(&request, error);
}

static bool run(const hbc_kernel *kernel, Job *job, hbc_error *error) {
    hbc_workspace *workspace = hbc_workspace_new(3, error);
    bool done = hbc_kernel_run(kernel, job->inputs, &job->output, workspace, error);
    hbc_workspace_free(workspace);
    return done;
}

static bool gives_the_right_result(const hbc_kernel *kernel) {
    static const int16_t expected[3][2] = {{1, 3}, {-2, -6}, {45, 63}};
    Job job;
    prepare(&job);
    return run(kernel, &job, &(hbc_error){0}) && !memcmp(job.result, expected, sizeof expected);
}

/* Returns what the error must say. */
static const char *spoil(Job *job, int how) {
    hbc_array *in = &job->inputs[0];
    switch (how) {
    case 0: in->type = HBC_I8; return "input 'in' must be u8, not i8";
    case 1: in->rank = 1; return "must have 2 dimensions, not 1";
    case 2: in->dims[1].size = 5; return "size 5 in dimension 1, not a multiple of 2";
    case 3: in->dims[0].size = 0; return "it must be from 1";
    case 4: in->dims[1].stride = 2; return "stride 2 in dimension 1, where 1 is needed";
    case 5: in->dims[0].window.count = 5; return "a window that leaves dimension 0";
    case 6: in->dims[0].window.count = 2; return "needs 1 to 2 of dimension 0";
    case 7: in->data = NULL; return "has no data";
    case 8: job->rows[1] = 0; return "'rows' must be ascending, but falls at index 1";
    case 9: job->inputs[1].dims[0].window.count = 2; return "must have all of dimension 0";
    case 10: job->gains[2][5] = -10; return "'gains' holds -10, outside its range of -9..9";
    case 11: job->inputs[2].dims[0].size = 4; return "size 4 in dimension 0, where 3 is expected";
    case 12: job->output.data = job->pixels[0] + 1; return "output 'out' is not aligned";
    default: job->output.dims[1].size = 3; return "output 'out' has size 3 in dimension 1";
    }
}

START_TEST(unsafe_arguments_are_refused_before_anything_is_written) {
    hbc_error error = {0};
    hbc_kernel *kernel = load(pipeline, &error);
    ASSERT_OK(error);
    Job job;
    prepare(&job);
    const char *expected = spoil(&job, _i);
    ck_assert(!run(kernel, &job, &error));
    ck_assert_int_eq(error.status, HBC_ERROR_ARGUMENT);
    ASSERT_CONTAINS(error.message, expected);
    ck_assert_int_eq(job.result[0][0], 0);
    hbc_kernel_free(kernel);
}
END_TEST

static const struct {
    const char *indices, *message;
} excesses[] = {
    {"x * 1000000000, x * 1000000000, x * 1000000000", "out of memory"},
    {"x + 100000000000, 0, 0", "stage 'f' would be read beyond the range of i32"},
};

START_TEST(a_stage_too_large_to_hold_is_an_error) {
    hbc_error error = {0};
    hbc_kernel *kernel =
        load(text_of("f(a, b, c) = i16(a + b + c)\noutput out(y < 3, x < 2) = f(%s)",
                     excesses[_i].indices),
             &error);
    ASSERT_OK(error);
    Job job;
    prepare(&job);
    ck_assert(!run(kernel, &job, &error));
    ASSERT_CONTAINS(error.message, excesses[_i].message);
    hbc_kernel_free(kernel);
}
END_TEST

static void copy_the_input(hbc_schedule *schedule) {
    hbc_stage_copy(schedule, "in", "copy", "y, x");
}

START_TEST(a_copy_too_large_to_hold_is_an_error) {
    static const char *const indices[] = {"rows(y) * 2", "x + 100000000000000"},
                             *const messages[] = {"could be almost anything", "cannot copy it"};
    hbc_request request =
        request_for(text_of("%s + i16(in(0, %s))", pipeline, indices[_i]), 0, copy_the_input);
    hbc_error error = {0};
    hbc_kernel *kernel = hbc_kernel_load(&request, &error);
    Job job;
    prepare(&job);
    ck_assert(!kernel || !run(kernel, &job, &error));
    ASSERT_CONTAINS(error.message, messages[_i]);
    hbc_kernel_free(kernel);
}
END_TEST

static void set_the_block(hbc_schedule *schedule) {
    hbc_set_tunable(schedule, "block", 4);
}

START_TEST(a_schedule_cannot_change_what_given_tables_mean) {
    hbc_request request =
        request_for("tunable block = 1\noutput out(x < 9) = x / block", 0, set_the_block);
    request.tables_are_fixed = _i == 0;
    request.source.constants = &(hbc_setting){"block", 2};
    request.source.constant_count = _i;
    hbc_error error = {0};
    ck_assert_ptr_null(hbc_explain(&request, &error));
    ASSERT_CONTAINS(error.message, "made for block=4");
    request.source.constants = &(hbc_setting){"block", 4};
    request.source.constant_count = 1;
    free_after_test(hbc_explain(&request, &(hbc_error){0}));
}
END_TEST

static void use_an_empty_cache(void) {
    enter_temporary_folder();
    setenv("XDG_CACHE_HOME",
           text_of("%s/a cache; $(of) \"mine\"", (char *)free_after_test(getcwd(NULL, 0))), 1);
}

enum { FILES_OF_A_KERNEL = 2 }; /* the shared object, and the name that its request has for it */

static size_t files_in_cache(void) {
    glob_t found;
    size_t count = glob("*/hbimage/kernels/*", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void assert_loads_and_runs(void) {
    hbc_error error = {0};
    hbc_kernel *kernel = load(pipeline, &error);
    ASSERT_OK(error);
    ck_assert(gives_the_right_result(kernel));
    hbc_kernel_free(kernel);
}

static void assert_load_fails(const char *text, const char *message) {
    hbc_error error = {0};
    ck_assert_ptr_null(load(text, &error));
    ck_assert_int_eq(error.status, HBC_ERROR_COMPILER);
    ASSERT_CONTAINS(error.message, message);
}

START_TEST(a_kernel_is_compiled_once) {
    use_an_empty_cache();
    assert_loads_and_runs();
    ck_assert_uint_eq(files_in_cache(), FILES_OF_A_KERNEL);
    const char *path = text_of("%s", getenv("PATH"));
    setenv("PATH", "/nowhere", 1); /* so no compiler can run */
    assert_loads_and_runs();
    setenv("PATH", path, 1);
    setenv("HB_CC", "no-such-compiler", 1);
    assert_load_fails(text_of("%s + 1", pipeline),
                      "the C compiler 'no-such-compiler' cannot be run");
    setenv("HB_CC", "false", 1);
    assert_load_fails(text_of("%s + 1", pipeline), "the C compiler 'false' failed");
    ck_assert_uint_eq(files_in_cache(), FILES_OF_A_KERNEL);
}
END_TEST

START_TEST(a_cache_that_others_can_write_is_not_used) {
    use_an_empty_cache();
    assert_loads_and_runs();
    const char *folder = text_of("%s/hbimage/kernels", getenv("XDG_CACHE_HOME"));
    struct stat status;
    ck_assert(stat(folder, &status) == 0 && (status.st_mode & 0777) == 0700);
    ck_assert_int_eq(chmod(folder, 0777), 0);
    assert_load_fails(pipeline, "writable by no one else");
}
END_TEST

static const char *only_match(const char *pattern) {
    glob_t found;
    ck_assert(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const char *path = text_of("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void count_compilation(void *count) {
    ++*(int *)count;
}

/* With a folder, the kernel is precompiled into it. */
static int compilations_to_load(const char *folder) {
    int count = 0;
    hbc_error error = {0};
    hbc_request request = request_for(pipeline, 0, hbc_schedule_plainly);
    request.on_compile = count_compilation;
    request.user = &count;
    if (folder)
        hbc_precompile(&request, folder, true, &error);
    else
        hbc_kernel_free(hbc_kernel_load(&request, &error));
    ASSERT_OK(error);
    return count;
}

START_TEST(a_damaged_link_is_mended_without_compiling) {
    static const char *const damaged[] = {"", "0123", "..", "no-such-kernel.so"};
    use_an_empty_cache();
    ck_assert_int_eq(compilations_to_load(NULL), 1);
    const char *link = only_match("*/hbimage/kernels/request-*"), *name = read_file(link, NULL);
    write_text(link, damaged[_i]);
    ck_assert_int_eq(compilations_to_load(NULL), 0);
    ck_assert_str_eq(read_file(link, NULL), name);
}
END_TEST

START_TEST(a_deleted_kernel_is_compiled_again_though_its_link_remains) {
    use_an_empty_cache();
    ck_assert_int_eq(compilations_to_load(NULL), 1);
    ck_assert_int_eq(unlink(only_match("*/hbimage/kernels/*.so")), 0);
    ck_assert_int_eq(compilations_to_load(NULL), 1);
    ck_assert_int_eq(compilations_to_load(NULL), 0);
}
END_TEST

/* Without this, root could write to any folder. */
static void drop_capabilities(void) {
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    if (syscall(SYS_capset, &header, none) != 0)
        skip_test("this process cannot give up its capabilities");
}

START_TEST(a_read_only_cache_gives_a_kernel_that_has_no_link) {
    use_an_empty_cache();
    ck_assert_int_eq(compilations_to_load(NULL), 1);
    ck_assert_int_eq(unlink(only_match("*/hbimage/kernels/request-*")), 0);
    const char *folder = only_match("*/hbimage/kernels");
    drop_capabilities();
    ck_assert_int_eq(chmod(folder, 0500), 0);
    int count = compilations_to_load(NULL);
    ck_assert_int_eq(chmod(folder, 0700), 0);
    ck_assert_int_eq(count, 0);
    ck_assert_uint_eq(files_in_cache(), 1);
}
END_TEST

/* scp and zip follow symbolic links, as this copy does. */
START_TEST(a_copied_cache_serves_a_machine_with_no_compiler) {
    use_an_empty_cache();
    assert_loads_and_runs();
    const char *copy = text_of("%s, copied", getenv("XDG_CACHE_HOME"));
    ASSERT_STATUS(RUN("cp", "-RL", getenv("XDG_CACHE_HOME"), copy), 0);
    setenv("XDG_CACHE_HOME", copy, 1);
    const char *path = text_of("%s", getenv("PATH"));
    setenv("PATH", "/nowhere", 1);
    assert_loads_and_runs();
    setenv("PATH", path, 1);
}
END_TEST

START_TEST(precompiling_takes_a_kernel_only_from_a_private_cache) {
    use_an_empty_cache();
    ck_assert_int_eq(compilations_to_load(NULL), 1);
    ck_assert(mkdir("first", 0700) == 0 && mkdir("second", 0700) == 0);
    ck_assert_int_eq(compilations_to_load("first"), 0);
    ASSERT_STATUS(RUN("cmp", only_match("first/*"), only_match("*/hbimage/kernels/*.so")), 0);
    ck_assert_int_eq(chmod(only_match("*/hbimage/kernels"), 0777), 0);
    ck_assert_int_eq(compilations_to_load("second"), 1);
    only_match("second/*.so");
}
END_TEST

static void *load_and_run(void *request) {
    hbc_kernel *kernel = hbc_kernel_load(request, &(hbc_error){0});
    bool right = kernel && gives_the_right_result(kernel);
    hbc_kernel_free(kernel);
    return right ? request : NULL;
}

START_TEST(threads_may_compile_the_same_kernel_at_once) {
    use_an_empty_cache();
    hbc_request request = request_for(pipeline, 0, hbc_schedule_plainly);
    pthread_t threads[3];
    for (size_t i = 0; i < HBC_COUNT(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, load_and_run, &request), 0);
    for (size_t i = 0; i < HBC_COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        ck_assert_ptr_nonnull(result);
    }
    ck_assert_uint_eq(files_in_cache(), FILES_OF_A_KERNEL);
}
END_TEST

START_TEST(a_workspace_still_works_after_a_fork) {
    hbc_error error = {0};
    hbc_kernel *kernel = load(pipeline, &error);
    hbc_workspace *workspace = hbc_workspace_new(3, &error);
    Job job;
    prepare(&job);
    ck_assert(hbc_kernel_run(kernel, job.inputs, &job.output, workspace, &error));
    pid_t child = fork();
    if (child == 0) {
        prepare(&job);
        _exit(!hbc_kernel_run(kernel, job.inputs, &job.output, workspace, &error) ||
              job.result[2][1] != 63);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    hbc_workspace_free(workspace);
    hbc_kernel_free(kernel);
}
END_TEST

START_TEST(a_missing_feature_is_named_but_its_code_can_be_read) {
    setenv("HB_CPU_DISABLE", "avx512", 1);
    ck_assert(!(hbc_cpu_features() & (HBC_CPU_AVX512 | HBC_CPU_AVX512_VNNI)));
    hbc_request request = request_for(pipeline, HBC_CPU_AVX512, hbc_schedule_plainly);
    hbc_error error = {0};
    const char *source = free_after_test(hbc_emit(&request, NULL, &error));
    ASSERT_CONTAINS(source, "i16x32");
    ck_assert_ptr_null(hbc_kernel_load(&request, &error));
    ck_assert_int_eq(error.status, HBC_ERROR_HARDWARE);
    ASSERT_CONTAINS(error.message, "avx512");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, unsafe_arguments_are_refused_before_anything_is_written, 0, 14);
    tcase_add_loop_test(tests, a_stage_too_large_to_hold_is_an_error, 0, HBC_COUNT(excesses));
    tcase_add_loop_test(tests, a_copy_too_large_to_hold_is_an_error, 0, 2);
    tcase_add_loop_test(tests, a_schedule_cannot_change_what_given_tables_mean, 0, 2);
    tcase_add_test(tests, a_kernel_is_compiled_once);
    tcase_add_test(tests, a_cache_that_others_can_write_is_not_used);
    tcase_add_loop_test(tests, a_damaged_link_is_mended_without_compiling, 0, 4);
    tcase_add_test(tests, a_deleted_kernel_is_compiled_again_though_its_link_remains);
    tcase_add_test(tests, a_read_only_cache_gives_a_kernel_that_has_no_link);
    tcase_add_test(tests, a_copied_cache_serves_a_machine_with_no_compiler);
    tcase_add_test(tests, precompiling_takes_a_kernel_only_from_a_private_cache);
    tcase_add_test(tests, threads_may_compile_the_same_kernel_at_once);
    tcase_add_test(tests, a_workspace_still_works_after_a_fork);
    tcase_add_test(tests, a_missing_feature_is_named_but_its_code_can_be_read);
}
