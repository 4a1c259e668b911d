/* From a file to a sample for training, in one of two ways. By our own rules it is made as a
 * thumbnail is. By Pillow's or torchvision's, the picture is held whole and resized to their exact
 * bytes. */
#include "jobs/jobs.h"

#include <math.h>

/* Counts the sample in RGB, and a copy of it. */
static int64_t sample_bytes(const hbi_layout *layout) {
    return 2 * 3 * layout->x.padded * layout->y.padded;
}

static bool lay_out(hbi_decoder *decoder, const hbi_preparation *preparation, hbi_layout *layout) {
    *layout = hbi_lay_out_sample(preparation, hbi_upright_size(decoder));
    const hbi_options *options = decoder->options;
    /* The whole resized picture is never made, so only its sides are limited. */
    hbi_options unlimited = {.max_pixels = INT64_MAX};
    return hbi_accept_plain_samples(decoder, decoder->has_16_bits && !preparation->is_mask) &&
           hbi_check_size("the resized picture", layout->x.resized, layout->y.resized, &unlimited,
                          decoder->error) &&
           hbi_check_size("the sample", layout->x.padded, layout->y.padded, options,
                          decoder->error) &&
           hbi_check_memory("the sample", sample_bytes(layout), options, decoder->error);
}

/* As a thumbnail is made */

/* `rgb` may take over the image's pixels and metadata. */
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

static bool prepare_as_thumbnail(hbi_worker *worker, const hbi_input *input,
                                 const hbi_preparation *preparation, const hbi_options *options,
                                 hbi_image *sample, hbc_error *error) {
    hbi_picture_reader reader;
    hbi_layout layout;
    hbi_image thumbnail = {0};
    bool done = hbi_picture_open(&reader, worker, input, options, HBI_READ_COLOUR_MANAGED, error) &&
                lay_out(&reader.decoder, preparation, &layout) &&
                hbi_make_thumbnails(worker, &reader, &layout, 1, &thumbnail) &&
                flatten_to_rgb(&thumbnail, options->background, sample, error);
    hbi_picture_close(&reader);
    hbi_image_free(&thumbnail);
    return done;
}

/* As Pillow does it, which masks follow too */

static bool start_reading(hbi_picture_reader *reader, const hbi_layout *layout) {
    const hbi_decoder *decoder = &reader->decoder;
    /* A reduced picture's last pixels are partial, and must stay at the right and the bottom. */
    if (decoder->options->exact || decoder->options->filter == HBI_FILTER_NEAREST ||
        decoder->orientation != HBI_UPRIGHT)
        return true;
    double shrink = fmin(decoder->width / (double)layout->x.resized,
                         decoder->height / (double)layout->y.resized);
    return hbi_picture_start(reader, fmax(shrink, 1));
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

static bool resize_into_layout(hbi_worker *worker, const hbi_decoder *decoder,
                               const hbi_image *picture, const hbi_layout *layout,
                               int pillow_release, hbi_image *sample) {
    hbi_side x = layout->x, y = layout->y;
    hbi_image shape = *picture;
    shape.width = (int)x.padded;
    if (!hbi_image_like(&shape, (int)y.padded, sample, decoder->error))
        return false;
    hbi_size full = hbi_upright_size(decoder);
    hbi_image in = as_bytes(*picture), out = as_bytes(hbi_rows(sample, (int)y.place, (int)y.size));
    out.pixels += x.place * out.channels;
    out.width = (int)x.size;
    hbi_resizing plan = {{{in.width, (int)x.resized, 0, full.width * decoder->scale},
                          {in.height, (int)y.resized, 0, full.height * decoder->scale},
                          in.channels,
                          decoder->options->filter},
                         .method = HBI_RESIZE_EXACT,
                         .ignores_alpha = true,
                         .left = (int)x.first,
                         .top = (int)y.first,
                         .pillow_release = pillow_release};
    return hbi_resize_whole(worker, &plan, &in, &out, decoder->error);
}

static bool resize_within_limit(hbi_worker *worker, const hbi_decoder *decoder,
                                const hbi_image *picture, const hbi_layout *layout,
                                int pillow_release, hbi_image *sample) {
    const hbi_options *options = decoder->options;
    hbc_error *error = decoder->error;
    int64_t held = (int64_t)hbi_row_size(picture) * picture->height + sample_bytes(layout);
    bool done = hbi_check_memory("holding the picture and the sample", held, options, error) &&
                hbi_begin_budget(worker, held, picture, options, error) &&
                resize_into_layout(worker, decoder, picture, layout, pillow_release, sample);
    hbi_end_budget(worker, "the sample", options, error);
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

static bool prepare_exactly(hbi_worker *worker, const hbi_input *input,
                            const hbi_preparation *preparation, const hbi_options *options,
                            hbi_image *sample, hbc_error *error) {
    bool is_mask = preparation->is_mask;
    hbi_picture_reader reader;
    hbi_decoder *decoder = &reader.decoder;
    hbi_layout layout;
    hbi_image picture = {0};
    bool done = hbi_picture_open(&reader, worker, input, options,
                                 is_mask ? HBI_READ_INDICES : HBI_READ_AS_PILLOW, error) &&
                lay_out(decoder, preparation, &layout) && start_reading(&reader, &layout) &&
                hbi_picture_read_upright(&reader, 1, &picture);
    if (done && picture.is_16_bit && !is_mask)
        clip_to_8_bits(&picture, decoder);
    done = done &&
           resize_within_limit(worker, decoder, &picture, &layout, preparation->pillow_release,
                               sample) &&
           ((is_mask && sample->channels == 1) || convert_to_rgb(sample, error)) &&
           hbi_metadata_copy(&decoder->metadata, &sample->metadata, error);
    hbi_image_free(&picture);
    hbi_picture_close(&reader);
    return done;
}

bool hbi_prepare(hbi_worker *worker, const hbi_input *input, const hbi_preparation *preparation,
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
    bool done = (is_exact ? prepare_exactly : prepare_as_thumbnail)(worker, input, preparation,
                                                                    &chosen, sample, error);
    if (!done)
        hbi_image_free(sample);
    return done;
}
