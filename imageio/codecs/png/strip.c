/* Strips a PNG of 8-bit RGB down to the chunks that its pixels need. */
#include "codecs/png/png_codec.h"

#include <string.h>

enum { SIGNATURE_SIZE = 8, FIELD_SIZE = 4, FRAMING = 3 * FIELD_SIZE, DEPTH_AT = 24, TYPE_AT };

static bool is_named(const uint8_t *chunk, const char *name) {
    return memcmp(chunk + FIELD_SIZE, name, FIELD_SIZE) == 0;
}

size_t hbi_png_strip(hbi_blob file) {
    if (file.size <= TYPE_AT || file.bytes[DEPTH_AT] != 8 ||
        file.bytes[TYPE_AT] != PNG_COLOR_TYPE_RGB)
        return 0;
    size_t kept = SIGNATURE_SIZE;
    bool has_pixels = false, is_past_pixels = false; /* they are the first run of IDAT chunks */
    for (hbi_blob rest = hbi_blob_after(file, kept); rest.size >= FRAMING;) {
        size_t size = FRAMING + (size_t)hbi_big_endian(rest.bytes, FIELD_SIZE);
        if (size > rest.size)
            return 0;
        bool is_last = is_named(rest.bytes, "IEND"), is_data = is_named(rest.bytes, "IDAT");
        is_past_pixels = is_past_pixels || (has_pixels && !is_data);
        has_pixels = has_pixels || is_data;
        if (is_last || is_named(rest.bytes, "IHDR") || (is_data && !is_past_pixels)) {
            memmove(file.bytes + kept, rest.bytes, size);
            kept += size;
        }
        if (is_last)
            return size == FRAMING ? kept : 0;
        rest = hbi_blob_after(rest, size);
    }
    return 0;
}
