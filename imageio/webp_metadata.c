#include "webp_metadata.h"

#include "in_place.h"
#include "metadata_rules.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

enum { FILE_HEADER_SIZE = 12, NAME_SIZE = 4, CHUNK_HEADER_SIZE = 8 };

void hbi_webp_find_losses(hbi_decoder *decoder, hbi_blob file) {
    static const char for_pixels[] = "VP8X,VP8 ,VP8L,ALPH,ANIM,ANMF";
    const hbi_metadata *metadata = &decoder->metadata;
    int unexplained =
        -((metadata->profile.size > 0) + (metadata->exif.size > 0) + (metadata->xmp.size > 0));
    hbi_blob rest = hbi_blob_after(file, FILE_HEADER_SIZE);
    while (rest.size >= CHUNK_HEADER_SIZE) {
        uint32_t stored;
        memcpy(&stored, rest.bytes + NAME_SIZE, sizeof stored);
        size_t size = le32toh(stored);
        unexplained += size > 0 && !memmem(for_pixels, strlen(for_pixels), rest.bytes, NAME_SIZE);
        rest = hbi_blob_after(rest, CHUNK_HEADER_SIZE + roundup(size, 2));
    }
    if (unexplained > 0)
        hbi_lose(decoder, "a chunk that is not standard");
}
