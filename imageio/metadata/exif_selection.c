/* Reads the wanted fields from the directories of EXIF or TIFF, and writes them as new EXIF in the
 * same byte order. exif.c describes the layout. BigTIFF's differs in having 8 bytes for each count
 * and offset.
 *
 * libexif does not serve here: it ignores whatever lies past the first 64 KiB, which is where a
 * TIFF usually has its directories. */
#include "metadata/selection.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { TIFF_VERSION = 42, BIG_TIFF_VERSION = 43, MOST_ENTRIES = 4096 };
enum { LONGEST_NUMBERS = 64, LONGEST_TEXT = UINT16_MAX, CHARSET_SIZE = 8 };
enum { LONG_TYPE = 4, FIRST_BIG_TYPE = 16 };

typedef struct {
    hbi_selection *selection;
    hbi_source *source;
    bool is_big_endian, has_failed;
    size_t offset_size;
} tiff_file;

typedef struct {
    unsigned tag, type;
    uint64_t count, place; /* of its values */
} entry;

typedef struct {
    uint64_t first, count; /* of its entries */
} directory;

typedef struct {
    unsigned type;
    hbi_blob values; /* empty unless it is kept */
} field;

/* Each directory but the first, in the order of their tags. */
static const struct {
    int parent, child;
    unsigned tag;
} links[] = {
    {HBI_IFD0, HBI_EXIF_IFD, HBI_TAG_EXIF_POINTER &UINT16_MAX},
    {HBI_IFD0, HBI_GPS_IFD, HBI_TAG_GPS_POINTER &UINT16_MAX},
    {HBI_EXIF_IFD, HBI_INTEROP_IFD, HBI_TAG_INTEROP_POINTER &UINT16_MAX},
};

/* Reading */

static bool mark_broken(const tiff_file *file) {
    file->selection->omissions |= HBI_OMITTED_BROKEN;
    return false;
}

static bool read_bytes(tiff_file *file, uint64_t place, void *bytes, size_t count) {
    hbc_error cause = {0};
    if (place <= INT64_MAX / 2 &&
        hbi_source_read_at(file->source, (int64_t)place, bytes, count, &cause) == count)
        return true;
    if (cause.status != HBC_OK) {
        file->has_failed = true;
        hbc_fail(file->selection->error, cause.status, "%s", cause.message);
    }
    return mark_broken(file);
}

static uint64_t integer_in(const tiff_file *file, const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[file->is_big_endian ? i : size - 1 - i];
    return number;
}

/* 0 past the end. */
static uint64_t read_integer(tiff_file *file, uint64_t place, size_t size) {
    uint8_t bytes[sizeof(uint64_t)];
    return read_bytes(file, place, bytes, size) ? integer_in(file, bytes, size) : 0;
}

static directory directory_at(tiff_file *file, uint64_t place) {
    size_t count_size = file->offset_size == 4 ? 2 : 8;
    if (place == 0)
        return (directory){0};
    uint64_t count = read_integer(file, place, count_size);
    if (count <= MOST_ENTRIES)
        return (directory){place + count_size, count};
    mark_broken(file);
    return (directory){0};
}

static directory read_header(tiff_file *file, uint64_t place) {
    uint8_t header[4] = {0};
    read_bytes(file, 0, header, sizeof header);
    file->is_big_endian = header[0] == 'M';
    uint64_t version = integer_in(file, header + 2, 2);
    file->offset_size = version == BIG_TIFF_VERSION ? 8 : 4;
    if (version == TIFF_VERSION || version == BIG_TIFF_VERSION)
        return directory_at(file, place ? place
                                        : read_integer(file, file->offset_size, file->offset_size));
    mark_broken(file);
    return (directory){0};
}

/* Takes the first entry from `rest`. */
static bool next_entry(tiff_file *file, directory *rest, entry *found) {
    uint8_t bytes[4 + 2 * sizeof(uint64_t)];
    size_t width = file->offset_size, values_at = 4 + width;
    if (rest->count == 0 || !read_bytes(file, rest->first, bytes, values_at + width))
        return false;
    *found = (entry){integer_in(file, bytes, 2), integer_in(file, bytes + 2, 2),
                     MIN(integer_in(file, bytes + 4, width), UINT32_MAX), rest->first + values_at};
    if (found->count * hbi_exif_size_of_type(found->type) > width)
        found->place = integer_in(file, bytes + values_at, width);
    *rest = (directory){rest->first + values_at + width, rest->count - 1};
    return true;
}

static bool find_entry(tiff_file *file, directory rest, unsigned tag, entry *found) {
    while (next_entry(file, &rest, found))
        if (found->tag == tag)
            return true;
    return false;
}

