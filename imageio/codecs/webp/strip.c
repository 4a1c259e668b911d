/* Strips an opaque WebP down to its one chunk of pixels. */
#include "codecs/webp/webp.h"

#include <endian.h>
#include <string.h>
#include <webp/demux.h>

enum { SIZE_AT = 4, FORM_AT = 8, HEADER_SIZE = 12 };

size_t hbi_webp_strip(hbi_blob file) {
    WebPDemuxer *demuxer = WebPDemux(&(WebPData){file.bytes, file.size});
    WebPIterator frame = {0};
    bool is_plain = demuxer && WebPDemuxGetFrame(demuxer, 1, &frame) &&
                    memcmp(frame.fragment.bytes, "VP8", strlen("VP8")) == 0;
    WebPData chunk = frame.fragment;
    WebPDemuxReleaseIterator(&frame);
    WebPDemuxDelete(demuxer);
    if (!is_plain)
        return 0;
    memmove(file.bytes + HEADER_SIZE, chunk.bytes, chunk.size);
    uint32_t size = htole32(HEADER_SIZE - FORM_AT + chunk.size);
    memcpy(file.bytes + SIZE_AT, &size, sizeof size);
    return HEADER_SIZE + chunk.size;
}
