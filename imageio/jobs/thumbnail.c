/* From a file to thumbnails in memory, in one decoding and without holding the picture.
 *
 * A JPEG that shrinks enough goes from its coefficients straight to the thumbnails. Any other
 * picture's rows go through the resizer in batches. Both work on the picture as it is stored, and
 * only the small results are then converted to sRGB, turned upright and padded. */
#include "hbimage_fold.h"
#include "jobs/jobs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Resizing */

static hbi_axis axis_of(hbi_side side, int size) {
    return (hbi_axis){size, (int)side.size, side.start, side.end};
}

static bool awaits_conversion(const hbi_picture_reader *reader) {
    return reader->is_left_unconverted && reader->converter->is_active;
}

static bool writes_no_alpha(const hbi_options *options) {
    const hbi_writer *writer = hbi_format_info_of(options->format)->writer;
    return writer && writer->alpha == HBI_ALPHA_NEVER;
}

/* Otherwise the encoder flattens: a conversion would shift the background, and grey cannot hold
 * every background. */
static bool flattens_in_resize(const hbi_picture_reader *reader) {
    const hbi_options *options = reader->decoder.options;
    return writes_no_alpha(options) && !awaits_conversion(reader) &&
           hbi_colour_channels_with(&reader->shape, options->background) < reader->shape.channels;
}

static hbi_resizing plan_for(const hbi_picture_reader *reader, hbi_layout upright) {
    const hbi_decoder *decoder = &reader->decoder;
    const hbi_options *options = decoder->options;
    const hbi_image *shape = &reader->shape;
    hbi_layout stored = hbi_stored_layout(upright, (hbi_size){decoder->width, decoder->height},
                                          decoder->orientation);
    bool flattens = flattens_in_resize(reader);
    hbi_colour back = options->background;
    if (flattens)
        back = hbi_round_colour(hbi_background_in(&decoder->metadata, shape->channels, back));
    return (hbi_resizing){{axis_of(stored.x, shape->width), axis_of(stored.y, shape->height),
                           shape->channels, options->filter},
                          options->linear,
                          flattens,
                          {back.red, back.green, back.blue},
                          .ignores_alpha = decoder->gives_cmyk && reader->is_left_unconverted};
}

/* Rows below a crop are read too, or damage there would pass unnoticed. */
static bool stream_rows(hbi_worker *worker, hbi_picture_reader *reader) {
    hbc_error *error = reader->decoder.error;
    hbi_image batch = {0};
    bool flowing = hbi_scratch_like(worker, &reader->shape, HBI_STRIP_ROWS, &batch, error);
    while (flowing && reader->rows_left > 0) {
        hbi_image rows = hbi_rows(&batch, 0, MIN(reader->rows_left, HBI_STRIP_ROWS));
        flowing = hbi_picture_read(reader, &rows) && hbi_resize_push(worker, &rows, error);
    }
    hbi_image_free(&batch);
    return flowing;
}

static bool resize_rows(hbi_worker *worker, hbi_picture_reader *reader, const hbi_resizing *plans,
                        size_t count, const hbi_image *thumbnails) {
    const hbi_options *options = reader->decoder.options;
    if (!options->exact && options->filter != HBI_FILTER_NEAREST) /* that one smooths nothing */
        reader->decoder.shrink = hbi_least_shrink(plans, count);
    return hbi_resize_begin(worker, plans, thumbnails, count, reader->decoder.error) &&
           stream_rows(worker, reader);
}

static bool can_fold(hbi_picture_reader *reader, const hbi_resizing *plans, size_t count) {
    const hbi_options *options = reader->decoder.options;
    return !options->exact && hbi_can_fold(plans, count) && hbi_picture_frame(reader);
}

static bool fold_coefficients(hbi_worker *worker, hbi_picture_reader *reader,
                              const hbi_resizing *plans, size_t count,
                              const hbi_image *thumbnails) {
    const hbi_frame *frame = hbi_picture_frame(reader);
    hbi_coefficient_request request = {.mcu_columns = {0, frame->mcu_columns},
                                       .shrink = hbi_least_shrink(plans, count)};
    hbi_fold_frequencies(frame, plans, count, request.wanted);
    hbi_coefficient_source source;
    return hbi_picture_start_coefficients(reader, &request, &source) &&
           hbi_fold(worker, frame, source, plans, thumbnails, count, reader->decoder.error);
}

static bool resize(hbi_worker *worker, hbi_picture_reader *reader, const hbi_layout *layouts,
                   size_t count, hbi_image *thumbnails) {
    hbc_error *error = reader->decoder.error;
    hbi_resizing *plans = calloc(count, sizeof *plans);
    if (!plans)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        plans[i] = plan_for(reader, layouts[i]);
        hbi_image shape = reader->shape;
        shape.width = plans[i].size.x.out_size;
        done = hbi_image_like(&shape, plans[i].size.y.out_size, &thumbnails[i], error);
    }
    done = done && (can_fold(reader, plans, count) ? fold_coefficients : resize_rows)(
                       worker, reader, plans, count, thumbnails);
    free(plans);
    return done;
}

/* Finishing */

static void replace(hbi_image *image, hbi_image with) {
    hbi_image_free(image);
    *image = with;
}

static bool convert(hbi_image *image, const hbi_converter *converter, hbc_error *error) {
    if (!hbi_converter_reshapes(converter)) {
        hbi_convert(converter, image, image);
        return true;
    }
    hbi_image shape = hbi_converted_shape(converter, *image), converted;
    if (!hbi_image_like(&shape, shape.height, &converted, error))
        return false;
    hbi_convert(converter, image, &converted);
    replace(image, converted);
    return true;
}

