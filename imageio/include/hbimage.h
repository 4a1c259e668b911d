/* libhbimage: thumbnails and filters, from file to file. Errors are as in hbcore.h.
 *
 * A message gives the cause and leaves naming the input to the caller. Wherever a call takes
 * `options`, NULL stands for hbi_default_options(). hbimage_pipelines.h explains `reserved`. */
#ifndef HBIMAGE_H
#define HBIMAGE_H

#include "hbimage_filters.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Formats */

typedef enum {
    HBI_FORMAT_UNKNOWN,
    HBI_FORMAT_JPEG, /* read and written */
    HBI_FORMAT_PNG,
    HBI_FORMAT_BMP,
    HBI_FORMAT_TGA,
    HBI_FORMAT_WEBP,
    HBI_FORMAT_GIF, /* only read */
    HBI_FORMAT_TIFF,
    HBI_FORMAT_HEIC,
    HBI_FORMAT_AVIF,    /* read and written */
    HBI_FORMAT_JPEG_XL, /* only recognised, so as to be refused by name */
    HBI_FORMAT_JPEG_2000,
    HBI_FORMAT_PSD,
    HBI_FORMAT_NETPBM, /* only read */
    HBI_FORMAT_NPY,    /* signals, read and written */
    HBI_FORMAT_WAV,
    HBI_FORMAT_CAMERA_RAW, /* only recognised */
} hbi_format;

typedef enum {
    HBI_IMAGES,
    HBI_SIGNALS,
} hbi_medium;

/* This many bytes from the start of a file tell its format. */
#define HBI_SIGNATURE_SIZE 64

/* What decoding found out about a picture. Start from {0}. */
typedef struct {
    int width, height; /* at full size, and upright unless the options say not to rotate */
    bool is_salvaged;  /* it is damaged, and some of its pixels are made up */
    bool is_cut_short; /* a signal lacks samples that its header states; the notes say how many */
    char notes[256];   /* oddities that did not stop the work, with "; " between */
    uint64_t reserved[8];
} hbi_findings;

/* Set one of `path`, `bytes` and `stream`. A caller that has taken the signature from a stream
 * sets both of the last two: the bytes are read first. */
typedef struct {
    const char *path;
    const void *bytes;
    size_t size;
    FILE *stream;           /* need not be seekable, and is left open */
    hbi_findings *findings; /* filled in, unless NULL */
    int orientation;        /* unless 0, one of EXIF's 1 to 8, to apply in place of the file's */
    uint64_t reserved[4];
} hbi_input;

/* Set one of these. A file appears whole or not at all, and its folder must exist. A caller that
 * has opened a new file itself sets both: the stream must then be seekable, and the path is only
 * its name. */
typedef struct {
    const char *path;
    FILE *stream; /* need not be seekable; is flushed, and left open */
    uint64_t reserved[4];
} hbi_output;

/* Goes by the first bytes. Fails only if they cannot be read. */
HBC_EXPORT bool hbi_format_of_input(const hbi_input *input, hbi_format *format, hbc_error *error);
/* The same for the first bytes of a file that nobody has said is a picture, such as one met in a
 * folder. Its name settles what they leave open: TGA has no signature, and most camera raw files
 * start as TIFF does. */
HBC_EXPORT hbi_format hbi_format_of_file(const char *name, const void *bytes, size_t size);
/* Goes by the extension, in any case. */
HBC_EXPORT hbi_format hbi_format_of_path(const char *path);
/* `name` is an extension without its dot. Fails unless images can be written in that format. */
HBC_EXPORT bool hbi_output_format_named(const char *name, hbi_format *format, hbc_error *error);
/* Returns the format's usual extension, without its dot. */
HBC_EXPORT const char *hbi_format_extension(hbi_format format);
/* Returns the format in which such an input is written unless another is asked for. That is its
 * own, except that HEIC gives JPEG, and that GIF, TIFF and Netpbm give PNG. */
HBC_EXPORT hbi_format hbi_usual_output_format(hbi_format input);
/* Fails, saying what the file is, unless images can be read from that format. */
HBC_EXPORT bool hbi_check_readable(hbi_format format, hbc_error *error);

