/* Metadata, in whatever format of picture it comes: EXIF, XMP and Photoshop's resources. */
#ifndef IMAGEIO_METADATA_H
#define IMAGEIO_METADATA_H

#include "hbimage.h"

/* How an input was coded, for an output that is to lose no more than that did. */

typedef struct {
    int across, down; /* sampling factors */
    int table;        /* the number of its quantisation table */
    uint16_t steps[64];
} hbi_jpeg_component;

/* This is all zero unless the input is lossless WebP, or is to be replaced. */
typedef struct {
    hbi_format format;

    /* WebP */
    bool is_lossless;
    int quality; /* an estimate */

    /* JPEG */
    bool is_progressive;
    bool is_rgb; /* not YCbCr */
    int component_count;
    hbi_jpeg_component components[3];
} hbi_coding;

/* What a file says about its picture, on its way from a decoder to an encoder. */

/* `bytes` is from malloc, or NULL. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} hbi_blob;

/* The figures are pixels an inch, along the rows and down the columns, or 0 if they are not known.
 */
typedef struct {
    double x, y;
    bool is_ratio; /* the two give only the shape of a pixel */
} hbi_resolution;

/* PNG's chunks on colour, other than the profile. */
enum { HBI_CICP, HBI_MDCV, HBI_CLLI, HBI_SRGB, HBI_GAMA, HBI_CHRM, HBI_COLOUR_CHUNK_COUNT };

typedef struct {
    bool is_present;
    uint8_t body[32];
} hbi_colour_chunk;

/* The colour that a PNG asks to be shown on. */
typedef struct {
    bool is_stated;
    uint16_t levels[3];
} hbi_background;

/* PNG's text chunks on rights. */
enum { HBI_PNG_COPYRIGHT, HBI_PNG_AUTHOR, HBI_PNG_DISCLAIMER, HBI_PNG_RIGHTS_COUNT };

struct hbi_metadata {
    hbi_blob profile;
    hbi_blob exif; /* from its TIFF header on, without JPEG's "Exif" prefix */
    hbi_blob xmp;
    hbi_blob palette; /* RGB for each index of a mask */
    hbi_coding coding;

    hbi_resolution resolution;
    hbi_colour_chunk colour_chunks[HBI_COLOUR_CHUNK_COUNT];
    hbi_blob implied_profile; /* says what those chunks say, for the other formats */

    hbi_blob photoshop;     /* image resources, which hold IPTC */
    hbi_blob xmp_with_iptc; /* unless empty, the XMP for formats with no usual place for IPTC */
    hbi_blob png_rights[HBI_PNG_RIGHTS_COUNT]; /* in UTF-8, with a zero byte after each */

    /* These are read only for an output that replaces its input. */
    hbi_blob extras;  /* segments or chunks that are copied as they are */
    hbi_blob trailer; /* what follows the end of the picture; known once that has been read */
    hbi_format format_of_extras;
    hbi_background background;
};

/* Replaces the blob with a copy of the bytes. */
bool hbi_blob_set(hbi_blob *blob, const void *bytes, size_t size, hbc_error *error);
bool hbi_blob_append(hbi_blob *blob, const void *bytes, size_t size, hbc_error *error);
void hbi_blob_clear(hbi_blob *blob);
/* Returns a view of what follows the first `count` bytes, which may be nothing. */
hbi_blob hbi_blob_after(hbi_blob blob, size_t count);
bool hbi_blobs_equal(hbi_blob a, hbi_blob b);
/* An unsigned integer of up to 4 bytes. */
uint32_t hbi_big_endian(const uint8_t *bytes, size_t size);

typedef struct {
    char name[4]; /* of a PNG chunk; a JPEG marker's code is the first */
    hbi_blob body;
} hbi_extra;

bool hbi_add_extra(hbi_blob *extras, hbi_extra extra, hbc_error *error);
/* Gives a view of the first of `rest`, which is a view too, and moves that along. */
bool hbi_next_extra(hbi_blob *rest, hbi_extra *extra);

/* Drops the profile and the chunks on colour. */
void hbi_clear_colour(hbi_metadata *metadata);
void hbi_metadata_clear(hbi_metadata *metadata);
/* Copies metadata for an hbi_image, which must be released even if this fails. The copy is NULL if
 * there is nothing to copy. */
bool hbi_metadata_copy(const hbi_metadata *metadata, hbi_metadata **copy, hbc_error *error);

/* Reads and edits EXIF where it lies. No value ever moves, since makers' notes hold offsets that
 * only their makers understand. EXIF that is broken or empty just has no tags. */

