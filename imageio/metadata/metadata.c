#include "metadata/metadata.h"

#include <stdlib.h>
#include <string.h>

#define BLOBS_OF(metadata)                                                                         \
    {                                                                                              \
        &(metadata)->profile, &(metadata)->exif, &(metadata)->xmp, &(metadata)->palette,           \
            &(metadata)->implied_profile, &(metadata)->photoshop, &(metadata)->extras,             \
            &(metadata)->trailer, &(metadata)->xmp_with_iptc,                                      \
            &(metadata)->png_rights[HBI_PNG_COPYRIGHT], &(metadata)->png_rights[HBI_PNG_AUTHOR],   \
            &(metadata)->png_rights[HBI_PNG_DISCLAIMER]                                            \
    }

bool hbi_blob_set(hbi_blob *blob, const void *bytes, size_t size, hbc_error *error) {
    hbi_blob_clear(blob);
    return hbi_blob_append(blob, bytes, size, error);
}

bool hbi_blob_append(hbi_blob *blob, const void *bytes, size_t size, hbc_error *error) {
    if (size == 0)
        return true;
    uint8_t *grown = realloc(blob->bytes, blob->size + size);
    if (!grown)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    memcpy(grown + blob->size, bytes, size);
    *blob = (hbi_blob){grown, blob->size + size};
    return true;
}

void hbi_blob_clear(hbi_blob *blob) {
    free(blob->bytes);
    *blob = (hbi_blob){0};
}

hbi_blob hbi_blob_after(hbi_blob blob, size_t count) {
    return count < blob.size ? (hbi_blob){blob.bytes + count, blob.size - count}
                             : (hbi_blob){blob.bytes, 0};
}

bool hbi_blobs_equal(hbi_blob a, hbi_blob b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

uint32_t hbi_big_endian(const uint8_t *bytes, size_t size) {
    uint32_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

/* Each extra is stored as its struct, followed by its body. */
bool hbi_add_extra(hbi_blob *extras, hbi_extra extra, hbc_error *error) {
    return hbi_blob_append(extras, &extra, sizeof extra, error) &&
           hbi_blob_append(extras, extra.body.bytes, extra.body.size, error);
}

bool hbi_next_extra(hbi_blob *rest, hbi_extra *extra) {
    if (rest->size == 0)
        return false;
    memcpy(extra, rest->bytes, sizeof *extra);
    extra->body.bytes = rest->bytes + sizeof *extra;
    *rest = hbi_blob_after(*rest, sizeof *extra + extra->body.size);
    return true;
}

static bool has_colour_chunks(const hbi_metadata *metadata) {
    for (int i = 0; i < HBI_COLOUR_CHUNK_COUNT; i++)
        if (metadata->colour_chunks[i].is_present)
            return true;
    return false;
}

void hbi_clear_colour(hbi_metadata *metadata) {
    hbi_blob_clear(&metadata->profile);
    hbi_blob_clear(&metadata->implied_profile);
    memset(metadata->colour_chunks, 0, sizeof metadata->colour_chunks);
}

void hbi_metadata_clear(hbi_metadata *metadata) {
    hbi_blob *blobs[] = BLOBS_OF(metadata);
    for (size_t i = 0; i < HBC_COUNT(blobs); i++)
        hbi_blob_clear(blobs[i]);
}

static bool is_empty(const hbi_metadata *metadata) {
    const hbi_blob *blobs[] = BLOBS_OF(metadata);
    for (size_t i = 0; i < HBC_COUNT(blobs); i++)
        if (blobs[i]->size > 0)
            return false;
    return metadata->coding.format == HBI_FORMAT_UNKNOWN && metadata->resolution.x == 0 &&
           !metadata->background.is_stated && !has_colour_chunks(metadata);
}

bool hbi_metadata_copy(const hbi_metadata *metadata, hbi_metadata **copy, hbc_error *error) {
    *copy = NULL;
    if (is_empty(metadata))
        return true;
    *copy = malloc(sizeof **copy);
    if (!*copy)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    **copy = *metadata;
    hbi_blob *blobs[] = BLOBS_OF(*copy);
    bool done = true;
    for (size_t i = 0; i < HBC_COUNT(blobs); i++) {
        hbi_blob shared = *blobs[i];
        *blobs[i] = (hbi_blob){0};
        done = done && hbi_blob_set(blobs[i], shared.bytes, shared.size, error);
    }
    return done;
}
