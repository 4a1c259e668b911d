/* The parts of the TIFF reader. directories.c chooses the picture among those of a file, and
 * handle.c opens libtiff on it. layout.c says what its samples mean, blocks.c decodes its strips or
 * tiles, and unpacking.c and samples.c turn those into the decoder's rows. */
#ifndef IMAGEIO_TIFF_CODEC_H
#define IMAGEIO_TIFF_CODEC_H

#include "codecs/codecs.h"
#include "codecs/expansions.h"

#include <tiffio.h>

/* Choosing the picture */

enum { HBI_TIFF_UNSTATED = -1, HBI_TIFF_MOST_SUBDIRECTORIES = 8, HBI_TIFF_MOST_LEVELS = 16 };

/* What a directory itself states, before libtiff supplies defaults and guesses. */
typedef struct {
    int64_t place, next;
    int64_t described_at; /* the directory with its EXIF, which for a subdirectory is the parent */
    int64_t width, height;
    int64_t slices;      /* of a volume; otherwise 0 or 1 */
    int64_t kind;        /* the bits of NewSubfileType */
    int64_t photometric; /* may be HBI_TIFF_UNSTATED */
    int64_t compression, samples;
    bool is_tiled, has_extra_samples;
    bool has_make, has_dng_version, has_filter_array, has_raw_tag;
    int64_t subdirectories[HBI_TIFF_MOST_SUBDIRECTORIES]; /* 0 where there is none */
} hbi_tiff_directory;

/* The smaller copies of the picture, such as the levels of a pyramid. */
typedef struct {
    struct {
        int64_t place;
        hbi_size size;
    } items[HBI_TIFF_MOST_LEVELS];
    size_t count;
} hbi_tiff_levels;

/* Refuses camera raw, and notes further pages. */
bool hbi_tiff_choose_directory(hbi_decoder *decoder, int64_t file_size, hbi_tiff_directory *chosen,
                               hbi_tiff_levels *levels);

/* libtiff */

#define HBI_TIFF_FUNCTIONS(X)                                                                      \
    X(TIFFClientOpenExt)                                                                           \
    X(TIFFClose)                                                                                   \
    X(TIFFComputeStrip)                                                                            \
    X(TIFFComputeTile)                                                                             \
    X(TIFFGetField)                                                                                \
    X(TIFFGetFieldDefaulted)                                                                       \
    X(TIFFGetStrileByteCount)                                                                      \
    X(TIFFGetStrileOffset)                                                                         \
    X(TIFFIsCODECConfigured)                                                                       \
    X(TIFFIsTiled)                                                                                 \
    X(TIFFNumberOfStrips)                                                                          \
    X(TIFFNumberOfTiles)                                                                           \
    X(TIFFOpenOptionsAlloc)                                                                        \
    X(TIFFOpenOptionsFree)                                                                         \
    X(TIFFOpenOptionsSetErrorHandlerExtR)                                                          \
    X(TIFFOpenOptionsSetMaxSingleMemAlloc)                                                         \
    X(TIFFOpenOptionsSetWarningHandlerExtR)                                                        \
    X(TIFFReadEncodedStrip)                                                                        \
    X(TIFFReadEncodedTile)                                                                         \
    X(TIFFReadFromUserBuffer)                                                                      \
    X(TIFFReadScanline)                                                                            \
    X(TIFFRGBAImageBegin)                                                                          \
    X(TIFFRGBAImageEnd)                                                                            \
    X(TIFFRGBAImageGet)                                                                            \
    X(TIFFReverseBits)                                                                             \
    X(TIFFScanlineSize64)                                                                          \
    X(TIFFSetField)                                                                                \
    X(TIFFSetSubDirectory)                                                                         \
    X(TIFFTileRowSize64)

typedef struct {
    HBI_TIFF_FUNCTIONS(HBI_FUNCTION_POINTER)
} hbi_libtiff;

/* What all the handles on one file share. */
typedef struct {
    hbi_decoder *decoder;
    hbi_libtiff lib;
    int64_t size;
    hbi_tiff_directory directory;

    hbc_error cause;     /* the first complaint since this was cleared */
    bool has_met_end;    /* a read has come short */
    int64_t read_credit; /* the bytes that libtiff may still read */
} hbi_tiff_file;

typedef struct {
    hbi_tiff_file *file;
    int64_t directory_place;
    TIFF *tiff;
    uint64_t place; /* of its next read */
} hbi_tiff_handle;

bool hbi_tiff_load_library(hbi_tiff_file *file);
/* Opens one of the file's directories. The handle must not move afterwards. A failure leaves its
 * cause in the file. */
bool hbi_tiff_open_handle(hbi_tiff_file *file, int64_t directory_place, hbi_tiff_handle *handle);
/* One that is zeroed may be closed too. */
void hbi_tiff_close_handle(hbi_tiff_handle *handle);
/* Gives a field of one short, or its default, or else 0. */
int hbi_tiff_short(const hbi_tiff_handle *handle, uint32_t tag);
/* Gives the file a cause unless it has one, and returns false. */
bool hbi_tiff_blame(hbi_tiff_file *file, const char *fault);

/* What the samples mean */