/* The directories of tags. IFD1 describes the preview. The last two lie in Sony's maker note. */
enum {
    HBI_IFD0,
    HBI_EXIF_IFD,
    HBI_GPS_IFD,
    HBI_INTEROP_IFD,
    HBI_IFD1,
    HBI_SONY_IFD,
    HBI_MINOLTA_IFD
};

/* A tag's directory, and its number there. */
typedef enum {
    HBI_TAG_MODEL = HBI_IFD0 << 16 | 0x0110,
    HBI_TAG_ORIENTATION = HBI_IFD0 << 16 | 0x0112,
    HBI_TAG_X_RESOLUTION = HBI_IFD0 << 16 | 0x011a,
    HBI_TAG_Y_RESOLUTION = HBI_IFD0 << 16 | 0x011b,
    HBI_TAG_RESOLUTION_UNIT = HBI_IFD0 << 16 | 0x0128,
    HBI_TAG_TRANSFER_FUNCTION = HBI_IFD0 << 16 | 0x012d,
    HBI_TAG_SOFTWARE = HBI_IFD0 << 16 | 0x0131,
    HBI_TAG_WHITE_POINT = HBI_IFD0 << 16 | 0x013e,
    HBI_TAG_PRIMARIES = HBI_IFD0 << 16 | 0x013f,
    HBI_TAG_XMP = HBI_IFD0 << 16 | 0x02bc,
    HBI_TAG_IPTC = HBI_IFD0 << 16 | 0x83bb,
    HBI_TAG_RESOURCES = HBI_IFD0 << 16 | 0x8649,
    HBI_TAG_EXIF_POINTER = HBI_IFD0 << 16 | 0x8769,
    HBI_TAG_PROFILE = HBI_IFD0 << 16 | 0x8773,
    HBI_TAG_GPS_POINTER = HBI_IFD0 << 16 | 0x8825,
    HBI_TAG_MAKER_NOTE = HBI_EXIF_IFD << 16 | 0x927c,
    HBI_TAG_COLOUR_SPACE = HBI_EXIF_IFD << 16 | 0xa001,
    HBI_TAG_INTEROP_POINTER = HBI_EXIF_IFD << 16 | 0xa005,
    HBI_TAG_GAMMA = HBI_EXIF_IFD << 16 | 0xa500,
    HBI_TAG_INTEROP_INDEX = HBI_INTEROP_IFD << 16 | 0x0001,
    HBI_TAG_STRIP_OFFSETS = HBI_IFD1 << 16 | 0x0111,
    HBI_TAG_STRIP_SIZES = HBI_IFD1 << 16 | 0x0117,
    HBI_TAG_PREVIEW_OFFSET = HBI_IFD1 << 16 | 0x0201,
    HBI_TAG_PREVIEW_SIZE = HBI_IFD1 << 16 | 0x0202,
    HBI_TAG_SONY_METERING = HBI_SONY_IFD << 16 | 0x0020,
    HBI_TAG_SONY_NEW_METERING = HBI_SONY_IFD << 16 | 0x940e,
    HBI_TAG_MINOLTA_POINTER = HBI_SONY_IFD << 16 | 0xb028,
    HBI_TAG_MINOLTA_METERING = HBI_MINOLTA_IFD << 16 | 0x0020,
} hbi_exif_tag;

/* Returns the size of one value, or 0 for an unknown type. */
size_t hbi_exif_size_of_type(size_t type);
/* Returns how many values the tag has, which is 0 if it is missing. */
size_t hbi_exif_count(const hbi_blob *exif, hbi_exif_tag tag);
/* Returns one of the tag's values, which are unsigned, or 0 if it is missing. */
double hbi_exif_number(const hbi_blob *exif, hbi_exif_tag tag, size_t index);
/* Returns a view of the bytes of all its values. */
hbi_blob hbi_exif_bytes(const hbi_blob *exif, hbi_exif_tag tag);

/* Sets the first value, if there is one. */
void hbi_exif_set(const hbi_blob *exif, hbi_exif_tag tag, double value);
/* Writes up to 4 bytes, in the order that the header states. */
void hbi_exif_put_integer(const hbi_blob *exif, size_t offset, size_t size, size_t number);
void hbi_exif_remove(const hbi_blob *exif, hbi_exif_tag tag);
/* Gives it the three tags of the resolution, ready to be set. EXIF with no IFD0 starts afresh. */
bool hbi_exif_renew_resolution(hbi_blob *exif, hbc_error *error);
/* Cuts the link to IFD1. */
void hbi_exif_unlink_preview(const hbi_blob *exif);

