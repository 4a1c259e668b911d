/* A recorder that is stopped short leaves an old length or 0 in its header, one that passes 4 GiB
 * lets the length wrap, and one that writes to a pipe leaves a placeholder. So the stated length is
 * believed only if the file ends there, or chunks, a tag or junk start there. Otherwise the samples
 * go on to the chunks and tags that end the file, or to its end. */
#include "signal/signals.h"

#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    ID3V1_SIZE = 128,
    ID3V2_HEADER_SIZE = 10,
    APE_FOOTER_SIZE = 32,
    LONGEST_SCRAP = 4096,    /* of padding, or of junk that is no text */
    LONGEST_TAIL = 16 << 20, /* of chunks that have to be searched for */
    MOST_CHUNKS = 256,       /* in such a tail */
    MOST_MISSING = 1 << 20,  /* what a writer's buffer may have held */
};

static bool has_text_at(FILE *stream, int64_t place, const char *text) {
    char found[HBI_CHUNK_ID_SIZE];
    size_t length = strlen(text);
    return fseeko(stream, place, SEEK_SET) == 0 && fread(found, 1, length, stream) == length &&
           memcmp(found, text, length) == 0;
}

/* Whether a tag that players add, or one of the usual chunks, starts there, whole or not. */
static bool is_familiar(FILE *stream, int64_t place) {
    static const char *const starts[] = {"LIST", "bext", "cue ", "iXML",  "smpl",  "JUNK", "id3 ",
                                         "ID3 ", "PEAK", "APET", "ID3\2", "ID3\3", "ID3\4"};
    for (size_t i = 0; i < HBC_COUNT(starts); i++)
        if (has_text_at(stream, place, starts[i]))
            return true;
    return false;
}

/* Returns the size of an APE tag that ends there, or 0. The size in its footer leaves out its
 * header. */
static int64_t ape_size(FILE *stream, int64_t end) {
    struct {
        char id[8];
        uint32_t version, size, item_count, flags;
    } footer;
    if (fseeko(stream, end - APE_FOOTER_SIZE, SEEK_SET) != 0 ||
        fread(&footer, sizeof footer, 1, stream) != 1 ||
        memcmp(footer.id, "APETAGEX", sizeof footer.id) != 0)
        return 0;
    bool has_header = le32toh(footer.flags) >> 31;
    return (int64_t)le32toh(footer.size) + (has_header ? APE_FOOTER_SIZE : 0);
}

/* Returns the size of an ID3v2 tag that starts with these bytes, or 0. Its size has seven bits in
 * each byte. */
static int64_t id3v2_size(const uint8_t *header) {
    if (memcmp(header, "ID3", 3) != 0)
        return 0;
    bool has_footer = header[5] & 0x10;
    return (header[6] << 21 | header[7] << 14 | header[8] << 7 | header[9]) +
           ID3V2_HEADER_SIZE * (1 + has_footer);
}

/* The file's size, less the tags that are found from its end, and have no chunk around them. */
static int64_t end_of_chunks(FILE *stream, const hbi_wav_layout *layout) {
    int64_t end = layout->file_size;
    if (end - ID3V1_SIZE >= layout->data_start && has_text_at(stream, end - ID3V1_SIZE, "TAG"))
        end -= ID3V1_SIZE;
    int64_t tag = end - ape_size(stream, end);
    return tag >= layout->data_start ? tag : end;
}

/* Samples may look like a chunk's header, but will hardly lead to that very byte. */
static bool chunks_lead_to(FILE *stream, const hbi_wav_layout *layout, int64_t place, int64_t end) {
    hbi_chunk chunk;
    for (int i = 0; i < MOST_CHUNKS && hbi_read_chunk(stream, layout, place, &chunk); i++) {
        place = hbi_after_chunk(stream, &chunk);
        if (chunk.end == end || place == end)
            return true;
    }
    return false;
}

static bool starts_tail(FILE *stream, const hbi_wav_layout *layout, int64_t place, int64_t end) {
    return place == end || place == layout->file_size || is_familiar(stream, place) ||
           chunks_lead_to(stream, layout, place, end) ||
           chunks_lead_to(stream, layout, place, layout->stated_end);
}

/* Either may be missing. Sound does not keep to the bytes of text for more than a few samples. */
static bool is_text_then_padding(FILE *stream, int64_t place, int64_t end) {
    if (fseeko(stream, place, SEEK_SET) != 0)
        return false;
    int64_t zeros = 0, beyond_ascii = 0;
    for (int64_t at = place; at < end; at++) {
        int byte = getc(stream);
        bool is_text = byte >= ' ' || (byte >= '\t' && byte <= '\r');
        if (byte == 0 ? ++zeros > LONGEST_SCRAP : zeros > 0 || !is_text)
            return false;
        beyond_ascii += byte > '~';
    }
    return beyond_ascii <= (end - place - zeros) / 4; /* 8-bit sound has half of its bytes there */
}

