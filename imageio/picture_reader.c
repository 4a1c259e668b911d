#include "picture_reader.h"

#include "image.h"
#include "options.h"
#include "orientation.h"

bool hbi_picture_open(hbi_picture_reader *reader, const hbi_input *input,
                      const hbi_options *options, hbi_reading reading, hbc_error *error) {
    *reader = (hbi_picture_reader){0};
    hbi_decoder *decoder = &reader->decoder;
    if (!hbi_decoder_open(decoder, input, options, reading, error))
        return false;
    if (!hbi_converter_choose(&reader->converter, decoder))
        return false;
    /* A thumbnail or a sample has no size on paper, but a picture at full size has. */
    if (reading == HBI_READ_TRULY)
        decoder->metadata.resolution = decoder->resolution;
    hbi_image decoded = hbi_decoder_shape(decoder);
    reader->shape = hbi_converted_shape(&reader->converter, decoded);
    reader->rows_left = decoder->height;
    return !hbi_converter_reshapes(&reader->converter) ||
           hbi_image_like(&decoded, 1, &reader->unconverted, error);
}

bool hbi_picture_reduce(hbi_picture_reader *reader, double shrink) {
    hbi_decoder *decoder = &reader->decoder;
    reader->is_started = true;
    if (!decoder->reader->start(decoder, shrink))
        return false;
    reader->shape.width = reader->unconverted.width = decoder->scaled_width;
    reader->shape.height = reader->rows_left = decoder->scaled_height;
    return true;
}

static bool read_converted(hbi_picture_reader *reader, const hbi_image *rows) {
    const hbi_image *decoded = reader->unconverted.pixels ? &reader->unconverted : rows;
    if (!reader->decoder.reader->read(&reader->decoder, decoded))
        return false;
    hbi_convert(&reader->converter, decoded, rows);
    return true;
}

/* Starting may decode much, so it waits until the caller has passed its own checks. */
bool hbi_picture_read(hbi_picture_reader *reader, const hbi_image *rows) {
    hbi_decoder *decoder = &reader->decoder;
    if (rows->height == 0)
        return true;
    bool flowing = reader->is_started || hbi_picture_reduce(reader, 1);
    int step = reader->unconverted.pixels ? 1 : rows->height;
    for (int y = 0; flowing && y < rows->height; y += step) {
        hbi_image part = hbi_rows(rows, y, step);
        flowing = read_converted(reader, &part);
    }
    reader->rows_left -= rows->height;
    return flowing && (reader->rows_left > 0 || decoder->reader->finish(decoder));
}

void hbi_picture_close(hbi_picture_reader *reader) {
    hbi_decoder_close(&reader->decoder);
    hbi_converter_release(&reader->converter);
    hbi_image_free(&reader->unconverted);
}

bool hbi_picture_new_upright(const hbi_picture_reader *reader, int copies, hbi_image *image) {
    const hbi_decoder *decoder = &reader->decoder;
    hbi_image shape = hbi_upright_shape(reader->shape, decoder->orientation);
    int64_t bytes = (int64_t)hbi_row_size(&shape) * shape.height * copies;
    return hbi_check_memory("holding the picture", bytes, decoder->options, decoder->error) &&
           hbi_image_like(&shape, shape.height, image, decoder->error) &&
           hbi_metadata_copy(&decoder->metadata, &image->metadata, decoder->error);
}

static bool read_turned(hbi_picture_reader *reader, const hbi_image *image) {
    int orientation = reader->decoder.orientation;
    hbi_image row = {0};
    bool flowing = hbi_image_like(&reader->shape, 1, &row, reader->decoder.error);
    for (int y = 0; flowing && y < reader->shape.height; y++) {
        flowing = hbi_picture_read(reader, &row);
        hbi_place_upright(&row, y, image, orientation);
    }
    hbi_image_free(&row);
    return flowing;
}

bool hbi_picture_read_upright(hbi_picture_reader *reader, int copies, hbi_image *image) {
    const hbi_decoder *decoder = &reader->decoder;
    const hbi_blob *trailer = &decoder->metadata.trailer;
    return hbi_picture_new_upright(reader, copies, image) &&
           (decoder->orientation == HBI_UPRIGHT ? hbi_picture_read : read_turned)(reader, image) &&
           (!image->metadata ||
            hbi_blob_set(&image->metadata->trailer, trailer->bytes, trailer->size, decoder->error));
}

bool hbi_decode(const hbi_input *input, const hbi_options *options, hbi_image *image,
                hbc_error *error) {
    hbi_options chosen = hbi_options_or_default(options);
    hbi_picture_reader reader;
    *image = (hbi_image){0};
    bool done = hbi_picture_open(&reader, input, &chosen, HBI_READ_TRULY, error) &&
                hbi_picture_read_upright(&reader, 1, image);
    hbi_picture_close(&reader);
    if (!done)
        hbi_image_free(image);
    return done;
}
