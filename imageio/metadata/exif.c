/* EXIF is a TIFF file: a header, then directories. Each has a count, its entries, and a link to the
 * next. An entry has a tag, a type, a count, and the values or, if they need over 4 bytes, their
 * offset. */
#include "metadata/metadata.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { HEADER_SIZE = 8, COUNT_SIZE = 2, ENTRY_SIZE = 12, LINK_SIZE = 4, FRACTION_SIZE = 8 };

typedef struct {
    size_t first, end; /* of the entries that are whole; both are 0 if there is no directory */
} directory;

typedef struct {
    size_t at, count, size_of_one;
} values;

static size_t place_of_byte(const hbi_blob *exif, size_t rank, size_t size) {
    return exif->bytes[0] == 'M' ? size - 1 - rank : rank;
}

/* 0 past the end. */
static size_t integer_at(const hbi_blob *exif, size_t offset, size_t size) {
    size_t number = 0;
    for (size_t i = 0; offset + size <= exif->size && i < size; i++)
        number |= (size_t)exif->bytes[offset + place_of_byte(exif, i, size)] << 8 * i;
    return number;
}

void hbi_exif_put_integer(const hbi_blob *exif, size_t offset, size_t size, size_t number) {
    uint8_t bytes[sizeof(uint32_t)];
    for (size_t i = 0; i < size; i++)
        bytes[place_of_byte(exif, i, size)] = number >> 8 * i;
    memcpy(exif->bytes + offset, bytes, size);
}

static directory find_directory(const hbi_blob *exif, int which);

/* Only some models put a header before it. */
static size_t offset_of_sony_directory(const hbi_blob *exif) {
    enum { SONY_HEADER_SIZE = 12 };
    hbi_blob note = hbi_exif_bytes(exif, HBI_TAG_MAKER_NOTE);
    if (note.size < SONY_HEADER_SIZE)
        return 0;
    return note.bytes - exif->bytes + (memcmp(note.bytes, "SONY", 4) == 0 ? SONY_HEADER_SIZE : 0);
}

static size_t offset_of_directory(const hbi_blob *exif, int which) {
    static const hbi_exif_tag pointers[] = {[HBI_EXIF_IFD] = HBI_TAG_EXIF_POINTER,
                                            [HBI_GPS_IFD] = HBI_TAG_GPS_POINTER,
                                            [HBI_INTEROP_IFD] = HBI_TAG_INTEROP_POINTER,
                                            [HBI_MINOLTA_IFD] = HBI_TAG_MINOLTA_POINTER};
    if (which == HBI_IFD0)
        return integer_at(exif, 2, 2) == 42 ? integer_at(exif, 4, LINK_SIZE) : 0;
    if (which == HBI_SONY_IFD)
        return offset_of_sony_directory(exif);
    if (which != HBI_IFD1)
        return (size_t)hbi_exif_number(exif, pointers[which], 0);
    size_t link = find_directory(exif, HBI_IFD0).end;
    return link ? integer_at(exif, link, LINK_SIZE) : 0;
}

static directory find_directory(const hbi_blob *exif, int which) {
    size_t offset = offset_of_directory(exif, which), first = offset + COUNT_SIZE;
    if (offset < HEADER_SIZE || first > exif->size)
        return (directory){0};
    size_t count = MIN(integer_at(exif, offset, COUNT_SIZE), (exif->size - first) / ENTRY_SIZE);
    return (directory){first, first + count * ENTRY_SIZE};
}

/* 0 if there is none. */
static size_t find_entry(const hbi_blob *exif, hbi_exif_tag tag) {
    directory entries = find_directory(exif, (int)tag >> 16);
    for (size_t entry = entries.first; entry < entries.end; entry += ENTRY_SIZE)
        if (integer_at(exif, entry, 2) == (tag & UINT16_MAX))
            return entry;
    return 0;
}

