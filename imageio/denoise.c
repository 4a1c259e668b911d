/* Denoises a file strip by strip, from its decoder to its encoder. */
#include "budget.h"
#include "format.h"
#include "image.h"
#include "options.h"
#include "orientation.h"
#include "picture_reader.h"
#include "sink.h"
#include "streams.h"

#include <math.h>
#include <sys/param.h>

enum {
    STRIP_UNIT = 128,
    TALLEST_STRIP = 512,
    STRIP_PIXELS = 1 << 21, /* unless one unit has more */
    BUDGET_A_PIXEL = 64,    /* bytes, for each of a strip; it and the kernel's stages take less */
    METERED_ROWS = 16,
};

/* Estimating */

static bool feed_meter(hbi_picture_reader *reader, hbi_noise_meter *meter, hbc_error *error) {
    const hbi_options *options = reader->decoder.options;
    const hbi_image *shape = &reader->shape;
    hbc_budget budget = hbi_budget_beside(0, options);
    hbi_image batch = {0};
    bool flowing =
        hbi_charge_codec(&budget, shape, error) &&
        hbi_scratch_like(&budget, shape, MIN(METERED_ROWS, shape->height), &batch, error);
    while (flowing && reader->rows_left > 0) {
        hbi_image rows = hbi_rows(&batch, 0, MIN(reader->rows_left, METERED_ROWS));
        flowing = hbi_picture_read(reader, &rows);
        if (flowing)
            hbi_noise_meter_add(meter, &rows);
    }
    hbi_image_free(&batch);
    hbi_close_budget(&budget, "denoising", options, error);
    return flowing;
}

static bool meter_picture(hbi_picture_reader *reader, double *sigma, hbc_error *error) {
    hbi_noise_meter *meter = hbi_noise_meter_new(&reader->shape, error);
    if (!meter)
        return false;
    bool fed = feed_meter(reader, meter, error);
    if (fed)
        *sigma = fmin(hbi_noise_meter_sigma(meter), UINT8_MAX);
    hbi_noise_meter_free(meter);
    return fed;
}

static bool open_picture(hbi_picture_reader *reader, const hbi_input *input,
                         const hbi_options *options, hbc_error *error) {
    return hbi_picture_open(reader, input, options, HBI_READ_TRULY, error) &&
           hbi_check_not_thin(reader->shape.width, reader->shape.height, error);
}

static bool estimate_noise(const hbi_input *input, const hbi_options *options, double *sigma,
                           hbc_error *error) {
    hbi_picture_reader reader;
    bool done =
        open_picture(&reader, input, options, error) && meter_picture(&reader, sigma, error);
    hbi_picture_close(&reader);
    return done;
}

/* Denoising */

typedef struct {
    hbi_filterer *filterer;
    hbi_denoising denoising;
    hbi_picture_reader reader;
    hbi_encoder encoder;
    hbi_sink sink;
    hbc_budget budget;

    hbi_image window; /* holds the input's rows from `top` to `bottom` */
    int top, bottom;
    hbi_image denoised; /* one strip */
    hbi_image upright;  /* all of the result, if it has to be turned */
} job;

static bool allocate_strips(job *work, const hbi_image *shape, hbc_error *error) {
    int64_t held = work->upright.pixels ? (int64_t)hbi_row_size(shape) * shape->height : 0;
    hbc_budget *budget = &work->budget;
    *budget = hbi_budget_beside(held, work->reader.decoder.options);
    hbi_filterer_set_budget(work->filterer, budget);
    int units = (int)MIN(STRIP_PIXELS, budget->limit / BUDGET_A_PIXEL) / STRIP_UNIT / shape->width;
    int rows = MIN(MAX(units, 1) * STRIP_UNIT, TALLEST_STRIP);
    return hbi_charge_codec(budget, shape, error) &&
           hbi_scratch_like(budget, shape, MIN(rows, shape->height), &work->denoised, error) &&
           hbi_scratch_like(budget, shape, MIN(rows + 2 * HBI_DENOISE_MARGIN, shape->height),
                            &work->window, error);
}

