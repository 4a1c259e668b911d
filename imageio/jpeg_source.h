/* Feeds libjpeg from its decoder's hbi_source. Failures leave as in jpeg_failure.h. */
#ifndef IMAGEIO_JPEG_SOURCE_H
#define IMAGEIO_JPEG_SOURCE_H

#include "jpeg_failure.h"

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
} hbi_jpeg_spare;

/* Both move past the marker that ends the scan, and hand it to libjpeg. The second is for a scan
 * that is not decoded, and counts nothing. */
hbi_jpeg_spare hbi_jpeg_leave_scan(j_decompress_ptr jpeg);
hbi_jpeg_spare hbi_jpeg_skip_scan(j_decompress_ptr jpeg);

/* The next byte, or EOF. These two leave libjpeg out. */
int hbi_jpeg_next_byte(hbi_source *source);
/* What follows a prefix: a marker's code, 0 for a stuffed byte, or EOF. */
int hbi_jpeg_next_code(hbi_source *source);

#endif
