/* Blurs or convolves a file. Both hold the picture and the result whole. */
#include "jobs/jobs.h"

typedef struct {
    hbi_worker *worker;
    hbi_convolver *convolver; /* NULL for a blur */
    double sigma;
    hbi_options options;
    hbc_error *error;
} job;

hbi_options hbi_options_for_filter(const hbi_options *options, const hbi_output *output) {
    hbi_options chosen = hbi_options_or_default(options);
    chosen.keep_16_bits = true;
    chosen.format = hbi_format_to_write(chosen.format, output, HBI_FORMAT_UNKNOWN);
    return chosen;
}

static hbc_array array_of(const hbi_image *dense) {
    return hbc_dense_array(dense->pixels, dense->is_16_bit ? HBC_U16 : HBC_U8, 3,
                           (int64_t[]){dense->height, dense->width, dense->channels});
}

static bool run_filter(const job *work, const hbi_image *in, const hbi_image *out) {
    if (!work->convolver)
        return hbi_gaussian_blur(work->worker, in, out, work->sigma, work->error);
    hbc_array from = array_of(in), to = array_of(out);
    return hbi_convolve(work->convolver, work->worker, &from, &to, work->error);
}

static int length_after(const job *work, int length) {
    return work->convolver ? (int)hbi_convolved_length(work->convolver, length) : length;
}

static bool filter_picture(const job *work, const hbi_image *in, hbi_image *out) {
    const hbi_options *options = &work->options;
    hbc_error *error = work->error;
    hbi_image shape = *in;
    shape.width = length_after(work, in->width);
    shape.height = length_after(work, in->height);
    int64_t held = (int64_t)(hbi_row_size(&shape) * shape.height + hbi_row_size(in) * in->height);
    bool done = hbi_check_size("the result", shape.width, shape.height, options, error) &&
                hbi_check_memory("holding the picture and the result", held, options, error) &&
                hbi_begin_budget(work->worker, held, &shape, options, error) &&
                hbi_image_like(&shape, shape.height, out, error) && run_filter(work, in, out);
    hbi_end_budget(work->worker, work->convolver ? "convolving" : "blurring", options, error);
    return done;
}

static bool read_picture(job *work, const hbi_input *input, const hbi_output *output,
                         hbi_image *picture) {
    hbi_picture_reader reader;
    bool done =
        hbi_picture_open_full_size(&reader, work->worker, input, &work->options, work->error);
    hbi_size size = hbi_upright_size(&reader.decoder);
    done = done && hbi_check_not_thin(size.width, size.height, work->error) &&
           hbi_picture_read_upright(&reader, work->convolver ? 1 : 2, picture);
    work->options.format = hbi_format_to_write(work->options.format, output, reader.decoder.format);
    hbi_picture_close(&reader);
    return done;
}

static bool filter_file(job *work, const hbi_input *input, const hbi_output *output,
                        hbi_size *size) {
    hbi_image picture = {0}, result = {0};
    bool done =
        read_picture(work, input, output, &picture) && filter_picture(work, &picture, &result);
    result.metadata = picture.metadata;
    picture.metadata = NULL;
    hbi_image_free(&picture);
    if (work->convolver)
        hbi_scale_resolution(result.metadata, length_after(work, 2) / 2.0);
    if (size)
        *size = (hbi_size){result.width, result.height};
    done = done && hbi_encode(&result, output, &work->options, work->error);
    hbi_image_free(&result);
    return done;
}

bool hbi_blur_input(hbi_worker *worker, const hbi_input *input, const hbi_output *output,
                    double sigma, const hbi_options *options, hbc_error *error) {
    job work = {worker, NULL, sigma, hbi_options_for_filter(options, output), error};
    return filter_file(&work, input, output, NULL);
}

bool hbi_convolve_input(hbi_convolver *convolver, hbi_worker *worker, const hbi_input *input,
                        const hbi_output *output, const hbi_options *options, hbi_size *size,
                        hbc_error *error) {
    job work = {worker, convolver, 0, hbi_options_for_filter(options, output), error};
    return filter_file(&work, input, output, size);
}
