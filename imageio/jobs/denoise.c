/* Denoises a file strip by strip, from its decoder to its encoder. */
#include "jobs/jobs.h"

#include <sys/param.h>

enum {
    STRIP_UNIT = 128,
    TALLEST_STRIP = 512,
    SHORTEST_STRIP = 16,
    STRIP_PIXELS = 1 << 21, /* unless one unit has more */
    BUDGET_A_PIXEL = 64,    /* bytes, for each of a strip; it and the kernel's stages take less */
    METERED_ROWS = 16,
};

/* Estimating */

static bool open_picture(hbi_picture_reader *reader, hbi_worker *worker, const hbi_input *input,
                         const hbi_options *options, hbc_error *error) {
    return hbi_picture_open_full_size(reader, worker, input, options, error) &&
           hbi_check_not_thin(reader->shape.width, reader->shape.height, error);
}

static bool feed_meter(hbi_picture_reader *reader, hbi_worker *worker, hbi_noise_meter *meter,
                       hbc_error *error) {
    const hbi_image *shape = &reader->shape;
    hbi_image batch = {0};
    bool flowing = hbi_scratch_like(worker, shape, MIN(METERED_ROWS, shape->height), &batch, error);
    while (flowing && reader->rows_left > 0) {
        hbi_image rows = hbi_rows(&batch, 0, MIN(reader->rows_left, METERED_ROWS));
        flowing = hbi_picture_read(reader, &rows);
        if (flowing)
            hbi_noise_meter_add(meter, &rows);
    }
    hbi_image_free(&batch);
    return flowing;
}

static bool measure_noise(hbi_worker *worker, const hbi_input *input, const hbi_options *options,
                          hbi_noise *noise, hbc_error *error) {
    hbi_picture_reader reader;
    bool is_open = open_picture(&reader, worker, input, options, error) &&
                   hbi_begin_budget(worker, 0, &reader.shape, options, error);
    hbi_noise_meter *meter = is_open ? hbi_noise_meter_new(worker, &reader.shape, error) : NULL;
    bool done = meter && feed_meter(&reader, worker, meter, error) &&
                hbi_noise_meter_finish(meter, noise, error);
    hbi_noise_meter_free(meter);
    hbi_end_budget(worker, "denoising", options, error);
    hbi_picture_close(&reader);
    return done;
}

/* Denoising */

typedef struct {
    hbi_worker *worker;
    hbi_denoising denoising;
    hbi_picture_reader reader;
    hbi_encoder encoder;
    hbi_sink sink;

    hbi_row_window window;
    hbi_image denoised; /* one strip */
    hbi_image upright;  /* all of the result, if it has to be turned */
} job;

static int margin_of(const job *work) {
    return work->denoising.noise ? HBI_DENOISE_MARGIN : HBI_WHITE_NOISE_MARGIN;
}

/* The rows that are read and those that are written. With alpha, bleeding copies the former. */
static int64_t bytes_of_strip(const hbi_image *shape, int rows, int margin) {
    int copies = shape->channels % 2 ? 1 : 2;
    return (int64_t)hbi_row_size(shape) * (copies * (rows + 2 * margin) + rows);
}

/* A strip of less than a unit repeats much of its neighbours' work, so it is the last resort. Half
 * of the limit is left for the kernels' stages. */
static int rows_of_strip(const hbi_image *shape, int margin, int64_t limit) {
    int pixels = (int)MIN(STRIP_PIXELS, limit / BUDGET_A_PIXEL);
    int rows = MIN(MAX(pixels / STRIP_UNIT / shape->width, 1) * STRIP_UNIT, TALLEST_STRIP);
    while (rows > SHORTEST_STRIP && bytes_of_strip(shape, rows, margin) > limit / 2)
        rows -= SHORTEST_STRIP;
    return rows;
}

static bool allocate_strips(job *work, const hbi_image *shape, hbc_error *error) {
    hbi_worker *worker = work->worker;
    int64_t held = work->upright.pixels ? (int64_t)hbi_row_size(shape) * shape->height : 0;
    if (!hbi_begin_budget(worker, held, shape, work->reader.decoder.options, error))
        return false;
    int margin = margin_of(work), rows = rows_of_strip(shape, margin, worker->budget->limit);
    hbi_window_begin(&work->window, shape, hbi_row_size(shape), worker->budget);
    return hbi_scratch_like(worker, shape, MIN(rows, shape->height), &work->denoised, error) &&
           hbi_window_slide(&work->window, 0, MIN(rows + 2 * margin, shape->height), error);
}

static bool denoise_strip_at(job *work, int first, hbc_error *error) {
    int height = work->reader.shape.height;
    hbi_row_window *window = &work->window;
    hbi_image out = hbi_rows(&work->denoised, 0, MIN(work->denoised.height, height - first));
    int top = MAX(first - margin_of(work), 0);
    int count = MIN(first + out.height + margin_of(work), height) - top;
    if (!hbi_window_slide(window, top, count, error))
        return false;
    hbi_image fresh = hbi_window_extend(window, count - window->rows.height);
    if (!hbi_picture_read(&work->reader, &fresh) ||
        !hbi_denoise_strip(work->worker, &window->rows, top, &out, first, height, work->denoising,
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

static bool denoise(hbi_worker *worker, const hbi_input *input, const hbi_output *output,
                    hbi_denoising denoising, hbi_options *options, hbc_error *error) {
    job work = {.worker = worker, .denoising = denoising};
    bool done = open_picture(&work.reader, worker, input, options, error) &&
                denoise_strips(&work, output, options, error);
    hbi_end_budget(worker, "denoising", options, error);
    hbi_window_release(&work.window);
    hbi_image_free(&work.denoised);
    hbi_image_free(&work.upright);
    hbi_encoder_close(&work.encoder);
    hbi_sink_close(&work.sink, error);
    hbi_picture_close(&work.reader);
    return done;
}

bool hbi_denoise_input(hbi_worker *worker, const hbi_input *input, const hbi_output *output,
                       hbi_denoising *denoising, const hbi_options *options, hbc_error *error) {
    hbi_options chosen = hbi_options_for_filter(options, output);
    if (!hbi_is_blind(denoising))
        return denoise(worker, input, output, *denoising, &chosen, error);

    hbi_input seekable = {.stream = hbi_open_seekable(input, error),
                          .findings = input->findings,
                          .orientation = input->orientation};
    if (!seekable.stream)
        return false;
    hbi_noise own, *found = denoising->found ? denoising->found : &own;
    hbi_denoising measured = *denoising;
    measured.noise = found;
    bool done = measure_noise(worker, &seekable, &chosen, found, error);
    if (done)
        denoising->sigma = found->sigma;
    rewind(seekable.stream);
    done = done && denoise(worker, &seekable, output, measured, &chosen, error);
    fclose(seekable.stream);
    return done;
}
