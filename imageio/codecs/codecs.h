/* Reading and writing pictures, in any format.
 *
 * Each format has a folder here, which defines an hbi_reader, an hbi_writer or both. To add one,
 * declare those below, give them a row in the table of format.c, and name the folder in
 * CMakeLists.txt. A codec calls only the helpers at the end of this header and the rooms that it
 * includes. Orientation, colour conversion and the limits on size are then done for it. */
#ifndef IMAGEIO_CODECS_H
#define IMAGEIO_CODECS_H

#include "colour/colour.h"
#include "hbimage_coefficients.h"
#include "io/io.h"
#include "io/lazy_library.h"

/* What a format's reader implements. Its errors go to the decoder's. */

typedef struct hbi_reader hbi_reader;

/* In the last two ways of reading, a format that can hold a mask loses its alpha, and only its grey
 * keeps 16 bits. */
typedef enum {
    HBI_READ_COLOUR_MANAGED, /* with alpha, and at the depth that the options ask for */
    HBI_READ_AS_PILLOW,
    HBI_READ_INDICES, /* a grey or palette file gives its stored values */
} hbi_reading;

typedef struct {
    const hbi_reader *reader;
    void *state;        /* the reader's own */
    hbi_worker *worker; /* may be NULL */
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
    char lost[64];          /* see hbi_record_loss */

    int own_orientation; /* unless 0, what the format itself states, which overrides the EXIF */
    int orientation;     /* to apply; readers leave it alone */
    bool is_cmyk;        /* its rows come as RGB by the plain formula, unless the next is set */

    /* The converter sets this, with 4 for `channels`, to get CMYK itself. 255 is no ink. */
    bool gives_cmyk;

    hbi_rectangle part; /* of the stored picture, that the caller wants */
    bool has_fast_path; /* to those pixels; a reader may set this in starting */
    /* The picture will shrink so many times or more, and a reader may take shortcuts for that. 0
     * asks for exact pixels. */
    double shrink;

    /* Known once read. Its coded data may run on past the last pixel, although no note says so. */
    bool may_have_spare_data;
} hbi_decoder;

/* What a caller wants of a picture's coefficients. */
typedef struct {
    hbi_frequencies wanted[HBI_MOST_PLANES];
    hbc_span mcu_columns;
    /* The picture will shrink so many times or more, so the lowest bits of a progressive file may
     * be left out. 1 asks for them all. */
    double shrink;
} hbi_coefficient_request;

struct hbi_reader {
    size_t state_size; /* zeroed before `open` */
    bool (*open)(hbi_decoder *decoder);
    bool (*start)(hbi_decoder *decoder);
    /* Gives the next whole rows. */
    bool (*read)(hbi_decoder *decoder, const hbi_image *rows);
    /* Checks what follows the last row. It may be NULL. */
    bool (*finish)(hbi_decoder *decoder);
    /* Also called after `open` has failed. */
    void (*close)(hbi_decoder *decoder);
    /* Takes a whole file that has been decoded to opaque 8-bit RGB without a note, and moves to its
     * start just what the pixels need. Returns the size of that, or 0 for an unusual file. It may
     * be NULL. */
    size_t (*strip)(hbi_blob file);

    /* Gives the next rows of the decoder's part, and after the last passes over the rest. It may
     * instead clear `has_fast_path`, and `read` then starts from the top. */
    bool (*try_fast_path)(hbi_decoder *decoder, const hbi_image *rows, bool is_last);

    /* Only JPEG has these, which are as for hbi_picture_frame and the call that follows it. */
    const hbi_frame *(*frame)(hbi_decoder *decoder);
    bool (*start_coefficients)(hbi_decoder *decoder, const hbi_coefficient_request *request);
    bool (*read_coefficients)(hbi_decoder *decoder, int mcu_rows, const hbi_plane_buffer *buffers);

    /* Changes to a preview that has the picture's shape and at least this stored size, if there is
     * one, by setting the decoder's sides. It may be NULL. */
    void (*choose_preview)(hbi_decoder *decoder, hbi_size least);
};

extern const hbi_reader hbi_jpeg_reader, hbi_png_reader, hbi_webp_reader, hbi_heif_reader,
    hbi_tiff_reader, hbi_gif_reader, hbi_bitmap_reader;

