/* A resource has a signature, a number, a counted name, a size and the data. The name and the data
 * are padded to even lengths. */
#include "metadata/metadata.h"

#include <string.h>
#include <sys/param.h>

enum { NUMBER_AT = 4, NAME_AT = 6, SIZE_SIZE = 4 };

static size_t size_of_header(hbi_blob resources) {
    return NAME_AT + roundup(1 + resources.bytes[NAME_AT], 2) + SIZE_SIZE;
}

/* 0 if it is malformed. */
static size_t size_of_first(hbi_blob resources) {
    if (resources.size <= NAME_AT || memcmp(resources.bytes, "8BIM", NUMBER_AT) != 0)
        return 0;
    size_t header = size_of_header(resources);
    if (header > resources.size)
        return 0;
    size_t size = header + hbi_big_endian(resources.bytes + header - SIZE_SIZE, SIZE_SIZE);
    return size <= resources.size ? MIN(roundup(size, 2), resources.size) : 0;
}

bool hbi_find_resource(hbi_blob resources, hbi_resource wanted, hbi_blob *data) {
    *data = (hbi_blob){0};
    for (size_t size; (size = size_of_first(resources)) > 0;
         resources = hbi_blob_after(resources, size)) {
        if (hbi_big_endian(resources.bytes + NUMBER_AT, 2) == wanted) {
            uint8_t *start = resources.bytes + size_of_header(resources);
            *data = (hbi_blob){start, hbi_big_endian(start - SIZE_SIZE, SIZE_SIZE)};
            return true;
        }
    }
    return resources.size == 0 || resources.bytes[0] == 0; /* which is padding */
}

bool hbi_add_resource(hbi_blob *resources, hbi_resource number, hbi_blob data, hbc_error *error) {
    uint8_t header[NAME_AT + 2 + SIZE_SIZE] = {'8', 'B', 'I', 'M', number >> 8, number & UINT8_MAX};
    for (size_t i = 1; i <= SIZE_SIZE; i++)
        header[sizeof header - i] = data.size >> 8 * (i - 1);
    return hbi_blob_append(resources, header, sizeof header, error) &&
           hbi_blob_append(resources, data.bytes, data.size, error) &&
           hbi_blob_append(resources, "", data.size % 2, error);
}

void hbi_remove_resource(hbi_blob *resources, hbi_resource unwanted) {
    hbi_blob rest = *resources;
    resources->size = 0;
    while (rest.size > 0) {
        size_t size = size_of_first(rest);
        bool stays = size == 0 || hbi_big_endian(rest.bytes + NUMBER_AT, 2) != unwanted;
        size = size ? size : rest.size;
        if (stays) {
            memmove(resources->bytes + resources->size, rest.bytes, size);
            resources->size += size;
        }
        rest = hbi_blob_after(rest, size);
    }
}

void hbi_remove_resource_previews(hbi_blob *resources) {
    hbi_remove_resource(resources, HBI_RESOURCE_OLD_THUMBNAIL);
    hbi_remove_resource(resources, HBI_RESOURCE_THUMBNAIL);
    hbi_wipe_jpegs(*resources);
}
