/* JPEG, through libjpeg. Most calls here may leave by longjmp, which their comments call escaping.
 */
#ifndef IMAGEIO_JPEG_H
#define IMAGEIO_JPEG_H

#include "codecs/codecs.h"

#include <jpeglib.h>
#include <setjmp.h>
#include <stdnoreturn.h>

/* Turns libjpeg's errors, and those of its warnings that mean lost pixels, into an hbc_error and
 * a jump. Every function that enters libjpeg sets `escape` first. */

/* Writers leave a few after coded data. More may mean that damage threw the decoder off. */
enum { HBI_JPEG_STRAY_BYTES_ALLOWED = 32 };

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf escape;
    hbc_error *error;
    hbi_decoder *decoder; /* takes the notes; NULL in writing */
    bool pads_restarts;
    bool has_gap; /* more stray bytes than writers leave, zeros included, came before a marker */
    bool is_cut;  /* the file has ended within a scan, so any damage from here on is that */
} hbi_jpeg_failure;

/* Returns the value for the `err` field of libjpeg's object. */
struct jpeg_error_mgr *hbi_jpeg_catch(hbi_jpeg_failure *failure, hbi_decoder *decoder,
                                      hbc_error *error);
/* Leaves libjpeg, for an error that is already recorded. */
noreturn void hbi_jpeg_escape(struct jpeg_error_mgr *manager);
/* Reports damage that libjpeg can decode past. It returns only if the picture is being salvaged. */
void hbi_jpeg_meet_damage(struct jpeg_error_mgr *manager, const char *cause);

static inline hbi_jpeg_failure *hbi_jpeg_failure_of(j_decompress_ptr jpeg) {
    return (hbi_jpeg_failure *)jpeg->err;
}

static inline bool hbi_jpeg_is_restart(int marker) {
    return marker >= JPEG_RST0 && marker <= JPEG_RST0 + 7;
}

/* Feeds libjpeg from its decoder's hbi_source. */

enum { HBI_JPEG_MARKER_PREFIX = 0xff };

typedef struct {
    struct jpeg_source_mgr manager;
    bool is_in_scan;
    bool is_made_up;       /* what libjpeg was last given is not from the source's buffer */
    int64_t scan_start;    /* the place of the current scan's coded data */
    int zeros, most_zeros; /* for the arithmetic decoder, after the end of the file */
} hbi_jpeg_feed;

/* Returns the value for the `src` field of libjpeg's object. */
struct jpeg_source_mgr *hbi_jpeg_start_feed(hbi_jpeg_feed *feed);

static inline hbi_jpeg_feed *hbi_jpeg_feed_of(j_decompress_ptr jpeg) {
    return (hbi_jpeg_feed *)jpeg->src;
}

void hbi_jpeg_take_bytes(j_decompress_ptr jpeg, uint8_t *bytes, size_t count);
/* Has libjpeg find the end marker next, whatever the file holds. */
void hbi_jpeg_end_here(j_decompress_ptr jpeg);

/* Call once a scan's header is read. From then on the end of the file only ends the scan, and is a
 * fault if the decoder needs more. */
void hbi_jpeg_enter_scan(j_decompress_ptr jpeg);

/* What lies between the place where the decoder stopped and the next marker. The decoder has read
 * up to 8 bytes ahead, and those are missed. */
typedef struct {
    int marker;    /* 0 at the end of the file */
    int64_t count; /* of bytes */
    int64_t stray; /* of those that are not zero */
} hbi_jpeg_leftover;

/* Both move past the marker that ends the scan, and hand it to libjpeg. The second is for a scan
 * that is not decoded, and counts nothing. */
hbi_jpeg_leftover hbi_jpeg_leave_scan(j_decompress_ptr jpeg);
hbi_jpeg_leftover hbi_jpeg_skip_scan(j_decompress_ptr jpeg);

/* The next byte, or EOF. These two leave libjpeg out. */
int hbi_jpeg_next_byte(hbi_source *source);
/* What follows a prefix: a marker's code, 0 for a stuffed byte, or EOF. */
int hbi_jpeg_next_code(hbi_source *source);

