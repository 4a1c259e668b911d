/* Convolves a file. */
#include "budget.h"
#include "format.h"
#include "image.h"
#include "options.h"
#include "picture_reader.h"
#include "resolution.h"

static hbc_array array_of(const hbi_image *dense) {
    return hbc_dense_array(dense->pixels, dense->is_16_bit ? HBC_U16 : HBC_U8, 3,
                           (int64_t[]){dense->height, dense->width, dense->channels});
}

static bool convolve_picture(hbi_convolver *convolver, hbi_filterer *filterer, const hbi_image *in,
                             const hbi_options *options, hbi_image *out, hbc_error *error) {
    hbi_image shape = *in;
    shape.width = (int)hbi_convolved_length(convolver, in->width);
    shape.height = (int)hbi_convolved_length(convolver, in->height);
    int64_t bytes = (int64_t)(hbi_row_size(&shape) * shape.height + hbi_row_size(in) * in->height);
    if (!hbi_check_size("the result", shape.width, shape.height, options, error) ||
        !hbi_check_memory("holding the picture and the result", bytes, options, error) ||
        !hbi_image_like(&shape, shape.height, out, error))
        return false;
    hbc_array from = array_of(in), to = array_of(out);
    hbc_budget budget = hbi_budget_beside(bytes, options);
    hbi_filterer_set_budget(filterer, &budget);
    bool done = hbi_charge_codec(&budget, out, error) &&
                hbi_convolve(convolver, filterer, &from, &to, error);
    hbi_close_filter_budget(filterer, &budget, "convolving", options, error);
    return done;
}

bool hbi_convolve_input(hbi_convolver *convolver, hbi_filterer *filterer, const hbi_input *input,
                        const hbi_output *output, const hbi_options *options, hbi_size *size,
                        hbc_error *error) {
    hbi_options chosen = hbi_options_for_filter(options, output);
    hbi_picture_reader reader;
    hbi_image picture = {0}, result = {0};
    bool done = hbi_picture_open(&reader, input, &chosen, HBI_READ_TRULY, error) &&
                hbi_check_upright_not_thin(&reader) &&
                hbi_picture_read_upright(&reader, 1, &picture);
    chosen.format = hbi_format_to_write(chosen.format, output, reader.decoder.format);
    hbi_picture_close(&reader);
    done = done && convolve_picture(convolver, filterer, &picture, &chosen, &result, error);
    result.metadata = picture.metadata;
    picture.metadata = NULL;
    hbi_scale_resolution(result.metadata, (double)hbi_convolved_length(convolver, 2) / 2);
    hbi_image_free(&picture);
    if (size)
        *size = (hbi_size){result.width, result.height};
    done = done && hbi_encode(&result, output, &chosen, error);
    hbi_image_free(&result);
    return done;
}
