/* Reading a GIF's first frame. giflib parses the file, and hands over the frame's coded blocks.
 * lzw.c decodes those, and says why giflib does not. */
#ifndef IMAGEIO_GIF_H
#define IMAGEIO_GIF_H

#include "codecs/bitmap/palette.h"

#include <gif_lib.h>

/* The file's records */

// clang-format off
#define HBI_GIF_FUNCTIONS(X)                                                                       \
    X(DGifOpen)                                                                                    \
    X(DGifCloseFile)                                                                               \
    X(DGifGetRecordType)                                                                           \
    X(DGifGetImageDesc) X(DGifGetExtension) X(DGifGetExtensionNext) X(DGifGetCode)                 \
        X(DGifGetCodeNext)
// clang-format on

typedef struct {
    struct {
        HBI_GIF_FUNCTIONS(HBI_FUNCTION_POINTER)
    } giflib;
    GifFileType *handle;
    hbi_decoder *decoder;
    hbc_error cause; /* every call here fails into this */
    int clear_index; /* or NO_TRANSPARENT_COLOR */
    bool is_past_frame;
} hbi_gif_file;

/* Reads as far as the first frame's coded blocks. Close the file even if this fails. */
bool hbi_gif_open(hbi_gif_file *file, hbi_decoder *decoder);
/* Reads from the end of those blocks to the next frame, or to the end of the file. */
bool hbi_gif_read_on(hbi_gif_file *file, bool *is_animated);
void hbi_gif_close(hbi_gif_file *file);
/* Returns whether a call of giflib succeeded. */
bool hbi_gif_check(hbi_gif_file *file, int result);

/* The frame's indices */

enum { HBI_LZW_CODES = 4096, HBI_LZW_PIECE = 8 };

/* A string is cut into pieces, of which only the last may be short. */
typedef struct {
    uint8_t last_piece[HBI_LZW_PIECE];
    uint16_t earlier; /* the code of the string without that piece */
    uint16_t length;
    uint8_t first;
} hbi_lzw_string;

typedef struct {
    const uint8_t *next, *end; /* of the block in hand; NULL after the last */
    uint32_t bits;
    int bit_count, code_width;
    int next_code, previous_code;
} hbi_lzw_position;

typedef struct {
    hbi_gif_file *file;
    int index_width;
    hbi_lzw_position at;
    hbi_lzw_string strings[HBI_LZW_CODES];

    /* A row, and the rest of the string that ends it. */
    uint8_t indices[UINT16_MAX + HBI_LZW_CODES + HBI_LZW_PIECE];
    size_t count, given;
} hbi_lzw;

/* `lzw` starts as zeros. */
bool hbi_lzw_start(hbi_lzw *lzw, hbi_gif_file *file);
/* The row lasts until the next call. It is NULL after a fault. */
const uint8_t *hbi_lzw_row(hbi_lzw *lzw, size_t width);
/* Passes over the remaining blocks. */
bool hbi_lzw_finish(hbi_lzw *lzw, bool *has_more_pixels);

#endif
