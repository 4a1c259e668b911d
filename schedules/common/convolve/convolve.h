/* The schedules of the general convolution. */
#ifndef SCHEDULES_CONVOLVE_H
#define SCHEDULES_CONVOLVE_H

#include "shorthand.h"

#define CONVOLVE "convolve: taps, planes.q, total.py, total.v, level, out.c"

void convolve_in_vectors(hbc_schedule *schedule);
void convolve_on_amx(hbc_schedule *schedule);
void convolve_in_threads(hbc_schedule *schedule);
void convolve_on_tensor_cores(hbc_schedule *schedule);

/* The bf16 terms that keep a convolution's error far below a level of its samples. */
static inline int convolution_terms(hbc_schedule *schedule) {
    return hbc_constant(schedule, "bits") == 8 && !hbc_constant(schedule, "floats") ? 2 : 3;
}

/* Inlines what a convolution does after its sums. Returns the name of the stage that they read. */
static inline const char *inline_convolution(hbc_schedule *schedule) {
    bool weighs = hbc_constant(schedule, "weighs");
    inline_all(schedule,
               weighs ? "planes, sums, cover, smoothed, own, filled, bled, level" : "level");
    return weighs ? "weighted" : "planes";
}

#endif
