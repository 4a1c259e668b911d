/* The schedules of the denoiser. */
#ifndef SCHEDULES_DENOISE_H
#define SCHEDULES_DENOISE_H

#include "shorthand.h"

#define DENOISE "denoise: pixels.b, dropped1.v, across1.k, share, pair.e, dropped2.v, cleaned"

void denoise_in_vectors(hbc_schedule *schedule);
void denoise_on_amx(hbc_schedule *schedule);
void denoise_in_threads(hbc_schedule *schedule);
void denoise_on_tensor_cores(hbc_schedule *schedule);

#endif
