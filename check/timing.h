/* The clock, and the statistics of what it measures. */
#ifndef CHECK_TIMING_H
#define CHECK_TIMING_H

#include "hbcore.h"

double seconds_now(void);

typedef bool TimedWork(void *state, const void *task, hbc_error *error);

/* Gives the best time of several calls, since the first finds the caches full of other work. */
bool time_best_of(int calls, TimedWork *work, void *state, const void *task, double *seconds,
                  hbc_error *error);

/* Both give NAN if `count` is 0. */
double median(const double *values, int count);
/* The ratios are taken round by round, so a busy spell that slows both sides cancels. */
double median_ratio(const double *dividends, const double *divisors, int count);

#endif
