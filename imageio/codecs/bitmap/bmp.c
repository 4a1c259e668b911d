/* The headers of BMP. Each version from Windows adds fields to the one before, but the first from
 * OS/2 has a layout of its own. */
#include "codecs/bitmap/bitmap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { FILE_HEADER_SIZE = 14, START_AT = 10 };
/* The versions of the second header, by their sizes. */
enum { CORE = 12, SHORT_OS2 = 16, INFO = 40, V2 = 52, V3 = 56, OS2 = 64, V4 = 108, V5 = 124 };
/* The places of its fields. */
enum {
    CORE_WIDTH_AT = 4,
    CORE_HEIGHT_AT = 6,
    CORE_BITS_AT = 10,
    WIDTH_AT = 4,
    HEIGHT_AT = 8,
    BITS_AT = 14,
    COMPRESSION_AT = 16,
    X_RESOLUTION_AT = 24,
    Y_RESOLUTION_AT = 28,
    COLOUR_COUNT_AT = 32,
    MASKS_AT = 40,
    COLOUR_SPACE_AT = 56,
    PROFILE_PLACE_AT = 112,
    PROFILE_SIZE_AT = 116,
};
enum { UNCOMPRESSED, RLE8, RLE4, BIT_FIELDS, JPEG, PNG, ALPHA_BIT_FIELDS };

typedef struct {
    uint8_t bytes[V5]; /* zero where its version has no such field */
    uint32_t size, compression;
    int64_t end; /* in the file, of what has been read after it too */
} bmp_header;

static uint32_t field_at(const bmp_header *header, size_t place) {
    return hbi_bitmap_number(header->bytes + place, 4);
}

static bool refuse_bmp(const hbi_decoder *decoder, const char *problem) {
    return hbc_fail(decoder->error, HBC_ERROR_DATA, "bad BMP: %s", problem);
}

static bool read_headers(hbi_decoder *decoder, hbi_bitmap *bitmap, bmp_header *header) {
    uint8_t first[FILE_HEADER_SIZE + 4];
    if (!hbi_read_bitmap_part(decoder, 0, first, sizeof first))
        return false;
    bitmap->start = hbi_bitmap_number(first + START_AT, 4);
    uint32_t size = header->size = hbi_bitmap_number(first + FILE_HEADER_SIZE, 4);
    if (size != CORE && size != SHORT_OS2 && size != INFO && size != V2 && size != V3 &&
        size != OS2 && size != V4 && size != V5)
        return refuse_bmp(decoder, "its header is of no known version");
    header->end = FILE_HEADER_SIZE + size;
    if (!hbi_read_bitmap_part(decoder, FILE_HEADER_SIZE, header->bytes, size))
        return false;
    header->compression = field_at(header, COMPRESSION_AT);
    return true;
}

static bool take_sides(hbi_decoder *decoder, hbi_bitmap *bitmap, const bmp_header *header) {
    int64_t width = (int32_t)field_at(header, WIDTH_AT);
    int64_t height = (int32_t)field_at(header, HEIGHT_AT);
    if (header->size == CORE) {
        width = hbi_bitmap_number(header->bytes + CORE_WIDTH_AT, 2);
        height = hbi_bitmap_number(header->bytes + CORE_HEIGHT_AT, 2);
    }
    if (width < 1 || height == 0)
        return refuse_bmp(decoder, "it has no pixels");
    if (!hbi_check_size("the picture", width, llabs(height), decoder->options, decoder->error))
        return false;
    decoder->width = (int)width;
    decoder->height = (int)llabs(height);
    bitmap->is_bottom_up = height > 0;
    decoder->resolution =
        hbi_resolution_from((int32_t)field_at(header, X_RESOLUTION_AT),
                            (int32_t)field_at(header, Y_RESOLUTION_AT), HBI_METRES_AN_INCH);
    return true;
}

static bool suits_depth(uint32_t compression, int bits) {
    bool is_packed = bits == 16 || bits == 24 || bits == 32;
    switch (compression) {
    case UNCOMPRESSED: return is_packed || bits == 1 || bits == 2 || bits == 4 || bits == 8;
    case RLE8: return bits == 8;
    case RLE4: return bits == 4;
    case BIT_FIELDS:
    case ALPHA_BIT_FIELDS: return is_packed;
    default: return false;
    }
}

static bool take_coding(hbi_decoder *decoder, hbi_bitmap *bitmap, const bmp_header *header) {
    uint32_t compression = header->compression;
    size_t bits_at = header->size == CORE ? CORE_BITS_AT : BITS_AT;
    int bits = bitmap->pixels.bits = (int)hbi_bitmap_number(header->bytes + bits_at, 2);
    if ((compression == JPEG || compression == PNG) && header->size != OS2)
        return hbc_fail(decoder->error, HBC_ERROR_DATA, "BMP that wraps a %s cannot be read",
                        compression == JPEG ? "JPEG" : "PNG");
    if (!suits_depth(compression, bits))
        return hbc_fail(decoder->error, HBC_ERROR_DATA,
                        "BMP with %d bits a pixel and compression %u cannot be read", bits,
                        compression);
    bitmap->pixels.kind = bits <= 8 ? HBI_PIXELS_INDEXED : HBI_PIXELS_PACKED;
    bitmap->is_run_length = compression == RLE8 || compression == RLE4;
    bitmap->stride = howmany((size_t)decoder->width * bits, 32) * 4;
    if (bitmap->is_run_length) {
        bitmap->decode = compression == RLE8 ? hbi_decode_bmp_rle8 : hbi_decode_bmp_rle4;
        bitmap->pixels.bits = 8;
        bitmap->stride = decoder->width;
    }
    return true;
}

