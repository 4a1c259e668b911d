/* The readers of BMP, GIF, Netpbm and TGA, in each way of reading. A file that is read without
 * salvage gives the same pixels with it, and any failure is blamed on the file. */
#include "codecs/bitmap/bitmap.h"
#include "target.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PIXELS = 1 << 14 };

static hbi_format format_of(const uint8_t *bytes, size_t size) {
    if (size >= 3 && memcmp(bytes, "GIF", 3) == 0)
        return HBI_FORMAT_GIF;
    if (size >= 2 && memcmp(bytes, "BM", 2) == 0)
        return HBI_FORMAT_BMP;
    if (hbi_starts_as_netpbm(bytes, size))
        return HBI_FORMAT_NETPBM;
    return hbi_starts_as_tga(bytes, size) ? HBI_FORMAT_TGA : HBI_FORMAT_UNKNOWN;
}

/* This stands in for the rule of kept_metadata.c, which needs the rest of the library. */
bool hbi_rotates(const hbi_decoder *decoder) {
    return !decoder->options->no_rotate;
}

static bool read_picture(hbi_decoder *decoder, const hbi_reader *reader, hbi_image *picture) {
    if (!reader->open(decoder) ||
        !hbi_check_size("it", decoder->width, decoder->height, decoder->options, decoder->error))
        return false;
    hbi_image shape = hbi_decoder_shape(decoder);
    return hbi_image_like(&shape, shape.height, picture, decoder->error) &&
           reader->start(decoder) && reader->read(decoder, picture) && reader->finish(decoder);
}

/* The picture has no pixels if the file is refused. */
static hbi_image decode(hbi_input input, hbi_format format, hbi_reading reading,
                        const hbi_options *options) {
    const hbi_reader *reader = format == HBI_FORMAT_GIF ? &hbi_gif_reader : &hbi_bitmap_reader;
    hbc_error error = {0};
    hbi_decoder decoder = {reader,
                           calloc(1, reader->state_size),
                           .source = hbi_source_open(&input, &error),
                           .options = options,
                           .reading = reading,
                           .error = &error,
                           .format = format};
    hbi_image picture = {0};
    bool is_read = read_picture(&decoder, reader, &picture);
    assert(error.status == (is_read ? HBC_OK : HBC_ERROR_DATA));
    if (!is_read)
        hbi_image_free(&picture);
    reader->close(&decoder);
    free(decoder.state);
    hbi_metadata_clear(&decoder.metadata);
    hbi_source_close(decoder.source);
    return picture;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const hbi_reading readings[] = {HBI_READ_COLOUR_MANAGED, HBI_READ_AS_PILLOW,
                                           HBI_READ_INDICES};
    hbi_format format = format_of(bytes, size);
    if (format == HBI_FORMAT_UNKNOWN)
        return 0;
    hbi_input input = {.bytes = bytes, .size = size};
    hbi_options strict = hbi_default_options();
    strict.max_pixels = MOST_PIXELS;
    hbi_options lenient = strict;
    lenient.salvage = true;
    /* The input's size picks the way of reading, so that each run stays short. */
    hbi_reading reading = readings[size % HBC_COUNT(readings)];
    strict.replaces_input = size % 2;
    hbi_image sound = decode(input, format, reading, &strict);
    hbi_image salvaged = decode(input, format, reading, &lenient);
    assert(!sound.pixels || (salvaged.pixels && memcmp(sound.pixels, salvaged.pixels,
                                                       sound.stride * sound.height) == 0));
    hbi_image_free(&sound);
    hbi_image_free(&salvaged);
    return 0;
}
