#include "signal/signals.h"

#include <string.h>
#include <sys/param.h>

/* RF64 has its lengths in a first chunk, ds64: of the file, of the samples, and in frames. A count
 * of further lengths ends it. */
enum { FILE_HEADER_SIZE = 12, DS64_SIZE = 28, LONG_SIZE = 8, SHORT_SIZE = 4 };

static uint64_t number_at(const uint8_t *bytes, int size, bool is_big_endian) {
    uint64_t number = 0;
    for (int i = 0; i < size; i++)
        number = number << 8 | bytes[is_big_endian ? i : size - 1 - i];
    return number;
}

static bool read_at(FILE *stream, int64_t place, void *bytes, size_t count) {
    return fseeko(stream, place, SEEK_SET) == 0 && fread(bytes, 1, count, stream) == count;
}

static bool is_named(const hbi_chunk *chunk, const char *id) {
    return strcmp(chunk->id, id) == 0;
}

bool hbi_parse_chunk(const uint8_t *header, const hbi_wav_layout *layout, int64_t place,
                     hbi_chunk *chunk) {
    uint64_t size = number_at(header + HBI_CHUNK_ID_SIZE, SHORT_SIZE, layout->is_big_endian);
    *chunk = (hbi_chunk){.start = place, .end = place + HBI_CHUNK_HEADER_SIZE + (int64_t)size};
    memcpy(chunk->id, header, HBI_CHUNK_ID_SIZE);
    for (int i = 0; i < HBI_CHUNK_ID_SIZE; i++)
        if (header[i] < ' ' || header[i] > '~')
            return false;
    return true;
}

bool hbi_read_chunk(FILE *stream, const hbi_wav_layout *layout, int64_t place, hbi_chunk *chunk) {
    uint8_t header[HBI_CHUNK_HEADER_SIZE];
    return read_at(stream, place, header, sizeof header) &&
           hbi_parse_chunk(header, layout, place, chunk);
}

int64_t hbi_after_chunk(FILE *stream, const hbi_chunk *chunk) {
    uint8_t next = 0;
    bool is_padded = (chunk->end - chunk->start) % 2 && read_at(stream, chunk->end, &next, 1) &&
                     (next <= ' ' || next > '~');
    return chunk->end + is_padded;
}

/* Moves on among the chunks up to the samples, where any bytes will do for a name. */
static bool next_leading_chunk(FILE *stream, const hbi_wav_layout *layout, hbi_chunk *chunk) {
    int64_t place = chunk->end + (chunk->end - chunk->start) % 2;
    uint8_t header[HBI_CHUNK_HEADER_SIZE];
    if (!read_at(stream, place, header, sizeof header))
        return false;
    hbi_parse_chunk(header, layout, place, chunk);
    return true;
}

static hbi_chunk before_first_chunk(void) {
    return (hbi_chunk){.end = FILE_HEADER_SIZE};
}

/* A length that no file could have is as good as unknown. */
static int64_t long_length(const uint8_t *bytes) {
    uint64_t length = number_at(bytes, LONG_SIZE, false);
    return length > INT64_MAX / 2 ? UINT32_MAX : (int64_t)length;
}

bool hbi_wav_read_layout(FILE *stream, hbi_wav_layout *layout) {
    uint8_t header[HBI_CHUNK_HEADER_SIZE], lengths[2 * LONG_SIZE];
    if (!read_at(stream, 0, header, sizeof header))
        return false;
    *layout = (hbi_wav_layout){.is_big_endian = memcmp(header, "RIFX", HBI_CHUNK_ID_SIZE) == 0,
                               .file_size = hbi_stream_size(stream)};
    hbi_chunk whole, chunk = before_first_chunk();
    hbi_parse_chunk(header, layout, 0, &whole);
    while (!is_named(&chunk, "data")) {
        if (!next_leading_chunk(stream, layout, &chunk))
            return false;
        if (is_named(&whole, "RF64") && is_named(&chunk, "ds64"))
            layout->is_rf64 = fread(lengths, sizeof lengths, 1, stream) == 1;
    }
    layout->data_start = chunk.start + HBI_CHUNK_HEADER_SIZE;
    layout->stated_end = layout->is_rf64 ? HBI_CHUNK_HEADER_SIZE + long_length(lengths) : whole.end;
    layout->stated_size =
        layout->is_rf64 ? long_length(lengths + LONG_SIZE) : chunk.end - layout->data_start;
    return true;
}

/* Copying */

typedef struct {
    FILE *from, *to;
    const hbi_wav_layout *layout;
    bool is_rf64; /* the copy */
} copying;

