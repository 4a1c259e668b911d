/* From a file to a sample for training, in one of two ways. By our own rules it is made as a
 * thumbnail is. By a likeness's, and for a mask, exact_sample.c makes it. */
#include "jobs/jobs.h"

/* Opening */

hbi_sample_request hbi_request_sample(const hbi_input *input, const hbi_preparation *preparation,
                                      const hbi_options *options) {
    return (hbi_sample_request){*input, *preparation,
                                options ? *options : hbi_options_like(preparation->like)};
}

static bool is_exact(const hbi_preparation *preparation) {
    return preparation->like != HBI_LIKE_HBIMAGE || preparation->is_mask;
}

static bool settle_sample_options(const hbi_preparation *preparation, hbi_options *options,
                                  hbc_error *error) {
    options->keep_16_bits = false;
    if (is_exact(preparation))
        options->background = (hbi_colour){0}; /* Pillow pads with black */
    if (preparation->is_mask) {
        options->filter = HBI_FILTER_NEAREST;
        options->profile = HBI_PROFILE_IGNORE;
    }
    return !is_exact(preparation) || !options->linear ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "linear light goes with neither a likeness nor a mask");
}

static hbi_reading reading_for(const hbi_preparation *preparation) {
    if (preparation->is_mask)
        return HBI_READ_INDICES;
    return is_exact(preparation) ? HBI_READ_AS_PILLOW : HBI_READ_COLOUR_MANAGED;
}

static bool lay_out(hbi_decoder *decoder, const hbi_preparation *preparation, hbi_layout *layout) {
    *layout = hbi_lay_out_sample(preparation, hbi_upright_size(decoder));
    const hbi_options *options = decoder->options;
    /* The whole resized picture is never made, so only its sides are limited. */
    hbi_options unlimited = {.max_pixels = INT64_MAX};
    return hbi_check_region(preparation, hbi_upright_size(decoder), decoder->error) &&
           hbi_accept_plain_samples(decoder, decoder->has_16_bits && !preparation->is_mask) &&
           hbi_check_size("the resized picture", layout->x.resized, layout->y.resized, &unlimited,
                          decoder->error) &&
           hbi_check_size("the sample", layout->x.padded, layout->y.padded, options,
                          decoder->error) &&
           hbi_check_memory("the sample", hbi_sample_bytes(layout), options, decoder->error);
}

bool hbi_sample_open(hbi_sample_reader *reader, hbi_worker *worker,
                     const hbi_sample_request *request, hbc_error *error) {
    *reader = (hbi_sample_reader){request->preparation, request->options};
    const hbi_preparation *preparation = &reader->preparation;
    return hbi_check_preparation(preparation, error) &&
           settle_sample_options(preparation, &reader->options, error) &&
           hbi_picture_open(&reader->picture, worker, &request->input, &reader->options,
                            reading_for(preparation), error) &&
           lay_out(&reader->picture.decoder, preparation, &reader->layout);
}

/* Reading */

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

static bool read_as_thumbnail(hbi_sample_reader *reader, hbi_image *sample) {
    const hbi_decoder *decoder = &reader->picture.decoder;
    hbi_image thumbnail = {0};
    bool done =
        hbi_make_thumbnails(decoder->worker, &reader->picture, &reader->layout, 1, &thumbnail) &&
        flatten_to_rgb(&thumbnail, reader->options.background, sample, decoder->error);
    hbi_image_free(&thumbnail);
    return done;
}

bool hbi_sample_read(hbi_sample_reader *reader, hbi_image *sample) {
    const hbi_preparation *preparation = &reader->preparation;
    return (is_exact(preparation) ? hbi_read_exact_sample : read_as_thumbnail)(reader, sample) &&
           (!preparation->flips ||
            hbi_turn_upright(sample, HBI_MIRRORED, reader->picture.decoder.error));
}

bool hbi_prepare(hbi_worker *worker, const hbi_input *input, const hbi_preparation *preparation,
                 const hbi_options *options, hbi_image *sample, hbc_error *error) {
    *sample = (hbi_image){0};
    hbi_sample_request request = hbi_request_sample(input, preparation, options);
    hbi_sample_reader reader;
    bool done =
        hbi_sample_open(&reader, worker, &request, error) && hbi_sample_read(&reader, sample);
    hbi_picture_close(&reader.picture);
    if (!done)
        hbi_image_free(sample);
    return done;
}

/* Into the caller's memory */

static bool check_tensor(const hbi_image *sample, const hbi_preparation *preparation,
                         const hbi_tensor *tensor, hbc_error *error) {
    hbi_size size = tensor->size;
    if (sample->width != size.width || sample->height != size.height)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "the sample is %d x %d, and its place is %d x %d", sample->width,
                        sample->height, size.width, size.height);
    return !preparation->is_mask || (sample->channels == 1 && !sample->is_16_bit) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "the mask has %s, and its place is for one channel of 8 bits",
                    sample->is_16_bit ? "16 bits" : "colours");
}

/* The sample is flipped on this last way, which spares a pass over it. */
static bool fill_tensor(hbi_worker *worker, const hbi_image *sample, bool flips,
                        const hbi_tensor *tensor, hbc_error *error) {
    if (tensor->levels)
        return hbi_normalise_flipping(worker, sample, flips, *tensor->levels, tensor->data, error);
    hbi_image place = {tensor->data, sample->width, sample->height, sample->channels,
                       (ptrdiff_t)hbi_row_size(sample)};
    if (flips)
        hbi_place_upright(sample, 0, &place, HBI_MIRRORED);
    else
        hbi_copy_rows(sample, &place, 0);
    return true;
}

bool hbi_prepare_into(hbi_worker *worker, const hbi_input *input,
                      const hbi_preparation *preparation, const hbi_options *options,
                      const hbi_tensor *tensor, hbc_error *error) {
    if (preparation->is_mask && tensor->levels)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a mask holds indices, so it cannot be float");
    hbi_preparation unflipped = *preparation;
    unflipped.flips = false;
    hbi_image sample;
    bool done = hbi_prepare(worker, input, &unflipped, options, &sample, error) &&
                check_tensor(&sample, preparation, tensor, error) &&
                fill_tensor(worker, &sample, preparation->flips, tensor, error);
    hbi_image_free(&sample);
    return done;
}
