#include "codecs/png/png_codec.h"

#include <png.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

enum { FIELD_SIZE = 4, PIECE_SIZE = 4096 };

/* Both return Z_OK if they need more. */
static int inflate_piece(z_stream *stream) {
    uint8_t dropped[PIECE_SIZE];
    int status = Z_OK;
    while (status == Z_OK && stream->avail_in > 0) {
        stream->next_out = dropped;
        stream->avail_out = sizeof dropped;
        status = inflate(stream, Z_NO_FLUSH);
    }
    stream->next_out = NULL;
    return status;
}

static int inflate_chunks(z_stream *stream, hbi_source *source) {
    uint8_t header[2 * FIELD_SIZE], piece[PIECE_SIZE];
    hbc_error end = {0};
    int status = Z_OK;
    while (status == Z_OK && hbi_source_read(source, header, sizeof header, &end) &&
           memcmp(header + FIELD_SIZE, "IDAT", FIELD_SIZE) == 0) {
        for (size_t left = png_get_uint_32(header); left > 0 && status == Z_OK && !end.status;) {
            stream->next_in = piece;
            stream->avail_in = hbi_source_read_some(source, piece, MIN(left, sizeof piece), &end);
            left -= stream->avail_in;
            status = inflate_piece(stream);
        }
        hbi_source_read(source, piece, FIELD_SIZE, &end);
    }
    stream->next_in = NULL;
    return status;
}

hbi_png_verdict hbi_png_verify(hbi_source *source, int64_t start) {
    int64_t place = hbi_source_place(source);
    z_stream stream = {0};
    if (!hbi_source_return(source, start) || inflateInit(&stream) != Z_OK)
        return HBI_PNG_UNSOUND;
    int status = inflate_chunks(&stream, source);
    inflateEnd(&stream);
    hbi_source_return(source, place);
    if (status == Z_STREAM_END)
        return HBI_PNG_SOUND;
    return status == Z_OK ? HBI_PNG_CUT : HBI_PNG_UNSOUND;
}
