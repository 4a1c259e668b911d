/* The schedules of the denoiser. */
#ifndef SCHEDULES_DENOISE_H
#define SCHEDULES_DENOISE_H

#include "shorthand.h"

#define DENOISE "denoise: pixels.b, dropped1.v, across1.k, share, pair.e, dropped2.v, cleaned"
#define DENOISE_COARSE "denoise_coarse: column.x, cell.s, mean.k, gain, blotch.j, out.e"
#define NOISE_PATCHES "noise_patches: plane.k, columns.s, steps, out.v"

void denoise_in_vectors(hbc_schedule *schedule);
void denoise_on_amx(hbc_schedule *schedule);
void denoise_in_threads(hbc_schedule *schedule);
void denoise_on_tensor_cores(hbc_schedule *schedule);

void denoise_coarse_in_vectors(hbc_schedule *schedule);
void denoise_coarse_in_threads(hbc_schedule *schedule);
/* The patches are gathered on the host, so they are transformed there under every schedule. */
void noise_patches_in_vectors(hbc_schedule *schedule);

#endif