/* Returns the furthest end of any directory or value, the preview's aside, that starts before
 * `limit`. */
size_t hbi_exif_end_of_use(const hbi_blob *exif, size_t limit);
/* Whether the maker's note is laid out as Sony's are, and its offsets still lead to its values.
 * They do not once an editor has moved it. */
bool hbi_exif_has_sound_sony_note(const hbi_blob *exif);

/* Removes properties from XMP, and leaves every other byte as it is. */

/* These are the topics that properties can have. They can be added together. */
enum {
    HBI_XMP_PREVIEW = 1,
    HBI_XMP_GAIN_MAP = 2,
    HBI_XMP_DEPTH_MAP = 4,
    HBI_XMP_VIDEO = 8,
    HBI_XMP_ATTACHMENT = 16, /* any other picture or file that comes with this one */
    HBI_XMP_PICTURES = 31,   /* all of those */
    HBI_XMP_EXTENSION = 32,  /* JPEG's extended XMP */
    HBI_XMP_COLOUR = 64,
    HBI_XMP_RESOLUTION = 128,
};

/* `found`, unless NULL, gets the topics that it had. Returns false, and changes nothing, if it
 * seems to have any but cannot be parsed. */
bool hbi_xmp_remove(hbi_blob *xmp, unsigned topics, unsigned *found);
/* The same for both forms of a picture's XMP. */
void hbi_remove_xmp_topics(hbi_metadata *metadata, unsigned topics);
/* Returns the topic of a property, or 0 if it has none of those. */
unsigned hbi_xmp_topic(const char *space, const char *name);

/* Photoshop's image resources, one of which is IPTC. */

typedef enum {
    HBI_RESOURCE_RESOLUTION = 0x03ed,
    HBI_RESOURCE_IPTC = 0x0404,
    HBI_RESOURCE_OLD_THUMBNAIL = 0x0409,
    HBI_RESOURCE_THUMBNAIL = 0x040c,
    HBI_RESOURCE_PROFILE = 0x040f,
} hbi_resource;

/* Gives a view of its data, which is empty if it is missing. Returns false if a malformed resource
 * ends the search. */
bool hbi_find_resource(hbi_blob resources, hbi_resource wanted, hbi_blob *data);
bool hbi_add_resource(hbi_blob *resources, hbi_resource number, hbi_blob data, hbc_error *error);
/* Whatever follows a malformed resource stays as it is. */
void hbi_remove_resource(hbi_blob *resources, hbi_resource unwanted);
/* Removes the thumbnails, and any JPEG within IPTC or another resource. */
void hbi_remove_resource_previews(hbi_blob *resources);

/* Finds and destroys the small copies of a picture that its metadata holds. They go on showing what
 * has been cropped or blurred away. */

/* Whether a JPEG, whole or cut short, lies anywhere among the bytes. */
bool hbi_holds_jpeg(hbi_blob data);
/* Zeroes every such JPEG, and returns where the first began, or else the size. */
size_t hbi_wipe_jpegs(hbi_blob data);

/* Removes the previews in the maker's note too. The EXIF may get shorter. Returns false if the
 * whole note had to go, because it is broken and has a preview somewhere. */
bool hbi_remove_exif_previews(hbi_blob *exif);
/* The step of that which zeroes what the camera's light meter saw. */
bool hbi_wipe_metering_grid(const hbi_blob *exif);

/* Resolution, which a file may state in its header, its EXIF, its XMP and its Photoshop resources.
 */

#define HBI_CENTIMETRES_AN_INCH 2.54
#define HBI_METRES_AN_INCH 0.0254

/* Takes pixels a unit, and units an inch, which is 0 for no unit. Square pixels of no stated size
 * give none. */
hbi_resolution hbi_resolution_from(double x, double y, double units_an_inch);
hbi_resolution hbi_exif_resolution(const hbi_blob *exif);

/* Makes all the metadata agree with it. */
void hbi_change_resolution(hbi_metadata *metadata, hbi_resolution resolution);
/* Makes a picture whose sides were multiplied by `factor` print at the same size as before.
 * `metadata` may be NULL. */
void hbi_scale_resolution(hbi_metadata *metadata, double factor);

/* Copies the EXIF, and makes the copy state the resolution, for a format with no other place for
 * it. The caller clears `exif`, even if this fails. */
bool hbi_exif_with_resolution(const hbi_metadata *metadata, hbi_blob *exif, hbc_error *error);

#endif
