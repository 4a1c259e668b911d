/* Our own decoder of Huffman scans: a sequential one that holds every plane, or a progressive one
 * of a band of frequencies. It passes no verdict: on anything that libjpeg might warn of or read
 * otherwise, it only says that it is in doubt. */
#ifndef IMAGEIO_JPEG_ENTROPY_H
#define IMAGEIO_JPEG_ENTROPY_H

#include "hbimage_coefficients.h"
#include "io/io.h"

/* Gives the place in a block of each coefficient, in the order that they are coded. */
void hbi_list_zigzag(uint8_t places[HBI_BLOCK_SIZE]);

/* As a file gives it: how many codes have each length from 1 to 16, and their symbols in order. */
typedef struct {
    uint8_t counts[16], symbols[256];
} hbi_huffman_table;

/* The scan has the frame's planes in their order. */
typedef struct {
    const hbi_frame *frame;
    hbi_huffman_table dc[HBI_MOST_PLANES], ac[HBI_MOST_PLANES];
    int restart_interval; /* in MCUs; 0 for none */

    hbi_frequencies wanted[HBI_MOST_PLANES];
    hbc_span mcu_columns; /* those that are wanted */
} hbi_scan;

/* A progressive scan of one plane, after its DC coefficients and without restarts. */
typedef struct {
    hbi_huffman_table table;
    int first, last; /* in zigzag order */
    int low_bit;     /* the lowest that it gives */
    bool refines;    /* it gives only that bit */

    size_t width, height; /* in blocks */
    int16_t (*const *rows)[HBI_BLOCK_SIZE];
    /* For each block, a bit in zigzag order for each coefficient that earlier bands left nonzero.
     */
    uint64_t *nonzero;
} hbi_band;

/* It keeps its memory and its tables from one picture to the next. */
typedef struct hbi_entropy_decoder hbi_entropy_decoder;

/* NULL if there is no memory. */
hbi_entropy_decoder *hbi_entropy_new(void);
void hbi_entropy_free(hbi_entropy_decoder *decoder);

/* Each of these returns false when in doubt, and then leaves the source anywhere. Whatever an
 * earlier call gave is what libjpeg gives too, without a warning. */

/* The source is at the start of the coded data. */
bool hbi_entropy_begin(hbi_entropy_decoder *decoder, const hbi_scan *scan, hbi_source *source);
/* This is as for hbi_coefficient_source. */
bool hbi_entropy_read(hbi_entropy_decoder *decoder, int mcu_rows, const hbi_plane_buffer *buffers);
/* Call this after the last row. It is in doubt unless a marker or the end of the file follows the
 * last code's byte at once, and leaves the source there: at the marker's prefix. */
bool hbi_entropy_finish(hbi_entropy_decoder *decoder);

/* Adds a whole scan to the blocks, and ends as hbi_entropy_finish does. Doubt spoils them. */
bool hbi_entropy_read_band(hbi_entropy_decoder *decoder, const hbi_band *band, hbi_source *source);

#endif
