/* Decoding one coded picture, in HEVC or in AV1. It is called a tile even if it is the only one. */
#ifndef IMAGEIO_HEIF_TILES_H
#define IMAGEIO_HEIF_TILES_H

#include "codecs/heif/boxes.h"

/* The codes of ITU-T H.273. */
enum { HBI_IDENTITY_MATRIX = 0, HBI_UNSPECIFIED_CODE = 2 };
typedef struct {
    int primaries, transfer, matrix;
    bool is_full_range;
} hbi_colour_codes;

/* What the header of a tile's coded data says. */
typedef struct {
    int width, height;
    int depth, plane_count; /* 8 to 12 bits; luma alone, or with two of chroma */
    int shift_x, shift_y;   /* 1 where chroma has half as many samples */
    hbi_colour_codes colour;
    int64_t decoded_pixels; /* with the margins that the decoder cuts off */
} hbi_tile_format;

/* Over 8 bits, a sample takes two bytes. */
typedef struct {
    uint8_t *rows[3];
    ptrdiff_t strides[3];
    hbi_size size; /* in pixels */
} hbi_planes;

typedef struct {
    hbi_fields configuration, data;
} hbi_coded_tile;

typedef enum {
    HBI_TILE_WHOLE,
    HBI_TILE_DAMAGED, /* under `salvage`, the planes are grey where nothing could be had */
    HBI_TILE_LOST,
    HBI_TILE_FAILED, /* not by the file's fault; the decoder has the error */
} hbi_tile_outcome;

typedef struct {
    const char *item_type, *configuration_type;
    /* False if the data makes no sense. The library sees no tile that has failed this. */
    bool (*read_format)(hbi_coded_tile tile, hbi_tile_format *format);
    int notes_size; /* the bytes a pixel that its library keeps about the blocks of a tile */

    size_t state_size; /* zeroed before `open` */
    bool (*open)(void *state, hbi_decoder *decoder);
    /* The planes last until the next call. */
    hbi_tile_outcome (*decode)(void *state, hbi_coded_tile tile, const hbi_tile_format *format,
                               hbi_planes *planes);
    /* Also called after `open` has failed. */
    void (*close)(void *state);
} hbi_tile_codec;

extern const hbi_tile_codec hbi_hevc_codec, hbi_av1_codec;

static inline int hbi_sample_size(const hbi_tile_format *format) {
    return format->depth > 8 ? 2 : 1;
}

/* How many samples of a plane cover so many pixels. */
static inline int hbi_plane_width(const hbi_tile_format *format, int plane, int width) {
    return plane == 0 ? width : (width + format->shift_x) >> format->shift_x;
}

static inline int hbi_plane_height(const hbi_tile_format *format, int plane, int height) {
    return plane == 0 ? height : (height + format->shift_y) >> format->shift_y;
}

static inline void hbi_fill_samples(uint8_t *samples, size_t count, int depth, int level) {
    for (size_t i = 0; i < count; i++)
        if (depth > 8)
            ((uint16_t *)samples)[i] = level;
        else
            samples[i] = level;
}

/* The headers of coded data */

/* Bits that are taken from the front, with zeros past the end as in hbi_fields. */
typedef struct {
    hbi_fields bytes;
    bool is_escaped; /* HEVC puts a 3 after every two zero bytes */
    int zeros, byte, bits_left;
} hbi_bits;

/* Gives only the last 32 of more. */
uint32_t hbi_take_bits(hbi_bits *bits, int count);
/* An unsigned exponential Golomb code. */
uint32_t hbi_take_golomb(hbi_bits *bits);

/* The units of an HEVC tile that its first picture needs: parameter sets and slices. Start from the
 * tile alone. */
typedef struct {
    hbi_coded_tile rest;
    int length_size, arrays_left, units_left, slices;
} hbi_hevc_units;

bool hbi_take_hevc_unit(hbi_hevc_units *units, hbi_fields *unit);
bool hbi_read_hevc_format(hbi_coded_tile tile, hbi_tile_format *format);
/* The side of a coding tree block, in a tile whose format has been read. */
int hbi_hevc_block_side(hbi_coded_tile tile);

bool hbi_read_av1_format(hbi_coded_tile tile, hbi_tile_format *format);

#endif
