/* The general code of a convolution never stands in for a kernel's own without saying so. */
#include "files.h"
#include "pictures.h"
#include "program.h"
#include "random.h"
#include "suite.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    int fallbacks; /* how many notices told of one */
    const char *last_notice;
    hbi_fallback fallback;
    hbc_error error;
} report;

static void keep_notice(const char *message, void *user) {
    report *told = user;
    told->fallbacks += strstr(message, "using the general code") != NULL;
    told->last_notice = text_of("%s", message);
}

/* Convolves a small picture twice, with no C compiler. */
static report convolve_twice(hbi_convolution convolution) {
    enter_temporary_folder();
    setenv("XDG_CACHE_HOME", free_after_test(getcwd(NULL, 0)), true);
    setenv("HB_CC", "no-such-compiler", true);
    report told = {0};
    convolution.notify = keep_notice;
    convolution.user = &told;
    hbi_context *context = hbi_context_open("portable", &told.error);
    hbi_worker *worker = hbi_worker_new(context, 1, &told.error);
    hbi_convolver *convolver = hbi_convolver_new(context, &convolution, &told.error);
    ck_assert_msg(told.error.status == HBC_OK, "%s", told.error.message);
    const int64_t shape[] = {9, 9, 1};
    hbc_array in = hbc_dense_array(flat_picture(9, 9, 1, 5).pixels, HBC_U8, 3, shape),
              out = hbc_dense_array(flat_picture(9, 9, 1, 0).pixels, HBC_U8, 3, shape);
    for (int i = 0; i < 2; i++)
        hbi_convolve(convolver, worker, &in, &out, &told.error);
    told.fallback = hbi_convolver_fallback(convolver, &in);
    hbi_convolver_free(convolver);
    hbi_worker_free(worker);
    hbi_context_close(context);
    return told;
}

static void assert_told_once(report told, hbi_fallback fallback, const char *cause) {
    ck_assert_msg(told.error.status == HBC_OK, "%s", told.error.message);
    ck_assert_int_eq(told.fallback, fallback);
    ck_assert_int_eq(told.fallbacks, 1);
    ASSERT_CONTAINS(told.last_notice, cause);
}

static float sparse[] = {0.125F, 0, 0, 0, 0.875F};

START_TEST(a_convolution_with_no_compiler_says_why_the_general_code_ran) {
    assert_told_once(convolve_twice((hbi_convolution){{sparse, 1, 5}}), HBI_FALLBACK_NO_COMPILER,
                     "no-such-compiler");
}
END_TEST

START_TEST(a_kernel_that_would_gain_nothing_says_that_the_general_code_ran) {
    float row[HBI_LONGEST_KERNEL_LINE];
    rng random = {3};
    for (size_t i = 0; i < HBC_COUNT(row); i++)
        row[i] = (float)random_between(&random, 1, 99999) / 12800000;
    assert_told_once(convolve_twice((hbi_convolution){{row, 1, HBC_COUNT(row)}}),
                     HBI_FALLBACK_NO_GAIN, "would be no faster");
}
END_TEST

START_TEST(a_picture_too_small_to_repay_compiling_says_that_the_general_code_ran) {
    hbi_convolution convolution = {0};
    ck_assert(hbi_preset_weights("unsharp:10", &convolution.kernel, &(hbc_error){0}));
    free_after_test(convolution.kernel.weights);
    assert_told_once(convolve_twice(convolution), HBI_FALLBACK_NO_GAIN, "on fewer than");
}
END_TEST

START_TEST(asking_for_the_general_code_is_no_fallback) {
    report told = convolve_twice((hbi_convolution){{sparse, 1, 5}, .is_general = true});
    ck_assert_msg(told.error.status == HBC_OK, "%s", told.error.message);
    ck_assert_int_eq(told.fallback, HBI_FALLBACK_NONE);
    ck_assert_int_eq(told.fallbacks, 0);
}
END_TEST

START_TEST(a_convolution_that_must_compile_fails_with_no_compiler) {
    report told = convolve_twice((hbi_convolution){{sparse, 1, 5}, .always_compiles = true});
    ck_assert_int_eq(told.error.status, HBC_ERROR_COMPILER);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_convolution_with_no_compiler_says_why_the_general_code_ran);
    tcase_add_test(tests, a_kernel_that_would_gain_nothing_says_that_the_general_code_ran);
    tcase_add_test(tests, a_picture_too_small_to_repay_compiling_says_that_the_general_code_ran);
    tcase_add_test(tests, asking_for_the_general_code_is_no_fallback);
    tcase_add_test(tests, a_convolution_that_must_compile_fails_with_no_compiler);
}