/* Returns false for an unknown format. */
HBC_EXPORT bool hbi_format_holds(hbi_format format, hbi_medium medium);
/* As hbi_output_format_named and hbi_check_readable, for either medium. */
HBC_EXPORT bool hbi_output_format_for(hbi_medium medium, const char *name, hbi_format *format,
                                      hbc_error *error);
HBC_EXPORT bool hbi_check_readable_as(hbi_medium medium, hbi_format format, hbc_error *error);

/* Options */

typedef struct {
    uint8_t red, green, blue;
} hbi_colour;

/* Takes "#rrggbb", "rrggbb", "#rgb", "r,g,b", one grey level, or a name such as "white". */
HBC_EXPORT bool hbi_parse_colour(const char *text, hbi_colour *colour, hbc_error *error);

typedef enum {
    HBI_PROFILE_CONVERT, /* the pixels become sRGB, and the output has no profile */
    HBI_PROFILE_KEEP,    /* the pixels stay, and the output has their profile */
    HBI_PROFILE_IGNORE,  /* the pixels stay, and the output has no profile */
} hbi_profile_use;

/* With no quality set, output has the usual one. But a lossless WebP stays lossless, and an output
 * that replaces its input is coded as that was. */
enum { HBI_UNSET_QUALITY = 0, HBI_USUAL_QUALITY = 85 };

/* Returns HBI_USUAL_QUALITY for JPEG and WebP, the quality of AVIF that looks as good, and 0 for a
 * format that has none. */
HBC_EXPORT int hbi_usual_quality(hbi_format format);

/* The kinds of metadata that an output can keep. They can be added together. No kind but the fifth
 * tells where the picture was taken. */
enum {
    HBI_KEEP_COPYRIGHT = 1, /* the notice, the creator and the terms of use */
    HBI_KEEP_EXIF = 2,
    HBI_KEEP_XMP = 4,
    HBI_KEEP_IPTC = 8,
    HBI_KEEP_GPS = 16,
    HBI_KEEP_MTIME = 32, /* the file's time; for calls that go from one path to another */
};

/* Adds the kinds in a list such as "copyright,exif" to `kinds`. */
HBC_EXPORT bool hbi_parse_keep(const char *text, unsigned *kinds, hbc_error *error);

typedef struct {
    int64_t max_pixels;      /* a larger input or thumbnail is refused; one billion */
    bool exact;              /* take no shortcut in decoding; false */
    hbi_filter filter;       /* Lanczos 3 */
    hbi_colour background;   /* of padding, and behind alpha that a format cannot hold; white */
    hbi_format format;       /* to write; unknown, which follows the output's extension */
    int quality;             /* of JPEG, WebP and AVIF, 1 to 100; HBI_UNSET_QUALITY */
    bool keep_16_bits;       /* hbi_decode and hbi_thumbnail give deep pictures in 16 bits; false */
    bool linear;             /* resize in linear light; false */
    bool no_rotate;          /* leave the EXIF orientation unapplied; false */
    hbi_profile_use profile; /* what becomes of an ICC profile; convert */
    bool keep_metadata;      /* copy EXIF, with its GPS position, and XMP to the output; false */
    bool salvage;       /* give what can be had of a damaged picture, rather than fail; false */
    int64_t max_memory; /* in bytes, for whole pictures and scratch memory; 2 GiB */
    int max_scans;      /* of a JPEG; 256 */
    /* The output will take the input's place. It then gets all the metadata that its format can
     * hold, and a file with more frames than the first is refused. False. */
    bool replaces_input;
    bool progressive;   /* write JPEG so; false */
    bool lossless;      /* write WebP or AVIF so; false */
    bool clear_padding; /* a thumbnail's padding is transparent, where the format allows; false */
    /* A thumbnail may be made from the preview that a HEIC or AVIF holds, or from a level of a
     * TIFF's pyramid, if that is large enough. Nothing shows that it is of the same picture. False.
     */
    bool use_preview;
    bool rotates_tiff; /* even with `no_rotate`, since Pillow turns that one format; false */
    unsigned keep;     /* the kinds of metadata to copy, beside those of `keep_metadata`; none */
    uint64_t reserved[15];
} hbi_options;