size_t hbi_exif_size_of_type(size_t type) {
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
    /* BigTIFF adds three types of 8 bytes, and EXIF 3.0 adds UTF-8. */
    enum { FIRST_BIG = 16, LAST_BIG = 18, UTF8 = 129 };
    if (type >= FIRST_BIG && type <= LAST_BIG)
        return 8;
    return type < HBC_COUNT(sizes) ? sizes[type] : type == UTF8;
}

/* There are none unless they all lie within the EXIF. */
static values values_of(const hbi_blob *exif, size_t entry) {
    size_t size_of_one = entry ? hbi_exif_size_of_type(integer_at(exif, entry + 2, 2)) : 0;
    if (size_of_one == 0)
        return (values){0};
    values found = {entry + 8, integer_at(exif, entry + 4, 4), size_of_one};
    size_t size = found.count * found.size_of_one;
    if (size > 4)
        found.at = integer_at(exif, found.at, 4);
    return found.at >= HEADER_SIZE && found.at + size <= exif->size ? found : (values){0};
}

size_t hbi_exif_count(const hbi_blob *exif, hbi_exif_tag tag) {
    return values_of(exif, find_entry(exif, tag)).count;
}

double hbi_exif_number(const hbi_blob *exif, hbi_exif_tag tag, size_t index) {
    values found = values_of(exif, find_entry(exif, tag));
    if (index >= found.count)
        return 0;
    size_t at = found.at + index * found.size_of_one;
    if (found.size_of_one != FRACTION_SIZE)
        return (double)integer_at(exif, at, found.size_of_one);
    size_t denominator = integer_at(exif, at + 4, 4);
    return denominator ? (double)integer_at(exif, at, 4) / (double)denominator : 0;
}

hbi_blob hbi_exif_bytes(const hbi_blob *exif, hbi_exif_tag tag) {
    values found = values_of(exif, find_entry(exif, tag));
    return (hbi_blob){found.count ? exif->bytes + found.at : NULL, found.count * found.size_of_one};
}

void hbi_exif_set(const hbi_blob *exif, hbi_exif_tag tag, double value) {
    values found = values_of(exif, find_entry(exif, tag));
    if (found.count == 0)
        return;
    bool is_fraction = found.size_of_one == FRACTION_SIZE;
    int denominator = is_fraction && value != round(value) ? 1000 : 1;
    hbi_exif_put_integer(exif, found.at, MIN(found.size_of_one, 4),
                         (size_t)fmin(round(value * denominator), UINT32_MAX));
    if (is_fraction)
        hbi_exif_put_integer(exif, found.at + 4, 4, denominator);
}

void hbi_exif_remove(const hbi_blob *exif, hbi_exif_tag tag) {
    size_t entry = find_entry(exif, tag);
    if (!entry)
        return;
    directory entries = find_directory(exif, (int)tag >> 16);
    size_t end = MIN(entries.end + LINK_SIZE, exif->size);
    memmove(exif->bytes + entry, exif->bytes + entry + ENTRY_SIZE, end - entry - ENTRY_SIZE);
    memset(exif->bytes + end - ENTRY_SIZE, 0, ENTRY_SIZE);
    hbi_exif_put_integer(exif, entries.first - COUNT_SIZE, COUNT_SIZE,
                         (entries.end - entries.first) / ENTRY_SIZE - 1);
}

/* IFD0 must have room after it. Its entries stay in the order of their tags. */
static void insert_entry(const hbi_blob *exif, hbi_exif_tag tag, int type, size_t value) {
    directory entries = find_directory(exif, HBI_IFD0);
    size_t entry = entries.first;
    while (entry < entries.end && integer_at(exif, entry, 2) < tag)
        entry += ENTRY_SIZE;
    memmove(exif->bytes + entry + ENTRY_SIZE, exif->bytes + entry, entries.end - entry);
    hbi_exif_put_integer(exif, entry, 2, tag);
    hbi_exif_put_integer(exif, entry + 2, 2, type);
    hbi_exif_put_integer(exif, entry + 4, 4, 1);
    hbi_exif_put_integer(exif, entry + 8, 4, value);
    hbi_exif_put_integer(exif, entries.first - COUNT_SIZE, COUNT_SIZE,
                         (entries.end - entries.first) / ENTRY_SIZE + 1);
}

