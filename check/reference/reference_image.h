/* Pictures of 8 or 16 bits, set against exact ones: dense rows of interleaved channels. */
#ifndef REFERENCE_IMAGE_H
#define REFERENCE_IMAGE_H

#include "hbimage_pipelines.h"

/* A picture's own samples. Release them with free(). NULL means that memory ran out. */
double *reference_samples(const hbi_image *image);

/* Gives dB. Rounding to 8 bits alone leaves about 58.9, and no error at all gives infinity. */
double reference_psnr(const hbi_image *image, const double *exact);
/* The largest difference of any sample, in the picture's own levels. */
double reference_max_error(const hbi_image *image, const double *exact);

#endif
