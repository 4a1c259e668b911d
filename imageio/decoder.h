/* Decoding a few rows at a time, in any readable format: open, start, read every row, finish.
 * Errors go to the hbc_error given on opening; after one, only close the decoder. */
#ifndef IMAGEIO_DECODER_H
#define IMAGEIO_DECODER_H

#include "colour_space.h"
#include "metadata.h"
#include "source.h"

typedef struct hbi_reader hbi_reader;

/* In the last two, a PNG loses its alpha and is cut to its high bytes, but for 16-bit grey. */
typedef enum {
    HBI_READ_TRULY,
    HBI_READ_AS_PILLOW,
    HBI_READ_INDICES, /* a grey or palette PNG gives its stored values */
} hbi_reading;

typedef struct {
    const hbi_reader *reader;
    void *state; /* the reader's own */
    hbi_source *source;
    const hbi_options *options;
    hbi_reading reading;
    hbi_findings *findings; /* may be NULL */
    hbc_error *error;

    /* Known once open. All is as stored: neither turned upright nor converted by the profile. */
    hbi_format format;
    int width, height, channels;
    bool is_16_bit;   /* only if the options ask to keep that depth, or the converter needs it */
    bool has_16_bits; /* the file does; readers leave it alone */

    hbi_metadata metadata; /* once open, only what may go on to the output */
    hbi_resolution resolution;
    hbi_colour_space space_of_exif;
    bool is_exif_from_text; /* of a PNG */
    char lost[64];          /* see hbi_lose */

    int orientation; /* to apply; readers leave it alone */
    bool has_inks;   /* it is CMYK, which comes as RGB by the plain formula */

    /* Set before starting, with 4 for `channels`, to get the inks themselves. 255 is no ink. */
    bool gives_inks;

    /* Known once started: the rows come at `scale` times the full size. Their last pixel each way
     * may be only partly inside the picture. */
    double scale;
    int scaled_width, scaled_height;
} hbi_decoder;

struct hbi_reader {
    size_t state_size; /* zeroed before `open` */
    bool (*open)(hbi_decoder *decoder);
    /* The caller will shrink the picture `shrink` times or more, so finer detail may be left out.
     * 1 asks for every pixel. */
    bool (*start)(hbi_decoder *decoder, double shrink);
    bool (*read)(hbi_decoder *decoder, const hbi_image *rows);
    /* Checks what follows the last row. */
    bool (*finish)(hbi_decoder *decoder);
    /* Also called after `open` has failed. */
    void (*close)(hbi_decoder *decoder);
};

extern const hbi_reader hbi_jpeg_reader, hbi_png_reader, hbi_webp_reader;

/* Reads the header and checks it against the limits. The options must last until the decoder is
 * closed. Close it even if this fails. */
bool hbi_decoder_open(hbi_decoder *decoder, const hbi_input *input, const hbi_options *options,
                      hbi_reading reading, hbc_error *error);
void hbi_decoder_close(hbi_decoder *decoder);

/* Adds to the findings' notes, unless they say so already or `findings` is NULL. */
void hbi_note(hbi_findings *findings, const char *format, ...) HBC_PRINTF(2, 3);
#define hbi_decoder_note(decoder, ...) hbi_note((decoder)->findings, __VA_ARGS__)

/* The picture at full size, without pixels. */
hbi_image hbi_decoder_shape(const hbi_decoder *decoder);

#endif
