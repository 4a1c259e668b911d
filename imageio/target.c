#include "target.h"

#include "background.h"
#include "format.h"
#include "image.h"
#include "options.h"
#include "orientation.h"

#include <math.h>

typedef struct {
    const hbi_original *original;
    hbi_target *targets;
    size_t count;
    hbc_budget *budget;
} job;

static double shrink_of(const hbi_side *side) {
    return (side->end - side->start) / (double)side->size;
}

static bool needs_fine_resize(const hbi_target *target, const hbi_decoder *decoder) {
    if (decoder->gives_inks && !decoder->options->linear) /* it would take black for alpha */
        return false;
    bool is_copy = shrink_of(&target->stored.x) == 1 && shrink_of(&target->stored.y) == 1;
    return decoder->is_16_bit || decoder->options->linear ||
           (decoder->channels % 2 == 0 && !is_copy);
}

bool hbi_target_lay_out(hbi_target *target, const hbi_original *original, hbi_layout layout) {
    const hbi_decoder *decoder = original->decoder;
    hbi_image upright = hbi_upright_shape(hbi_decoder_shape(decoder), decoder->orientation);
    target->upright = layout;
    target->stored = hbi_stored_layout(layout, &upright, decoder->orientation);
    target->is_fine = needs_fine_resize(target, decoder);
    return hbi_check_size("the thumbnail", layout.x.padded, layout.y.padded, decoder->options,
                          decoder->error);
}

/* The resize in linear light knows only the curve of sRGB. */
static bool converts_first(const hbi_original *original) {
    return original->converter->is_active && original->decoder->options->linear;
}

static hbi_image shape_to_resize(const hbi_original *original) {
    hbi_image decoded = hbi_decoder_shape(original->decoder);
    return converts_first(original) ? hbi_converted_shape(original->converter, decoded) : decoded;
}

static hbi_axis axis_of(const hbi_side *side, int decoded_size, double scale) {
    return (hbi_axis){decoded_size, (int)side->size, side->start * scale, side->end * scale};
}

/* Otherwise the encoder does it: a profile would shift the background, and grey cannot hold every
 * one. */
static bool flattens_in_resize(const hbi_target *target, const hbi_original *original) {
    const hbi_options *options = original->decoder->options;
    const hbi_writer *writer = hbi_facts_of(options->format)->writer;
    return writer && writer->alpha == HBI_ALPHA_NEVER &&
           (!original->converter->is_active || converts_first(original)) &&
           hbi_colour_channels_with(&target->image, options->background) < target->image.channels;
}

/* The fine resize always does the rows first. */
static bool check_stretch(const hbi_resize_plan *plan, hbc_error *error) {
    return !hbi_wastes_a_pass(plan, (plan->y.end - plan->y.start) * plan->x.out_size) ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "the picture is %d x %d, past the limit for stretching to %d x %d with alpha, "
                    "16 bits or linear light",
                    plan->x.in_size, plan->y.in_size, plan->x.out_size, plan->y.out_size);
}

static bool begin_fine(hbi_target *target, const job *work, hbi_resize_plan size) {
    const hbi_original *original = work->original;
    const hbi_options *options = original->decoder->options;
    hbc_error *error = original->decoder->error;
    bool flattens = flattens_in_resize(target, original);
    hbi_colour back = options->background;
    if (flattens)
        back =
            hbi_round_colour(hbi_background_in(&original->decoder->metadata, size.channels, back));
    hbi_fine_plan plan = {size, options->linear, flattens, {back.red, back.green, back.blue}};
    if (!target->fine)
        target->fine = hbi_fine_resizer_new(original->context, original->threads, error);
    if (!target->fine)
        return false;
    hbi_fine_resizer_set_budget(target->fine, work->budget);
    return check_stretch(&size, error) &&
           hbi_fine_resizer_begin(target->fine, &plan, &target->image, error);
}

static bool begin(hbi_target *target, const job *work) {
    const hbi_original *original = work->original;
    const hbi_decoder *decoder = original->decoder;
    hbi_resize_plan plan = {
        .x = axis_of(&target->stored.x, decoder->scaled_width, decoder->scale),
        .y = axis_of(&target->stored.y, decoder->scaled_height, decoder->scale),
        .channels = shape_to_resize(original).channels,
        .filter = decoder->options->filter,
    };
    hbi_image shape = shape_to_resize(original);
    shape.width = plan.x.out_size;
    if (!hbi_image_like(&shape, plan.y.out_size, &target->image, decoder->error))
        return false;
    return target->is_fine
               ? begin_fine(target, work, plan)
               : hbi_row_resizer_begin(&target->plain, original->context, original->threads,
                                       work->budget, &plan, &target->image, decoder->error);
}

/* As hbi_row_resizer_push. */
static bool push(hbi_target *target, const hbi_image *batch, int count, hbc_error *error) {
    hbi_image fresh = hbi_rows(batch, 0, count);
    return target->is_fine ? hbi_fine_resizer_push(target->fine, &fresh, error)
                           : hbi_row_resizer_push(&target->plain, batch, count, error);
}

static void replace(hbi_image *image, hbi_image with) {
    hbi_image_free(image);
    *image = with;
}

static bool convert(hbi_image *image, const hbi_original *original) {
    if (converts_first(original))
        return true;
    if (!hbi_converter_reshapes(original->converter)) {
        hbi_convert(original->converter, image, image);
        return true;
    }
    hbi_image shape = hbi_converted_shape(original->converter, *image), converted;
    if (!hbi_image_like(&shape, shape.height, &converted, original->decoder->error))
        return false;
    hbi_convert(original->converter, image, &converted);
    replace(image, converted);
    return true;
}

