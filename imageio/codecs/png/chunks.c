#include "codecs/png/fast_path.h"

#include <libdeflate.h>
#include <png.h>
#include <string.h>
#include <sys/param.h>

enum { FIELD_SIZE = 4 };

static const uint8_t data_name[FIELD_SIZE] = {'I', 'D', 'A', 'T'};

static void begin_chunk(hbi_png_chunks *chunks, size_t size) {
    chunks->left = size;
    chunks->checksum = libdeflate_crc32(0, data_name, FIELD_SIZE);
}

hbi_png_chunks hbi_png_chunks_at(hbi_source *source, size_t size) {
    hbi_png_chunks chunks = {source};
    begin_chunk(&chunks, size);
    return chunks;
}

/* libpng may warn of a very long chunk. It has already seen the length of the first. */
static bool next_chunk(hbi_png_chunks *chunks) {
    struct {
        uint8_t checksum[FIELD_SIZE], size[FIELD_SIZE], name[FIELD_SIZE];
    } joint;
    if (!hbi_source_peek(chunks->source, chunks->ahead, (uint8_t *)&joint, sizeof joint) ||
        png_get_uint_32(joint.checksum) != chunks->checksum)
        return false;
    chunks->has_ended = memcmp(joint.name, data_name, FIELD_SIZE) != 0;
    chunks->ahead += chunks->has_ended ? FIELD_SIZE : sizeof joint;
    begin_chunk(chunks, chunks->has_ended ? 0 : png_get_uint_32(joint.size));
    return chunks->left <= PNG_USER_CHUNK_MALLOC_MAX;
}

bool hbi_png_chunks_read(hbi_png_chunks *chunks, uint8_t *bytes, size_t room, size_t *count) {
    for (*count = 0; *count < room && !chunks->has_ended;) {
        size_t size = MIN(chunks->left, room - *count);
        if (!hbi_source_peek(chunks->source, chunks->ahead, bytes + *count, size))
            return false;
        chunks->checksum = libdeflate_crc32(chunks->checksum, bytes + *count, size);
        chunks->ahead += size;
        chunks->left -= size;
        *count += size;
        if (chunks->left == 0 && !next_chunk(chunks))
            return false;
    }
    return true;
}