/* What a download, an editor or a file system added to a file whose header is right. */
static bool starts_junk(FILE *stream, const hbi_wav_layout *layout, int64_t place, int64_t end) {
    int64_t size = end - layout->data_start, odd_bytes = size % layout->frame_size;
    bool is_whole_frames = odd_bytes == 0 || (odd_bytes == 1 && size % 2 == 0);
    return layout->stated_size > 0 && place < end &&
           ((!is_whole_frames && end - place <= LONGEST_SCRAP) ||
            is_text_then_padding(stream, place, end));
}

/* Sets tail_start to the ID3v2 tag or the first of the chunks that lead to `end`, or else to `end`.
 */
static bool search_for_tail(const hbi_signal_file *file, hbi_wav_layout *layout, int64_t end) {
    int64_t first = MAX(layout->data_start, end - LONGEST_TAIL);
    size_t count = end - first;
    uint8_t *bytes = malloc(count + 1);
    if (!bytes)
        return hbc_fail(file->error, HBC_ERROR_SYSTEM, "out of memory");
    bool is_read =
        fseeko(file->stream, first, SEEK_SET) == 0 && fread(bytes, 1, count, file->stream) == count;
    layout->tail_start = end;
    for (int64_t place = first; is_read && place + HBI_CHUNK_HEADER_SIZE < end; place++) {
        hbi_chunk chunk;
        const uint8_t *header = bytes + (place - first);
        bool is_tag = place + ID3V2_HEADER_SIZE <= end && place + id3v2_size(header) == end;
        /* A sound that stops dead looks like an empty chunk. */
        if (is_tag || (hbi_parse_chunk(header, layout, place, &chunk) && chunk.end <= end &&
                       chunk.end > place + HBI_CHUNK_HEADER_SIZE &&
                       chunks_lead_to(file->stream, layout, place, end))) {
            layout->tail_start = place;
            break;
        }
    }
    free(bytes);
    return is_read || hbi_fail_transfer(file);
}

/* A program that writes to a pipe cannot go back, and leaves a size of about 2 or 4 GB. */
static bool is_placeholder(int64_t size) {
    return (size >= 0x7fff0000 && size <= 0x80000000) || (size >= 0xffff0000 && size <= UINT32_MAX);
}

/* A file that ends in chunks, or where its header says, has lost nothing. Some writers count their
 * header among the samples. */
static bool is_cut_far_short(const hbi_wav_layout *layout, int64_t end) {
    int64_t missing = layout->stated_size - layout->data_size;
    return layout->tail_start == end && layout->stated_end != end &&
           missing > MIN(MAX(layout->stated_size / 100, layout->data_start), MOST_MISSING);
}

/* Only where a frame is one byte could the padding before a chunk pass for one. */
static int64_t frames_before_tail(FILE *stream, const hbi_wav_layout *layout, int64_t end) {
    int64_t size = layout->tail_start - layout->data_start;
    bool is_padded = layout->frame_size == 1 && layout->tail_start < end && size > 0 &&
                     size % 2 == 0 && fseeko(stream, layout->tail_start - 1, SEEK_SET) == 0 &&
                     getc(stream) == 0;
    return (size - is_padded) / layout->frame_size;
}

static bool measure_anew(const hbi_signal_file *file, hbi_wav_layout *layout, int64_t end) {
    int64_t frames = frames_before_tail(file->stream, layout, end);
    int64_t stated_frames = layout->stated_size / layout->frame_size;
    layout->data_size = frames * layout->frame_size;
    if (is_placeholder(layout->stated_size) || frames == stated_frames)
        return true;
    if (is_cut_far_short(layout, end))
        return hbi_fail_truncated(file, layout->data_size, layout->stated_size);
    if (file->findings)
        file->findings->is_cut_short = frames < stated_frames;
    hbi_note(file->findings,
             "its header states %" PRId64 " samples a channel, but it holds %" PRId64
             ", which were all read",
             stated_frames, frames);
    return true;
}

bool hbi_wav_measure(const hbi_signal_file *file, hbi_wav_layout *layout) {
    FILE *stream = file->stream;
    if (layout->stated_end >= layout->data_start && has_text_at(stream, layout->stated_end, "RIFF"))
        return hbc_fail(file->error, HBC_ERROR_DATA,
                        "another WAV file follows this one; split them, or join them as sound");
    int64_t end = end_of_chunks(stream, layout);
    hbi_chunk samples = {.start = layout->data_start - HBI_CHUNK_HEADER_SIZE,
                         .end = layout->data_start + layout->stated_size};
    layout->data_size = layout->stated_size - layout->stated_size % layout->frame_size;
    for (int padding = (int)(layout->stated_size % 2); padding >= 0; padding--) {
        layout->tail_start = samples.end + padding;
        if (starts_tail(stream, layout, layout->tail_start, end))
            return true;
    }
    if (!search_for_tail(file, layout, end))
        return false;
    int64_t after_samples = hbi_after_chunk(stream, &samples);
    if (!starts_junk(stream, layout, after_samples, layout->tail_start))
        return measure_anew(file, layout, end);
    layout->tail_start = after_samples;
    hbi_note(file->findings, "what follows its samples is no sound, and was not filtered");
    return true;
}
