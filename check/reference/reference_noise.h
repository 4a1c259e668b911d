/* Seeded noise, for tests and benchmarks of denoising. */
#ifndef REFERENCE_NOISE_H
#define REFERENCE_NOISE_H

#include "hbimage_pipelines.h"

/* Draws a number of mean 0 and variance 1. `state` is that of erand48. */
double standard_normal(unsigned short state[3]);

/* Adds white Gaussian noise to the colours, then rounds and clips them. Alpha stays. `sigma` is in
 * 8-bit levels whatever the depth. */
void add_gaussian_noise(const hbi_image *image, double sigma, uint16_t seed);

#endif
