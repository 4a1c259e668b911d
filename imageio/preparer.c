/* From a file to a sample for training. */
#include "background.h"
#include "framing.h"
#include "image.h"
#include "in_place.h"
#include "options.h"
#include "orientation.h"
#include "picture_reader.h"
#include "target.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct hbi_preparer {
    hbi_context *context;
    int threads;
    hbi_converter converter;
    hbi_target target;
    hbi_exact_resizer *exact; /* NULL after a job that took much memory */
};

hbi_preparer *hbi_preparer_new(hbi_context *context, int threads, hbc_error *error) {
    hbi_exact_resizer *exact = hbi_exact_resizer_new(context, threads, error);
    hbi_preparer *preparer = exact ? malloc(sizeof *preparer) : NULL;
    if (!preparer) {
        hbi_exact_resizer_free(exact);
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    *preparer = (hbi_preparer){.context = context, .threads = threads, .exact = exact};
    return preparer;
}

void hbi_preparer_free(hbi_preparer *preparer) {
    if (!preparer)
        return;
    hbi_target_release(&preparer->target);
    hbi_converter_release(&preparer->converter);
    hbi_exact_resizer_free(preparer->exact);
    free(preparer);
}

/* In RGB, and a copy of it. */
static int64_t sample_bytes(const hbi_frame *frame) {
    return 2 * 3 * frame->x.size * frame->y.size;
}

static bool frame_picture(hbi_decoder *decoder, const hbi_preparation *preparation,
                          hbi_frame *frame) {
    hbi_image upright = hbi_upright_shape(hbi_decoder_shape(decoder), decoder->orientation);
    *frame = hbi_frame_for(preparation, (hbi_size){upright.width, upright.height});
    const hbi_options *options = decoder->options;
    /* The whole resized picture is never made, so only its sides are limited. */
    hbi_options unlimited = {.max_pixels = INT64_MAX};
    return hbi_accept_plain_samples(decoder, decoder->has_16_bits && !preparation->is_mask) &&
           hbi_check_size("the resized picture", frame->x.resized, frame->y.resized, &unlimited,
                          decoder->error) &&
           hbi_check_size("the sample", frame->x.size, frame->y.size, options, decoder->error) &&
           hbi_check_memory("the sample", sample_bytes(frame), options, decoder->error);
}

/* As a thumbnail is made */

static hbi_side side_of(hbi_frame_side side, int length) {
    double step = (double)length / (double)side.resized;
    return (hbi_side){(double)side.first * step,
                      fmin((double)(side.first + side.count) * step, length), side.count,
                      side.size};
}

/* It may take the image's pixels and metadata. */
static bool flatten_to_rgb(hbi_image *image, hbi_colour background, hbi_image *rgb,
                           hbc_error *error) {
    if (image->channels == 3) {
        *rgb = *image;
        *image = (hbi_image){0};
        return true;
    }
    if (!hbi_image_new(image->width, image->height, 3, rgb, error))
        return false;
    hbi_image_paste(image, rgb, 0, 0,
                    hbi_round_colour(hbi_background_in(image->metadata, 3, background)));
    rgb->metadata = image->metadata;
    image->metadata = NULL;
    return true;
}

static bool lay_out(hbi_target *target, const hbi_original *original,
                    const hbi_preparation *preparation) {
    hbi_decoder *decoder = original->decoder;
    hbi_image upright = hbi_upright_shape(hbi_decoder_shape(decoder), decoder->orientation);
    hbi_frame frame;
    return frame_picture(decoder, preparation, &frame) &&
           hbi_target_lay_out(
               target, original,
               (hbi_layout){side_of(frame.x, upright.width), side_of(frame.y, upright.height)});
}

static bool prepare_as_thumbnail(hbi_preparer *preparer, const hbi_input *input,
                                 const hbi_preparation *preparation, const hbi_options *options,
                                 hbi_image *sample, hbc_error *error) {
    hbi_decoder decoder;
    hbi_original original = {preparer->context, preparer->threads, &decoder, &preparer->converter};
    hbi_target *target = &preparer->target;
    bool done = hbi_decoder_open(&decoder, input, options, HBI_READ_TRULY, error) &&
                hbi_converter_choose(&preparer->converter, &decoder) &&
                lay_out(target, &original, preparation) && hbi_make_targets(&original, target, 1) &&
                flatten_to_rgb(&target->image, options->background, sample, error);
    hbi_decoder_close(&decoder);
    hbi_image_free(&target->image);
    return done;
}

/* As Pillow does it, which masks follow too */

static bool start_reading(hbi_picture_reader *reader, const hbi_frame *frame) {
    const hbi_decoder *decoder = &reader->decoder;
    /* A reduced picture's last pixels are partial, and must stay at the right and the bottom. */
    if (decoder->options->exact || decoder->options->filter == HBI_FILTER_NEAREST ||
        decoder->orientation != HBI_UPRIGHT)
        return true;
    double shrink =
        fmin(decoder->width / (double)frame->x.resized, decoder->height / (double)frame->y.resized);
    return hbi_picture_reduce(reader, fmax(shrink, 1));
}

/* Pillow does not scale 16-bit grey. */
static void clip_to_8_bits(hbi_image *grey, const hbi_decoder *decoder) {
    const uint16_t *levels = (const uint16_t *)grey->pixels;
    for (size_t i = 0; i < (size_t)grey->width * grey->height; i++)
        grey->pixels[i] = levels[i] < UINT8_MAX ? levels[i] : UINT8_MAX;
    grey->is_16_bit = false;
    grey->stride = grey->width;
    hbi_decoder_note(decoder, "its 16-bit grey is clipped at 255, as Pillow does");
}

/* The nearest pixel of 16 bits is that of two channels of 8. */
static hbi_image as_bytes(hbi_image image) {
    image.channels *= image.is_16_bit ? 2 : 1;
    image.is_16_bit = false;
    return image;
}

static bool resize_into_frame(hbi_exact_resizer *resizer, const hbi_decoder *decoder,
                              const hbi_image *picture, const hbi_frame *frame, int pillow_release,
                              hbi_image *sample) {
    hbi_image shape = *picture;
    shape.width = (int)frame->x.size;
    if (!hbi_image_like(&shape, (int)frame->y.size, sample, decoder->error))
        return false;
    hbi_image full = hbi_upright_shape(hbi_decoder_shape(decoder), decoder->orientation);
    hbi_image in = as_bytes(*picture),
              out = as_bytes(hbi_rows(sample, (int)frame->y.place, (int)frame->y.count));
    out.pixels += frame->x.place * out.channels;
    out.width = (int)frame->x.count;
    hbi_exact_plan plan = {{{in.width, (int)frame->x.resized, 0, full.width * decoder->scale},
                            {in.height, (int)frame->y.resized, 0, full.height * decoder->scale},
                            in.channels,
                            decoder->options->filter},
                           (int)frame->x.first,
                           (int)frame->y.first,
                           .pillow_release = pillow_release};
    return hbi_exact_resize_part(resizer, &plan, &in, &out, decoder->error);
}

static bool resize_within_limit(hbi_preparer *preparer, const hbi_decoder *decoder,
                                const hbi_image *picture, const hbi_frame *frame,
                                int pillow_release, hbi_image *sample) {
    hbc_error *error = decoder->error;
    int64_t held = (int64_t)hbi_row_size(picture) * picture->height + sample_bytes(frame);
    if (!preparer->exact)
        preparer->exact = hbi_exact_resizer_new(preparer->context, preparer->threads, error);
    if (!preparer->exact ||
        !hbi_check_memory("holding the picture and the sample", held, decoder->options, error))
        return false;
    hbc_budget budget = hbi_budget_beside(held, decoder->options);
    hbi_exact_resizer_set_budget(preparer->exact, &budget);
    bool done = hbi_charge_codec(&budget, picture, error) &&
                resize_into_frame(preparer->exact, decoder, picture, frame, pillow_release, sample);
    if (hbi_close_budget(&budget, "the sample", decoder->options, error)) {
        hbi_exact_resizer_free(preparer->exact);
        preparer->exact = NULL;
    }
    return done;
}

/* Repeats grey and drops alpha. Each channel was resized alone, so it is not too late. */
static bool convert_to_rgb(hbi_image *image, hbc_error *error) {
    hbi_image rgb;
    if (image->channels == 3)
        return true;
    if (!hbi_image_new(image->width, image->height, 3, &rgb, error))
        return false;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        for (int c = 0; c < 3; c++)
            rgb.pixels[3 * i + c] =
                image->pixels[image->channels * i + (image->channels > 2 ? c : 0)];
    hbi_image_free(image);
    *image = rgb;
    return true;
}

static bool prepare_exactly(hbi_preparer *preparer, const hbi_input *input,
                            const hbi_preparation *preparation, const hbi_options *options,
                            hbi_image *sample, hbc_error *error) {
    bool is_mask = preparation->is_mask;
    hbi_picture_reader reader;
    hbi_decoder *decoder = &reader.decoder;
    hbi_frame frame;
    hbi_image picture = {0};
    bool done = hbi_picture_open(&reader, input, options,
                                 is_mask ? HBI_READ_INDICES : HBI_READ_AS_PILLOW, error) &&
                frame_picture(decoder, preparation, &frame) && start_reading(&reader, &frame) &&
                hbi_picture_read_upright(&reader, 1, &picture);
    if (done && picture.is_16_bit && !is_mask)
        clip_to_8_bits(&picture, decoder);
    done = done &&
           resize_within_limit(preparer, decoder, &picture, &frame, preparation->pillow_release,
                               sample) &&
           ((is_mask && sample->channels == 1) || convert_to_rgb(sample, error)) &&
           hbi_metadata_copy(&decoder->metadata, &sample->metadata, error);
    hbi_image_free(&picture);
    hbi_picture_close(&reader);
    return done;
}

bool hbi_prepare(hbi_preparer *preparer, const hbi_input *input, const hbi_preparation *preparation,
                 const hbi_options *options, hbi_image *sample, hbc_error *error) {
    *sample = (hbi_image){0};
    if (!hbi_check_preparation(preparation, error))
        return false;
    hbi_options chosen = options ? *options : hbi_options_like(preparation->like);
    bool is_exact = preparation->like != HBI_LIKE_HBIMAGE || preparation->is_mask;
    if (is_exact && chosen.linear)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "linear light goes with neither a likeness nor a mask");
    chosen.keep_16_bits = false;
    if (preparation->is_mask) {
        chosen.filter = HBI_FILTER_NEAREST;
        chosen.profile = HBI_PROFILE_IGNORE;
    }
    bool done = (is_exact ? prepare_exactly : prepare_as_thumbnail)(preparer, input, preparation,
                                                                    &chosen, sample, error);
    if (!done)
        hbi_image_free(sample);
    return done;
}
