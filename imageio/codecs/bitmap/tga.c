/* TGA's header, footer and run-length packets. */
#include "codecs/bitmap/bitmap.h"

#include <string.h>
#include <sys/param.h>

enum { HEADER_SIZE = 18 };
enum { COLOUR_MAPPED = 1, TRUE_COLOUR, GREY, RUN_LENGTH = 8 };
/* The parts of the header's last byte. */
enum { ALPHA_BITS = 0x0f, RIGHT_TO_LEFT = 0x10, TOP_DOWN = 0x20, INTERLEAVING = 0xc0 };
/* What an extension area says of the alpha bits. */
enum { UNSTATED = -1, ALPHA = 3, PREMULTIPLIED_ALPHA = 4 };

typedef struct {
    int id_size, has_map, type;
    int map_first, map_count, map_bits;
    int width, height, bits, descriptor;
} tga_header;

static tga_header parse_header(const uint8_t *bytes) {
    return (tga_header){.id_size = bytes[0],
                        .has_map = bytes[1],
                        .type = bytes[2],
                        .map_first = (int)hbi_bitmap_number(bytes + 3, 2),
                        .map_count = bytes[1] ? (int)hbi_bitmap_number(bytes + 5, 2) : 0,
                        .map_bits = bytes[7],
                        .width = (int)hbi_bitmap_number(bytes + 12, 2),
                        .height = (int)hbi_bitmap_number(bytes + 14, 2),
                        .bits = bytes[16],
                        .descriptor = bytes[17]};
}

