#include "codecs/codecs.h"

#include <stdlib.h>

#define NEEDS_PIXELS "an image needs pixels, of 1 to 4 channels"

static bool check_shape(const hbi_image *image, const hbi_format_info *format, hbc_error *error) {
    if (image->width < 1 || image->height < 1 || image->channels < 1 || image->channels > 4)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, NEEDS_PIXELS);
    int max_side = format->writer->max_side;
    if (image->width > max_side || image->height > max_side)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "%s cannot hold %d x %d: no side may be over %d",
                        format->name, image->width, image->height, max_side);
    return true;
}

static bool check_lossless(const hbi_options *options, hbc_error *error) {
    if (!options->lossless)
        return true;
    if (options->format == HBI_FORMAT_JPEG)
        return hbc_fail(error, HBC_ERROR_ARGUMENT,
                        "JPEG cannot be written losslessly; write WebP, AVIF or PNG");
    return options->quality == HBI_UNSET_QUALITY ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "a lossless output has no quality; ask for one or the other");
}

/* A file with the wrong extension would otherwise be replaced by one of that format. */
static bool check_same_format(const hbi_image *image, const hbi_options *options,
                              hbc_error *error) {
    hbi_format was = image->metadata ? image->metadata->coding.format : HBI_FORMAT_UNKNOWN;
    return !options->replaces_input || options->quality != HBI_UNSET_QUALITY ||
           was == HBI_FORMAT_UNKNOWN || was == options->format ||
           options->format == HBI_FORMAT_PNG || (options->lossless && !image->is_16_bit) ||
           hbc_fail(
               error, HBC_ERROR_DATA,
               "it is %s, and replacing it with %s would lose quality; rename it, or set a quality",
               hbi_format_info_of(was)->name, hbi_format_info_of(options->format)->name);
}

static int channels_written(const hbi_image *image, const hbi_writer *writer,
                            hbi_colour background) {
    if (!hbi_has_alpha(image) || writer->alpha == HBI_ALPHA_ALWAYS)
        return image->channels;
    return writer->alpha == HBI_ALPHA_WITH_RGB ? 4 : hbi_colour_channels_with(image, background);
}

static bool settle_layout(hbi_encoder *encoder, const hbi_image *given) {
    hbi_image *shape = &encoder->shape;
    *shape = (hbi_image){
        .width = given->width,
        .height = given->height,
        .channels = channels_written(given, encoder->writer, encoder->options->background),
        .is_16_bit = given->is_16_bit && encoder->writer->has_16_bits,
        .metadata = given->metadata,
    };
    if (hbi_has_alpha(given) && !hbi_has_alpha(shape))
        encoder->background = hbi_round_colour(
            hbi_background_in(given->metadata, shape->channels, encoder->options->background));
    return (shape->channels == given->channels && shape->is_16_bit == given->is_16_bit) ||
           hbi_image_like(shape, 1, &encoder->converted, encoder->error);
}

bool hbi_encoder_open(hbi_encoder *encoder, const hbi_image *shape, FILE *stream,
                      const hbi_options *options, hbc_error *error) {
    const hbi_format_info *format = hbi_format_info_of(options->format);
    *encoder = (hbi_encoder){
        .writer = format->writer, .stream = stream, .options = options, .error = error};
    if (!hbi_check_writable(HBI_IMAGES, options->format, error) ||
        !check_shape(shape, format, error) || !check_lossless(options, error) ||
        !check_same_format(shape, options, error) || !settle_layout(encoder, shape) ||
        !hbi_check_metadata_held(&encoder->shape, format, options, error))
        return false;
    encoder->state = calloc(1, encoder->writer->state_size);
    return encoder->state ? encoder->writer->start(encoder)
                          : hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

bool hbi_encoder_write(hbi_encoder *encoder, const hbi_image *rows) {
    for (int y = 0; y < rows->height; y++) {
        hbi_image row = hbi_rows(rows, y, 1);
        if (encoder->converted.pixels) {
            hbi_image_paste(&row, &encoder->converted, 0, 0, encoder->background);
            row = encoder->converted;
        }
        if (!encoder->writer->write_row(encoder, row.pixels))
            return false;
    }
    return true;
}

bool hbi_encoder_finish(hbi_encoder *encoder) {
    if (!encoder->writer->finish(encoder))
        return false;
    const hbi_metadata *metadata = encoder->shape.metadata;
    if (metadata && metadata->trailer.size > 0 && encoder->options->replaces_input)
        fwrite(metadata->trailer.bytes, 1, metadata->trailer.size, encoder->stream);
    return hbi_flush(encoder->stream, encoder->error);
}

void hbi_encoder_close(hbi_encoder *encoder) {
    if (encoder->state)
        encoder->writer->close(encoder);
    free(encoder->state);
    hbi_image_free(&encoder->converted);
}

bool hbi_encode_stream(const hbi_image *image, FILE *stream, const hbi_options *options,
                       hbc_error *error) {
    if (!image->pixels)
        return hbc_fail(error, HBC_ERROR_ARGUMENT, NEEDS_PIXELS);
    hbi_options chosen = hbi_options_or_default(options);
    hbi_encoder encoder;
    bool written = hbi_encoder_open(&encoder, image, stream, &chosen, error) &&
                   hbi_encoder_write(&encoder, image) && hbi_encoder_finish(&encoder);
    hbi_encoder_close(&encoder);
    return written;
}

bool hbi_encode(const hbi_image *image, const hbi_output *output, const hbi_options *options,
                hbc_error *error) {
    hbi_options chosen = hbi_options_or_default(options);
    chosen.format = hbi_format_to_write(chosen.format, output, HBI_FORMAT_UNKNOWN);
    hbi_sink sink;
    bool written = hbi_sink_open(&sink, output, HBI_IN_ORDER) &&
                   hbi_encode_stream(image, sink.stream, &chosen, &sink.cause) &&
                   hbi_sink_commit(&sink);
    hbi_sink_close(&sink, error);
    return written;
}

bool hbi_encode_file(const hbi_image *image, const char *path, const hbi_options *options,
                     hbc_error *error) {
    return hbi_encode(image, &(hbi_output){.path = path}, options, error);
}