#define hbi_decoder_note(decoder, ...) hbi_note((decoder)->findings, __VA_ARGS__)

/* Describes the picture as it is stored, at full size and without pixels. */
static inline hbi_image hbi_decoder_shape(const hbi_decoder *decoder) {
    return (hbi_image){NULL, decoder->width, decoder->height, decoder->channels,
                       .is_16_bit = decoder->is_16_bit};
}

static inline hbi_size hbi_upright_size(const hbi_decoder *decoder) {
    return hbi_transposes(decoder->orientation) ? (hbi_size){decoder->height, decoder->width}
                                                : (hbi_size){decoder->width, decoder->height};
}

/* Converts pixels to sRGB, through Little CMS, from whatever their file says that they are. Start
 * from {0}. It keeps its transform for as long as pictures have the same colour space. */

typedef struct {
    /* For the picture in hand. */
    bool is_active;
    bool narrows; /* it takes 16 bits, and gives 8 */

    hbi_blob profile;    /* empty for the default of CMYK */
    uint32_t layout;     /* of the pixels, as Little CMS writes it */
    void *transform;     /* NULL if the profile is sRGB, or is of no use */
    const char *problem; /* why it is of no use */
} hbi_converter;

/* Call it between opening the decoder and starting it. It makes the decoder's metadata describe the
 * output's colour, and may set the decoder to give CMYK or 16 bits. A bad tag is only noted. */
bool hbi_converter_choose(hbi_converter *converter, hbi_decoder *decoder);
/* Returns the shape that the decoder's pixels become. */
hbi_image hbi_converted_shape(const hbi_converter *converter, hbi_image decoded);
/* Whether that shape has other channels or another depth. */
bool hbi_converter_reshapes(const hbi_converter *converter);
/* `to` has the converted shape. It may have rows of its own only if the converter reshapes, and
 * even then `from` is spoilt. */
void hbi_convert(const hbi_converter *converter, const hbi_image *from, const hbi_image *to);
void hbi_converter_release(hbi_converter *converter);

/* Reading a picture in any format: open, read every row, close. The rows come as they are stored,
 * which may be on their side. After an error, only close the reader. */

typedef struct {
    hbi_decoder decoder;
    hbi_image shape; /* of the picture that the rows make up; it has no pixels */
    int rows_left;   /* of pixels, or of MCUs if it comes as coefficients */

    hbi_converter *converter, own_converter;
    hbi_image unconverted; /* a row, if the converter reshapes it */
    bool is_started, is_left_unconverted;

    hbi_image whole_row; /* for one that is passed over or cut */
    int whole_rows_read;
} hbi_picture_reader;

/* Reads the header and checks it against the limits. `worker` may be NULL. The options must last
 * until the reader is closed. Close it even if this fails. */
bool hbi_picture_open(hbi_picture_reader *reader, hbi_worker *worker, const hbi_input *input,
                      const hbi_options *options, hbi_reading reading, hbc_error *error);
/* The same, colour-managed, for a result that keeps its resolution. A thumbnail or a sample has no
 * size on paper, but a picture at full size has. */
bool hbi_picture_open_full_size(hbi_picture_reader *reader, hbi_worker *worker,
                                const hbi_input *input, const hbi_options *options,
                                hbc_error *error);
/* These two may be called before reading, and may change the shape. The first is for a caller that
 * will use the converter itself. After the second, only that part of the upright picture is given,
 * though damage elsewhere is still found. */
void hbi_picture_leave_unconverted(hbi_picture_reader *reader);
void hbi_picture_crop(hbi_picture_reader *reader, hbi_rectangle upright);
/* Called before those two, this lets a preview stand in for the picture, if it has at least this
 * upright size. The shape is then the preview's. */
void hbi_picture_allow_preview(hbi_picture_reader *reader, hbi_size least);
/* After the last row, this checks the rest of the file. */
bool hbi_picture_read(hbi_picture_reader *reader, const hbi_image *rows);
void hbi_picture_close(hbi_picture_reader *reader);
/* The step of hbi_picture_read that gives rows as they are decoded, and counts them. */
bool hbi_read_part(hbi_picture_reader *reader, const hbi_image *rows);

