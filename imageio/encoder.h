/* Encoding a few rows at a time, in any writable format: open, write every row, finish.
 * Errors go to the hbc_error given on opening; after one, only close the encoder. */
#ifndef IMAGEIO_ENCODER_H
#define IMAGEIO_ENCODER_H

#include "coding.h"

typedef enum {
    HBI_ALPHA_NEVER,
    HBI_ALPHA_WITH_RGB,
    HBI_ALPHA_ALWAYS,
} hbi_alpha_support;

typedef struct hbi_writer hbi_writer;

typedef struct {
    const hbi_writer *writer;
    void *state; /* the writer's own */
    FILE *stream;
    const hbi_options *options;
    hbc_error *error;

    hbi_image shape;       /* as the file holds it, within what its writer allows; has no pixels */
    hbi_image converted;   /* a row, if the caller's have another layout */
    hbi_colour background; /* in the picture's colour space, if alpha is flattened */
} hbi_encoder;

struct hbi_writer {
    int max_side;
    hbi_alpha_support alpha;
    bool has_16_bits;

    size_t state_size; /* zeroed before `start` */
    bool (*start)(hbi_encoder *encoder);
    bool (*write_row)(hbi_encoder *encoder, const uint8_t *row);
    bool (*finish)(hbi_encoder *encoder);
    /* Also called after `start` has failed. */
    void (*close)(hbi_encoder *encoder);
};

extern const hbi_writer hbi_jpeg_writer, hbi_png_writer, hbi_webp_writer, hbi_bmp_writer,
    hbi_tga_writer;

/* For the writers that have a quality. */
bool hbi_check_quality(const hbi_encoder *encoder);
int hbi_quality_of(const hbi_encoder *encoder);
/* The input's coding, if the output is to follow it. Otherwise NULL. */
const hbi_coding *hbi_coding_to_keep(const hbi_encoder *encoder);

/* `shape` needs no pixels. The options give the format, and must last until the encoder is closed.
 * Close it even if this fails; one that is zeroed may be closed too. */
bool hbi_encoder_open(hbi_encoder *encoder, const hbi_image *shape, FILE *stream,
                      const hbi_options *options, hbc_error *error);
bool hbi_encoder_write(hbi_encoder *encoder, const hbi_image *rows);
/* Flushes the stream. */
bool hbi_encoder_finish(hbi_encoder *encoder);
void hbi_encoder_close(hbi_encoder *encoder);

#endif