static hbi_blob read_values(tiff_file *file, entry from, size_t limit) {
    hbi_blob values = {NULL, from.count * hbi_exif_size_of_type(from.type)};
    if (values.size > limit)
        file->selection->omissions |= HBI_OMITTED_LARGE;
    if (values.size == 0 || values.size > limit)
        return (hbi_blob){0};
    values.bytes = malloc(values.size);
    if (!values.bytes) {
        file->has_failed = true;
        hbc_fail(file->selection->error, HBC_ERROR_SYSTEM, "out of memory");
    }
    if (!values.bytes || !read_bytes(file, from.place, values.bytes, values.size))
        hbi_blob_clear(&values);
    return values;
}

/* Choosing. Whatever follows the end of a text is left out, since an editor that shortens one
 * leaves the rest of the old one there. These return how many bytes to keep. */

static size_t kept_of_text(hbi_blob text, hbi_selection *selection) {
    size_t length = text.size ? strnlen((const char *)text.bytes, text.size) : 0;
    return hbi_may_copy_text(selection, (hbi_blob){text.bytes, length}) ? MIN(length + 1, text.size)
                                                                        : 0;
}

/* Only its ASCII is looked at, which lies in one byte of each pair, whatever their order. */
static size_t kept_of_utf16(hbi_blob text, hbi_selection *selection) {
    enum { NOT_ASCII = 0x80 };
    uint8_t narrow[LONGEST_TEXT / 2];
    size_t length = 0;
    for (const uint8_t *at = text.bytes; length < text.size / 2 && (at[0] || at[1]); at += 2)
        narrow[length++] = at[0] && at[1] ? NOT_ASCII : MAX(at[0] | at[1], ' ');
    return hbi_may_copy_text(selection, (hbi_blob){narrow, length}) ? MIN(2 * length + 2, text.size)
                                                                    : 0;
}

/* Some phones leave out the name of the character set that should open it. */
static size_t kept_of_coded_text(hbi_blob values, hbi_selection *selection) {
    if (values.size <= CHARSET_SIZE || values.bytes[CHARSET_SIZE - 1] != 0)
        return kept_of_text(values, selection);
    bool is_utf16 = memcmp(values.bytes, "UNICODE", CHARSET_SIZE) == 0;
    hbi_blob text = hbi_blob_after(values, CHARSET_SIZE);
    size_t kept = (is_utf16 ? kept_of_utf16 : kept_of_text)(text, selection);
    return kept ? CHARSET_SIZE + kept : 0;
}

/* The photographer's notice may be followed by the editor's. */
static size_t kept_of_two_texts(hbi_blob values, hbi_selection *selection) {
    size_t first = kept_of_text(values, selection);
    size_t second = kept_of_text(hbi_blob_after(values, first), selection);
    return first > 0 && second > 1 ? first + second : first;
}

static field read_field(tiff_file *file, entry from, const hbi_exif_rule *rule) {
    static size_t (*const kept_of[])(hbi_blob, hbi_selection *) = {
        [HBI_TEXT] = kept_of_text,
        [HBI_TWO_TEXTS] = kept_of_two_texts,
        [HBI_UTF16_TEXT] = kept_of_utf16,
        [HBI_CODED_TEXT] = kept_of_coded_text,
    };
    bool is_text = rule->form != HBI_NUMBERS;
    if (is_text ? hbi_exif_size_of_type(from.type) != 1 : from.type >= FIRST_BIG_TYPE)
        return (field){0};
    field found = {from.type, read_values(file, from, is_text ? LONGEST_TEXT : LONGEST_NUMBERS)};
    if (is_text)
        found.values.size = kept_of[rule->form](found.values, file->selection);
    return found;
}

/* `fields` has one for each rule. Of two entries with one tag, the first counts. */
static void read_fields(tiff_file *file, directory whole, int which, field *fields) {
    entry found;
    for (directory rest = whole; next_entry(file, &rest, &found);) {
        for (size_t i = 0; i < HBI_EXIF_RULE_COUNT; i++) {
            const hbi_exif_rule *rule = &hbi_exif_rules[i];
            if (rule->directory == which && rule->tag == found.tag &&
                rule->kinds & file->selection->kinds && fields[i].type == 0)
                fields[i] = read_field(file, found, rule);
        }
    }
    for (size_t i = 0; i < HBC_COUNT(links); i++) {
        if (links[i].parent != which || !find_entry(file, whole, links[i].tag, &found))
            continue;
        uint64_t place = read_integer(file, found.place, hbi_exif_size_of_type(found.type));
        read_fields(file, directory_at(file, place), links[i].child, fields);
    }
}

/* Writing */

enum { HEADER_SIZE = 8, COUNT_SIZE = 2, ENTRY_SIZE = 12, VALUES_AT = 8, OFFSET_SIZE = 4 };

typedef struct {
    hbi_blob exif; /* its bytes are zeroed room for all of it, and its size is what is used */
    const field *fields;
} writer;

static bool is_kept_in(const writer *out, size_t rule, int which) {
    return hbi_exif_rules[rule].directory == which && out->fields[rule].values.size > 0;
}