/* Returns NULL unless the picture can come as coefficients, which the converter never touches. The
 * frame lasts until the reader is closed, and its steps are final once that has started. */
const hbi_frame *hbi_picture_frame(hbi_picture_reader *reader);
/* Call this in place of reading rows, for a picture that has a frame. Read or pass over every row
 * of MCUs, since the rest of the file is checked after the last. Blocks that are lost from a
 * salvaged picture are zero. */
bool hbi_picture_start_coefficients(hbi_picture_reader *reader,
                                    const hbi_coefficient_request *request,
                                    hbi_coefficient_source *source);

/* Makes room for the upright picture, and gives it its metadata. `copies` counts how many times the
 * caller will hold that much, for the limit on memory. Release the image even if this fails. */
bool hbi_picture_new_upright(const hbi_picture_reader *reader, int copies, hbi_image *image);
/* The same, and reads every row into it. */
bool hbi_picture_read_upright(hbi_picture_reader *reader, int copies, hbi_image *image);

/* Decides what metadata goes on to the output, and keeps that true of the new picture. */

/* Whether the orientation that the file states is applied. */
bool hbi_rotates(const hbi_decoder *decoder);
/* `orientation` is as in hbi_input. This fails if the output replaces the input, and something
 * would be lost. */
bool hbi_settle_metadata(hbi_decoder *decoder, int orientation);
/* Removes whatever denies that the picture's pixels are now sRGB. */
void hbi_mark_srgb(hbi_metadata *metadata);

/* Encoding a few rows at a time, in any writable format: open, write every row, finish.
 * Errors go to the hbc_error given on opening; after one, only close the encoder. */

typedef enum {
    HBI_ALPHA_NEVER,
    HBI_ALPHA_WITH_RGB,
    HBI_ALPHA_ALWAYS,
} hbi_alpha_support;

typedef enum { HBI_PROFILE, HBI_EXIF, HBI_XMP, HBI_PHOTOSHOP, HBI_OTHER } hbi_metadata_kind;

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

    size_t metadata_room[HBI_OTHER + 1]; /* in bytes, for each kind */
    int usual_quality;                   /* 0 if it has none */
};

extern const hbi_writer hbi_jpeg_writer, hbi_png_writer, hbi_webp_writer, hbi_avif_writer,
    hbi_bmp_writer, hbi_tga_writer;

/* `shape` needs no pixels. The options give the format, and must last until the encoder is closed.
 * Close it even if this fails; one that is zeroed may be closed too. */
bool hbi_encoder_open(hbi_encoder *encoder, const hbi_image *shape, FILE *stream,
                      const hbi_options *options, hbc_error *error);
bool hbi_encoder_write(hbi_encoder *encoder, const hbi_image *rows);
/* Flushes the stream. */
bool hbi_encoder_finish(hbi_encoder *encoder);
void hbi_encoder_close(hbi_encoder *encoder);

/* What is known of each format, and the codecs that serve it. */

typedef struct {
    const char *name;
    const char *extensions[5];                   /* the usual one first */
    const hbi_reader *reader;                    /* NULL if it cannot be read */
    const hbi_writer *writer;                    /* NULL if it cannot be written */
    const struct hbi_signal_codec *signal_codec; /* NULL for images */
    hbi_format written_as;                       /* by default, if it cannot be written */
    bool can_hold_mask; /* it stores exact values, and its reader follows every hbi_reading */
} hbi_format_info;

/* A value outside the enumeration counts as unknown. */
const hbi_format_info *hbi_format_info_of(hbi_format format);
hbi_format hbi_format_of_bytes(const uint8_t *bytes, size_t size);
bool hbi_check_writable(hbi_medium medium, hbi_format format, hbc_error *error);
/* Returns the format asked for, or else that of the output's extension, or else the usual one for
 * the input. */
hbi_format hbi_format_to_write(hbi_format asked, const hbi_output *output, hbi_format of_input);

/* Helpers for codecs */

/* These are for the writers that have a quality. */
bool hbi_check_quality(const hbi_encoder *encoder);
int hbi_quality_of(const hbi_encoder *encoder);
bool hbi_writes_lossless(const hbi_encoder *encoder);
/* The input's coding, if the output is to follow it. Otherwise NULL. */
const hbi_coding *hbi_coding_to_keep(const hbi_encoder *encoder);

