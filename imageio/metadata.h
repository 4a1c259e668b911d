/* What a file says about its picture, on its way from a decoder to an encoder. */
#ifndef IMAGEIO_METADATA_H
#define IMAGEIO_METADATA_H

#include "coding.h"

/* `bytes` is from malloc, or NULL. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} hbi_blob;

/* In pixels an inch, along the rows and down the columns; 0 if it is not known. */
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

/* What a PNG asks to be shown on. */
typedef struct {
    bool is_stated;
    uint16_t levels[3];
} hbi_background;

struct hbi_metadata {
    hbi_blob profile;
    hbi_blob exif; /* from its TIFF header on, without JPEG's "Exif" prefix */
    hbi_blob xmp;
    hbi_blob palette; /* RGB for each index of a mask */
    hbi_coding coding;

    hbi_resolution resolution;
    hbi_colour_chunk colour_chunks[HBI_COLOUR_CHUNK_COUNT];
    hbi_blob implied_profile; /* says what those chunks say, for the other formats */

    /* These are read only for an output that replaces its input. */
    hbi_blob photoshop; /* image resources, which hold IPTC */
    hbi_blob extras;    /* segments or chunks that are copied as they are */
    hbi_blob trailer;   /* what follows the end of the picture; known once that has been read */
    hbi_format format_of_extras;
    hbi_background background;
};

/* Replaces the blob with a copy of the bytes. */
bool hbi_blob_set(hbi_blob *blob, const void *bytes, size_t size, hbc_error *error);
bool hbi_blob_append(hbi_blob *blob, const void *bytes, size_t size, hbc_error *error);
void hbi_blob_clear(hbi_blob *blob);
/* A view of what follows the first `count` bytes, which may be nothing. */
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

bool hbi_has_colour_chunks(const hbi_metadata *metadata);
/* Drops the profile and the chunks on colour. */
void hbi_clear_colour(hbi_metadata *metadata);
void hbi_metadata_clear(hbi_metadata *metadata);
/* For an hbi_image, which must be released even if this fails. It gets NULL if there is nothing. */
bool hbi_metadata_copy(const hbi_metadata *metadata, hbi_metadata **copy, hbc_error *error);

#endif