HBC_EXPORT hbi_options hbi_default_options(void);

/* The sections, a high-pass and a low-pass, in that order. Any of them may be left out. */
typedef struct {
    const hbi_section *sections;
    size_t section_count;
    double highpass, lowpass; /* cutoffs of Butterworth filters in Hz; 0 for none */
    int order;                /* of each of those two; 0 means 2 */
    bool zero_phase;          /* forwards and then backwards, as SciPy's sosfiltfilt */
    double rate;              /* in Hz, of an input that states none; 0 if it is not known */
    hbi_format format;        /* to write, as in hbi_options */
    /* For npy input, `axis` is that of time, from 0, or from -1 backwards. Without one it is the
     * last, and an array that looks like samples by channels is refused. */
    bool has_axis;
    int axis;
    /* The output will take the input's place. A WAV then keeps its tags and other chunks. */
    bool replaces_input;
    bool keep_metadata; /* a WAV that is made from a WAV keeps them in any case */
    uint64_t reserved[8];
} hbi_signal_options;

/* The whole job. Each call runs on the best schedule and one thread, and refuses to overwrite its
 * input. If neither the options nor the output's name give a format, it is the usual one for the
 * input. */

/* `size` is as for hbi_parse_size. */
HBC_EXPORT bool hbi_thumbnail_file(const char *input_path, const char *output_path,
                                   const char *size, const hbi_options *options, hbc_error *error);
HBC_EXPORT bool hbi_blur_file(const char *input_path, const char *output_path, double sigma,
                              const hbi_options *options, hbc_error *error);
HBC_EXPORT bool hbi_denoise_file(const char *input_path, const char *output_path,
                                 hbi_denoising *denoising, const hbi_options *options,
                                 hbc_error *error);
/* `clipped`, unless NULL, gets the count of samples that saturated in the output. */
HBC_EXPORT bool hbi_filter_signal_file(const char *input_path, const char *output_path,
                                       const hbi_signal_options *options, int64_t *clipped,
                                       hbc_error *error);

typedef struct {
    int width, height;
} hbi_size;

/* The same filters for many inputs, or for streams. Pictures keep their depth. */

/* Holds the picture twice. */
HBC_EXPORT bool hbi_blur_input(hbi_worker *worker, const hbi_input *input, const hbi_output *output,
                               double sigma, const hbi_options *options, hbc_error *error);
/* Works in strips. To measure the noise it decodes twice, a stream from a temporary copy. It then
 * replaces HBI_UNKNOWN_NOISE with the sigma that it found, as hbi_denoise_file does. */
HBC_EXPORT bool hbi_denoise_input(hbi_worker *worker, const hbi_input *input,
                                  const hbi_output *output, hbi_denoising *denoising,
                                  const hbi_options *options, hbc_error *error);
/* Holds the picture and the result. `size`, unless NULL, gets that of the result. */
HBC_EXPORT bool hbi_convolve_input(hbi_convolver *convolver, hbi_worker *worker,
                                   const hbi_input *input, const hbi_output *output,
                                   const hbi_options *options, hbi_size *size, hbc_error *error);
/* Reads a kernel from rows of numbers, as people type or export them, or from npy. */
HBC_EXPORT bool hbi_read_weights(const hbi_input *input, hbi_weights *kernel, hbc_error *error);
/* Works in blocks. Streams and zero-phase filtering use temporary files, in TMPDIR or /tmp. */
HBC_EXPORT bool hbi_filter_signal_input(hbi_context *context, int threads, const hbi_input *input,
                                        const hbi_output *output, const hbi_signal_options *options,
                                        int64_t *clipped, hbc_error *error);

/* Decoding and encoding. Channels are grey; grey and alpha; RGB; or RGBA. */

/* What a file's header says. The sides are upright, unless the options say not to rotate. */
typedef struct {
    int width, height, channels;
    bool is_16_bit;
    hbi_format format;
    uint64_t reserved[4];
} hbi_header;

/* Reads no pixels, so the picture may yet prove to be damaged. A stream is left anywhere. */
HBC_EXPORT bool hbi_probe(const hbi_input *input, const hbi_options *options, hbi_header *header,
                          hbc_error *error);
