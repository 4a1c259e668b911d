/* Turns rows of pixels into the planes that AV1 codes. */
#ifndef IMAGEIO_AV1_PLANES_H
#define IMAGEIO_AV1_PLANES_H

#include "codecs/codecs.h"

enum { HBI_AV1_LUMA, HBI_AV1_BLUE, HBI_AV1_RED, HBI_AV1_ALPHA, HBI_AV1_PLANES };

typedef struct {
    uint8_t *samples; /* NULL if the picture has no such plane */
    int width, height, stride;
} hbi_av1_plane;

/* The caller owns the memory. Levels have the full range. */
typedef struct {
    hbi_av1_plane planes[HBI_AV1_PLANES];
    int depth; /* in bits */
    /* Colour is BT.601's YCbCr at 4:2:0. Otherwise it is stored as it is, with green for luma. */
    bool is_ycbcr;

    uint8_t *upper_row; /* has room for a row, which waits for the one that shares its chroma */
    int next_row;
} hbi_av1_picture;

void hbi_av1_add_row(hbi_av1_picture *picture, const hbi_image *shape, const uint8_t *row);

/* These two are for a whole picture with alpha. */
bool hbi_av1_is_opaque(const hbi_av1_picture *picture);
/* Gives clear pixels the colour of their neighbours. Their own would cost bytes, and bleed. */
void hbi_av1_smooth_hidden_colour(const hbi_av1_picture *picture);

#endif
