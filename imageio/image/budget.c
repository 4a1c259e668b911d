/* Holds a job's scratch memory to what `max_memory` leaves beside the pictures that the job holds.
 * Scratch memory is rows on their way, weights, and the stages of kernels. */
#include "image/image.h"

#include <sys/param.h>

enum {
    MEBIBYTE = 1 << 20,
    LEAST_BUDGET = 16 * MEBIBYTE, /* an ordinary photo streams in this much, whatever the limit */
    CODEC_ROWS = 4,  /* libpng has the row, the one above it, and two to try filters in */
    KEPT_ONE_IN = 8, /* of the limit, from one job to the next */
};

bool hbi_begin_budget(hbi_worker *worker, int64_t held, const hbi_image *shape,
                      const hbi_options *options, hbc_error *error) {
    hbi_worker_set_limit(worker, MAX(options->max_memory - held, LEAST_BUDGET));
    return hbi_charge(worker->budget, (int64_t)hbi_row_size(shape) * CODEC_ROWS, error);
}

bool hbi_scratch_like(hbi_worker *worker, const hbi_image *shape, int height, hbi_image *image,
                      hbc_error *error) {
    return hbi_charge(worker->budget, (int64_t)hbi_row_size(shape) * height, error) &&
           hbi_image_like(shape, height, image, error);
}

void hbi_end_budget(hbi_worker *worker, const char *what, const hbi_options *options,
                    hbc_error *error) {
    hbc_budget budget = hbi_worker_lift_limit(worker);
    if (budget.used > budget.limit && error->status == HBC_ERROR_SYSTEM) {
        *error = (hbc_error){0};
        hbc_fail(error, HBC_ERROR_DATA,
                 "%s needs more than the limit of %.1f MiB with its scratch memory (--max-memory)",
                 what, (double)options->max_memory / MEBIBYTE);
    }
    if (budget.used > MAX(options->max_memory / KEPT_ONE_IN, LEAST_BUDGET / 2))
        hbi_worker_trim(worker);
}