/* Some programs leave the palette out of the pixels' place, and some store fewer colours than they
 * state. */
static bool take_palette(hbi_decoder *decoder, hbi_bitmap *bitmap, bmp_header *header) {
    int64_t size = header->size == CORE ? 3 : 4, count = field_at(header, COLOUR_COUNT_AT);
    if (count == 0)
        count = 1 << (header->compression == RLE4 ? 4 : bitmap->pixels.bits);
    if (bitmap->start == 0 || bitmap->start == header->end)
        bitmap->start = header->end + count * size;
    count = MIN(MIN(count, HBI_PALETTE_ROOM), (bitmap->start - header->end) / size);
    if (count < 1)
        return refuse_bmp(decoder, "it has no palette");
    uint8_t stored[HBI_PALETTE_ROOM * 4];
    if (!hbi_read_bitmap_part(decoder, header->end, stored, count * size))
        return false;
    bitmap->pixels.palette = hbi_black_palette((int)count);
    for (int i = 0; i < count; i++)
        for (int c = 0; c < 3; c++)
            bitmap->pixels.palette.colours[i][c] = stored[i * size + 2 - c];
    return true;
}

/* The masks follow a header that is too old to have room for them. */
static bool read_masks(hbi_decoder *decoder, bmp_header *header) {
    uint32_t needed = header->compression == ALPHA_BIT_FIELDS ? V3 : V2;
    header->end = FILE_HEADER_SIZE + MAX(header->size, needed);
    return header->size >= needed ||
           hbi_read_bitmap_part(decoder, FILE_HEADER_SIZE + MASKS_AT, header->bytes + MASKS_AT,
                                needed - MASKS_AT);
}

static bool is_one_run(uint32_t mask, int bits) {
    uint64_t lowest = mask & -mask;
    return mask != 0 && ((mask + lowest) & mask) == 0 && (uint64_t)mask >> bits == 0;
}

/* Without masks, a fourth byte is padding. With masks that are all blank, it is alpha. */
static void take_usual_masks(hbi_bitmap *bitmap, bool has_masks) {
    hbi_stored_pixels *pixels = &bitmap->pixels;
    int width = pixels->bits == 16 ? 5 : 8;
    for (int c = 0; c < 3; c++)
        pixels->fields[c].mask = ((1U << width) - 1) << width * (2 - c);
    pixels->fields[3].mask = bitmap->doubtful_bits = pixels->bits == 32 ? 0xff000000 : 0;
    pixels->channels = has_masks && pixels->bits == 32 ? 4 : 3;
}

static bool take_masks(hbi_decoder *decoder, hbi_bitmap *bitmap, bmp_header *header) {
    static const uint8_t blank[V3 - MASKS_AT] = {0};
    hbi_stored_pixels *pixels = &bitmap->pixels;
    bool has_masks = header->compression != UNCOMPRESSED;
    if (has_masks && !read_masks(decoder, header))
        return false;
    bitmap->start = bitmap->start == 0 ? header->end : bitmap->start;
    if (!has_masks || memcmp(header->bytes + MASKS_AT, blank, sizeof blank) == 0) {
        take_usual_masks(bitmap, has_masks);
        return true;
    }
    for (int c = 0; c < 4; c++)
        pixels->fields[c].mask = field_at(header, MASKS_AT + 4 * c);
    pixels->channels = is_one_run(pixels->fields[3].mask, pixels->bits) ? 4 : 3;
    for (int c = 0; c < 3; c++)
        if (!is_one_run(pixels->fields[c].mask, pixels->bits))
            return refuse_bmp(decoder, "its masks make no sense");
    return true;
}

static bool take_profile(hbi_decoder *decoder, const bmp_header *header) {
    int64_t place = FILE_HEADER_SIZE + (int64_t)field_at(header, PROFILE_PLACE_AT);
    size_t size = field_at(header, PROFILE_SIZE_AT);
    if (memcmp(header->bytes + COLOUR_SPACE_AT, "DEBM", 4) != 0 || size == 0 ||
        !hbi_metadata_fits(decoder, HBI_PROFILE, size))
        return true;
    if (decoder->options->profile == HBI_PROFILE_KEEP)
        hbi_record_loss(decoder, "its ICC profile"); /* no BMP is written with one */
    uint8_t *bytes = malloc(size);
    if (!bytes)
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    bool is_whole =
        hbi_source_read_at(decoder->source, place, bytes, size, &(hbc_error){0}) == size;
    if (!is_whole)
        hbi_note_broken_metadata(decoder, HBI_PROFILE);
    bool flowing =
        !is_whole || hbi_take_metadata(decoder, HBI_PROFILE, bytes, size, decoder->error);
    free(bytes);
    return flowing;
}

bool hbi_open_bmp(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    bmp_header header = {0};
    return read_headers(decoder, bitmap, &header) && take_sides(decoder, bitmap, &header) &&
           take_coding(decoder, bitmap, &header) &&
           (bitmap->pixels.kind == HBI_PIXELS_INDEXED ? take_palette : take_masks)(decoder, bitmap,
                                                                                   &header) &&
           (bitmap->start >= header.end || refuse_bmp(decoder, "its pixels start in its header")) &&
           take_profile(decoder, &header);
}