/* Decodes at full size, into dense rows. */
HBC_EXPORT bool hbi_decode(const hbi_input *input, const hbi_options *options, hbi_image *image,
                           hbc_error *error);
/* Releases the pixels that a call of this header gave, and zeroes the image. */
HBC_EXPORT void hbi_image_free(hbi_image *image);

/* A 16-bit image stays so in PNG, and is rounded to 8 bits in the other formats. */
HBC_EXPORT bool hbi_encode(const hbi_image *image, const hbi_output *output,
                           const hbi_options *options, hbc_error *error);
/* The same, to a path. */
HBC_EXPORT bool hbi_encode_file(const hbi_image *image, const char *path,
                                const hbi_options *options, hbc_error *error);
/* The options must give the format. Flushes the stream. */
HBC_EXPORT bool hbi_encode_stream(const hbi_image *image, FILE *stream, const hbi_options *options,
                                  hbc_error *error);

/* Thumbnails in memory */

typedef enum {
    HBI_FIT_INSIDE,  /* the whole picture, within the box */
    HBI_FIT_COVER,   /* the part around the focus, filling the box */
    HBI_FIT_PAD,     /* as inside, then placed on the background to fill the box */
    HBI_FIT_STRETCH, /* the whole picture, filling the box */
} hbi_fit;

typedef enum {
    HBI_SCALE_BY_FIT, /* inside and pad only shrink; cover and stretch go either way */
    HBI_SCALE_DOWN,
    HBI_SCALE_UP,
    HBI_SCALE_EITHER_WAY,
} hbi_scaling;

/* No side of an input, a box or a thumbnail may be longer. */
#define HBI_MAX_SIDE 1000000

/* One side may be 0: inside leaves it free, and stretch copies the other. */
typedef struct {
    int width, height;
    hbi_fit fit;
    hbi_scaling scaling;
    /* The point that cover keeps as near to the middle as it can, as its distance from the middle
     * of the upright picture, from -0.5 to 0.5 of each side. Pad moves the picture the same way. */
    float focus_right, focus_down;
    uint64_t reserved[1];
} hbi_box;

/* Sets the sides from "N", "WxH", "Wx" or "xH". The fit and the scaling stay as the caller set
 * them, unless a suffix changes one: ">" is down, "<" is up and "!" is stretch. */
HBC_EXPORT bool hbi_parse_size(const char *text, hbi_box *box, hbc_error *error);

/* Sets the focus from "centre", or from a point of the compass such as "north" or "southwest". */
HBC_EXPORT bool hbi_parse_gravity(const char *text, hbi_box *box, hbc_error *error);

/* Gives the size that hbi_thumbnail would give a picture with these upright sides. */
HBC_EXPORT bool hbi_thumbnail_size(const hbi_box *box, hbi_size picture, hbi_size *size,
                                   hbc_error *error);

/* Decodes once, streaming the rows, and gives one thumbnail for each of `count` boxes.
 * Release each with hbi_image_free. A failure leaves nothing to release. */
HBC_EXPORT bool hbi_thumbnail(hbi_worker *worker, const hbi_input *input, const hbi_box *boxes,
                              size_t count, const hbi_options *options, hbi_image *thumbnails,
                              hbc_error *error);

/* Samples for training */

/* Whose rules to follow for sizes, crops, resizing and the conversion to RGB. */
typedef enum {
    HBI_LIKE_HBIMAGE, /* those of hbi_thumbnail */
    HBI_LIKE_PILLOW,
    HBI_LIKE_TORCHVISION,
    HBI_LIKE_TRANSFORMERS, /* Hugging Face's processors: torchvision's sizes, and Pillow's crop */
} hbi_likeness;

/* "pillow", "torchvision" or "transformers". */
HBC_EXPORT bool hbi_likeness_named(const char *name, hbi_likeness *like, hbc_error *error);
/* The defaults that go with it. The others have their own filters, and neither rotate, use a
 * profile nor take a shortcut in decoding. They do turn a TIFF, as Pillow does. */
HBC_EXPORT hbi_options hbi_options_like(hbi_likeness like);

/* A rectangle of the upright picture. */
typedef struct {
    int left, top, width, height;
} hbi_region;