static size_t count_entries(const writer *out, int which) {
    size_t count = 0;
    for (size_t i = 0; i < HBI_EXIF_RULE_COUNT; i++)
        count += is_kept_in(out, i, which);
    for (size_t i = 0; i < HBC_COUNT(links); i++)
        count += links[i].parent == which && count_entries(out, links[i].child) > 0;
    return count;
}

/* TIFF wants everything to start at an even offset. */
static size_t take_room(writer *out, size_t size) {
    size_t at = out->exif.size;
    out->exif.size += roundup(size, 2);
    return at;
}

static void write_entry(const writer *out, size_t at, entry given) {
    hbi_exif_put_integer(&out->exif, at, 2, given.tag);
    hbi_exif_put_integer(&out->exif, at + 2, 2, given.type);
    hbi_exif_put_integer(&out->exif, at + 4, 4, given.count);
    hbi_exif_put_integer(&out->exif, at + VALUES_AT, OFFSET_SIZE, given.place);
}

static void write_field(writer *out, size_t at, unsigned tag, field given) {
    size_t size = given.values.size, place = size > OFFSET_SIZE ? take_room(out, size) : 0;
    write_entry(out, at, (entry){tag, given.type, size / hbi_exif_size_of_type(given.type), place});
    memcpy(out->exif.bytes + (place ? place : at + VALUES_AT), given.values.bytes, size);
}

static int compare_big_endian_tags(const void *a, const void *b) {
    return memcmp(a, b, 2);
}

static int compare_little_endian_tags(const void *a, const void *b) {
    const uint8_t *first = a, *second = b;
    return first[1] != second[1] ? first[1] - second[1] : first[0] - second[0];
}

/* Returns its offset. */
static size_t write_directory(writer *out, int which) {
    size_t count = count_entries(out, which);
    size_t start = take_room(out, COUNT_SIZE + count * ENTRY_SIZE + OFFSET_SIZE);
    size_t at = start + COUNT_SIZE;
    hbi_exif_put_integer(&out->exif, start, COUNT_SIZE, count);
    for (size_t i = 0; i < HBI_EXIF_RULE_COUNT; i++) {
        if (!is_kept_in(out, i, which))
            continue;
        write_field(out, at, hbi_exif_rules[i].tag, out->fields[i]);
        at += ENTRY_SIZE;
    }
    for (size_t i = 0; i < HBC_COUNT(links); i++) {
        if (links[i].parent != which || count_entries(out, links[i].child) == 0)
            continue;
        size_t child = write_directory(out, links[i].child);
        write_entry(out, at, (entry){links[i].tag, LONG_TYPE, 1, child});
        at += ENTRY_SIZE;
    }
    qsort(out->exif.bytes + start + COUNT_SIZE, count, ENTRY_SIZE,
          out->exif.bytes[0] == 'M' ? compare_big_endian_tags : compare_little_endian_tags);
    return start;
}

static bool write_exif(const tiff_file *file, const field *fields, hbi_blob *exif) {
    writer out = {.fields = fields};
    if (count_entries(&out, HBI_IFD0) == 0)
        return true;
    size_t room = HEADER_SIZE + (1 + HBC_COUNT(links)) * (COUNT_SIZE + ENTRY_SIZE + OFFSET_SIZE);
    for (size_t i = 0; i < HBI_EXIF_RULE_COUNT; i++)
        room += ENTRY_SIZE + roundup(fields[i].values.size, 2);
    out.exif = (hbi_blob){calloc(1, room), HEADER_SIZE};
    if (!out.exif.bytes)
        return hbc_fail(file->selection->error, HBC_ERROR_SYSTEM, "out of memory");
    memset(out.exif.bytes, file->is_big_endian ? 'M' : 'I', 2);
    hbi_exif_put_integer(&out.exif, 2, 2, TIFF_VERSION);
    hbi_exif_put_integer(&out.exif, 4, OFFSET_SIZE, HEADER_SIZE);
    write_directory(&out, HBI_IFD0);
    *exif = out.exif;
    return true;
}

bool hbi_select_exif(hbi_selection *selection, hbi_source *source, uint64_t place, hbi_blob *exif) {
    tiff_file file = {selection, source};
    field fields[HBI_EXIF_RULE_COUNT] = {0};
    *exif = (hbi_blob){0};
    read_fields(&file, read_header(&file, place), HBI_IFD0, fields);
    bool done = !file.has_failed && write_exif(&file, fields, exif);
    for (size_t i = 0; i < HBI_EXIF_RULE_COUNT; i++)
        hbi_blob_clear(&fields[i].values);
    return done;
}

bool hbi_read_tiff_bytes(hbi_selection *selection, hbi_source *source, uint64_t place,
                         hbi_exif_tag tag, size_t limit, hbi_blob *bytes) {
    tiff_file file = {selection, source};
    entry found;
    *bytes = find_entry(&file, read_header(&file, place), tag, &found)
                 ? read_values(&file, found, limit)
                 : (hbi_blob){0};
    return !file.has_failed;
}
