/* Compiles a text under a schedule that a test supplies, and holds it to the interpreter. The two
 * functions that run a kernel skip the test, with the reason, where its schedule cannot run. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "emulators.h"
#include "files.h"
#include "hbcore_schedule.h"
#include "program.h"
#include "random.h"
#include "suite.h"

#define ASSERT_OK(error) ck_assert_msg((error).status == HBC_OK, "%s", (error).message)

enum { TARGET_COUNT = 4 };

/* The targets are portable, AVX2, AVX-512, and AVX-512 with VNNI. Numbers wrap around. */
hbc_features target_number(int number);
/* As much of that target as this processor has, for a test that any vectors will do for. */
hbc_features best_target_up_to(int number);

/* The request lasts until the test ends. */
hbc_request request_for(const char *text, hbc_features needs, void (*apply)(hbc_schedule *));

/* Runs the kernel on several random sizes, strides, output windows and thread counts, and as a
 * stream. Each input has only its needed part in memory. Fails the test unless all bytes are the
 * interpreter's. */
void assert_matches_interpreter(const hbc_request *request, rng *random, int largest_size);

/* Compiles the kernel and runs it once, on that many threads. */
void run_kernel(const hbc_request *request, const hbc_array *inputs, const hbc_array *output,
                int threads);

/* Fails the test unless the schedule is refused, by a message that names the stage. */
void assert_refused(const hbc_request *request, const char *stage, const char *reason);

#endif
