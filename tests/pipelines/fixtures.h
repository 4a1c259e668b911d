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
