/* Reads the sequence header of an AV1 tile (section 5.5 of the AV1 specification), which gives its
 * true size before anything is allocated. */
#include "codecs/heif/tiles.h"

#include <sys/param.h>

enum { SEQUENCE_HEADER = 1, FRAME_HEADER = 3, FRAME = 6 };

/* The last unit of a truncated file is given as far as it goes. */
static int take_unit(hbi_fields *data, hbi_fields *unit) {
    enum { HAS_EXTENSION = 4, HAS_SIZE = 2, GOES_ON = 0x80 };
    int header = (int)hbi_take_number(data, 1);
    hbi_take_fields(data, header & HAS_EXTENSION ? 1 : 0);
    uint64_t size = header & HAS_SIZE ? 0 : data->left, byte = header & HAS_SIZE ? GOES_ON : 0;
    for (int shift = 0; byte & GOES_ON && shift < 56; shift += 7) {
        byte = hbi_take_number(data, 1);
        size |= (byte & (GOES_ON - 1)) << shift;
    }
    *unit = hbi_take_fields(data, MIN(size, data->left));
    return header >> 3 & 15;
}

/* Returns the bits of a delay in the model of a decoder, or 0 if there is no model. */
static int skip_timing(hbi_bits *bits) {
    if (!hbi_take_bits(bits, 1))
        return 0;
    if (hbi_take_bits(bits, 64 + 1) & 1)
        hbi_take_golomb(bits);
    if (!hbi_take_bits(bits, 1))
        return 0;
    int delay_bits = (int)hbi_take_bits(bits, 5) + 1;
    hbi_take_bits(bits, 32 + 5 + 5);
    return delay_bits;
}

static void skip_operating_points(hbi_bits *bits) {
    enum { LAST_LEVEL_WITHOUT_TIERS = 7 };
    int delay_bits = skip_timing(bits);
    bool has_display_delays = hbi_take_bits(bits, 1);
    for (uint32_t left = hbi_take_bits(bits, 5) + 1; left > 0; left--) {
        hbi_take_bits(bits, 12);
        if (hbi_take_bits(bits, 5) > LAST_LEVEL_WITHOUT_TIERS)
            hbi_take_bits(bits, 1);
        if (delay_bits > 0 && hbi_take_bits(bits, 1))
            hbi_take_bits(bits, 2 * delay_bits + 1);
        if (has_display_delays && hbi_take_bits(bits, 1))
            hbi_take_bits(bits, 4);
    }
}

static void skip_video_tools(hbi_bits *bits) {
    if (hbi_take_bits(bits, 1)) /* frames have ids */
        hbi_take_bits(bits, 7);
    bool has_order_hints = hbi_take_bits(bits, 3 + 4 + 1) & 1;
    hbi_take_bits(bits, has_order_hints ? 2 : 0);
    bool may_be_screen = hbi_take_bits(bits, 1) ? true : hbi_take_bits(bits, 1);
    if (may_be_screen && !hbi_take_bits(bits, 1))
        hbi_take_bits(bits, 1);
    hbi_take_bits(bits, has_order_hints ? 3 : 0);
}

enum { MAIN_PROFILE, HIGH_PROFILE, PROFESSIONAL_PROFILE };

static void read_colour_config(hbi_bits *bits, int profile, hbi_tile_format *format) {
    enum { BT_709 = 1 };
    format->depth = hbi_take_bits(bits, 1) ? 10 : 8;
    if (format->depth == 10 && profile == PROFESSIONAL_PROFILE && hbi_take_bits(bits, 1))
        format->depth = 12;
    format->plane_count = profile != HIGH_PROFILE && hbi_take_bits(bits, 1) ? 1 : 3;
    bool has_codes = hbi_take_bits(bits, 1);
    hbi_colour_codes *codes = &format->colour;
    codes->primaries = has_codes ? (int)hbi_take_bits(bits, 8) : HBI_UNSPECIFIED_CODE;
    codes->transfer = has_codes ? (int)hbi_take_bits(bits, 8) : HBI_UNSPECIFIED_CODE;
    codes->matrix = has_codes ? (int)hbi_take_bits(bits, 8) : HBI_UNSPECIFIED_CODE;
    bool is_srgb = format->plane_count == 3 && codes->primaries == BT_709 &&
                   codes->transfer == HBI_SRGB_CURVE && codes->matrix == HBI_IDENTITY_MATRIX;
    codes->is_full_range = is_srgb || hbi_take_bits(bits, 1);
    if (is_srgb || format->plane_count == 1 || profile == HIGH_PROFILE)
        return;
    format->shift_x = format->depth < 12 || hbi_take_bits(bits, 1);
    format->shift_y =
        format->depth < 12 ? profile == MAIN_PROFILE : format->shift_x && hbi_take_bits(bits, 1);
}

static bool read_sequence_header(hbi_fields unit, hbi_tile_format *format) {
    hbi_bits bits = {unit};
    int profile = (int)hbi_take_bits(&bits, 3);
    bool is_reduced = hbi_take_bits(&bits, 2) & 1;
    if (is_reduced)
        hbi_take_bits(&bits, 5);
    else
        skip_operating_points(&bits);
    int width_bits = (int)hbi_take_bits(&bits, 4) + 1;
    int height_bits = (int)hbi_take_bits(&bits, 4) + 1;
    *format = (hbi_tile_format){(int)hbi_take_bits(&bits, width_bits) + 1};
    format->height = (int)hbi_take_bits(&bits, height_bits) + 1;
    format->decoded_pixels = (int64_t)format->width * format->height;
    if (is_reduced)
        hbi_take_bits(&bits, 3);
    else
        skip_video_tools(&bits);
    hbi_take_bits(&bits, 3); /* the filters */
    read_colour_config(&bits, profile, format);
    return profile <= PROFESSIONAL_PROFILE && !bits.bytes.is_overrun;
}

/* A progressive picture has up to four frames. Any number more would all be decoded. A second
 * sequence header could change the size behind our back. */
bool hbi_read_av1_format(hbi_coded_tile tile, hbi_tile_format *format) {
    enum { MOST_FRAMES = 8 };
    hbi_fields first = {0};
    int frames = 0;
    while (tile.data.left > 0) {
        hbi_fields unit;
        int type = take_unit(&tile.data, &unit);
        if (type == SEQUENCE_HEADER && !first.next)
            first = unit;
        frames += type == FRAME || type == FRAME_HEADER;
        if (frames > MOST_FRAMES || (type == SEQUENCE_HEADER && !hbi_fields_equal(first, unit)))
            return false;
    }
    return read_sequence_header(first, format);
}
