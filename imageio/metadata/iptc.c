/* An IPTC record is a list of datasets. Each has a marker, the number of its part, its own number,
 * a size and the data. Part 1 is the envelope, and part 2 describes the picture. */
#include "metadata/selection.h"

#include <string.h>

enum { MARKER = 0x1c, HEADER_SIZE = 5, LONG_SIZE = 0x8000 };
enum { CHARSET = 1 << 8 | 90, VERSION = 2 << 8 | 0, DESCRIPTION_PART = 2 };

typedef struct {
    unsigned number; /* with that of its part in the high byte */
    hbi_blob data, whole;
} dataset;

typedef struct {
    uint8_t number;
    enum { PLAIN, RIGHTS, PLACE } topic;
    const char *prefix, *name; /* of its counterpart in XMP, if it has one */
    hbi_xmp_form form;
} rule;

/* The datasets of part 2 that may be copied. */
static const rule rules[] = {
    {4, PLAIN, "Iptc4xmpCore", "IntellectualGenre"},
    {5, PLAIN, "dc", "title", HBI_XMP_ALT},
    {7}, /* edit status */
    {10, PLAIN, "photoshop", "Urgency"},
    {12}, /* subject reference */
    {15, PLAIN, "photoshop", "Category"},
    {20, PLAIN, "photoshop", "SupplementalCategories", HBI_XMP_BAG},
    {22}, /* fixture identifier */
    {25, PLAIN, "dc", "subject", HBI_XMP_BAG},
    {26, PLACE}, /* content location code */
    {27, PLACE}, /* content location name */
    {30},        /* release date */
    {35},        /* release time */
    {37},        /* expiration date */
    {38},        /* expiration time */
    {40, PLAIN, "photoshop", "Instructions"},
    {55}, /* date created */
    {60}, /* time created */
    {62}, /* digital creation date */
    {63}, /* digital creation time */
    {65}, /* originating program */
    {70}, /* program version */
    {80, RIGHTS, "dc", "creator", HBI_XMP_SEQ},
    {85, PLAIN, "photoshop", "AuthorsPosition"},
    {90, PLACE, "photoshop", "City"},
    {92, PLACE, "Iptc4xmpCore", "Location"},
    {95, PLACE, "photoshop", "State"},
    {100, PLACE, "Iptc4xmpCore", "CountryCode"},
    {101, PLACE, "photoshop", "Country"},
    {103, PLAIN, "photoshop", "TransmissionReference"},
    {105, PLAIN, "photoshop", "Headline"},
    {110, RIGHTS, "photoshop", "Credit"},
    {115, PLAIN, "photoshop", "Source"},
    {116, RIGHTS, "dc", "rights", HBI_XMP_ALT},
    {118}, /* contact */
    {120, PLAIN, "dc", "description", HBI_XMP_ALT},
    {121}, /* local caption */
    {122, PLAIN, "photoshop", "CaptionWriter"},
    {135}, /* language */
};

/* Takes the first dataset from `rest`. A long size is preceded by the number of its bytes. */
static bool next_dataset(hbi_blob *rest, dataset *found) {
    if (rest->size < HEADER_SIZE || rest->bytes[0] != MARKER)
        return false;
    size_t header = HEADER_SIZE, size = hbi_big_endian(rest->bytes + 3, 2);
    if (size >= LONG_SIZE) {
        header += size - LONG_SIZE;
        if (header > rest->size || header > HEADER_SIZE + sizeof(uint32_t))
            return false;
        size = hbi_big_endian(rest->bytes + HEADER_SIZE, header - HEADER_SIZE);
    }
    if (size > rest->size - header)
        return false;
    *found = (dataset){hbi_big_endian(rest->bytes + 1, 2),
                       {rest->bytes + header, size},
                       {rest->bytes, header + size}};
    *rest = hbi_blob_after(*rest, header + size);
    return true;
}

static hbi_blob without_padding(hbi_blob data) {
    while (data.size > 0 && data.bytes[data.size - 1] == 0)
        data.size--;
    return data;
}

/* After one wrong size, nothing shows which bytes belong to which dataset. */
static bool is_well_formed(hbi_blob record) {
    for (dataset it; next_dataset(&record, &it);)
        continue;
    return without_padding(record).size == 0;
}

