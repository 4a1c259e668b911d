/* From a file to a sample for training, in one of two ways. By our own rules it is made as a
 * thumbnail is. By Pillow's or torchvision's, the part of the picture that the crop draws on is
 * held, and resized to their exact bytes. */
#include "jobs/jobs.h"

#include <string.h>

/* Counts the sample in RGB, and a copy of it. */
static int64_t sample_bytes(const hbi_layout *layout) {
    return 2 * 3 * layout->x.padded * layout->y.padded;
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

static hbi_resizing exact_plan(const hbi_decoder *decoder, const hbi_preparation *preparation,
                               const hbi_layout *layout) {
    hbi_region full = hbi_region_of(preparation, hbi_upright_size(decoder));
    return (hbi_resizing){{{full.width, (int)layout->x.resized, 0, full.width},
                           {full.height, (int)layout->y.resized, 0, full.height},
                           decoder->channels,
                           decoder->options->filter},
                          .method = HBI_RESIZE_EXACT,
                          .ignores_alpha = true,
                          .left = (int)layout->x.first,
                          .top = (int)layout->y.first,
                          .pillow_release = preparation->pillow_release};
}

/* Pillow pads with black, and a mask has its ignore index. */
static bool new_padded_sample(const hbi_image *picture, const hbi_layout *layout, int padding,
                              hbi_image *sample, hbc_error *error) {
    hbi_image shape = *picture;
    shape.width = (int)layout->x.padded;
    if (padding > UINT8_MAX && !shape.is_16_bit)
        return hbc_fail(error, HBC_ERROR_DATA, "a mask of 8 bits cannot hold the ignore index %d",
                        padding);
    if (!hbi_image_like(&shape, (int)layout->y.padded, sample, error))
        return false;
    uint16_t level = shape.is_16_bit ? padding : padding * (UINT16_MAX / UINT8_MAX);
    if (padding != 0)
        hbi_image_fill(sample, (hbi_deep_colour){{level, level, level}});
    return true;
}

static bool resize_into_layout(hbi_worker *worker, hbi_resizing plan, const hbi_image *picture,
                               const hbi_layout *layout, hbi_image *sample, hbc_error *error) {
    hbi_side x = layout->x, y = layout->y;
    hbi_image in = as_bytes(*picture), out = as_bytes(hbi_rows(sample, (int)y.place, (int)y.size));
    out.pixels += x.place * out.channels;
    out.width = (int)x.size;
    plan.size.channels = in.channels;
    return hbi_exact_resize_needed(worker, &plan, &in, &out, error);
}

static bool resize_within_limit(const hbi_decoder *decoder, hbi_resizing plan,
                                const hbi_image *picture, const hbi_layout *layout, int padding,
                                hbi_image *sample) {
    hbi_worker *worker = decoder->worker;
    const hbi_options *options = decoder->options;
    hbc_error *error = decoder->error;
    int64_t held = (int64_t)hbi_row_size(picture) * picture->height + sample_bytes(layout);
    bool done = hbi_check_memory("holding the picture and the sample", held, options, error) &&
                hbi_begin_budget(worker, held, picture, options, error) &&
                new_padded_sample(picture, layout, padding, sample, error) &&
                resize_into_layout(worker, plan, picture, layout, sample, error);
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

static bool is_only_cropped(hbi_side side, hbi_axis axis) {
    return axis.out_size == axis.in_size && side.padded == side.size;
}

static bool resize_exactly(hbi_picture_reader *reader, const hbi_preparation *preparation,
                           const hbi_layout *layout, hbi_image *sample) {
    const hbi_decoder *decoder = &reader->decoder;
    hbi_resizing plan = exact_plan(decoder, preparation, layout);
    hbi_rectangle part;
    if (!hbi_exact_input_needed(&plan, (int)layout->x.size, (int)layout->y.size, &part,
                                decoder->error))
        return false;
    part.columns.first += preparation->region.left;
    part.rows.first += preparation->region.top;
    hbi_picture_crop(reader, part);
    hbi_image picture = {0};
    bool done = hbi_picture_read_upright(reader, 1, &picture);
    if (done && picture.is_16_bit && !preparation->is_mask)
        clip_to_8_bits(&picture, decoder);
    if (is_only_cropped(layout->x, plan.size.x) && is_only_cropped(layout->y, plan.size.y)) {
        *sample = picture;
        return done;
    }
    int padding = preparation->is_mask ? preparation->ignore_index : 0;
    done = done && resize_within_limit(decoder, plan, &picture, layout, padding, sample);
    hbi_image_free(&picture);
    return done;
}

/* With `exact` off, a JPEG that shrinks a good deal is made as a thumbnail is, in the same layout.
 */
static bool takes_shortcuts(hbi_picture_reader *reader, const hbi_preparation *preparation,
                            const hbi_layout *layout) {
    enum { LEAST_SHRINK = 4 };
    const hbi_options *options = reader->decoder.options;
    hbi_region full = hbi_region_of(preparation, hbi_upright_size(&reader->decoder));
    return !options->exact && options->filter != HBI_FILTER_NEAREST &&
           full.width >= LEAST_SHRINK * layout->x.resized &&
           full.height >= LEAST_SHRINK * layout->y.resized && hbi_picture_frame(reader);
}

static bool prepare_exactly(hbi_worker *worker, const hbi_input *input,
                            const hbi_preparation *preparation, const hbi_options *options,
                            hbi_image *sample, hbc_error *error) {
    bool is_mask = preparation->is_mask;
    hbi_picture_reader reader;
    hbi_layout layout;
    bool done =
        hbi_picture_open(&reader, worker, input, options,
                         is_mask ? HBI_READ_INDICES : HBI_READ_AS_PILLOW, error) &&
        lay_out(&reader.decoder, preparation, &layout) &&
        (takes_shortcuts(&reader, preparation, &layout)
             ? hbi_make_thumbnails(worker, &reader, &layout, 1, sample)
             : resize_exactly(&reader, preparation, &layout, sample)) &&
        ((is_mask && sample->channels == 1) || convert_to_rgb(sample, error)) &&
        (sample->metadata || hbi_metadata_copy(&reader.decoder.metadata, &sample->metadata, error));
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
    if (is_exact)
        chosen.background = (hbi_colour){0}; /* Pillow pads with black */
    if (preparation->is_mask) {
        chosen.filter = HBI_FILTER_NEAREST;
        chosen.profile = HBI_PROFILE_IGNORE;
    }
    bool done = (is_exact ? prepare_exactly : prepare_as_thumbnail)(worker, input, preparation,
                                                                    &chosen, sample, error) &&
                (!preparation->flips || hbi_turn_upright(sample, HBI_MIRRORED, error));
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

bool hbi_prepare_into(hbi_worker *worker, const hbi_input *input,
                      const hbi_preparation *preparation, const hbi_options *options,
                      const hbi_tensor *tensor, hbc_error *error) {
    if (preparation->is_mask && tensor->levels)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "a mask holds indices, so it cannot be float");
    hbi_image sample;
    bool done = hbi_prepare(worker, input, preparation, options, &sample, error) &&
                check_tensor(&sample, preparation, tensor, error);
    if (done && tensor->levels)
        done = hbi_normalise(worker, &sample, *tensor->levels, tensor->data, error);
    else if (done)
        memcpy(tensor->data, sample.pixels, hbi_row_size(&sample) * sample.height);
    hbi_image_free(&sample);
    return done;
}
