/* Tells a picture's noise from its texture, and says how much of it the denoiser should remove. */
#ifndef HBI_DENOISE_NOISE_MODEL_H
#define HBI_DENOISE_NOISE_MODEL_H

#include "denoise/patches.h"

/* This reorders the readings. */
bool model_noise(hbi_worker *worker, Readings *readings, hbi_noise *noise, hbc_error *error);

#endif