static bool slide_window(job *work, int top, int bottom) {
    hbi_image kept = hbi_rows(&work->window, top - work->top, work->bottom - top);
    hbi_image fresh = hbi_rows(&work->window, kept.height, bottom - work->bottom);
    hbi_copy_rows(&kept, &work->window, 0);
    work->top = top;
    work->bottom = bottom;
    return hbi_picture_read(&work->reader, &fresh);
}

static bool denoise_strip_at(job *work, int first, hbc_error *error) {
    int height = work->reader.shape.height;
    hbi_image out = hbi_rows(&work->denoised, 0, MIN(work->denoised.height, height - first));
    if (!slide_window(work, MAX(first - HBI_DENOISE_MARGIN, 0),
                      MIN(first + out.height + HBI_DENOISE_MARGIN, height)))
        return false;
    hbi_image in = hbi_rows(&work->window, 0, work->bottom - work->top);
    if (!hbi_denoise_strip(work->filterer, &in, work->top, &out, first, height, work->denoising,
                           error))
        return false;
    if (!work->upright.pixels)
        return hbi_encoder_write(&work->encoder, &out);
    hbi_place_upright(&out, first, &work->upright, work->reader.decoder.orientation);
    return first + out.height < height || hbi_encoder_write(&work->encoder, &work->upright);
}

static bool denoise_strips(job *work, const hbi_output *output, hbi_options *options,
                           hbc_error *error) {
    hbi_decoder *decoder = &work->reader.decoder;
    const hbi_image *stored = &work->reader.shape;
    hbi_image written = hbi_upright_shape(*stored, decoder->orientation);
    written.metadata = &decoder->metadata;
    options->format = hbi_format_to_write(options->format, output, decoder->format);
    bool flowing =
        (decoder->orientation == HBI_UPRIGHT ||
         hbi_picture_new_upright(&work->reader, 1, &work->upright)) &&
        allocate_strips(work, stored, error) && hbi_sink_open(&work->sink, output, HBI_IN_ORDER) &&
        hbi_encoder_open(&work->encoder, &written, work->sink.stream, options, &work->sink.cause);
    for (int first = 0; flowing && first < stored->height; first += work->denoised.height)
        flowing = denoise_strip_at(work, first, error);
    return flowing && hbi_encoder_finish(&work->encoder) && hbi_sink_commit(&work->sink);
}

static bool denoise(hbi_filterer *filterer, const hbi_input *input, const hbi_output *output,
                    hbi_denoising denoising, hbi_options *options, hbc_error *error) {
    job work = {.filterer = filterer, .denoising = denoising};
    bool done = open_picture(&work.reader, input, options, error) &&
                denoise_strips(&work, output, options, error);
    hbi_close_filter_budget(filterer, &work.budget, "denoising", options, error);
    hbi_image_free(&work.window);
    hbi_image_free(&work.denoised);
    hbi_image_free(&work.upright);
    hbi_encoder_close(&work.encoder);
    hbi_sink_close(&work.sink, error);
    hbi_picture_close(&work.reader);
    return done;
}

bool hbi_denoise_input(hbi_filterer *filterer, const hbi_input *input, const hbi_output *output,
                       hbi_denoising *denoising, const hbi_options *options, hbc_error *error) {
    hbi_options chosen = hbi_options_for_filter(options, output);
    if (denoising->sigma != HBI_UNKNOWN_NOISE)
        return denoise(filterer, input, output, *denoising, &chosen, error);

    hbi_input seekable = {.stream = hbi_open_seekable(input, error), .findings = input->findings};
    if (!seekable.stream)
        return false;
    bool done = estimate_noise(&seekable, &chosen, &denoising->sigma, error);
    rewind(seekable.stream);
    seekable.findings = input->findings;
    done = done && denoise(filterer, &seekable, output, *denoising, &chosen, error);
    fclose(seekable.stream);
    return done;
}