/* What follows from a JPEG's frame header. */

/* Ask before starting the decompressor. */
bool hbi_jpeg_is_lossless(j_decompress_ptr jpeg);
/* The bytes that libjpeg holds for a file of several scans. Ask before starting too. */
int64_t hbi_jpeg_buffer_size(j_decompress_ptr jpeg);
/* Whether it is CMYK that stores 0 for no ink. */
bool hbi_jpeg_inverts_inks(j_decompress_ptr jpeg);
/* False if the picture cannot come as coefficients. Call it again for the final steps, once the
 * scans that use them have begun. */
bool hbi_jpeg_describe_frame(j_decompress_ptr jpeg, hbi_frame *frame);

/* The blocks that libjpeg decodes in buffered-image mode. */

enum { HBI_JPEG_PACKED_COEFFICIENTS = 6 };

typedef struct {
    size_t width, height; /* in blocks; of a file of one scan, only the last row of MCUs is held */
    JBLOCKARRAY rows;
    hbi_memory memory;
    bool is_packed; /* it holds only the first few coefficients, in zigzag order */
} hbi_jpeg_block_array;

/* Start from {0}. */
typedef struct {
    hbi_jpeg_block_array planes[HBI_MOST_PLANES];
    int plane_count;
    uint64_t *nonzero[HBI_MOST_PLANES]; /* as in hbi_band, from malloc; NULL until it is needed */
} hbi_jpeg_blocks;

/* Call this before each start of the decompressor. */
void hbi_jpeg_hold_blocks(j_decompress_ptr jpeg);
void hbi_jpeg_release_blocks(const hbi_decoder *decoder);
/* Makes room for all of a plane's coefficients, if it is packed. May escape. */
void hbi_jpeg_unpack_blocks(j_decompress_ptr jpeg, int plane);
/* Copies some blocks of a row to the buffer's first row of blocks. */
void hbi_jpeg_copy_blocks(const hbi_jpeg_block_array *array, int row, hbc_span columns,
                          hbi_frequencies wanted, const hbi_plane_buffer *to);
void hbi_jpeg_clear_blocks(const hbi_jpeg_blocks *blocks);

/* Reading a JPEG of several scans, and of a progressive one only those that a thumbnail shows. */

typedef enum {
    HBI_SCANS_FAILED,
    HBI_SCANS_READ,
    HBI_SCANS_IN_DOUBT, /* read the file again and skip none, to tell whether they are whole */
    HBI_BAND_IN_DOUBT,  /* read it again, and leave every scan to libjpeg */
} hbi_jpeg_scans_read;

/* Goes through the whole file, so that truncation is still found. The decompressor has been
 * started in buffered-image mode. With no request, it skips nothing. With `takes_bands`, our own
 * decoder has the scans that it can take. It sets the escape for itself, and fails into the
 * decoder's error. */
hbi_jpeg_scans_read hbi_jpeg_read_scans(j_decompress_ptr jpeg,
                                        const hbi_coefficient_request *request, bool is_lossless,
                                        bool takes_bands);

/* What follows the coded data of a scan. Both calls may escape. */

/* Checks a scan that leaves pixels or detail to come. Data left over means that damage threw the
 * decoder off, but some writers pad with zeros or a few bytes. */
void hbi_jpeg_check_inner_scan(j_decompress_ptr jpeg, hbi_jpeg_leftover leftover);
/* Checks the scan that completes the picture. Unless the data is out of step, anything may follow,
 * and is at most noted. libjpeg finds the end marker next. */
void hbi_jpeg_check_last_scan(j_decompress_ptr jpeg, hbi_jpeg_leftover leftover, bool is_lossless);

/* Tells junk after a scan from data that the decoder left over because damage put it out of step.
 */

/* Reads again the Huffman codes of the scan that was just decoded, which must be the last. The
 * source is at their start, and is left anywhere. */
bool hbi_jpeg_is_in_step(j_decompress_ptr jpeg, hbi_source *source);
/* This is for a scan that zeros follow, and asks only that its codes be valid and end before
 * those. Zeros are the codes of whole MCUs too often for that to mean anything. */
