#include "denoising.h"

#include "hbimage_internal.h"
#include "reference_image.h"

#include <stdlib.h>
#include <sys/param.h>

static hbi_image output_for(const hbi_image *in) {
    hbi_image shape = *in;
    shape.on_device = false;
    return random_picture(&(rng){in->width}, shape);
}

hbi_image denoised(hbi_worker *worker, const hbi_image *in, hbi_denoising denoising) {
    hbc_error error = {0};
    hbi_image out = output_for(in);
    hbi_denoise(worker, in, &out, denoising, &error);
    ASSERT_OK(error);
    return out;
}

hbi_image denoised_in_strips(hbi_worker *worker, const hbi_image *in, hbi_denoising denoising) {
    enum { STRIP = 43 };
    hbc_error error = {0};
    hbi_image out = output_for(in);
    for (int y = 0; y < in->height; y += STRIP) {
        int first = MAX(y - HBI_DENOISE_MARGIN, 0);
        int end = MIN(y + STRIP + HBI_DENOISE_MARGIN, in->height);
        hbi_image from = hbi_rows(in, first, end - first);
        hbi_image to = hbi_rows(&out, y, MIN(STRIP, in->height - y));
        hbi_denoise_strip(worker, &from, first, &to, y, in->height, denoising, &error);
    }
    ASSERT_OK(error);
    return out;
}

double db_between(const hbi_image *picture, const hbi_image *other) {
    double *samples = reference_samples(other), db = reference_psnr(picture, samples);
    free(samples);
    return db;
}

hbi_image copy_on_device(hbc_device *device, const hbi_image *picture) {
    hbc_error error = {0};
    size_t size = (picture->height - 1) * picture->stride + hbi_row_size(picture);
    hbi_image copy = *picture;
    copy.pixels = hbc_device_allocate(device, HBC_MEMORY_DEVICE, size, &error);
    copy.on_device = true;
    hbc_device_upload(device, copy.pixels, picture->pixels, size, NULL, &error);
    ASSERT_OK(error);
    return copy;
}