static bool turn_upright(hbi_image *image, int orientation, hbc_error *error) {
    if (orientation == HBI_UPRIGHT)
        return true;
    hbi_image shape = hbi_upright_shape(*image, orientation), upright;
    if (!hbi_image_like(&shape, shape.height, &upright, error))
        return false;
    hbi_place_upright(image, 0, &upright, orientation);
    replace(image, upright);
    return true;
}

static bool pad(hbi_image *image, const hbi_layout *layout, const hbi_decoder *decoder) {
    hbi_colour background = decoder->options->background;
    hbi_image shape = *image, padded;
    shape.width = (int)layout->x.padded;
    shape.height = (int)layout->y.padded;
    if (shape.width == image->width && shape.height == image->height)
        return true;
    shape.channels = hbi_colour_channels_with(image, background) + (hbi_has_alpha(image) ? 1 : 0);
    if (!hbi_image_like(&shape, shape.height, &padded, decoder->error))
        return false;
    hbi_image_fill(&padded, hbi_background_in(&decoder->metadata, shape.channels, background));
    hbi_image_paste(image, &padded, (shape.width - image->width) / 2,
                    (shape.height - image->height) / 2, background);
    replace(image, padded);
    return true;
}

static bool finish(hbi_target *target, const job *work) {
    const hbi_original *original = work->original;
    const hbi_decoder *decoder = original->decoder;
    hbi_image *image = &target->image;
    return convert(image, original) && turn_upright(image, decoder->orientation, decoder->error) &&
           pad(image, &target->upright, decoder) &&
           hbi_metadata_copy(&decoder->metadata, &image->metadata, decoder->error);
}

/* The least by which any side of any thumbnail shrinks. */
static double shrink_for_decoder(const job *work) {
    /* A reduced decoding averages levels, which suits neither light nor the pixels that nearest
     * promises. */
    const hbi_options *options = work->original->decoder->options;
    if (options->exact || options->linear || options->filter == HBI_FILTER_NEAREST)
        return 1;
    double least = INFINITY;
    for (size_t i = 0; i < work->count; i++)
        least = fmin(least, fmin(shrink_of(&work->targets[i].stored.x),
                                 shrink_of(&work->targets[i].stored.y)));
    return fmax(least, 1);
}

static bool for_each_target(const job *work, bool (*step)(hbi_target *, const job *)) {
    for (size_t i = 0; i < work->count; i++)
        if (!step(&work->targets[i], work))
            return false;
    return true;
}

/* A view of the batch, whose `fresh` rows it may convert where they lie. */
static hbi_image ready_to_resize(hbi_image batch, const hbi_image *fresh,
                                 const hbi_original *original) {
    hbi_image shape = shape_to_resize(original);
    batch.channels = shape.channels;
    batch.is_16_bit = shape.is_16_bit;
    if (converts_first(original))
        hbi_convert(original->converter, fresh, &batch);
    return batch;
}

/* Rows below a crop are read too, or damage there would pass unnoticed. */
static bool stream_rows(const job *work) {
    hbi_decoder *decoder = work->original->decoder;
    hbi_image shape = hbi_decoder_shape(decoder), batch;
    shape.width = decoder->scaled_width;
    if (!hbi_charge_codec(work->budget, &shape, decoder->error) ||
        !hbi_scratch_like(work->budget, &shape, HBI_BATCH_ROWS, &batch, decoder->error))
        return false;
    bool flowing = true;
    for (int left = decoder->scaled_height; flowing && left > 0; left -= HBI_BATCH_ROWS) {
        hbi_image fresh = hbi_rows(&batch, 0, left < HBI_BATCH_ROWS ? left : HBI_BATCH_ROWS);
        flowing = decoder->reader->read(decoder, &fresh);
        hbi_image ready = ready_to_resize(batch, &fresh, work->original);
        for (size_t i = 0; flowing && i < work->count; i++)
            flowing = push(&work->targets[i], &ready, fresh.height, decoder->error);
    }
    hbi_image_free(&batch);
    return flowing && decoder->reader->finish(decoder);
}

/* All the thumbnails, and a copy of one while it is turned or padded. */
static int64_t bytes_held(const hbi_target *targets, size_t count, const hbi_decoder *decoder) {
    int64_t pixels = 0, largest = 0;
    for (const hbi_target *target = targets; target < targets + count; target++) {
        int64_t own = target->stored.x.padded * target->stored.y.padded;
        pixels += own;
        largest = own > largest ? own : largest;
    }
    return (pixels + largest) * decoder->channels * (decoder->is_16_bit ? 2 : 1);
}

bool hbi_make_targets(const hbi_original *original, hbi_target *targets, size_t count) {
    hbi_decoder *decoder = original->decoder;
    const char *what = count == 1 ? "the thumbnail" : "the set of thumbnails";
    int64_t held = bytes_held(targets, count, decoder);
    hbc_budget budget = hbi_budget_beside(held, decoder->options);
    job work = {original, targets, count, &budget};
    bool done = hbi_check_memory(what, held, decoder->options, decoder->error) &&
                decoder->reader->start(decoder, shrink_for_decoder(&work)) &&
                for_each_target(&work, begin) && stream_rows(&work) &&
                for_each_target(&work, finish);
    if (hbi_close_budget(&budget, what, decoder->options, decoder->error))
        for (size_t i = 0; i < count; i++)
            hbi_target_release(&targets[i]);
    return done;
}

void hbi_target_release(hbi_target *target) {
    hbi_row_resizer_release(&target->plain);
    hbi_fine_resizer_free(target->fine);
    target->plain = (hbi_row_resizer){0};
    target->fine = NULL;
}
