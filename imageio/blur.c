/* Blurs a file. A recursive filter runs both ways along each column, so it needs all the rows. */
#include "budget.h"
#include "format.h"
#include "image.h"
#include "options.h"
#include "picture_reader.h"

static bool blur_picture(hbi_filterer *filterer, const hbi_image *sharp, double sigma,
                         const hbi_options *options, hbi_image *blurred, hbc_error *error) {
    hbc_budget budget =
        hbi_budget_beside(2 * (int64_t)hbi_row_size(sharp) * sharp->height, options);
    hbi_filterer_set_budget(filterer, &budget);
    bool done = hbi_charge_codec(&budget, sharp, error) &&
                hbi_image_like(sharp, sharp->height, blurred, error) &&
                hbi_gaussian_blur(filterer, sharp, blurred, sigma, error);
    hbi_close_filter_budget(filterer, &budget, "blurring", options, error);
    return done;
}

bool hbi_blur_input(hbi_filterer *filterer, const hbi_input *input, const hbi_output *output,
                    double sigma, const hbi_options *options, hbc_error *error) {
    hbi_options chosen = hbi_options_for_filter(options, output);
    hbi_picture_reader reader;
    hbi_image sharp = {0}, blurred = {0};
    bool done = hbi_picture_open(&reader, input, &chosen, HBI_READ_TRULY, error) &&
                hbi_check_upright_not_thin(&reader) && hbi_picture_read_upright(&reader, 2, &sharp);
    chosen.format = hbi_format_to_write(chosen.format, output, reader.decoder.format);
    hbi_picture_close(&reader);
    done = done && blur_picture(filterer, &sharp, sigma, &chosen, &blurred, error);
    blurred.metadata = sharp.metadata;
    sharp.metadata = NULL;
    hbi_image_free(&sharp);
    done = done && hbi_encode(&blurred, output, &chosen, error);
    hbi_image_free(&blurred);
    return done;
}
