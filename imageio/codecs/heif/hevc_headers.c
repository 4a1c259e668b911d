/* Splits an HEVC tile into its NAL units, and reads its sequence parameter set (ITU-T
 * H.265, 7.3.2.2). That gives the true size before anything is allocated. It also keeps from
 * libde265 the values about which that would print. */
#include "codecs/heif/tiles.h"

#include <sys/param.h>

enum { FIRST_INTRA_SLICE = 16, LAST_INTRA_SLICE = 21, SEQUENCE_SET = 33, PICTURE_SET = 34 };
enum { UNIT_HEADER_SIZE = 2 };

/* Units */

static int type_of(hbi_fields unit) {
    return unit.next[0] >> 1;
}

static bool is_slice(hbi_fields unit) {
    return type_of(unit) >= FIRST_INTRA_SLICE && type_of(unit) <= LAST_INTRA_SLICE;
}

static bool is_needed(hbi_fields unit) {
    enum { LAYER_MASK = 0x1f8 };
    return unit.left > UNIT_HEADER_SIZE && (hbi_big_endian(unit.next, 2) & LAYER_MASK) == 0 &&
           (is_slice(unit) || type_of(unit) == SEQUENCE_SET || type_of(unit) == PICTURE_SET);
}

/* The configuration's come first. The last one of a truncated file is given as far as it goes. */
static bool take_any_unit(hbi_hevc_units *units, hbi_fields *unit) {
    enum { LENGTH_SIZE_AT = 21 };
    hbi_fields *arrays = &units->rest.configuration, *data = &units->rest.data;
    if (units->length_size == 0) {
        hbi_take_fields(arrays, LENGTH_SIZE_AT);
        units->length_size = (int)(hbi_take_number(arrays, 1) & 3) + 1;
        units->arrays_left = (int)hbi_take_number(arrays, 1);
    }
    for (; units->units_left == 0 && units->arrays_left > 0; units->arrays_left--)
        units->units_left = (int)(hbi_take_number(arrays, 3) & UINT16_MAX);
    if (units->units_left > 0) {
        units->units_left--;
        *unit = hbi_take_fields(arrays, hbi_take_number(arrays, 2));
        return !arrays->is_overrun;
    }
    uint64_t length = hbi_take_number(data, units->length_size);
    *unit = hbi_take_fields(data, MIN(length, data->left));
    return !data->is_overrun;
}

bool hbi_take_hevc_unit(hbi_hevc_units *units, hbi_fields *unit) {
    enum { STARTS_PICTURE = 0x80 };
    while (take_any_unit(units, unit))
        if (is_needed(*unit))
            return is_slice(*unit)
                       ? (units->slices++ == 0) == !!(unit->next[UNIT_HEADER_SIZE] & STARTS_PICTURE)
                       : units->slices == 0;
    return false;
}

/* The sequence parameter set */

static void skip_codes(hbi_bits *bits, int count) {
    for (int i = 0; i < count; i++)
        hbi_take_golomb(bits);
}

/* A larger value spoils the whole set. */
static int take_at_most(hbi_bits *bits, int most) {
    uint32_t value = hbi_take_golomb(bits);
    bits->bytes.is_overrun |= value > (uint32_t)most;
    return (int)MIN(value, (uint32_t)most);
}

static void skip_profiles(hbi_bits *bits, int sub_layers) {
    enum { PROFILE_BITS = 88, LEVEL_BITS = 8 };
    hbi_take_bits(bits, PROFILE_BITS + LEVEL_BITS);
    uint32_t present = sub_layers > 0 ? hbi_take_bits(bits, 16) : 0;
    for (int i = 0; i < sub_layers; i++, present <<= 2)
        hbi_take_bits(bits,
                      (present & 0x8000 ? PROFILE_BITS : 0) + (present & 0x4000 ? LEVEL_BITS : 0));
}

/* Returns the size before its margins are cut. */
static hbi_size read_samples(hbi_bits *bits, hbi_tile_format *format) {
    enum { GREY, HALF_BOTH_WAYS, HALF_ACROSS, FULL };
    int chroma = take_at_most(bits, FULL);
    bits->bytes.is_overrun |= chroma == FULL && hbi_take_bits(bits, 1); /* planes coded apart */
    format->plane_count = chroma == GREY ? 1 : 3;
    format->shift_x = chroma == HALF_BOTH_WAYS || chroma == HALF_ACROSS;
    format->shift_y = chroma == HALF_BOTH_WAYS;
    hbi_size coded;
    format->width = coded.width = take_at_most(bits, UINT16_MAX);
    format->height = coded.height = take_at_most(bits, UINT16_MAX);
    format->decoded_pixels = (int64_t)coded.width * coded.height;
    enum { WIDEST_MARGIN = 256 }; /* an encoder may pad a tiny picture to 160 x 64 */
    if (hbi_take_bits(bits, 1)) {
        for (int side = 0; side < 2; side++)
            format->width -= take_at_most(bits, WIDEST_MARGIN) << format->shift_x;
        for (int side = 0; side < 2; side++)
            format->height -= take_at_most(bits, WIDEST_MARGIN) << format->shift_y;
    }
    format->depth = 8 + take_at_most(bits, 4);
    int chroma_depth = 8 + take_at_most(bits, 4);
    bits->bytes.is_overrun |= chroma != GREY && chroma_depth != format->depth;
    return coded;
}

/* Returns the side of a coding tree block, or 0 if the sizes do not fit together. They are stated
 * as powers of two. */
