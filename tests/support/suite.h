#ifndef TESTS_SUITE_H
#define TESTS_SUITE_H

#include "skip.h"

#include <check.h>

/* Each test executable defines this; main.c runs what it adds. */
void add_tests(TCase *tests);

#endif
