/* A test that cannot run here says so, and is counted apart from those that passed. */
#ifndef TESTS_SKIP_H
#define TESTS_SKIP_H

#include "hbcore.h"

/* Ends the test, and prints "[SKIP]" with its name and the reason. */
_Noreturn void skip_test(const char *format, ...) HBC_PRINTF(1, 2);
/* Skips the test unless this processor has all of the features. */
void require_processor(hbc_features features);

/* main.c calls these before and after the tests, which run in processes of their own. */
void begin_counting_skips(void);
int count_of_skips(void);

#endif
