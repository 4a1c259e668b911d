/* The schedules of the three pipelines that lead from a JPEG's coefficients to a thumbnail. */
#ifndef SCHEDULES_FOLD_H
#define SCHEDULES_FOLD_H

#include "shorthand.h"

#define FOLD_ACROSS "fold_across: x_weights, dequantised.i, out.x, out.r"
#define FOLD_DOWN "fold_down: in, y_weights, out.x, out.r"
#define FOLD_COLOUR "fold_colour: planes, mix, share, level.p, out.c"

void fold_across_in_vectors(hbc_schedule *schedule);
void fold_down_in_vectors(hbc_schedule *schedule);
void fold_colour_in_vectors(hbc_schedule *schedule);

void fold_across_on_amx(hbc_schedule *schedule);
void fold_down_on_amx(hbc_schedule *schedule);

void fold_across_in_threads(hbc_schedule *schedule);
void fold_down_in_threads(hbc_schedule *schedule);
void fold_colour_in_threads(hbc_schedule *schedule);

void fold_across_on_tensor_cores(hbc_schedule *schedule);
void fold_down_on_tensor_cores(hbc_schedule *schedule);

#endif
