/* Walks the boxes of a file, and holds the two that describe its pictures. */
#include "codecs/heif/boxes.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { HEADER_SIZE = 8, LONG_HEADER_SIZE = 16 };

hbi_fields hbi_take_fields(hbi_fields *fields, uint64_t size) {
    if (!fields->next || size > fields->left) {
        *fields = (hbi_fields){fields->next, 0, true};
        return (hbi_fields){.is_overrun = true};
    }
    hbi_fields taken = {fields->next, size};
    fields->next += size;
    fields->left -= size;
    return taken;
}

uint64_t hbi_take_number(hbi_fields *fields, int size) {
    hbi_fields bytes = hbi_take_fields(fields, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.left; i++)
        number = number << 8 | bytes.next[i];
    return number;
}

int hbi_take_version(hbi_fields *fields) {
    return (int)(hbi_take_number(fields, 4) >> 24);
}

bool hbi_fields_equal(hbi_fields a, hbi_fields b) {
    return a.left == b.left && (a.left == 0 || memcmp(a.next, b.next, a.left) == 0);
}

bool hbi_fields_say(hbi_fields fields, const char *text) {
    return fields.left > strlen(text) && memcmp(fields.next, text, strlen(text) + 1) == 0;
}

/* Returns the size of the body, which is huge if the header makes no sense. `room` is what the box
 * may fill. */
static uint64_t take_header(hbi_fields *fields, uint64_t room, uint32_t *type) {
    enum { TO_THE_END, IS_LONG };
    uint64_t size = hbi_take_number(fields, 4), header = HEADER_SIZE;
    *type = hbi_take_number(fields, 4);
    if (size == IS_LONG) {
        size = hbi_take_number(fields, 8);
        header = LONG_HEADER_SIZE;
    } else if (size == TO_THE_END) {
        size = room;
    }
    return size < header || fields->is_overrun ? UINT64_MAX : size - header;
}

bool hbi_take_box(hbi_fields *boxes, hbi_heif_box *box) {
    if (boxes->left == 0)
        return false;
    uint32_t type;
    uint64_t size = take_header(boxes, boxes->left, &type);
    *box = (hbi_heif_box){type, hbi_take_fields(boxes, size)};
    return !boxes->is_overrun;
}

hbi_fields hbi_find_box(hbi_fields boxes, const char *path) {
    for (hbi_heif_box box; hbi_take_box(&boxes, &box);)
        if (hbi_is_type(box.type, path))
            return path[4] ? hbi_find_box(box.body, path + 5) : box.body;
    return (hbi_fields){0};
}

/* The file */

bool hbi_heif_fail(const hbi_heif_file *file, hbc_error *error, const char *cause) {
    return hbc_fail(error, HBC_ERROR_DATA, "bad %s: %s",
                    hbi_format_info_of(file->decoder->format)->name, cause);
}

/* There is room for a profile of the largest size, and for the list of a very large grid. */
static bool hold_body(hbi_heif_file *file, int64_t place, int64_t size, hbi_blob *body) {
    hbi_decoder *decoder = file->decoder;
    if (size > 2 * HBI_MAX_METADATA_SIZE)
        return hbi_heif_fail(file, decoder->error, "its headers are too large");
    if (!hbi_check_memory("reading its headers", size, decoder->options, decoder->error))
        return false;
    *body = (hbi_blob){malloc(MAX(size, 1)), size};
    if (!body->bytes)
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    return hbi_source_read_at(decoder->source, place, body->bytes, size, decoder->error) ==
               body->size ||
           hbc_fail(decoder->error, HBC_ERROR_DATA, HBI_TRUNCATED);
}

static bool visit_box(hbi_heif_file *file, uint32_t type, int64_t place, int64_t size) {
    if (hbi_is_type(type, "meta") && !file->meta.bytes)
        return hold_body(file, place, size, &file->meta);
    if (hbi_is_type(type, "moov") && !file->movie.bytes)
        return hold_body(file, place, size, &file->movie);
    file->has_other_boxes |= !hbi_is_type(type, "ftyp") && !hbi_is_type(type, "mdat") &&
                             !hbi_is_type(type, "free") && !hbi_is_type(type, "skip");
    return true;
}

/* Whatever does not parse ends the walk, since bytes after a picture are ignored. */
static bool walk_file(hbi_heif_file *file) {
    enum { MOST_BOXES = 4096 };
    hbi_decoder *decoder = file->decoder;
    int64_t place = 0;
    for (int count = 0; place < file->size && count < MOST_BOXES; count++) {
        uint8_t bytes[LONG_HEADER_SIZE];
        hbi_fields header = {
            bytes, hbi_source_read_at(decoder->source, place, bytes, sizeof bytes, decoder->error)};
        uint32_t type;
        uint64_t size = take_header(&header, file->size - place, &type);
        int64_t start = place + (header.next - bytes);
        if (size > (uint64_t)(file->size - start)) {
            file->is_cut_short = !file->meta.bytes || hbi_is_type(type, "mdat");
            break;
        }
        if (!visit_box(file, type, start, (int64_t)size))
            return false;
        place = start + (int64_t)size;
    }
    file->has_other_boxes |= place < file->size;
    return true;
}

bool hbi_heif_open(hbi_heif_file *file, hbi_decoder *decoder) {
    *file = (hbi_heif_file){decoder, hbi_source_size(decoder->source, decoder->error)};
    if (file->size < 0 || !walk_file(file) || !hbi_heif_read_items(file) ||
        (!file->primary && !hbi_heif_read_tracks(file)))
        return false;
    if (file->primary)
        return true;
    return file->is_cut_short ? hbc_fail(decoder->error, HBC_ERROR_DATA, HBI_TRUNCATED)
                              : hbi_heif_fail(file, decoder->error, "it holds no picture");
}

void hbi_heif_close(hbi_heif_file *file) {
    hbi_blob_clear(&file->meta);
    hbi_blob_clear(&file->movie);
    free(file->items);
    free(file->properties);
}
