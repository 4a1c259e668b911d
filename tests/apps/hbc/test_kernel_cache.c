/* The user's cache of compiled kernels, through hbc. */
#include "emulated.h"
#include "files.h"
#include "hbcore.h"
#include "suite.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define DOUBLE_21 "run", "twice.hb", "n=21", "-o", "-"

static const char *here(const char *name) {
    return text_of("%s/%s", (char *)free_after_test(getcwd(NULL, 0)), name);
}

/* It adds a character to `log` each time. */
static void use_compiler(const char *name) {
    write_text(name, "#!/bin/sh\nprintf x >> log\nexec cc \"$@\"\n");
    ck_assert_int_eq(chmod(name, 0755), 0);
    setenv("HB_CC", here(name), 1);
}

static void set_up(void) {
    enter_temporary_folder();
    write_text("twice.hb", "input n: u8\noutput out(x < 1) = n * 2\n");
    write_text("log", "");
    setenv("XDG_CACHE_HOME", here("cache"), 1);
    use_compiler("first-cc");
}

static void assert_right(outcome result, size_t compilations) {
    ASSERT_STATUS(result, 0);
    ck_assert_int_eq(result.out[result.out_size - 1], 42);
    ck_assert_uint_eq(strlen(read_file("log", NULL)), compilations);
}

static const char *cached_kernel(void) {
    glob_t found;
    ck_assert(glob("cache/hbimage/kernels/*.so", 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const char *path = text_of("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

enum { EMPTIED, HALVED, A_BYTE_SHORT, A_PAGE_OF_ZEROS, A_BIT_FLIPPED, DAMAGE_COUNT };

START_TEST(a_damaged_kernel_is_rebuilt_once) {
    enum { PAGE = 4096 };
    set_up();
    assert_right(RUN_APP("hbc", DOUBLE_21), 1);
    size_t size = 0;
    char *bytes = read_file(cached_kernel(), &size);
    switch (_i) {
    case EMPTIED: size = 0; break;
    case HALVED: size /= 2; break;
    case A_BYTE_SHORT: size--; break;
    case A_PAGE_OF_ZEROS: memset(bytes + PAGE, 0, PAGE); break;
    default: bytes[size / 2] ^= 1;
    }
    write_file(cached_kernel(), bytes, size);
    assert_right(RUN_APP("hbc", DOUBLE_21), 2);
    assert_right(RUN_APP("hbc", DOUBLE_21), 2);
}

START_TEST(a_request_that_emits_the_same_text_compiles_nothing) {
    set_up();
    assert_right(RUN_APP("hbc", DOUBLE_21), 1);
    write_text("twice.hb", "# A new comment.\ninput n: u8\noutput out(x < 1) = n * 2\n");
    assert_right(RUN_APP("hbc", DOUBLE_21), 1);
    write_text("twice.hb", "input n: u8\noutput out(x < 1) = n + 21\n");
    assert_right(RUN_APP("hbc", DOUBLE_21), 2);
}

START_TEST(a_new_request_is_compiled_again_after_the_c_compiler_is_upgraded) {
    set_up();
    assert_right(RUN_APP("hbc", DOUBLE_21), 1);
    write_text("first-cc", text_of("%s# a later release\n", read_file("first-cc", NULL)));
    write_text("twice.hb", "# A new comment.\ninput n: u8\noutput out(x < 1) = n * 2\n");
    assert_right(RUN_APP("hbc", DOUBLE_21), 2);
}

START_TEST(a_cached_kernel_runs_where_its_compiler_is_missing) {
    set_up();
    assert_right(RUN_APP("hbc", DOUBLE_21), 1);
    ck_assert_int_eq(unlink("first-cc"), 0);
    assert_right(RUN_APP("hbc", DOUBLE_21), 1);
}

START_TEST(each_c_compiler_has_its_own_kernels) {
    set_up();
    assert_right(RUN_APP("hbc", DOUBLE_21), 1);
    use_compiler("second-cc");
    assert_right(RUN_APP("hbc", DOUBLE_21), 2);
    use_compiler("first-cc");
    setenv("HB_PTX_ONLY", "0", 1); /* which says nothing of a processor's kernel */
    assert_right(RUN_APP("hbc", DOUBLE_21), 2);
}

/* The stand-in makes no real code, so the run ends once the kernel has been compiled. */
static size_t compilations_for_gpu(const char *ptx_only, const char *nvrtc_minor) {
    setenv("HB_NVRTC", FAKE_NVRTC, 1);
    setenv("FAKE_NVRTC_MINOR", nvrtc_minor, 1);
    setenv("HB_PTX_ONLY", ptx_only, 1);
    RUN_EMULATED("hbc", DOUBLE_21, "--schedule=cuda");
    return strlen(read_file("log", NULL));
}

START_TEST(gpu_kernels_differ_by_ptx_only_and_by_the_version_of_nvrtc) {
    set_up();
    ck_assert_uint_eq(compilations_for_gpu("1", "0"), 1);
    ck_assert_uint_eq(compilations_for_gpu("1", "0"), 1);
    ck_assert_uint_eq(compilations_for_gpu("0", "0"), 2);
    ck_assert_uint_eq(compilations_for_gpu("0", "1"), 3);
}

START_TEST(with_nowhere_to_keep_a_kernel_it_is_compiled_for_the_run) {
    set_up();
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    if (_i)
        setenv("HOME", here("twice.hb/no-folder"), 1);
    ck_assert_int_eq(mkdir("temporary", 0700), 0);
    setenv("TMPDIR", here("temporary"), 1);
    assert_right(RUN_APP("hbc", DOUBLE_21), 1);
    ck_assert_msg(rmdir("temporary") == 0, "files were left behind");
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_damaged_kernel_is_rebuilt_once, 0, DAMAGE_COUNT);
    tcase_add_test(tests, a_request_that_emits_the_same_text_compiles_nothing);
    tcase_add_test(tests, a_new_request_is_compiled_again_after_the_c_compiler_is_upgraded);
    tcase_add_test(tests, a_cached_kernel_runs_where_its_compiler_is_missing);
    tcase_add_test(tests, each_c_compiler_has_its_own_kernels);
    tcase_add_test(tests, gpu_kernels_differ_by_ptx_only_and_by_the_version_of_nvrtc);
    tcase_add_loop_test(tests, with_nowhere_to_keep_a_kernel_it_is_compiled_for_the_run, 0, 2);
}
