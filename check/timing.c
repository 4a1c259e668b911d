#include "timing.h"

#include "allocation.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

bool time_best_of(int calls, TimedWork *work, void *state, const void *task, double *seconds,
                  hbc_error *error) {
    *seconds = INFINITY;
    for (int call = 0; call < calls; call++) {
        double start = seconds_now();
        if (!work(state, task, error))
            return false;
        *seconds = fmin(*seconds, seconds_now() - start);
    }
    return true;
}

static int ascending(const void *first, const void *second) {
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double median_ratio(const double *dividends, const double *divisors, int count) {
    if (count == 0)
        return NAN;
    double *sorted = allocated(calloc(count, sizeof *sorted));
    for (int i = 0; i < count; i++)
        sorted[i] = divisors ? dividends[i] / divisors[i] : dividends[i];
    qsort(sorted, count, sizeof *sorted, ascending);
    double middle = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    free(sorted);
    return middle;
}

double median(const double *values, int count) {
    return median_ratio(values, NULL, count);
}
