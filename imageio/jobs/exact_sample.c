/* A sample as Pillow makes it, which masks follow too. Only the part of the picture that the
 * sample draws on is decoded, and that is resized to Pillow's exact bytes. */
#include "jobs/jobs.h"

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

static bool read_strip(void *reader, const hbi_image *rows) {
    return hbi_picture_read(reader, rows);
}

/* A `picture` that has no pixels is streamed from the reader. */
static bool resize_into_layout(hbi_sample_reader *reader, hbi_resizing plan,
                               const hbi_image *picture, const hbi_image *sample) {
    const hbi_decoder *decoder = &reader->picture.decoder;
    hbi_side x = reader->layout.x, y = reader->layout.y;
    hbi_image in = as_bytes(*picture), out = as_bytes(hbi_rows(sample, (int)y.place, (int)y.size));
    out.pixels += x.place * out.channels;
    out.width = (int)x.size;
    plan.size.channels = in.channels;
    if (in.pixels)
        return hbi_exact_resize_needed(decoder->worker, &plan, &in, &out, decoder->error);
    return hbi_exact_resize_streamed(decoder->worker, &plan,
                                     (hbi_row_source){read_strip, &reader->picture}, &out,
                                     decoder->error);
}

static bool resize_within_limit(hbi_sample_reader *reader, hbi_resizing plan,
                                const hbi_image *picture, hbi_image *sample) {
    hbi_worker *worker = reader->picture.decoder.worker;
    hbc_error *error = reader->picture.decoder.error;
    const hbi_options *options = &reader->options;
    int padding = reader->preparation.is_mask ? reader->preparation.ignore_index : 0;
    int64_t held = picture->stride * picture->height + hbi_sample_bytes(&reader->layout);
    bool done = hbi_check_memory("holding the picture and the sample", held, options, error) &&
                hbi_begin_budget(worker, held, picture, options, error) &&
                new_padded_sample(picture, &reader->layout, padding, sample, error) &&
                resize_into_layout(reader, plan, picture, sample);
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

static bool crop_to_input(hbi_sample_reader *reader, const hbi_resizing *plan) {
    hbi_rectangle part;
    if (!hbi_exact_input_needed(plan, (int)reader->layout.x.size, (int)reader->layout.y.size, &part,
                                reader->picture.decoder.error))
        return false;
    part.columns.first += reader->preparation.region.left;
    part.rows.first += reader->preparation.region.top;
    hbi_picture_crop(&reader->picture, part);
    return true;
}

static bool read_whole_part(hbi_sample_reader *reader, hbi_image *picture) {
    bool done = hbi_picture_read_upright(&reader->picture, 1, picture);
    if (done && picture->is_16_bit && !reader->preparation.is_mask)
        clip_to_8_bits(picture, &reader->picture.decoder);
    return done;
}

static bool resize_exactly(hbi_sample_reader *reader, hbi_image *sample) {
    const hbi_decoder *decoder = &reader->picture.decoder;
    const hbi_layout *layout = &reader->layout;
    hbi_resizing plan = exact_plan(decoder, &reader->preparation, layout);
    if (!crop_to_input(reader, &plan))
        return false;
    if (is_only_cropped(layout->x, plan.size.x) && is_only_cropped(layout->y, plan.size.y))
        return read_whole_part(reader, sample);
    if (decoder->orientation == HBI_UPRIGHT && !reader->picture.shape.is_16_bit)
        return resize_within_limit(reader, plan, &reader->picture.shape, sample);
    hbi_image picture = {0};
    bool done =
        read_whole_part(reader, &picture) && resize_within_limit(reader, plan, &picture, sample);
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

bool hbi_read_exact_sample(hbi_sample_reader *reader, hbi_image *sample) {
    const hbi_preparation *preparation = &reader->preparation;
    hbi_picture_reader *picture = &reader->picture;
    hbi_decoder *decoder = &picture->decoder;
    return (takes_shortcuts(picture, preparation, &reader->layout)
                ? hbi_make_thumbnails(decoder->worker, picture, &reader->layout, 1, sample)
                : resize_exactly(reader, sample)) &&
           ((preparation->is_mask && sample->channels == 1) ||
            convert_to_rgb(sample, decoder->error)) &&
           (sample->metadata ||
            hbi_metadata_copy(&decoder->metadata, &sample->metadata, decoder->error));
}