/* Otherwise the padding is the background, which is also what flattening would make of it. */
static bool pads_clear(const hbi_options *options) {
    return options->clear_padding && !writes_no_alpha(options);
}

static bool pad(hbi_image *image, const hbi_layout *layout, const hbi_decoder *decoder) {
    hbi_colour background = decoder->options->background;
    bool is_clear = pads_clear(decoder->options);
    hbi_image shape = *image, padded;
    shape.width = (int)layout->x.padded;
    shape.height = (int)layout->y.padded;
    if (shape.width == image->width && shape.height == image->height)
        return true;
    shape.channels = hbi_colour_channels_with(image, is_clear ? (hbi_colour){0} : background) +
                     (is_clear || hbi_has_alpha(image) ? 1 : 0);
    if (!hbi_image_like(&shape, shape.height, &padded, decoder->error))
        return false;
    if (!is_clear)
        hbi_image_fill(&padded, hbi_background_in(&decoder->metadata, shape.channels, background));
    hbi_image_paste(image, &padded, (int)layout->x.place, (int)layout->y.place, background);
    replace(image, padded);
    return true;
}

static bool finish(hbi_image *image, const hbi_layout *layout, const hbi_picture_reader *reader) {
    const hbi_decoder *decoder = &reader->decoder;
    return (!awaits_conversion(reader) || convert(image, reader->converter, decoder->error)) &&
           hbi_turn_upright(image, decoder->orientation, decoder->error) &&
           pad(image, layout, decoder) &&
           hbi_metadata_copy(&decoder->metadata, &image->metadata, decoder->error);
}

/* Previews */

/* The side that the whole picture would have at this thumbnail's scale. */
static int side_needed(hbi_side side, int whole) {
    const double rounding_error = 1e-6;
    return (int)fmin(ceil((double)side.size * whole / (side.end - side.start) - rounding_error),
                     whole);
}

static void move_to_scale(hbi_side *side, int from, int to) {
    side->start = side->start * to / from;
    side->end = fmin(side->end * to / from, to);
}

/* The layouts keep the sizes that the picture itself gave them. */
static void try_preview(hbi_picture_reader *reader, hbi_layout *layouts, size_t count) {
    hbi_size whole = hbi_upright_size(&reader->decoder), least = {0};
    for (size_t i = 0; i < count; i++) {
        least.width = MAX(least.width, side_needed(layouts[i].x, whole.width));
        least.height = MAX(least.height, side_needed(layouts[i].y, whole.height));
    }
    hbi_picture_allow_preview(reader, least);
    hbi_size used = hbi_upright_size(&reader->decoder);
    for (size_t i = 0; i < count && used.width != whole.width; i++) {
        move_to_scale(&layouts[i].x, whole.width, used.width);
        move_to_scale(&layouts[i].y, whole.height, used.height);
    }
}

/* The whole job */

/* `held` gets the bytes of all the thumbnails, and of the copy that turning or padding makes. */
static bool check_limits(const hbi_decoder *decoder, const hbi_layout *layouts, size_t count,
                         const char *what, int64_t *held) {
    int64_t pixels = 0, largest = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t width = layouts[i].x.padded, height = layouts[i].y.padded;
        if (!hbi_check_size("the thumbnail", width, height, decoder->options, decoder->error))
            return false;
        pixels += width * height;
        largest = MAX(largest, width * height);
    }
    *held = (pixels + largest) * decoder->channels * (decoder->is_16_bit ? 2 : 1);
    return hbi_check_memory(what, *held, decoder->options, decoder->error);
}

bool hbi_make_thumbnails(hbi_worker *worker, hbi_picture_reader *reader, const hbi_layout *layouts,
                         size_t count, hbi_image *thumbnails) {
    const hbi_decoder *decoder = &reader->decoder;
    const char *what = count == 1 ? "the thumbnail" : "the set of thumbnails";
    if (!decoder->options->linear) /* that resize knows only the curve of sRGB */
        hbi_picture_leave_unconverted(reader);
    int64_t held = 0;
    bool done = check_limits(decoder, layouts, count, what, &held) &&
                hbi_begin_budget(worker, held, &reader->shape, decoder->options, decoder->error) &&
                resize(worker, reader, layouts, count, thumbnails);
    for (size_t i = 0; done && i < count; i++)
        done = finish(&thumbnails[i], &layouts[i], reader);
    hbi_end_budget(worker, what, decoder->options, decoder->error);
    return done;
}

bool hbi_thumbnail(hbi_worker *worker, const hbi_input *input, const hbi_box *boxes, size_t count,
                   const hbi_options *options, hbi_image *thumbnails, hbc_error *error) {
    if (count == 0)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "no box is given");
    memset(thumbnails, 0, count * sizeof *thumbnails);
    hbi_layout *layouts = calloc(count, sizeof *layouts);
    if (!layouts)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    hbi_options chosen = hbi_options_or_default(options);
    hbi_picture_reader reader;
    bool done = hbi_picture_open(&reader, worker, input, &chosen, HBI_READ_COLOUR_MANAGED, error);
    for (size_t i = 0; done && i < count; i++) {
        done = hbi_check_box(&boxes[i], error);
        if (done)
            layouts[i] = hbi_lay_out_box(&boxes[i], hbi_upright_size(&reader.decoder));
    }
    if (done && chosen.use_preview && !chosen.replaces_input)
        try_preview(&reader, layouts, count);
    done = done && hbi_make_thumbnails(worker, &reader, layouts, count, thumbnails);
    hbi_picture_close(&reader);
    free(layouts);
    for (size_t i = 0; !done && i < count; i++)
        hbi_image_free(&thumbnails[i]);
    return done;
}
