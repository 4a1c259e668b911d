/* Reads a WebP file chunk by chunk, and rebuilds it in memory for libwebp.
 *
 * libwebp refuses a file whose stated size or padding is wrong, even if its picture is whole. So
 * the copy gets a true size, and keeps only the first frame and the metadata. What was odd or
 * missing is recorded for decoder.c to judge. */
#include "codecs/webp/webp.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { NAME_SIZE = 4, FORM_SIZE = 4 };

typedef struct {
    char name[NAME_SIZE];
    uint32_t size; /* little-endian */
} chunk_header;

typedef struct {
    hbi_decoder *decoder;
    hbi_webp_file *file;
    int64_t stated_end;
    int64_t end; /* of the last chunk, if the input goes on */
    bool has_ended;
    hbc_error cause;
} reader;

static bool is_named(const chunk_header *chunk, const char *name) {
    return memcmp(chunk->name, name, NAME_SIZE) == 0;
}

static bool is_frame(const chunk_header *chunk) {
    return is_named(chunk, "VP8 ") || is_named(chunk, "VP8L") || is_named(chunk, "ANMF");
}

static bool is_metadata(const chunk_header *chunk) {
    return is_named(chunk, "EXIF") || is_named(chunk, "XMP ") || is_named(chunk, "ICCP");
}

static bool has_name(const chunk_header *chunk) {
    for (int i = 0; i < NAME_SIZE; i++)
        if (chunk->name[i] < ' ' || chunk->name[i] > '~')
            return false;
    return true;
}

static bool append(reader *from, const void *bytes, size_t count) {
    hbi_webp_file *file = from->file;
    hbc_error *error = from->decoder->error;
    size_t size = file->size + count;
    if (!hbi_check_memory("the WebP file", (int64_t)size, from->decoder->options, error))
        return false;
    uint8_t *grown = realloc(file->bytes, size);
    if (!grown)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    memcpy(grown + file->size, bytes, count);
    file->bytes = grown;
    file->size = size;
    return true;
}

/* Appends up to `count` bytes of the input, or passes over them. It grows in steps, since a stated
 * size may be far more than there is. */
static bool read_body(reader *from, size_t count, bool keeps) {
    hbi_webp_file *file = from->file;
    hbi_source *source = from->decoder->source;
    while (count > 0 && (source->available > 0 || hbi_source_refill(source, &from->cause))) {
        size_t size = MIN(count, source->available);
        if (keeps && !append(from, source->next, size))
            return false;
        source->next += size;
        source->available -= size;
        count -= size;
    }
    from->has_ended = count > 0;
    file->missing = count;
    return true;
}

/* Writers that leave the padding out go straight on to EXIF or XMP. */
static bool read_padding(reader *from, bool keeps) {
    hbi_source *source = from->decoder->source;
    if (hbi_source_has_more(source) && *source->next != 'E' && *source->next != 'X')
        read_body(from, 1, false);
    else
        from->file->is_odd = true;
    return !keeps || append(from, "", 1);
}

static bool read_chunk(reader *from, const chunk_header *chunk) {
    hbi_webp_file *file = from->file;
    size_t size = le32toh(chunk->size), before = file->size;
    bool is_needed = file->frames == 0;
    /* In place, find_losses in decoder.c must see the unknown chunks too. */
    bool keeps = is_needed || is_metadata(chunk) ||
                 (from->decoder->options->replaces_input && !is_frame(chunk));
    file->frames += is_frame(chunk);
    if ((keeps && !append(from, chunk, sizeof *chunk)) || !read_body(from, size, keeps))
        return false;
    if (!from->has_ended)
        return size % 2 == 0 || read_padding(from, keeps);
    file->is_short = is_needed;
    from->file->is_odd = true;
    if (!is_needed)
        file->size = before;
    if (!is_needed && keeps)
        hbi_decoder_note(from->decoder, "its %.*s chunk is cut short, and is ignored",
                         is_named(chunk, "XMP ") ? NAME_SIZE - 1 : NAME_SIZE, chunk->name);
    return true;
}

/* Past the stated end, only what this file still lacks or may have is taken for a chunk of it. */
static bool next_chunk(reader *from, chunk_header *chunk) {
    hbi_source *source = from->decoder->source;
    hbi_webp_file *file = from->file;
    int64_t place = hbi_source_place(source);
    size_t got = hbi_source_read_some(source, (uint8_t *)chunk, sizeof *chunk, &from->cause);
    bool is_whole = got == sizeof *chunk, is_inside = place < from->stated_end;
    if (is_whole && (file->frames == 0 || is_metadata(chunk) || is_named(chunk, "ANMF") ||
                     (is_inside && has_name(chunk))))
        return true;
    from->end = place;
    from->file->is_odd = from->file->is_odd || place != from->stated_end;
    file->is_short = file->frames == 0;
    /* Junk in a file that is too short means that the frame has lost bytes, and run into the next
     * chunk. */
    if (is_inside && got >= NAME_SIZE && !has_name(chunk)) {
        read_body(from, MAX(from->stated_end - hbi_source_place(source), 0), false);
        file->is_short = file->is_short || from->has_ended;
    }
    return false;
}

bool hbi_webp_read_file(hbi_decoder *decoder, hbi_webp_file *file) {
    reader from = {decoder, file};
    chunk_header chunk;
    if (!read_body(&from, sizeof chunk + FORM_SIZE, true))
        return false;
    chunk_header *riff = (chunk_header *)file->bytes;
    from.stated_end = (int64_t)sizeof chunk + le32toh(riff->size);
    while (!from.has_ended && next_chunk(&from, &chunk))
        if (!read_chunk(&from, &chunk))
            return false;
    if (from.cause.status == HBC_ERROR_SYSTEM)
        return hbc_fail(decoder->error, from.cause.status, "%s", from.cause.message);
    if (from.end > 0 && from.end < hbi_source_place(decoder->source))
        hbi_source_return(decoder->source, from.end);
    size_t size = file->size + (file->is_short ? file->missing : 0);
    riff = (chunk_header *)file->bytes;
    riff->size = htole32(size + size % 2 - sizeof chunk);
    return true;
}
