/* Every maker has its own way of listing previews in its note, so they are found by their bytes. */
#include "metadata/metadata.h"

#include <string.h>
#include <sys/param.h>

typedef struct {
    size_t start, end;
} span;

/* 0 unless a chain of segments leads from `at` to a scan, which chance does not bring about. */
static size_t end_of_jpeg(hbi_blob data, size_t at) {
    enum { MOST_SEGMENTS = 64, FIRST_MARKER = 0xc0, START_OF_SCAN = 0xda };
    for (int i = 0; i < MOST_SEGMENTS && at + 4 <= data.size; i++) {
        const uint8_t *segment = data.bytes + at;
        if (segment[0] != 0xff || segment[1] < FIRST_MARKER)
            break;
        if (segment[1] == START_OF_SCAN && i > 0) {
            const uint8_t *end = memmem(segment, data.size - at, "\xff\xd9", 2);
            return end ? (size_t)(end + 2 - data.bytes) : data.size;
        }
        at += 2 + (segment[2] << 8 | segment[3]);
    }
    return 0;
}

/* The first byte is not looked at, since Minolta and Sony overwrite it. */
static bool find_jpeg(hbi_blob data, size_t from, span *found) {
    while (++from < data.size) {
        const uint8_t *second = memmem(data.bytes + from, data.size - from, "\xd8\xff", 2);
        if (!second)
            break;
        from = second - data.bytes;
        *found = (span){from - 1, end_of_jpeg(data, from + 1)};
        if (found->end)
            return true;
    }
    return false;
}

bool hbi_holds_jpeg(hbi_blob data) {
    return find_jpeg(data, 0, &(span){0});
}

size_t hbi_wipe_jpegs(hbi_blob data) {
    size_t first = data.size;
    for (span jpeg = {0}; find_jpeg(data, jpeg.end, &jpeg);) {
        memset(data.bytes + jpeg.start, 0, jpeg.end - jpeg.start);
        first = MIN(first, jpeg.start);
    }
    return first;
}

/* Zeroes from the first of the listed parts to the end of the last, and returns as hbi_wipe_jpegs
 * does. */
static size_t wipe_listed(const hbi_blob *exif, hbi_exif_tag offsets, hbi_exif_tag sizes) {
    size_t last = hbi_exif_count(exif, offsets) - 1;
    size_t start = (size_t)hbi_exif_number(exif, offsets, 0);
    size_t end =
        (size_t)(hbi_exif_number(exif, offsets, last) + hbi_exif_number(exif, sizes, last));
    end = MIN(end, exif->size);
    /* Careless editors leave offsets that point into other values. */
    if (start >= end || hbi_exif_end_of_use(exif, end) > start)
        return exif->size;
    memset(exif->bytes + start, 0, end - start);
    return start;
}

/* EXIF may hold a copy of the XMP, whose room stays the same. */
static void blank_xmp_pictures(hbi_blob room) {
    hbi_blob xmp = room;
    size_t kept = hbi_xmp_remove(&xmp, HBI_XMP_PICTURES, NULL) ? xmp.size : 0;
    if (kept < room.size)
        memset(room.bytes + kept, ' ', room.size - kept);
}

bool hbi_remove_exif_previews(hbi_blob *exif) {
    blank_xmp_pictures(hbi_exif_bytes(exif, HBI_TAG_XMP));
    size_t found = hbi_wipe_jpegs(*exif);
    size_t listed = wipe_listed(exif, HBI_TAG_PREVIEW_OFFSET, HBI_TAG_PREVIEW_SIZE);
    size_t strips = wipe_listed(exif, HBI_TAG_STRIP_OFFSETS, HBI_TAG_STRIP_SIZES);
    hbi_exif_unlink_preview(exif);
    bool has_kept_note = hbi_wipe_metering_grid(exif);
    size_t first_wiped = MIN(found, MIN(listed, strips));
    size_t in_use = hbi_exif_end_of_use(exif, exif->size);
    while (exif->size > MAX(first_wiped, in_use) && exif->bytes[exif->size - 1] == 0)
        exif->size--;
    return has_kept_note;
}