bool hbi_jpeg_ends_before_zeros(j_decompress_ptr jpeg, hbi_source *source);

/* Estimates the coarsest detail that a progressive JPEG leaves out, so that its blocks do not show.
 */

/* Call this between the last scan and the output. It changes nothing in a file with full detail.
 * May escape.
 */
void hbi_jpeg_smooth(j_decompress_ptr jpeg);

/* From libjpeg's samples, of any precision and perhaps CMYK, to the rows that a decoder gives. */

/* libjpeg owns the buffers. */
typedef struct {
    void *samples; /* for a precision other than 8 */
    uint8_t *cmyk; /* NULL unless the file is CMYK */
    uint8_t ink_flip;
} hbi_jpeg_rows;

/* Prepare once the decompressor is started. Both calls may escape. */
hbi_jpeg_rows hbi_jpeg_prepare_rows(j_decompress_ptr jpeg);
void hbi_jpeg_read_row(j_decompress_ptr jpeg, const hbi_jpeg_rows *rows, uint8_t *row);

/* Takes a JPEG's coding from a decompressor, and gives it to a compressor. */

/* Call this once the header is read, for a file with one or three components. */
hbi_coding hbi_jpeg_coding_of(j_decompress_ptr jpeg);
/* Call this after jpeg_set_defaults. It may escape. */
void hbi_jpeg_code_as(j_compress_ptr jpeg, const hbi_coding *coding);

/* The metadata in a JPEG's segments. Reading the header and writing may escape. */

/* This opens each part of an ICC profile. Its zero byte counts. */
#define HBI_PROFILE_PREFIX "ICC_PROFILE"

enum {
    HBI_JPEG_MAX_SEGMENT = UINT16_MAX - 2,                /* the length counts its own two bytes */
    HBI_JPEG_PART_HEADER = sizeof HBI_PROFILE_PREFIX + 2, /* with its number, and the count */
};

/* Start from {0}. */
typedef struct {
    hbi_decoder *decoder;
    uint8_t *segment;                      /* the one being read */
    hbi_blob profile_parts[UINT8_MAX + 1]; /* by their numbers, which start from 1 */
    int part_count;
    bool is_profile_broken;
} hbi_jpeg_segments;

/* As jpeg_read_header, and fills in the decoder's metadata. */
void hbi_jpeg_read_header(j_decompress_ptr jpeg, hbi_jpeg_segments *segments, hbi_decoder *decoder);
/* Reads the header a second time, and passes over the metadata. */
void hbi_jpeg_reread_header(j_decompress_ptr jpeg);
void hbi_jpeg_release_segments(hbi_jpeg_segments *segments);

/* Call this between jpeg_set_defaults and jpeg_start_compress. */
void hbi_jpeg_set_resolution(j_compress_ptr jpeg, const hbi_image *image);
/* Call this straight after jpeg_start_compress. There must be room for all of the metadata. */
void hbi_jpeg_write_metadata(j_compress_ptr jpeg, const hbi_image *image);

/* The segments of a JPEG that matter only to an output that replaces it: comments, IPTC, extended
 * XMP, and those of makers. */

/* Opens each segment of Photoshop's resources. Its zero byte counts. */
#define HBI_PHOTOSHOP_PREFIX "Photoshop 3.0"

/* These fail only for lack of memory. */
bool hbi_jpeg_take_extra(hbi_decoder *decoder, int marker, hbi_blob body, hbc_error *error);
/* Call this after the last segment. Extended XMP is copied as it is, since the main XMP names it by
 * its digest, so it must hold no picture. */
bool hbi_jpeg_check_extended_xmp(hbi_decoder *decoder, hbc_error *error);

/* Many cameras append a smaller copy of the picture, and list it in a Multi-Picture index (CIPA
 * DC-007). It is no loss once the picture has changed. */

/* Reads the headers again, and leaves the source where it was. */
hbi_previews hbi_jpeg_find_previews(hbi_source *source);

/* This is `strip` of hbi_reader. */
size_t hbi_jpeg_strip(hbi_blob file);

#endif