static bool is_colour_depth(int bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

static bool has_sound_type(tga_header header) {
    switch (header.type & ~RUN_LENGTH) {
    case COLOUR_MAPPED: return header.map_count > 0 && header.bits == 8;
    case TRUE_COLOUR: return is_colour_depth(header.bits);
    case GREY:
        return header.bits == 8 || header.bits == 16 || (header.bits == 1 && header.type == GREY);
    default: return false;
    }
}

bool hbi_starts_as_tga(const uint8_t *bytes, size_t size) {
    if (size < HEADER_SIZE)
        return false;
    tga_header header = parse_header(bytes);
    bool has_sound_map =
        !header.has_map || (header.has_map == 1 && is_colour_depth(header.map_bits));
    return has_sound_map && has_sound_type(header) && header.width > 0 && header.height > 0 &&
           (header.descriptor & ALPHA_BITS) <= 8 && !(header.descriptor & INTERLEAVING);
}

/* Packets. Each is a count, and then one pixel to repeat or that many. They may cross rows. */

static void repeat_pixel(uint8_t *run, size_t pixel_size, size_t size) {
    for (size_t done = pixel_size; done < size; done *= 2)
        memcpy(run + done, run, MIN(done, size - done));
}

static size_t decode_packets(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    enum { REPEATS = 0x80 };
    size_t pixel_size = bitmap->pixels.bits / 8, end = bitmap->stride * decoder->height, done = 0;
    for (int head; done < end && (head = hbi_bitmap_byte(decoder->source, &bitmap->cause)) >= 0;) {
        size_t size = ((head & ~REPEATS) + 1) * pixel_size;
        if (size > end - done) {
            hbi_decoder_note(decoder, "its last run goes past the end of the picture");
            size = end - done;
        }
        if (!hbi_source_read(decoder->source, bitmap->band + done,
                             head & REPEATS ? pixel_size : size, &bitmap->cause))
            break;
        if (head & REPEATS)
            repeat_pixel(bitmap->band + done, pixel_size, size);
        done += size;
    }
    return done;
}

/* Opening */

/* The second version of TGA has a footer, which may point to an extension and a developer's area.
 */
static bool read_footer(hbi_decoder *decoder, int *alpha_type) {
    enum { SIGNATURE_AT = 8, ALPHA_TYPE_AT = 494 };
    static const char signature[] = "TRUEVISION-XFILE.";
    uint8_t footer[SIGNATURE_AT + sizeof signature] = {0}, type = 0;
    int64_t size = hbi_source_size(decoder->source, decoder->error);
    hbi_source_read_at(decoder->source, size - (int64_t)sizeof footer, footer, sizeof footer,
                       &(hbc_error){0});
    if (memcmp(footer + SIGNATURE_AT, signature, sizeof signature) != 0)
        return size >= 0;
    int64_t extension = hbi_bitmap_number(footer, 4);
    if (extension != 0 || hbi_bitmap_number(footer + 4, 4) != 0)
        hbi_record_loss(decoder, "its extension or developer's area");
    if (extension != 0 &&
        hbi_source_read_at(decoder->source, extension + ALPHA_TYPE_AT, &type, 1, &(hbc_error){0}))
        *alpha_type = type;
    return true;
}

static void take_colour(const uint8_t *stored, size_t size, uint8_t *colour) {
    int width = size == 2 ? 5 : 8;
    uint32_t pixel = hbi_bitmap_number(stored, size), full = (1U << width) - 1;
    for (int c = 0; c < 3; c++)
        colour[c] = (pixel >> width * (2 - c) & full) * UINT8_MAX / full;
    if (size == 4)
        colour[3] = stored[3];
}

/* Alpha that would hide every colour is padding. */
static bool take_palette(hbi_decoder *decoder, tga_header header, hbi_palette *palette) {
    uint8_t stored[HBI_PALETTE_ROOM * 4];
    size_t size = howmany(header.map_bits, 8);
    int first = MIN(header.map_first, HBI_PALETTE_ROOM);
    *palette = hbi_black_palette(MIN(first + header.map_count, HBI_PALETTE_ROOM));
    if (!hbi_read_bitmap_part(decoder, HEADER_SIZE + header.id_size, stored,
                              (palette->count - first) * size))
        return false;
    for (int i = first; i < palette->count; i++) {
        take_colour(stored + (i - first) * size, size, palette->colours[i]);
        palette->has_alpha = palette->has_alpha || (size == 4 && palette->colours[i][3] > 0);
    }
    return true;
}

/* Many programs store 8 bits of alpha and state none. Those that state 1 disagree on its sense. */
static void take_masks(tga_header header, int alpha_type, hbi_bitmap *bitmap) {
    hbi_stored_pixels *pixels = &bitmap->pixels;
    int colours = (header.type & ~RUN_LENGTH) == GREY ? 1 : 3;
    int width = colours == 3 && header.bits <= 16 ? 5 : 8, spare = header.bits - colours * width;
    bool is_stated = header.descriptor & ALPHA_BITS;
    bool is_denied = colours == 3 && alpha_type != UNSTATED && alpha_type < ALPHA;
    bool has_alpha = !is_denied && (spare == 8 || (spare == 1 && is_stated));
    pixels->kind = HBI_PIXELS_PACKED;
    pixels->channels = colours + has_alpha;
    pixels->is_premultiplied = alpha_type == PREMULTIPLIED_ALPHA;
    for (int c = 0; c < colours; c++)
        pixels->fields[c].mask = ((1U << width) - 1) << width * (colours - 1 - c);
    pixels->fields[colours].mask = ((1U << spare) - 1) << width * colours;
    if (has_alpha && (spare == 1 || !is_stated))
        bitmap->doubtful_bits = pixels->fields[colours].mask;
}

static bool take_pixels(hbi_decoder *decoder, tga_header header, hbi_bitmap *bitmap) {
    int alpha_type = UNSTATED;
    if (!read_footer(decoder, &alpha_type))
        return false;
    bitmap->pixels.bits = header.bits == 15 ? 16 : header.bits;
    if ((header.type & ~RUN_LENGTH) == COLOUR_MAPPED)
        return take_palette(decoder, header, &bitmap->pixels.palette);
    if (header.bits <= 8)
        bitmap->pixels.palette = hbi_grey_palette(1 << header.bits);
    else
        take_masks(header, alpha_type, bitmap);
    return true;
}

bool hbi_open_tga(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    tga_header header = parse_header(decoder->source->next);
    decoder->width = header.width;
    decoder->height = header.height;
    if (!hbi_check_size("the picture", header.width, header.height, decoder->options,
                        decoder->error) ||
        !take_pixels(decoder, header, bitmap))
        return false;
    if (header.id_size > 0)
        hbi_record_loss(decoder, "its image ID");
    bitmap->start = HEADER_SIZE + header.id_size + header.map_count * howmany(header.map_bits, 8);
    bitmap->stride = howmany((size_t)header.width * bitmap->pixels.bits, 8);
    bitmap->is_bottom_up = !(header.descriptor & TOP_DOWN);
    bitmap->is_right_to_left = header.descriptor & RIGHT_TO_LEFT;
    bitmap->is_run_length = header.type & RUN_LENGTH;
    bitmap->decode = bitmap->is_run_length ? decode_packets : NULL;
    return true;
}