static dataset find_dataset(hbi_blob record, unsigned number) {
    for (dataset it; next_dataset(&record, &it);)
        if (it.number == number)
            return it;
    return (dataset){0};
}

/* The record names its character set by an escape sequence of ISO 2022. Returns NULL for UTF-8 and
 * Latin-1, which the text itself tells apart more truly. */
static const char *charset_named(hbi_blob escapes) {
    static const char *const upper_halves[] = {
        ['B'] = "ISO-8859-2",  ['C'] = "ISO-8859-3",  ['D'] = "ISO-8859-4", ['L'] = "ISO-8859-5",
        ['G'] = "ISO-8859-6",  ['F'] = "ISO-8859-7",  ['H'] = "ISO-8859-8", ['M'] = "ISO-8859-9",
        ['Y'] = "ISO-8859-13", ['b'] = "ISO-8859-15",
    };
    for (const uint8_t *at = escapes.bytes; escapes.size >= 3; at++, escapes.size--)
        if (at[0] == '\x1b' && at[1] >= '-' && at[1] <= '/' && at[2] < HBC_COUNT(upper_halves))
            return upper_halves[at[2]];
    return NULL;
}

static bool is_wanted(const rule *it, unsigned kinds) {
    if (kinds & HBI_KEEP_IPTC)
        return it->topic != PLACE || kinds & HBI_KEEP_GPS;
    return it->topic == RIGHTS && kinds & HBI_KEEP_COPYRIGHT;
}

/* NULL unless it is to be copied. */
static const rule *rule_keeping(hbi_selection *selection, dataset it) {
    hbi_blob text = without_padding(it.data);
    for (const rule *row = rules; row < rules + HBC_COUNT(rules); row++)
        if (it.number == (DESCRIPTION_PART << 8 | row->number) && is_wanted(row, selection->kinds))
            return text.size > 0 && hbi_may_copy_text(selection, text) ? row : NULL;
    return NULL;
}

static bool copy_datasets(hbi_selection *selection, hbi_blob record, const char *charset,
                          hbi_blob *kept, hbi_xmp_additions *additions) {
    enum { MOST_DATASETS = 4096 };
    bool done = true;
    size_t count = 0;
    for (dataset it; done && next_dataset(&record, &it);) {
        const rule *row = rule_keeping(selection, it);
        if (!row)
            continue;
        if (++count > MOST_DATASETS) {
            selection->omissions |= HBI_OMITTED_LARGE;
            break;
        }
        done = hbi_blob_append(kept, it.whole.bytes, it.whole.size, selection->error) &&
               (!row->name ||
                hbi_append_as_utf8(selection, without_padding(it.data), charset,
                                   hbi_xmp_add(additions, row->prefix, row->name, row->form)));
    }
    return done;
}

bool hbi_select_iptc(hbi_selection *selection, hbi_blob record, hbi_blob *resources,
                     hbi_xmp_additions *additions) {
    enum { LONGEST_CHARSET = 32 };
    static const uint8_t version[] = {MARKER, VERSION >> 8, VERSION & UINT8_MAX, 0, 2, 0, 4};
    *resources = (hbi_blob){0};
    if (!is_well_formed(record)) {
        selection->omissions |= HBI_OMITTED_BROKEN;
        return true;
    }
    dataset charset = find_dataset(record, CHARSET);
    if (charset.data.size > LONGEST_CHARSET ||
        !hbi_may_copy_text(&(hbi_selection){0}, charset.data))
        charset = (dataset){0};
    hbi_blob kept = {0};
    hbc_error *error = selection->error;
    bool done = hbi_blob_append(&kept, charset.whole.bytes, charset.whole.size, error) &&
                hbi_blob_append(&kept, version, sizeof version, error);
    size_t opening = kept.size;
    done = done &&
           copy_datasets(selection, record, charset_named(charset.data), &kept, additions) &&
           (kept.size == opening || hbi_add_resource(resources, HBI_RESOURCE_IPTC, kept, error));
    hbi_blob_clear(&kept);
    return done;
}
