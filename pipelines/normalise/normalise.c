#include "pictures.h"

#include <float.h>
#include <math.h>

/* Numbers in levels of 0 to 255 are a common slip, which would spoil every sample. */
bool hbi_check_normalisation(hbi_normalisation levels, hbc_error *error) {
    const float largest_deviation = 10; /* in levels, a dataset's is about 60 */
    for (int c = 0; c < 3; c++) {
        if (!(fabsf(levels.mean[c]) <= 1))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "a mean must be from -1 to 1, where white is 1, not %g; divide levels "
                            "by 255",
                            levels.mean[c]);
        if (!(levels.deviation[c] >= FLT_MIN && levels.deviation[c] <= largest_deviation))
            return hbc_fail(
                error, HBC_ERROR_ARGUMENT,
                "a deviation must be above 0 and at most %g, where white is 1, not %g%s",
                largest_deviation, levels.deviation[c],
                levels.deviation[c] > 1 ? "; divide levels by 255" : "");
    }
    return true;
}

bool hbi_normalise_flipping(hbi_worker *worker, const hbi_image *in, bool flips,
                            hbi_normalisation levels, float *planes, hbc_error *error) {
    if (in->channels != 3 || in->is_16_bit)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "only 8-bit RGB can be normalised");
    if (!hbi_check_normalisation(levels, error) || !check_picture(in, "input", error))
        return false;
    const hbc_kernel *kernel =
        context_kernel(worker->context, (Variant){"normalise", {{"flips", flips}}}, error);
    hbc_array inputs[] = {picture_array(in, 0, in->height), FLOATS(levels.mean, 3),
                          FLOATS(levels.deviation, 3)};
    hbc_array output = FLOATS(planes, 3, in->height, in->width);
    output.on_device = in->on_device;
    return kernel && hbc_kernel_run(kernel, inputs, &output, worker->workspace, error);
}

bool hbi_normalise(hbi_worker *worker, const hbi_image *in, hbi_normalisation levels, float *planes,
                   hbc_error *error) {
    return hbi_normalise_flipping(worker, in, false, levels, planes, error);
}