static int read_block_sizes(hbi_bits *bits, hbi_size coded) {
    int least_block = 3 + take_at_most(bits, 3), tree = least_block + take_at_most(bits, 3);
    int least_transform = 2 + take_at_most(bits, 3);
    int most_transform = least_transform + take_at_most(bits, 3);
    for (int i = 0; i < 2; i++) /* how often a transform may be split */
        take_at_most(bits, MAX(tree - least_transform, 0));
    bool fit = tree >= 4 && tree <= 6 && least_transform < least_block &&
               most_transform <= MIN(tree, 5) &&
               (coded.width | coded.height) % (1 << least_block) == 0;
    return fit ? 1 << tree : 0;
}

static void skip_scaling_lists(hbi_bits *bits) {
    for (int size = 0; size < 4; size++)
        for (int list = 0; list < (size == 3 ? 2 : 6); list++)
            skip_codes(bits, !hbi_take_bits(bits, 1) ? 1 : size == 0 ? 16 : size == 1 ? 64 : 65);
}

static void skip_reference_sets(hbi_bits *bits, int order_bits) {
    enum { MOST_SETS = 64, MOST_PICTURES = 16 };
    int sets = take_at_most(bits, MOST_SETS), pictures = 0;
    for (int set = 0; set < sets; set++) {
        bool follows_last = set > 0 && hbi_take_bits(bits, 1);
        if (follows_last) {
            hbi_take_bits(bits, 1);
            hbi_take_golomb(bits);
            int candidates = pictures + 1;
            for (pictures = 0; candidates > 0; candidates--)
                pictures += hbi_take_bits(bits, 1) ? 1 : (int)hbi_take_bits(bits, 1);
            continue;
        }
        pictures = take_at_most(bits, MOST_PICTURES);
        pictures += take_at_most(bits, MOST_PICTURES);
        for (int i = 0; i < pictures; i++) {
            hbi_take_golomb(bits);
            hbi_take_bits(bits, 1);
        }
    }
    if (hbi_take_bits(bits, 1)) /* long-term pictures */
        hbi_take_bits(bits, take_at_most(bits, 2 * MOST_PICTURES) * (order_bits + 1));
}

static void skip_coding_tools(hbi_bits *bits, int order_bits) {
    bool scales = hbi_take_bits(bits, 1);
    if (scales && hbi_take_bits(bits, 1))
        skip_scaling_lists(bits);
    hbi_take_bits(bits, 2);
    if (hbi_take_bits(bits, 1)) { /* blocks of raw samples */
        hbi_take_bits(bits, 8);
        skip_codes(bits, 2);
        hbi_take_bits(bits, 1);
    }
    skip_reference_sets(bits, order_bits);
    hbi_take_bits(bits, 2);
}

/* They are in the video usability information. Where nothing is said, the range is narrow. */
static hbi_colour_codes read_colour_codes(hbi_bits *bits) {
    enum { STATED_ASPECT = 255 };
    hbi_colour_codes codes = {HBI_UNSPECIFIED_CODE, HBI_UNSPECIFIED_CODE, HBI_UNSPECIFIED_CODE};
    if (!hbi_take_bits(bits, 1))
        return codes;
    if (hbi_take_bits(bits, 1) && hbi_take_bits(bits, 8) == STATED_ASPECT)
        hbi_take_bits(bits, 32);
    if (hbi_take_bits(bits, 1)) /* overscan */
        hbi_take_bits(bits, 1);
    if (!hbi_take_bits(bits, 1))
        return codes;
    codes.is_full_range = hbi_take_bits(bits, 4) & 1;
    if (hbi_take_bits(bits, 1)) {
        codes.primaries = (int)hbi_take_bits(bits, 8);
        codes.transfer = (int)hbi_take_bits(bits, 8);
        codes.matrix = (int)hbi_take_bits(bits, 8);
    }
    return codes;
}

/* Returns the side of a coding tree block, or 0 if the set makes no sense. */
static int read_sequence_set(hbi_fields unit, hbi_tile_format *format) {
    hbi_bits bits = {unit, .is_escaped = true};
    int sub_layers = (int)(hbi_take_bits(&bits, 8 * UNIT_HEADER_SIZE + 8) >> 1 & 7);
    skip_profiles(&bits, sub_layers);
    take_at_most(&bits, 15); /* its id */
    hbi_size coded = read_samples(&bits, format);
    int order_bits = 4 + take_at_most(&bits, 12);
    skip_codes(&bits, hbi_take_bits(&bits, 1) ? 3 * (sub_layers + 1) : 3); /* buffering */
    int side = read_block_sizes(&bits, coded);
    skip_coding_tools(&bits, order_bits);
    format->colour = read_colour_codes(&bits);
    bool is_valid =
        !bits.bytes.is_overrun && sub_layers < 7 && format->width > 0 && format->height > 0;
    return is_valid ? side : 0;
}

/* A tile may repeat its set, but another one could change the size behind our back. */
static int read_only_sequence_set(hbi_coded_tile tile, hbi_tile_format *format) {
    enum { MOST_UNITS = 1024 }; /* the highest level allows 600 slices */
    hbi_hevc_units units = {tile};
    hbi_fields first = {0};
    int count = 0;
    for (hbi_fields unit; hbi_take_hevc_unit(&units, &unit);) {
        if (type_of(unit) == SEQUENCE_SET && !first.next)
            first = unit;
        if (++count > MOST_UNITS ||
            (type_of(unit) == SEQUENCE_SET && !hbi_fields_equal(first, unit)))
            return 0;
    }
    return read_sequence_set(first, format);
}

bool hbi_read_hevc_format(hbi_coded_tile tile, hbi_tile_format *format) {
    return read_only_sequence_set(tile, format) > 0;
}

int hbi_hevc_block_side(hbi_coded_tile tile) {
    return read_only_sequence_set(tile, &(hbi_tile_format){0});
}
