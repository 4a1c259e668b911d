/* Seeded noise, for tests and benchmarks of denoising. */
#ifndef REFERENCE_NOISE_H
#define REFERENCE_NOISE_H

#include "hbimage_pipelines.h"

/* Adds white Gaussian noise to the colours, then rounds and clips them. Alpha stays. `sigma` is in
 * 8-bit levels whatever the depth. */
void add_gaussian_noise(const hbi_image *image, double sigma, uint16_t seed);

#endif