/* IFD0 can grow only at the end of the EXIF, so it moves there. The two fractions follow it. */
bool hbi_exif_renew_resolution(hbi_blob *exif, hbc_error *error) {
    enum { SHORT = 3, FRACTION = 5, ADDED = 3 };
    static const char no_tags[] = "MM\0*\0\0\0\x08\0\0";
    if (find_directory(exif, HBI_IFD0).first == 0 &&
        !hbi_blob_set(exif, no_tags, sizeof no_tags - 1, error))
        return false;
    hbi_exif_remove(exif, HBI_TAG_X_RESOLUTION);
    hbi_exif_remove(exif, HBI_TAG_Y_RESOLUTION);
    hbi_exif_remove(exif, HBI_TAG_RESOLUTION_UNIT);
    directory old = find_directory(exif, HBI_IFD0);
    size_t start = old.end == exif->size ? old.first - COUNT_SIZE : roundup(exif->size, 2);
    size_t kept = old.end - old.first;
    size_t fractions = start + COUNT_SIZE + kept + (size_t)ADDED * ENTRY_SIZE + LINK_SIZE;
    size_t size = fractions + 2 * (size_t)FRACTION_SIZE;
    uint8_t *grown = realloc(exif->bytes, size);
    if (!grown)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    memset(grown + exif->size, 0, size - exif->size);
    memmove(grown + start + COUNT_SIZE, grown + old.first, kept);
    *exif = (hbi_blob){grown, size};
    hbi_exif_put_integer(exif, HEADER_SIZE - LINK_SIZE, LINK_SIZE, start);
    hbi_exif_put_integer(exif, start, COUNT_SIZE, kept / ENTRY_SIZE);
    insert_entry(exif, HBI_TAG_X_RESOLUTION, FRACTION, fractions);
    insert_entry(exif, HBI_TAG_Y_RESOLUTION, FRACTION, fractions + FRACTION_SIZE);
    insert_entry(exif, HBI_TAG_RESOLUTION_UNIT, SHORT, 0);
    return true;
}

void hbi_exif_unlink_preview(const hbi_blob *exif) {
    size_t link = find_directory(exif, HBI_IFD0).end;
    if (link && link + LINK_SIZE <= exif->size)
        hbi_exif_put_integer(exif, link, LINK_SIZE, 0);
}

size_t hbi_exif_end_of_use(const hbi_blob *exif, size_t limit) {
    size_t end = HEADER_SIZE;
    for (int which = HBI_IFD0; which < HBI_IFD1; which++) {
        directory entries = find_directory(exif, which);
        if (entries.first < limit + COUNT_SIZE)
            end = MAX(end, entries.end + LINK_SIZE);
        for (size_t entry = entries.first; entry < entries.end; entry += ENTRY_SIZE) {
            values found = values_of(exif, entry);
            if (found.at < limit)
                end = MAX(end, found.at + found.count * found.size_of_one);
        }
    }
    return end;
}

bool hbi_exif_has_sound_sony_note(const hbi_blob *exif) {
    enum { SONY_PREVIEW_TAG = 0x2001 };
    directory entries = find_directory(exif, HBI_SONY_IFD);
    values note = values_of(exif, find_entry(exif, HBI_TAG_MAKER_NOTE));
    size_t end = note.at + note.count * note.size_of_one;
    bool has_long_value = false;
    for (size_t entry = entries.first; entry < entries.end; entry += ENTRY_SIZE) {
        size_t type = integer_at(exif, entry + 2, 2), at = integer_at(exif, entry + 8, 4);
        size_t size = hbi_exif_size_of_type(type) * integer_at(exif, entry + 4, 4);
        /* The JPEG preview follows the photo, far outside the note. */
        if (size <= 4 || integer_at(exif, entry, 2) == SONY_PREVIEW_TAG)
            continue;
        if (at < entries.end || at + size > end)
            return false;
        has_long_value = true;
    }
    return has_long_value;
}
