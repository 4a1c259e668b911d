#include "codecs/jpeg/jpeg.h"
#include "codecs/jpeg/markers.h"

#include <string.h>

#define INDEX_PREFIX "MPF"

/* The Multi-Picture index has the structure of TIFF, and offsets count from its start. */
typedef struct {
    const uint8_t *bytes;
    size_t size;
    int64_t place;
} picture_index;

/* 0 if it lies outside. */
static size_t number_at(const picture_index *index, size_t at, size_t size) {
    size_t number = 0;
    for (size_t i = 0; i < size && at + size <= index->size; i++)
        number = number << 8 | index->bytes[at + (index->bytes[0] == 'M' ? i : size - 1 - i)];
    return number;
}

static void take_entries(const picture_index *index, size_t at, size_t size,
                         hbi_previews *previews) {
    enum { ENTRY_SIZE = 16, SIZE_AT = 4, OFFSET_AT = 8, LARGE_THUMBNAIL = 1 };
    for (size_t end = at + size; at < end && at < index->size; at += ENTRY_SIZE) {
        size_t type_class = number_at(index, at, 4) >> 16 & 0xff;
        if (type_class != LARGE_THUMBNAIL || previews->count == HBC_COUNT(previews->items))
            continue;
        previews->items[previews->count].start =
            index->place + (int64_t)number_at(index, at + OFFSET_AT, 4);
        previews->items[previews->count++].size = (int64_t)number_at(index, at + SIZE_AT, 4);
    }
}

static void read_index(const picture_index *index, hbi_previews *previews) {
    enum { DIRECTORY_AT = 4, FIELD_SIZE = 12, COUNT_AT = 4, VALUE_AT = 8, ENTRIES_TAG = 0xb002 };
    size_t directory = number_at(index, DIRECTORY_AT, 4);
    for (size_t i = 0; i < number_at(index, directory, 2); i++) {
        size_t field = directory + 2 + i * FIELD_SIZE;
        if (number_at(index, field, 2) == ENTRIES_TAG) {
            take_entries(index, number_at(index, field + VALUE_AT, 4),
                         number_at(index, field + COUNT_AT, 4), previews);
            return;
        }
    }
}

hbi_previews hbi_jpeg_find_previews(hbi_source *source) {
    enum { FIRST_SEGMENT_AT = 2, APP2 = 0xe2 };
    hbi_previews previews = {0};
    int64_t place = hbi_source_place(source);
    uint8_t header[4], body[UINT16_MAX];
    hbc_error end = {0};
    bool flowing = hbi_source_return(source, FIRST_SEGMENT_AT);
    while (flowing && hbi_source_read(source, header, sizeof header, &end) && header[0] == 0xff &&
           header[1] != START_OF_SCAN) {
        size_t size = (uint16_t)((header[2] << 8 | header[3]) - 2), skip = sizeof INDEX_PREFIX;
        int64_t start = hbi_source_place(source);
        flowing = hbi_source_read(source, body, size, &end);
        if (flowing && header[1] == APP2 && size > skip && memcmp(body, INDEX_PREFIX, skip) == 0) {
            read_index(&(picture_index){body + skip, size - skip, start + (int64_t)skip},
                       &previews);
            break;
        }
    }
    hbi_source_return(source, place);
    return previews;
}
