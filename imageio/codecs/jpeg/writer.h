/* Writing a sequential JPEG with Huffman tables that are fitted to it.
 *
 * libjpeg can do that, but it holds every coefficient and goes through them twice, which doubles
 * the time. Here it only transforms the picture and writes the headers. Each block becomes symbols
 * at once, and those are counted, held, and coded at the end. The file is the same. */
#ifndef IMAGEIO_JPEG_WRITER_H
#define IMAGEIO_JPEG_WRITER_H

#include "codecs/jpeg/jpeg.h"

/* Turns blocks into the rest of a file. Start from {0}. All but the last call may escape. */

/* The tables are for the DC and the AC of luma, and then of colour. */
enum { HBI_JPEG_WRITTEN_TABLES = 4, HBI_JPEG_SYMBOLS = 256 };

typedef struct {
    j_compress_ptr file;

    uint8_t zigzag[DCTSIZE2];
    /* Takes a bit for each row of a column, and gives those bits in zigzag order. */
    uint64_t zigzag_bits[DCTSIZE][1 << DCTSIZE];
    int last_dc[MAX_COMPS_IN_SCAN];

    uint32_t *tokens; /* each is a table's number, a symbol, and 16 bits for what follows it */
    size_t count, room, most_held;
    uint32_t counts[HBI_JPEG_WRITTEN_TABLES * HBI_JPEG_SYMBOLS];

    bool has_begun; /* the headers are written */
    /* Each is a code with room after it for its token's bits, and then 5 bits for their length. */
    uint32_t codes[HBI_JPEG_WRITTEN_TABLES * HBI_JPEG_SYMBOLS];
    uint64_t bits; /* the lowest few do not yet fill a byte */
    unsigned bit_count;
} hbi_jpeg_scan_writer;

/* `file` has been started, and has its metadata. If the symbols outgrow `most_bytes`, they are
 * streamed with the usual tables. */
void hbi_jpeg_start_scan_writer(hbi_jpeg_scan_writer *writer, j_compress_ptr file,
                                size_t most_bytes);
/* `blocks` has the next row of MCUs, for each component. */
void hbi_jpeg_write_mcu_row(hbi_jpeg_scan_writer *writer, const JBLOCKARRAY *blocks, int row);
void hbi_jpeg_finish_scan(hbi_jpeg_scan_writer *writer);
void hbi_jpeg_release_scan_writer(hbi_jpeg_scan_writer *writer);

/* Has libjpeg turn pixels into blocks, and hands those to a scan writer. Start from {0}. */

typedef struct {
    struct jpeg_compress_struct jpeg;
    hbi_jpeg_scan_writer *writer;
    jpeg_scan_info scans[MAX_COMPS_IN_SCAN];
    JBLOCKARRAY blocks[MAX_COMPS_IN_SCAN];
    int arrays_made, next_row;
    struct {
        JOCTET bytes[64], *start;
        unsigned long size;
    } unused; /* takes the first two markers, which are all that libjpeg writes */
} hbi_jpeg_transformer;

/* Its `jpeg` must have been given the same settings as the writer's file. The pixels then go to
 * jpeg_write_scanlines, and it is destroyed without being finished. This may escape. */
void hbi_jpeg_start_transformer(hbi_jpeg_transformer *transformer, hbi_jpeg_scan_writer *writer);

#endif
