/* Gives a bitmap's rows from the top, whichever way the file holds them. */
#include "codecs/bitmap/bitmap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A band of this size stays in the processor's cache. */
enum { BAND_SIZE = 256 << 10 };

/* Opening */

bool hbi_read_bitmap_part(hbi_decoder *decoder, int64_t place, void *bytes, size_t count) {
    return hbi_source_read_at(decoder->source, place, bytes, count, decoder->error) == count ||
           hbc_fail(decoder->error, HBC_ERROR_DATA, HBI_TRUNCATED);
}

static bool open_format(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    switch (decoder->format) {
    case HBI_FORMAT_BMP: return hbi_open_bmp(decoder, bitmap);
    case HBI_FORMAT_TGA: return hbi_open_tga(decoder, bitmap);
    default: return hbi_open_netpbm(decoder, bitmap);
    }
}

static bool open_bitmap(hbi_decoder *decoder) {
    hbi_bitmap *bitmap = decoder->state;
    if (decoder->options->replaces_input)
        decoder->metadata.coding.format = decoder->format;
    if (!open_format(decoder, bitmap) || !hbi_describe_pixels(decoder, &bitmap->pixels))
        return false;
    if (decoder->is_16_bit && decoder->format == HBI_FORMAT_BMP)
        hbi_record_loss(decoder, "its depth");
    return true;
}

/* Stored rows */

static void load_band(hbi_decoder *decoder, hbi_bitmap *bitmap, int first) {
    int count = MIN(bitmap->band_height, decoder->height - first);
    bitmap->band_first = first;
    if (!bitmap->decode)
        bitmap->band_size =
            hbi_source_read_at(decoder->source, bitmap->start + (int64_t)bitmap->stride * first,
                               bitmap->band, bitmap->stride * count, &bitmap->cause);
    else if (bitmap->cause.status == HBC_OK)
        bitmap->band_size = bitmap->decode(decoder, bitmap);
    else
        bitmap->band_size = 0;
}

/* `number` counts in the file's order. Returns NULL, and leaves a cause, if the row is lost. The
 * last one need not have its padding. */
static const uint8_t *stored_row(hbi_decoder *decoder, hbi_bitmap *bitmap, int number) {
    int first = number - number % bitmap->band_height;
    if (first != bitmap->band_first)
        load_band(decoder, bitmap, first);
    size_t place = bitmap->stride * (number - first);
    if (place + howmany((size_t)decoder->width * bitmap->pixels.bits, 8) <= bitmap->band_size)
        return bitmap->band + place;
    hbc_fail(&bitmap->cause, HBC_ERROR_DATA, HBI_TRUNCATED);
    return NULL;
}

/* Starting */

/* Whether the doubtful bits are these in every pixel that the file has. */
static bool always_has(hbi_decoder *decoder, hbi_bitmap *bitmap, uint32_t bits) {
    size_t size = bitmap->pixels.bits / 8;
    const uint8_t *row;
    for (int y = 0; y < decoder->height && (row = stored_row(decoder, bitmap, y)); y++)
        for (int x = 0; x < decoder->width; x++)
            if ((hbi_bitmap_number(row + x * size, size) & bitmap->doubtful_bits) != bits)
                return false;
    return true;
}

/* Doubtful alpha that would hide the whole picture is padding. Doubtful padding that varies may be
 * alpha to another program. */
static bool settle_doubt(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    hbi_stored_pixels *pixels = &bitmap->pixels;
    if (decoder->channels % 2 == 0) {
        if (always_has(decoder, bitmap, 0))
            pixels->fields[pixels->channels - 1].mask = 0;
    } else if (decoder->options->replaces_input && !always_has(decoder, bitmap, 0) &&
               !always_has(decoder, bitmap, bitmap->doubtful_bits)) {
        hbi_record_loss(decoder, "the spare bits of its pixels, which may be alpha");
    }
    return hbi_check_nothing_lost(decoder, decoder->error);
}