/* What readers do about damage. Each keeps the cause in an hbc_error of its own, since it becomes
 * the caller's error only if the picture is not salvaged. */

#define HBI_ODD_ENDING "what follows its pixels is cut short or malformed"

/* Makes the cause the decoder's error, and returns false. */
bool hbi_give_up(const hbi_decoder *decoder, const hbc_error *cause);
/* Gives up unless the options ask to salvage and the fault is the file's. Otherwise it marks the
 * findings, and the reader goes on as best it can. */
bool hbi_salvage(const hbi_decoder *decoder, const hbc_error *cause);
/* Stands in for the rows from `first` on: grey, and clear if the picture has alpha. */
void hbi_fill_lost_rows(const hbi_decoder *decoder, const hbi_image *rows, int first);

/* Refuses an input that its output is to replace, if part of it would be lost with it. None
 * refuses unless the options have `replaces_input`. */

/* Names something that no output will get, as in "its gain map". Only the first counts. */
void hbi_record_loss(hbi_decoder *decoder, const char *format, ...) HBC_PRINTF(2, 3);
/* Fails if there is such a thing. Opening a decoder ends with this check. */
bool hbi_check_nothing_lost(const hbi_decoder *decoder, hbc_error *error);
/* Records the losses of work that drops alpha and may round 16 bits to 8, and makes that check. */
bool hbi_accept_plain_samples(hbi_decoder *decoder, bool loses_depth);

/* Where smaller copies of the picture lie in the file. */
typedef struct {
    struct {
        int64_t start, size;
    } items[4];
    size_t count;
} hbi_previews;

/* Reads the rest of the source, which follows the picture. The previews are no loss, and a few
 * other bytes become the metadata's trailer. */
bool hbi_check_appended_data(hbi_decoder *decoder, const hbi_previews *previews);

/* What the codecs agree on in taking metadata from a file, and in putting it into one. */

/* This limit holds for each kind. */
enum { HBI_MAX_METADATA_SIZE = 16 << 20 };

/* These open EXIF and XMP in JPEG. The last zero byte of each counts. */
#define HBI_EXIF_PREFIX "Exif\0"
#define HBI_XMP_PREFIX "http://ns.adobe.com/xap/1.0/"

/* Whether any of the input's metadata, other than its colour, goes on to the output. */
bool hbi_keeps_metadata(const hbi_options *options);

/* Reading */

/* Returns false if such metadata would have no effect, as when the decoder has some already. */
bool hbi_wants_metadata(hbi_decoder *decoder, hbi_metadata_kind kind);
/* Leaves a note if it is too large. */
bool hbi_metadata_fits(hbi_decoder *decoder, hbi_metadata_kind kind, size_t size);
void hbi_note_broken_metadata(hbi_decoder *decoder, hbi_metadata_kind kind);
/* Says why a selection left out what was wanted, if it did. */
void hbi_note_omissions(hbi_decoder *decoder, hbi_metadata_kind kind, unsigned omissions);
/* Copies it, if it is wanted and fits. EXIF may have its prefix. Photoshop's resources may come in
 * parts. */
bool hbi_take_metadata(hbi_decoder *decoder, hbi_metadata_kind kind, const uint8_t *bytes,
                       size_t size, hbc_error *error);
/* Copies a chunk or a segment of the kind HBI_OTHER, on the same terms. */
bool hbi_take_extra(hbi_decoder *decoder, hbi_extra extra, hbc_error *error);
/* Takes the EXIF, XMP and IPTC of the TIFF directory at that place, on the same terms. */
bool hbi_take_tiff_metadata(hbi_decoder *decoder, uint64_t place);

/* Writing */

/* A view of the image's metadata, empty if it has none. Outside PNG, the profile may be the implied
 * one. It lacks one for other channels than the file's, which would make the file invalid. */
hbi_metadata hbi_metadata_to_write(const hbi_image *image, hbi_format format);
/* Fails if some metadata is too large for the format, or if the output replaces the input and
 * cannot hold it all. `image` has the channels of the file. */
bool hbi_check_metadata_held(const hbi_image *image, const hbi_format_info *format,
                             const hbi_options *options, hbc_error *error);

#endif