/* A picture is cut to the region, resized, cropped or padded, and flipped, in that order. Set at
 * most one of `short_side`, `size`, `inside` and `buckets`. With none, nothing is resized. */
typedef struct {
    hbi_likeness like;
    int pillow_release; /* for any likeness; see HBI_USUAL_PILLOW */
    int short_side;
    hbi_size size; /* stretches */
    /* The picture covers the one that is nearest in aspect ratio, and is cropped to it. */
    const hbi_size *buckets;
    size_t bucket_count;
    hbi_size crop; /* of the middle, after resizing; a smaller picture is padded */
    /* Takes the nearest pixel and converts nothing. A grey or palette PNG, TIFF, GIF, BMP, TGA or
     * Netpbm gives one channel of its stored values, in 16 bits if it has them; its palette goes on
     * to a PNG. */
    bool is_mask;
    bool flips;        /* from left to right */
    bool only_shrinks; /* no side grows; it does not go with buckets */
    int ignore_index;  /* pads a mask; from 0 to 255, or to 65535 if the mask has 16 bits */
    /* The whole picture fits this and keeps its shape. With the same crop, that is a letterbox. */
    hbi_size inside;
    /* Unless all 0, this stands for the picture, which it must lie within. With a likeness's exact
     * pixels nothing outside it bears on the sample; otherwise the filter reaches past its edge. */
    hbi_region region;
    uint64_t reserved[5];
} hbi_preparation;

HBC_EXPORT bool hbi_check_preparation(const hbi_preparation *preparation, hbc_error *error);
/* For a preparation that has passed the check, gives the size that every picture's sample has, or
 * 0 x 0 if that depends on the picture. */
HBC_EXPORT hbi_size hbi_fixed_sample_size(const hbi_preparation *preparation);

/* Gives dense 8-bit RGB, unless it is a mask. Release it with hbi_image_free. Here NULL `options`
 * stand for hbi_options_like. */
HBC_EXPORT bool hbi_prepare(hbi_worker *worker, const hbi_input *input,
                            const hbi_preparation *preparation, const hbi_options *options,
                            hbi_image *sample, hbc_error *error);
/* The same for a further picture of a sample, which is turned, resized and cropped as `first` is,
 * whatever its own size. A grey or palette file of the formats named at `is_mask` is a mask. One of
 * another shape is resized on its own, and refused if it would be cropped. Neither input may be a
 * stream. */
HBC_EXPORT bool hbi_prepare_further(hbi_worker *worker, const hbi_input *first,
                                    const hbi_input *further, const hbi_preparation *preparation,
                                    const hbi_options *options, hbi_image *sample,
                                    hbc_error *error);

/* The caller's memory for one sample, such as its place in a batch. */
typedef struct {
    void *data;
    hbi_size size;
    /* With these it is three dense planes of floats, as hbi_normalise makes them. With NULL it is
     * dense 8-bit RGB, or one dense channel of 8 bits for a mask. */
    const hbi_normalisation *levels;
    uint64_t reserved[4];
} hbi_tensor;

/* As hbi_prepare. A sample of another size or kind than the tensor is an HBC_ERROR_ARGUMENT. After
 * any failure the tensor may hold anything. */
HBC_EXPORT bool hbi_prepare_into(hbi_worker *worker, const hbi_input *input,
                                 const hbi_preparation *preparation, const hbi_options *options,
                                 const hbi_tensor *tensor, hbc_error *error);

/* Prepares a sample and encodes it, in the options' format, or else in the output's or the input's.
 * If no pixel would change, and the options set no quality and keep no metadata or profile, a usual
 * coded picture is checked and then copied, without its metadata. With `replaces_input` the whole
 * file is copied, unless the profile is ignored. Unless `first` is NULL, the input is a further
 * picture of that. `size`, unless NULL, gets the sample's. */
HBC_EXPORT bool hbi_prepare_coded(hbi_worker *worker, const hbi_input *first,
                                  const hbi_input *input, const hbi_preparation *preparation,
                                  const hbi_options *options, const hbi_output *output,
                                  hbi_size *size, hbc_error *error);

#ifdef __cplusplus
}
#endif
#endif