static bool make_band(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    int height = (int)MIN(howmany(BAND_SIZE, bitmap->stride), (size_t)decoder->height);
    bitmap->band_height = bitmap->is_run_length ? decoder->height : height;
    bitmap->band_first = -1;
    if (bitmap->is_run_length && !hbi_check_memory("reading run-length BMP or TGA",
                                                   (int64_t)bitmap->stride * decoder->height,
                                                   decoder->options, decoder->error))
        return false;
    bitmap->band = hbi_zeroed_memory(bitmap->band_height, bitmap->stride);
    return bitmap->band || hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
}

/* Moves the source to the place, unless the file ends there or before. */
static bool go_to(hbi_source *source, int64_t place, hbc_error *error) {
    return hbi_source_read_at(source, place, &(uint8_t){0}, 1, error) == 1 &&
           hbi_source_return(source, place);
}

static bool start_bitmap(hbi_decoder *decoder) {
    hbi_bitmap *bitmap = decoder->state;
    if (!go_to(decoder->source, bitmap->start, &bitmap->cause))
        hbc_fail(&bitmap->cause, HBC_ERROR_DATA, HBI_TRUNCATED);
    return make_band(decoder, bitmap) &&
           (!bitmap->doubtful_bits || settle_doubt(decoder, bitmap)) &&
           hbi_prepare_pixels(decoder, &bitmap->pixels);
}

/* Reading */

static void mirror(const hbi_image *row) {
    uint8_t pixel[4];
    size_t size = row->channels;
    uint8_t *left = row->pixels, *right = left + (row->width - 1) * size;
    for (; left < right; left += size, right -= size) {
        memcpy(pixel, left, size);
        memcpy(left, right, size);
        memcpy(right, pixel, size);
    }
}

static bool read_row(hbi_decoder *decoder, hbi_bitmap *bitmap, const hbi_image *row) {
    int y = bitmap->rows_read++;
    const uint8_t *stored =
        stored_row(decoder, bitmap, bitmap->is_bottom_up ? decoder->height - 1 - y : y);
    if (!stored) {
        hbi_fill_lost_rows(decoder, row, 0);
        return hbi_salvage(decoder, &bitmap->cause);
    }
    hbi_unpack_row(decoder, &bitmap->pixels, stored, row->pixels);
    if (bitmap->is_right_to_left)
        mirror(row);
    return true;
}

static bool read_bitmap(hbi_decoder *decoder, const hbi_image *rows) {
    for (int y = 0; y < rows->height; y++) {
        hbi_image row = hbi_rows(rows, y, 1);
        if (!read_row(decoder, decoder->state, &row))
            return false;
    }
    return true;
}

/* A Netpbm file may be a series of pictures. */
static void look_for_second_picture(hbi_decoder *decoder) {
    uint8_t next[HBI_SIGNATURE_SIZE];
    size_t size = hbi_source_read_at(decoder->source, hbi_source_place(decoder->source), next,
                                     sizeof next, &(hbc_error){0});
    if (!hbi_starts_as_netpbm(next, size))
        return;
    hbi_decoder_note(decoder, "it holds several pictures, and only the first is used");
    hbi_record_loss(decoder, "its further pictures");
}

static bool finish_bitmap(hbi_decoder *decoder) {
    hbi_bitmap *bitmap = decoder->state;
    int64_t end = bitmap->decode ? hbi_source_place(decoder->source)
                                 : bitmap->start + (int64_t)bitmap->stride * decoder->height;
    if (bitmap->cause.status != HBC_OK)
        return hbi_salvage(decoder, &bitmap->cause);
    if (!go_to(decoder->source, end, &bitmap->cause))
        return bitmap->cause.status == HBC_OK || hbi_give_up(decoder, &bitmap->cause);
    if (decoder->format == HBI_FORMAT_NETPBM)
        look_for_second_picture(decoder);
    return hbi_check_appended_data(decoder, &(hbi_previews){0});
}

static void close_bitmap(hbi_decoder *decoder) {
    hbi_bitmap *bitmap = decoder->state;
    free(bitmap->band);
    free(bitmap->pixels.levels);
}

const hbi_reader hbi_bitmap_reader = {
    sizeof(hbi_bitmap), open_bitmap, start_bitmap, read_bitmap, finish_bitmap, close_bitmap,
};
