/* Strips a JPEG down to the segments that its pixels need. */
#include "codecs/jpeg/jpeg.h"
#include "codecs/jpeg/markers.h"

#include <string.h>

enum {
    MARKER_SIZE = 2,
    HEADER_SIZE = 4, /* a marker and a length */
};

typedef enum { KEEP, DROP, GIVE_UP } treatment;

/* These two say how the colours are coded. If they are longer, they hold more, such as a preview.
 */
static const struct {
    int marker;
    const char *name;
    size_t size;
} colour_segments[] = {{JPEG_APP0, "JFIF", 18}, {JPEG_APP0 + 14, "Adobe", 16}};

/* Many programs cannot read the kinds of coding that are given up on. */
static treatment treatment_of(hbi_blob segment) {
    int marker = segment.bytes[1];
    for (size_t i = 0; i < HBC_COUNT(colour_segments); i++) {
        const char *name = colour_segments[i].name;
        if (marker == colour_segments[i].marker && segment.size >= HEADER_SIZE + strlen(name) &&
            memcmp(segment.bytes + HEADER_SIZE, name, strlen(name)) == 0)
            return segment.size == colour_segments[i].size ? KEEP : GIVE_UP;
    }
    switch (marker) {
    case BASELINE_FRAME:
    case EXTENDED_FRAME:
    case PROGRESSIVE_FRAME:
    case HUFFMAN_TABLES:
    case START_OF_SCAN:
    case QUANTISATION_TABLES:
    case RESTART_INTERVAL: return KEEP;
    default:
        return marker == JPEG_COM || (marker >= JPEG_APP0 && marker <= LAST_APP) ? DROP : GIVE_UP;
    }
}

/* Coded data runs up to the first marker that is not a restart. Any marker may follow fill bytes,
 * which are more of its prefix. */
static size_t size_of_coded_data(hbi_blob rest) {
    const uint8_t *at = rest.bytes, *end = rest.bytes + rest.size;
    while ((at = memchr(at, HBI_JPEG_MARKER_PREFIX, end - at)) && ++at < end)
        if (*at != 0 && *at != HBI_JPEG_MARKER_PREFIX && !hbi_jpeg_is_restart(*at))
            return at - 1 - rest.bytes;
    return rest.size;
}

/* A scan's segment includes its coded data. The result is empty unless `rest` starts with one. */
static hbi_blob first_segment(hbi_blob rest) {
    if (rest.size < HEADER_SIZE || *rest.bytes != HBI_JPEG_MARKER_PREFIX)
        return (hbi_blob){0};
    size_t size = MARKER_SIZE + hbi_big_endian(rest.bytes + MARKER_SIZE, HEADER_SIZE - MARKER_SIZE);
    if (size < HEADER_SIZE || size > rest.size)
        return (hbi_blob){0};
    if (rest.bytes[1] == START_OF_SCAN)
        size += size_of_coded_data(hbi_blob_after(rest, size));
    return (hbi_blob){rest.bytes, size};
}

size_t hbi_jpeg_strip(hbi_blob file) {
    static const uint8_t ending[MARKER_SIZE] = {HBI_JPEG_MARKER_PREFIX, JPEG_EOI};
    size_t kept = MARKER_SIZE;
    hbi_blob rest = hbi_blob_after(file, kept);
    while (rest.size < sizeof ending || memcmp(rest.bytes, ending, sizeof ending) != 0) {
        hbi_blob segment = first_segment(rest);
        treatment chosen = segment.size > 0 ? treatment_of(segment) : GIVE_UP;
        if (chosen == GIVE_UP)
            return 0;
        if (chosen == KEEP) {
            memmove(file.bytes + kept, segment.bytes, segment.size);
            kept += segment.size;
        }
        rest = hbi_blob_after(rest, segment.size);
    }
    memcpy(file.bytes + kept, ending, sizeof ending);
    return kept + sizeof ending;
}