typedef enum {
    HBI_TIFF_GREY,
    HBI_TIFF_INVERTED_GREY,
    HBI_TIFF_PALETTE,
    HBI_TIFF_RGB,
    HBI_TIFF_CMYK,
    HBI_TIFF_LAB,
    HBI_TIFF_YCBCR,  /* only where Pillow does not leave it to libtiff */
    HBI_TIFF_VALUES, /* numbers that are not scaled: a mask's, or Pillow's deep grey */
} hbi_tiff_model;

enum { HBI_TIFF_MOST_CHANNELS = 5 };

/* This describes decoded strips and tiles. A channel is a sample that the picture uses. */
typedef struct {
    hbi_tiff_model model;
    int bits, number_format, samples;
    bool is_planar;
    bool comes_as_rgba; /* through libtiff's RGBA interface, which does the colour itself */

    int colours, channels; /* alpha is the channel after the colours */
    int sample_of[HBI_TIFF_MOST_CHANNELS];
    bool is_premultiplied;

    bool has_signed_ab;   /* of Lab */
    uint16_t *palette[3]; /* libtiff's own */
    int palette_shift;    /* takes its entries to 8 bits */
} hbi_tiff_layout;

/* Whether a row holds the channels of each pixel together, and nothing else. */
static inline bool hbi_tiff_is_dense(const hbi_tiff_layout *layout) {
    return !layout->is_planar && layout->samples == layout->channels;
}

/* Also sets the decoder's channels, depth and palette. Refuses what cannot be shown right. */
bool hbi_tiff_find_layout(const hbi_tiff_handle *handle, hbi_tiff_layout *layout);

/* Lab */

typedef struct {
    size_t channels;
    uint16_t sign, used_bits; /* of the levels of a and b */
    uint16_t *curve;          /* sRGB's level for each of linear light */
    void *transform;          /* of Little CMS, in place of the curve */
} hbi_tiff_lab;

/* Fails only for lack of memory. */
bool hbi_tiff_start_lab(hbi_tiff_lab *lab, const hbi_tiff_layout *layout, hbi_reading reading);
/* Converts 16-bit levels in place, and leaves alpha as it is. */
void hbi_tiff_convert_lab(const hbi_tiff_lab *lab, uint16_t *levels, size_t pixels);
void hbi_tiff_release_lab(hbi_tiff_lab *lab);

/* Turning samples into rows */

typedef struct {
    const hbi_decoder *decoder;
    const hbi_tiff_layout *layout;
    unsigned top;     /* the level of white while they are worked on */
    uint16_t *levels; /* a row of the channels */
    hbi_tiff_lab lab;

    hbi_expansions expansions; /* of size 0 unless a byte holds whole pixels */

    /* The counts of floats that are not zero, and whether a mask has a value that is no index. */
    int64_t floats_inside, floats_outside;
    bool has_bad_index;
} hbi_tiff_samples;

bool hbi_tiff_start_samples(hbi_tiff_samples *samples, const hbi_decoder *decoder,
                            const hbi_tiff_layout *layout);
/* `from` has a row for each channel if the layout is planar, and otherwise one. */
void hbi_tiff_convert(hbi_tiff_samples *samples, const uint8_t *const *from, size_t pixels,
                      uint8_t *to);
/* The first step of that, which fills the levels. */
void hbi_tiff_unpack(hbi_tiff_samples *samples, const uint8_t *const *from, size_t pixels);
/* Refuses a picture whose values have turned out not to be levels or indices. */
bool hbi_tiff_check_values(const hbi_tiff_samples *samples);
void hbi_tiff_release_samples(hbi_tiff_samples *samples);

/* Decoding strips and tiles, which are both called blocks */

/* A band is the rows that are held at a time: a strip, a row of tiles, or one scanline. */
typedef struct {
    const hbi_tiff_handle *handle;
    const hbi_tiff_layout *layout;

    bool is_tiled;
    int compression;
    int64_t block_width, block_height;
    int64_t across, planes; /* blocks in a band, and the parts of each */
    int64_t row_size;       /* of one such part */
    int64_t band_height;    /* 1 if strips are too large to hold */

    uint8_t *band;
    bool *is_lost; /* for each block across */
    int64_t first_row, end_row;

    /* A codec goes through one strip at a time, so each plane has a handle for its scanlines. */
    hbi_tiff_handle line_handles[HBI_TIFF_MOST_CHANNELS];
    int64_t lines_until, lost_until; /* rows above these are read by scanline, or given up */
    uint8_t *stored_line;
    TIFFRGBAImage rgba;
} hbi_tiff_blocks;

/* Checks the limits, and allocates nothing. */
bool hbi_tiff_plan_blocks(hbi_tiff_blocks *blocks, const hbi_tiff_handle *handle,
                          const hbi_tiff_layout *layout, hbc_error *error);
bool hbi_tiff_start_blocks(hbi_tiff_blocks *blocks);
/* Decodes the band that starts at `end_row`. */
bool hbi_tiff_next_band(hbi_tiff_blocks *blocks);
/* Gives what hbi_tiff_convert takes, for a row of the picture that lies in the band. */
void hbi_tiff_find_row(const hbi_tiff_blocks *blocks, int64_t block, int64_t row,
                       const uint8_t **planes);
void hbi_tiff_release_blocks(hbi_tiff_blocks *blocks);

#endif
