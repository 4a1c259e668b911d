/* What the suites of the built-in pipelines share. Memory lasts until the test ends. */
#ifndef TESTS_FIXTURES_H
#define TESTS_FIXTURES_H

#include "guarded.h"
#include "hbimage_filters.h"

#include <check.h>

#define ASSERT_OK(error) ck_assert_msg((error).status == HBC_OK, "%s", (error).message)

enum { PORTABLE, AVX2, AVX512, AMX, CUDA, TENSORCORE, SCHEDULE_COUNT };
/* The same schedules on a processor that lacks something. */
enum { WITHOUT_VNNI = SCHEDULE_COUNT, AMX_WITHOUT_AVX512, SETUP_COUNT };

/* The emulators take most of the time, so each slow source makes two suites: NAME_emulated has the
 * tests under AMX and the GPU, and NAME has the rest. This adds each iteration of a test to its own
 * suite. `schedule` is an expression of _i. */
#define ADD_TO_ITS_SUITE(tests, test, first, end, schedule)                                        \
    for (int _i = (first); _i < (end); _i++)                                                       \
        if (is_emulated(schedule) == IS_EMULATED_SUITE)                                            \
    tcase_add_loop_test(tests, test, _i, _i + 1)

bool is_emulated(int schedule);
/* Readies the emulators if it needs them. It skips the test where the schedule can neither run
 * nor be emulated. */
const char *schedule_number(int number);
bool can_run_schedule(int number);
hbi_context *context_number(int number);
hbi_filterer *filterer_on(int schedule, int threads);

/* How many multiply-adds the emulator of AMX or TENSORCORE has done so far. */
int64_t matrix_multiply_adds(int schedule);

/* Takes the size and format of `shape`. Its samples are random, and it touches an unmapped page. */
hbi_image random_picture(rng *random, hbi_image shape);
int sample_at(const hbi_image *picture, int x, int y, int channel);
/* `level` is from 0 to 255 whatever the depth. */
void set_level(const hbi_image *picture, int x, int y, int channel, double level);

#endif
