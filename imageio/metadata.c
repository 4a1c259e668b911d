#include "metadata.h"

#include <stdlib.h>
#include <string.h>

bool hbi_blob_set(hbi_blob *blob, const void *bytes, size_t size, hbc_error *error) {
    hbi_blob_clear(blob);
    if (size == 0)
        return true;
    blob->bytes = malloc(size);
    if (!blob->bytes)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    memcpy(blob->bytes, bytes, size);
    blob->size = size;
    return true;
}

void hbi_blob_clear(hbi_blob *blob) {
    free(blob->bytes);
    *blob = (hbi_blob){0};
}

void hbi_metadata_clear(hbi_metadata *metadata) {
    hbi_blob_clear(&metadata->profile);
    hbi_blob_clear(&metadata->exif);
    hbi_blob_clear(&metadata->xmp);
    hbi_blob_clear(&metadata->palette);
}

bool hbi_metadata_copy(const hbi_metadata *metadata, hbi_metadata **copy, hbc_error *error) {
    *copy = NULL;
    if (!metadata->profile.size && !metadata->exif.size && !metadata->xmp.size &&
        !metadata->palette.size && metadata->coding.format == HBI_FORMAT_UNKNOWN)
        return true;
    *copy = calloc(1, sizeof **copy);
    if (!*copy)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    (*copy)->coding = metadata->coding;
    return hbi_blob_set(&(*copy)->profile, metadata->profile.bytes, metadata->profile.size,
                        error) &&
           hbi_blob_set(&(*copy)->exif, metadata->exif.bytes, metadata->exif.size, error) &&
           hbi_blob_set(&(*copy)->xmp, metadata->xmp.bytes, metadata->xmp.size, error) &&
           hbi_blob_set(&(*copy)->palette, metadata->palette.bytes, metadata->palette.size, error);
}
