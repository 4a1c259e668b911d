/* How an input was coded, for an output that is to lose no more than that did. */
#ifndef IMAGEIO_CODING_H
#define IMAGEIO_CODING_H

#include "hbimage.h"

typedef struct {
    int across, down; /* sampling factors */
    int table;        /* the number of its quantisation table */
    uint16_t steps[64];
} hbi_jpeg_component;

/* It is all zero unless the input is lossless WebP, or is to be replaced. */
typedef struct {
    hbi_format format;

    /* WebP */
    bool is_lossless;
    int quality; /* an estimate */

    /* JPEG */
    bool is_progressive;
    bool is_rgb; /* not YCbCr */
    int component_count;
    hbi_jpeg_component components[3];
} hbi_coding;

#endif
