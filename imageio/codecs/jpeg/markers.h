/* The codes of the markers that jpeglib.h does not name. */
#ifndef IMAGEIO_JPEG_MARKERS_H
#define IMAGEIO_JPEG_MARKERS_H

enum {
    BASELINE_FRAME = 0xc0,
    EXTENDED_FRAME = 0xc1,
    PROGRESSIVE_FRAME = 0xc2,
    LOSSLESS_FRAME = 0xc3,
    HUFFMAN_TABLES = 0xc4,
    LOSSLESS_ARITHMETIC_FRAME = 0xcb,
    START_OF_SCAN = 0xda,
    QUANTISATION_TABLES = 0xdb,
    NUMBER_OF_LINES = 0xdc,
    RESTART_INTERVAL = 0xdd,
    LAST_APP = 0xef,
};

#endif
