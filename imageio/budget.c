#include "budget.h"

#include "image.h"
#include "orientation.h"

#include <sys/param.h>

enum {
    MEBIBYTE = 1 << 20,
    /* An ordinary photo streams in this much, so a low limit refuses only what is out of the way.
     */
    LEAST_BUDGET = 16 * MEBIBYTE,
    CODEC_ROWS = 4,  /* libpng has the row, the one above it, and two to try filters in */
    KEPT_ONE_IN = 8, /* of the limit, from one job to the next */
};

hbc_budget hbi_budget_beside(int64_t held, const hbi_options *options) {
    return (hbc_budget){.limit = MAX(options->max_memory - held, LEAST_BUDGET)};
}

static bool charge_rows(hbc_budget *budget, const hbi_image *shape, int count, hbc_error *error) {
    return hbi_charge(budget, (int64_t)hbi_row_size(shape) * count) ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

bool hbi_scratch_like(hbc_budget *budget, const hbi_image *shape, int height, hbi_image *image,
                      hbc_error *error) {
    return charge_rows(budget, shape, height, error) && hbi_image_like(shape, height, image, error);
}

bool hbi_charge_codec(hbc_budget *budget, const hbi_image *shape, hbc_error *error) {
    return charge_rows(budget, shape, CODEC_ROWS, error);
}

bool hbi_close_budget(const hbc_budget *budget, const char *what, const hbi_options *options,
                      hbc_error *error) {
    if (budget->used > budget->limit && error->status == HBC_ERROR_SYSTEM) {
        *error = (hbc_error){0};
        hbc_fail(error, HBC_ERROR_DATA,
                 "%s needs more than the limit of %.1f MiB with its scratch memory (--max-memory)",
                 what, (double)options->max_memory / MEBIBYTE);
    }
    return budget->used > MAX(options->max_memory / KEPT_ONE_IN, LEAST_BUDGET / 2);
}

void hbi_close_filter_budget(hbi_filterer *filterer, const hbc_budget *budget, const char *what,
                             const hbi_options *options, hbc_error *error) {
    hbi_filterer_set_budget(filterer, NULL);
    if (hbi_close_budget(budget, what, options, error))
        hbi_filterer_trim(filterer);
}

bool hbi_check_upright_not_thin(const hbi_picture_reader *reader) {
    hbi_image upright = hbi_upright_shape(reader->shape, reader->decoder.orientation);
    return hbi_check_not_thin(upright.width, upright.height, reader->decoder.error);
}
