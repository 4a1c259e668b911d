/* The one way into a decoder. It tells the format by the first bytes, has that format's reader
 * parse the header, settles orientation, metadata and colour, and then gives rows. */
#include "codecs/codecs.h"

#include <stdlib.h>
#include <sys/param.h>

static bool choose_reader(hbi_decoder *decoder) {
    if (decoder->source->available == 0) {
        hbc_fail(decoder->error, HBC_ERROR_DATA, "the file is empty");
        return false;
    }
    decoder->format = hbi_format_of_bytes(decoder->source->next, decoder->source->available);
    if (!hbi_check_readable(decoder->format, decoder->error))
        return false;
    /* Readers look ahead and go back, which a pipe does not allow. */
    hbi_source_keep_copy(decoder->source, decoder->options->max_memory);
    decoder->reader = hbi_format_info_of(decoder->format)->reader;
    decoder->state = calloc(1, decoder->reader->state_size);
    return decoder->state || hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
}

static bool read_header(hbi_decoder *decoder, int orientation) {
    if (!choose_reader(decoder) || !decoder->reader->open(decoder) ||
        !hbi_settle_metadata(decoder, orientation))
        return false;
    const hbi_options *options = decoder->options;
    decoder->has_16_bits = decoder->is_16_bit;
    if (decoder->reading == HBI_READ_COLOUR_MANAGED ||
        !hbi_format_info_of(decoder->format)->can_hold_mask)
        decoder->is_16_bit = decoder->is_16_bit && options->keep_16_bits;
    return hbi_check_size("the picture", decoder->width, decoder->height, options, decoder->error);
}

static void free_converter(void *converter) {
    hbi_converter_release(converter);
    free(converter);
}

/* A worker keeps its converter, since building a colour transform costs more than a thumbnail. */
static hbi_converter *converter_of(hbi_worker *worker, hbc_error *error) {
    if (!worker->converter)
        worker->converter = calloc(1, sizeof(hbi_converter));
    worker->free_converter = free_converter;
    if (!worker->converter)
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    return worker->converter;
}

static void want_whole_picture(hbi_picture_reader *reader) {
    hbi_decoder *decoder = &reader->decoder;
    decoder->part = (hbi_rectangle){{0, decoder->height}, {0, decoder->width}};
    reader->shape = hbi_converted_shape(reader->converter, hbi_decoder_shape(decoder));
    reader->rows_left = decoder->height;
}

bool hbi_picture_open(hbi_picture_reader *reader, hbi_worker *worker, const hbi_input *input,
                      const hbi_options *options, hbi_reading reading, hbc_error *error) {
    *reader = (hbi_picture_reader){{.worker = worker,
                                    .source = hbi_source_open(input, error),
                                    .options = options,
                                    .reading = reading,
                                    .findings = input->findings,
                                    .error = error}};
    hbi_decoder *decoder = &reader->decoder;
    reader->converter = worker ? converter_of(worker, error) : &reader->own_converter;
    if (!decoder->source || !reader->converter || !read_header(decoder, input->orientation) ||
        !hbi_converter_choose(reader->converter, decoder))
        return false;
    want_whole_picture(reader);
    return true;
}

bool hbi_picture_open_full_size(hbi_picture_reader *reader, hbi_worker *worker,
                                const hbi_input *input, const hbi_options *options,
                                hbc_error *error) {
    bool is_open = hbi_picture_open(reader, worker, input, options, HBI_READ_COLOUR_MANAGED, error);
    reader->decoder.metadata.resolution = reader->decoder.resolution;
    return is_open;
}

static hbi_image shape_of_part(const hbi_decoder *decoder) {
    hbi_image shape = hbi_decoder_shape(decoder);
    shape.width = (int)decoder->part.columns.count;
    shape.height = (int)decoder->part.rows.count;
    return shape;
}

void hbi_picture_leave_unconverted(hbi_picture_reader *reader) {
    reader->is_left_unconverted = true;
    reader->shape = shape_of_part(&reader->decoder);
}

void hbi_picture_crop(hbi_picture_reader *reader, hbi_rectangle upright) {
    hbi_decoder *decoder = &reader->decoder;
    decoder->part = hbi_stored_rectangle(upright, (hbi_size){decoder->width, decoder->height},
                                         decoder->orientation);
    reader->shape.width = (int)decoder->part.columns.count;
    reader->shape.height = reader->rows_left = (int)decoder->part.rows.count;
}

void hbi_picture_allow_preview(hbi_picture_reader *reader, hbi_size least) {
    hbi_decoder *decoder = &reader->decoder;
    if (!decoder->reader->choose_preview)
        return;
    hbi_size turned = {least.height, least.width};
    decoder->reader->choose_preview(decoder, hbi_transposes(decoder->orientation) ? turned : least);
    want_whole_picture(reader);
}

static bool start(hbi_picture_reader *reader) {
    hbi_decoder *decoder = &reader->decoder;
    hbi_image decoded = shape_of_part(decoder);
    reader->is_started = true;
    return decoder->reader->start(decoder) &&
           (reader->is_left_unconverted || !hbi_converter_reshapes(reader->converter) ||
            hbi_image_like(&decoded, 1, &reader->unconverted, decoder->error));
}

