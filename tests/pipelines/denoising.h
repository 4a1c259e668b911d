/* What the denoiser's suites share. Anything that goes wrong fails the test. */
#ifndef TESTS_DENOISING_H
#define TESTS_DENOISING_H

#include "fixtures.h"
#include "hbcore_device.h"

/* Each result is on the host, and lasts until the test ends. */
hbi_image denoised(hbi_worker *worker, const hbi_image *in, hbi_denoising denoising);
/* Each strip is given no more than its margin. */
hbi_image denoised_in_strips(hbi_worker *worker, const hbi_image *in, hbi_denoising denoising);

double db_between(const hbi_image *picture, const hbi_image *other);

/* Free its pixels with hbc_device_free. */
hbi_image copy_on_device(hbc_device *device, const hbi_image *picture);

#endif
