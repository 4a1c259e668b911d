/* The schedules of the Gaussian blur. */
#ifndef SCHEDULES_GAUSSIAN_H
#define SCHEDULES_GAUSSIAN_H

#include "shorthand.h"

#define GAUSSIAN "gaussian: spline, weighted, padded, along.q, smeared, down.q, large, out.c"

void gaussian_in_vectors(hbc_schedule *schedule);
void gaussian_on_amx(hbc_schedule *schedule);
void gaussian_in_threads(hbc_schedule *schedule);
void gaussian_on_tensor_cores(hbc_schedule *schedule);

#endif