static bool read_converted(hbi_picture_reader *reader, const hbi_image *rows) {
    const hbi_image *decoded = reader->unconverted.pixels ? &reader->unconverted : rows;
    if (!hbi_read_part(reader, decoded))
        return false;
    if (!reader->is_left_unconverted)
        hbi_convert(reader->converter, decoded, rows);
    return true;
}

static bool finish_after_last_row(hbi_picture_reader *reader) {
    hbi_decoder *decoder = &reader->decoder;
    return reader->rows_left > 0 || !decoder->reader->finish || decoder->reader->finish(decoder);
}

/* Starting may decode much, so it waits until the caller has passed its own checks. */
bool hbi_picture_read(hbi_picture_reader *reader, const hbi_image *rows) {
    if (rows->height == 0)
        return true;
    bool flowing = reader->is_started || start(reader);
    int step = reader->unconverted.pixels ? 1 : rows->height;
    for (int y = 0; flowing && y < rows->height; y += step) {
        hbi_image part = hbi_rows(rows, y, step);
        flowing = read_converted(reader, &part);
    }
    return flowing && finish_after_last_row(reader);
}

const hbi_frame *hbi_picture_frame(hbi_picture_reader *reader) {
    hbi_decoder *decoder = &reader->decoder;
    return decoder->reader->frame ? decoder->reader->frame(decoder) : NULL;
}

static bool read_coefficients(void *state, int mcu_rows, const hbi_plane_buffer *buffers) {
    hbi_picture_reader *reader = state;
    hbi_decoder *decoder = &reader->decoder;
    if (mcu_rows == 0)
        return true;
    reader->rows_left -= mcu_rows;
    return decoder->reader->read_coefficients(decoder, mcu_rows, buffers) &&
           finish_after_last_row(reader);
}

bool hbi_picture_start_coefficients(hbi_picture_reader *reader,
                                    const hbi_coefficient_request *request,
                                    hbi_coefficient_source *source) {
    reader->rows_left = hbi_picture_frame(reader)->mcu_rows;
    *source = (hbi_coefficient_source){read_coefficients, reader};
    return reader->decoder.reader->start_coefficients(&reader->decoder, request);
}

void hbi_picture_close(hbi_picture_reader *reader) {
    hbi_decoder *decoder = &reader->decoder;
    if (decoder->state)
        decoder->reader->close(decoder);
    free(decoder->state);
    hbi_metadata_clear(&decoder->metadata);
    hbi_source_close(decoder->source);
    hbi_converter_release(&reader->own_converter);
    hbi_image_free(&reader->unconverted);
    hbi_image_free(&reader->whole_row);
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
    int height = reader->shape.height;
    hbi_image strip = {0};
    bool flowing =
        hbi_image_like(&reader->shape, MIN(height, HBI_STRIP_ROWS), &strip, reader->decoder.error);
    for (int y = 0; flowing && y < height; y += strip.height) {
        hbi_image rows = hbi_rows(&strip, 0, MIN(strip.height, height - y));
        flowing = hbi_picture_read(reader, &rows);
        hbi_place_upright(&rows, y, image, reader->decoder.orientation);
    }
    hbi_image_free(&strip);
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

bool hbi_probe(const hbi_input *input, const hbi_options *options, hbi_header *header,
               hbc_error *error) {
    hbi_options chosen = hbi_options_or_default(options);
    chosen.profile = HBI_PROFILE_IGNORE; /* no pixel is read, so no transform need be built */
    hbi_picture_reader reader;
    const hbi_decoder *decoder = &reader.decoder;
    bool is_read = hbi_picture_open(&reader, NULL, input, &chosen, HBI_READ_COLOUR_MANAGED, error);
    hbi_size size = hbi_upright_size(decoder);
    *header = (hbi_header){size.width, size.height, decoder->channels, decoder->has_16_bits,
                           decoder->format};
    hbi_picture_close(&reader);
    return is_read;
}

/* A worker makes a JPEG's pixels faster, but opening a context takes time that only a large picture
 * repays. If there is none to be had, libjpeg gives the same pixels. */
static hbi_worker *worker_for(hbi_picture_reader *reader) {
    enum { LEAST_PIXELS = 1 << 21 };
    const hbi_frame *frame = hbi_picture_frame(reader);
    if (!frame || (int64_t)frame->width * frame->height < LEAST_PIXELS)
        return NULL;
    hbc_error ignored = {0};
    hbi_context *context = hbi_context_open(NULL, &ignored);
    hbi_worker *worker = context ? hbi_worker_new(context, 1, &ignored) : NULL;
    if (!worker)
        hbi_context_close(context);
    return worker;
}

bool hbi_decode(const hbi_input *input, const hbi_options *options, hbi_image *image,
                hbc_error *error) {
    hbi_options chosen = hbi_options_or_default(options);
    hbi_picture_reader reader;
    *image = (hbi_image){0};
    bool done = hbi_picture_open_full_size(&reader, NULL, input, &chosen, error);
    hbi_worker *worker = reader.decoder.worker = done ? worker_for(&reader) : NULL;
    hbi_context *context = worker ? worker->context : NULL;
    done = done && hbi_picture_read_upright(&reader, 1, image);
    hbi_picture_close(&reader);
    hbi_worker_free(worker);
    hbi_context_close(context);
    if (!done)
        hbi_image_free(image);
    return done;
}
