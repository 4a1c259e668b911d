/* The schedules of the biquad filter. */
#ifndef SCHEDULES_BIQUAD_H
#define SCHEDULES_BIQUAD_H

#include "shorthand.h"

#define BIQUAD "biquad: push.f32, after_tile.j, dense.r, redoubled, state.p, out.t"
#define BIQUAD_F64 "biquad: push.f64, after_tile.j, dense.r, redoubled, state.p, out.t"

void biquad_in_vectors(hbc_schedule *schedule);
void biquad_on_amx(hbc_schedule *schedule);
void biquad_in_threads(hbc_schedule *schedule);
void biquad_on_tensor_cores(hbc_schedule *schedule);

/* No matrix unit takes f64. */
void biquad_f64_in_vectors(hbc_schedule *schedule);
void biquad_f64_in_threads(hbc_schedule *schedule);

#endif
