#include "filterer.h"

#include <stdlib.h>

hbi_filterer *hbi_filterer_new(hbi_context *context, int threads, hbc_error *error) {
    hbc_workspace *workspace = hbc_workspace_new(threads, error);
    hbi_filterer *filterer = workspace ? malloc(sizeof *filterer) : NULL;
    if (!filterer) {
        hbc_workspace_free(workspace);
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    *filterer = (hbi_filterer){context, workspace};
    return filterer;
}

void hbi_filterer_free(hbi_filterer *filterer) {
    if (filterer)
        hbc_workspace_free(filterer->workspace);
    free(filterer);
}

void hbi_filterer_set_budget(hbi_filterer *filterer, hbc_budget *budget) {
    filterer->budget = budget;
    hbc_workspace_set_budget(filterer->workspace, budget);
}

void hbi_filterer_trim(hbi_filterer *filterer) {
    hbc_workspace_trim(filterer->workspace);
}

bool hbi_check_not_thin(int width, int height, hbc_error *error) {
    enum { TALLEST_THIN = 65535, LEAST_WIDTH = 16 };
    return height <= TALLEST_THIN || width >= LEAST_WIDTH ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "the picture is %d x %d, too thin to filter: the limit is %d rows for one that "
                    "is under %d wide",
                    width, height, TALLEST_THIN, LEAST_WIDTH);
}

static int sample_bytes(const hbi_image *image) {
    return image->is_16_bit ? 2 : 1;
}

bool check_picture(const hbi_image *image, const char *role, hbc_error *error) {
    enum { LONGEST = INT32_MAX / 16 }; /* leaves room for mirroring and padding in an i32 */
    if (image->channels < 1 || image->channels > MOST_CHANNELS)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "cannot filter %d channels, only 1 to %d",
                        image->channels, MOST_CHANNELS);
    if (image->width < 1 || image->height < 1 || image->width > LONGEST || image->height > LONGEST)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the %s is %d x %d, and its sides must be from 1 to %d", role, image->width,
                        image->height, LONGEST);
    int64_t row_bytes = (int64_t)image->width * image->channels * sample_bytes(image);
    if (image->height > 1 &&
        (llabs(image->stride) < row_bytes || image->stride % sample_bytes(image)))
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the %s's stride of %td is shorter than a row, or splits a sample", role,
                        image->stride);
    return true;
}

bool check_pictures(const hbi_image *in, const hbi_image *out, hbc_error *error) {
    if (in->width != out->width || in->channels != out->channels || in->is_16_bit != out->is_16_bit)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the output must have the input's width, channels and depth");
    return check_picture(in, "input", error) && check_picture(out, "output", error);
}

bool check_same_height(const hbi_image *in, const hbi_image *out, hbc_error *error) {
    return in->height == out->height ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "the output is %d tall, and the input %d",
                    out->height, in->height);
}

hbc_array picture_array(const hbi_image *strip, int first_row, int height) {
    hbc_array array = hbc_dense_array(strip->pixels, strip->is_16_bit ? HBC_U16 : HBC_U8, 3,
                                      (int64_t[]){height, strip->width, strip->channels});
    array.dims[0].stride = strip->stride / sample_bytes(strip);
    array.dims[0].window = (hbc_span){first_row, strip->height};
    array.on_device = strip->on_device;
    return array;
}