static void put_number(const copying *copy, int64_t number, int size) {
    if (size == SHORT_SIZE)
        number = MIN(number, UINT32_MAX);
    for (int i = 0; i < size; i++)
        putc((uint8_t)(number >> 8 * (copy->layout->is_big_endian ? size - 1 - i : i)), copy->to);
}

static void put_header(const copying *copy, const char *id, int64_t size) {
    fputs(id, copy->to);
    put_number(copy, size, SHORT_SIZE);
}

static bool copy_bytes(const copying *copy, int64_t start, int64_t end) {
    uint8_t buffer[1 << 14];
    for (; start < end; start += sizeof buffer) {
        size_t count = MIN(end - start, (int64_t)sizeof buffer);
        if (!read_at(copy->from, start, buffer, count))
            return false;
        fwrite(buffer, 1, count, copy->to);
    }
    return true;
}

static int64_t frames_of(const hbi_wav_layout *layout) {
    return layout->data_size / layout->frame_size;
}

/* Peaks and checksums are of the old samples, and ds64 is written anew. */
static bool is_outdated(const hbi_chunk *chunk) {
    return is_named(chunk, "PEAK") || is_named(chunk, "levl") || is_named(chunk, "MD5 ") ||
           is_named(chunk, "ds64");
}

static bool copy_chunk(const copying *copy, const hbi_chunk *chunk) {
    int64_t contents = chunk->start + HBI_CHUNK_HEADER_SIZE;
    if (is_outdated(chunk))
        return true;
    bool copied = copy_bytes(copy, chunk->start, contents);
    if (is_named(chunk, "fact") && chunk->end - contents >= SHORT_SIZE) {
        put_number(copy, frames_of(copy->layout), SHORT_SIZE);
        contents += SHORT_SIZE;
    }
    copied = copied && copy_bytes(copy, contents, chunk->end);
    if ((chunk->end - chunk->start) % 2)
        putc(0, copy->to);
    return copied;
}

static bool copy_leading_chunks(const copying *copy) {
    hbi_chunk chunk = before_first_chunk();
    while (next_leading_chunk(copy->from, copy->layout, &chunk)) {
        if (is_named(&chunk, "data"))
            return true;
        if (!copy_chunk(copy, &chunk))
            break;
    }
    return false;
}

/* Moves `place` to the first byte that is in no whole chunk. */
static bool copy_trailing_chunks(const copying *copy, int64_t *place) {
    hbi_chunk chunk;
    while (hbi_read_chunk(copy->from, copy->layout, *place, &chunk) &&
           chunk.end <= copy->layout->file_size) {
        if (!copy_chunk(copy, &chunk))
            return false;
        *place = hbi_after_chunk(copy->from, &chunk);
    }
    return true;
}

static void put_file_header(const copying *copy, int64_t end) {
    int64_t size = end - HBI_CHUNK_HEADER_SIZE;
    if (copy->is_rf64)
        put_header(copy, "RF64", UINT32_MAX);
    else
        put_header(copy, copy->layout->is_big_endian ? "RIFX" : "RIFF", size);
    fputs("WAVE", copy->to);
    if (!copy->is_rf64)
        return;
    put_header(copy, "ds64", DS64_SIZE);
    put_number(copy, size, LONG_SIZE);
    put_number(copy, copy->layout->data_size, LONG_SIZE);
    put_number(copy, frames_of(copy->layout), LONG_SIZE);
    put_number(copy, 0, SHORT_SIZE);
}

bool hbi_wav_copy_chunks(FILE *from, const hbi_wav_layout *layout, FILE *to, hbi_wav_layout *made) {
    bool is_large = layout->file_size > UINT32_MAX && !layout->is_big_endian;
    copying copy = {from, to, layout, layout->is_rf64 || is_large};
    put_file_header(&copy, HBI_CHUNK_HEADER_SIZE);
    if (!copy_leading_chunks(&copy))
        return false;
    put_header(&copy, "data", copy.is_rf64 ? UINT32_MAX : layout->data_size);
    *made = *layout;
    made->data_start = ftello(to);
    fseeko(to, layout->data_size, SEEK_CUR);
    if (layout->data_size % 2)
        putc(0, to);
    int64_t rest = layout->tail_start;
    if (!copy_trailing_chunks(&copy, &rest))
        return false;
    int64_t end = ftello(to);
    if (!copy_bytes(&copy, rest, layout->file_size)) /* such as an ID3 tag that a player added */
        return false;
    fseeko(to, 0, SEEK_SET);
    put_file_header(&copy, end);
    return true;
}
