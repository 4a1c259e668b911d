/* Reads and edits EXIF where it lies. No value ever moves, since makers' notes hold offsets that
 * only their makers understand. EXIF that is broken or empty just has no tags. */
#ifndef IMAGEIO_EXIF_H
#define IMAGEIO_EXIF_H

#include "metadata.h"

/* The directories of tags. The last describes the preview. */
enum { HBI_IFD0, HBI_EXIF_IFD, HBI_GPS_IFD, HBI_INTEROP_IFD, HBI_IFD1 };

/* A tag's directory, and its number there. */
typedef enum {
    HBI_TAG_ORIENTATION = HBI_IFD0 << 16 | 0x0112,
    HBI_TAG_X_RESOLUTION = HBI_IFD0 << 16 | 0x011a,
    HBI_TAG_Y_RESOLUTION = HBI_IFD0 << 16 | 0x011b,
    HBI_TAG_RESOLUTION_UNIT = HBI_IFD0 << 16 | 0x0128,
    HBI_TAG_TRANSFER_FUNCTION = HBI_IFD0 << 16 | 0x012d,
    HBI_TAG_WHITE_POINT = HBI_IFD0 << 16 | 0x013e,
    HBI_TAG_PRIMARIES = HBI_IFD0 << 16 | 0x013f,
    HBI_TAG_XMP = HBI_IFD0 << 16 | 0x02bc,
    HBI_TAG_EXIF_POINTER = HBI_IFD0 << 16 | 0x8769,
    HBI_TAG_PROFILE = HBI_IFD0 << 16 | 0x8773,
    HBI_TAG_GPS_POINTER = HBI_IFD0 << 16 | 0x8825,
    HBI_TAG_COLOUR_SPACE = HBI_EXIF_IFD << 16 | 0xa001,
    HBI_TAG_INTEROP_POINTER = HBI_EXIF_IFD << 16 | 0xa005,
    HBI_TAG_GAMMA = HBI_EXIF_IFD << 16 | 0xa500,
    HBI_TAG_INTEROP_INDEX = HBI_INTEROP_IFD << 16 | 0x0001,
    HBI_TAG_STRIP_OFFSETS = HBI_IFD1 << 16 | 0x0111,
    HBI_TAG_STRIP_SIZES = HBI_IFD1 << 16 | 0x0117,
    HBI_TAG_PREVIEW_OFFSET = HBI_IFD1 << 16 | 0x0201,
    HBI_TAG_PREVIEW_SIZE = HBI_IFD1 << 16 | 0x0202,
} hbi_exif_tag;

/* How many values the tag has; 0 if it is missing. */
size_t hbi_exif_count(const hbi_blob *exif, hbi_exif_tag tag);
/* One of them, which is unsigned; 0 if it is missing. */
double hbi_exif_number(const hbi_blob *exif, hbi_exif_tag tag, size_t index);
/* A view of the bytes of them all. */
hbi_blob hbi_exif_bytes(const hbi_blob *exif, hbi_exif_tag tag);

/* Sets the first value, if there is one. */
void hbi_exif_set(const hbi_blob *exif, hbi_exif_tag tag, double value);
void hbi_exif_remove(const hbi_blob *exif, hbi_exif_tag tag);
/* Cuts the link to IFD1. */
void hbi_exif_unlink_preview(const hbi_blob *exif);

/* The furthest end of any directory or value, the preview's aside, that starts before `limit`. */
size_t hbi_exif_end_of_use(const hbi_blob *exif, size_t limit);

#endif
