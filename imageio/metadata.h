/* What a file says about its picture, in a form that every format can hold. */
#ifndef IMAGEIO_METADATA_H
#define IMAGEIO_METADATA_H

#include "coding.h"

/* `bytes` is from malloc, or NULL. */
typedef struct {
    uint8_t *bytes;
    size_t size;
} hbi_blob;

struct hbi_metadata {
    hbi_blob profile;
    hbi_blob exif; /* from its TIFF header on, without JPEG's "Exif" prefix */
    hbi_blob xmp;
    hbi_blob palette; /* RGB for each index of a mask */
    hbi_coding coding;
};

/* Replaces the blob with a copy of the bytes. */
bool hbi_blob_set(hbi_blob *blob, const void *bytes, size_t size, hbc_error *error);
void hbi_blob_clear(hbi_blob *blob);
void hbi_metadata_clear(hbi_metadata *metadata);
/* For an hbi_image, which must be released even if this fails. It gets NULL if there is nothing. */
bool hbi_metadata_copy(const hbi_metadata *metadata, hbi_metadata **copy, hbc_error *error);

#endif
