/* Finds previews that are stored as bare pixels, which have no signature to be found by.
 *
 * EXIF's directories and their values are listed, and so are the directories of the maker's note
 * and its small values, which hold settings such as the lens. Any long stretch between those may be
 * a preview. In a copy, all such stretches are zeroed. Where the original is being replaced they
 * may be the only record of something else, so only those go that look like a picture. */
#include "metadata/metadata.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* This many bytes hold 32 x 32 pixels of grey, or 18 x 18 of colour. */
enum { MOST_HARMLESS = 1024 };
enum { COUNT_SIZE = 2, ENTRY_SIZE = 12, LINK_SIZE = 4, DIRECTORY_TYPE = 13 };

/* The maker's note. Most are a short header and a directory like EXIF's, in either byte order. */

typedef struct {
    hbi_blob exif;
    hbi_span whole;
    bool is_big_endian;
    size_t base; /* from which its offsets count */
} maker_note;

typedef struct {
    size_t type, size, offset;
} entry;

static size_t integer_at(const maker_note *note, size_t at, size_t size) {
    size_t number = 0;
    for (size_t i = 0; at + size <= note->exif.size && i < size; i++)
        number = number << 8 | note->exif.bytes[at + (note->is_big_endian ? i : size - 1 - i)];
    return number;
}

static entry entry_at(const maker_note *note, size_t at) {
    size_t type = integer_at(note, at + 2, 2);
    return (entry){type, hbi_exif_size_of_type(type) * integer_at(note, at + 4, 4),
                   integer_at(note, at + 8, 4)};
}

static size_t count_valid(const maker_note *note, hbi_span entries) {
    size_t valid = 0;
    for (size_t at = entries.start; at < entries.end; at += ENTRY_SIZE)
        valid += hbi_exif_size_of_type(entry_at(note, at).type) > 0;
    return valid;
}

/* Returns its entries, or none unless they look like a directory's. */
static hbi_span entries_at(const maker_note *note, size_t at) {
    enum { MOST_ENTRIES = 512 };
    size_t count = integer_at(note, at, COUNT_SIZE);
    hbi_span entries = {at + COUNT_SIZE, at + COUNT_SIZE + count * ENTRY_SIZE};
    bool fits = count <= MOST_ENTRIES && entries.end <= note->whole.end;
    return fits && 4 * count_valid(note, entries) > 3 * count ? entries : (hbi_span){0};
}

/* The longest directory counts, since part of a header can pass for a short one. */
static hbi_span find_entries(maker_note *note) {
    enum { LONGEST_HEADER = 32 };
    hbi_span best = {0};
    for (int is_big_endian = 0; is_big_endian <= 1; is_big_endian++) {
        maker_note tried = {note->exif, note->whole, is_big_endian};
        for (size_t header = 0; header <= LONGEST_HEADER; header += 2) {
            hbi_span entries = entries_at(&tried, note->whole.start + header);
            if (count_valid(&tried, entries) > count_valid(note, best)) {
                best = entries;
                *note = tried;
            }
        }
    }
    return best;
}

/* Offsets count from the start of the EXIF, of the note, or of a TIFF header before the directory.
 * The right one puts the first value close behind the directory. */
static bool find_base(maker_note *note, hbi_span entries) {
    enum { TIFF_HEADER_SIZE = 8, LONGEST_GAP = 64 };
    const size_t bases[] = {0, note->whole.start,
                            entries.start - MIN(entries.start, COUNT_SIZE + TIFF_HEADER_SIZE)};
    size_t least_gap = LONGEST_GAP + 1;
    for (size_t at = entries.start; at < entries.end; at += ENTRY_SIZE) {
        entry it = entry_at(note, at);
        for (size_t i = 0; i < HBC_COUNT(bases); i++) {
            size_t place = bases[i] + it.offset;
            if ((it.size > LINK_SIZE || it.type == DIRECTORY_TYPE) && place >= entries.end &&
                place - entries.end < least_gap) {
                least_gap = place - entries.end;
                note->base = bases[i];
            }
        }
    }
    return least_gap <= LONGEST_GAP;
}

/* Of a large value only the two ends are listed, so that it is judged on its own. */
static bool list_value(hbi_blob *spans, size_t start, size_t size, hbc_error *error) {
    size_t end = start + size;
    return size <= MOST_HARMLESS ? hbi_add_span(spans, (hbi_span){start, end}, error)
                                 : hbi_add_span(spans, (hbi_span){start, start}, error) &&
                                       hbi_add_span(spans, (hbi_span){end, end}, error);
}

static bool list_directory(const maker_note *note, hbi_span entries, bool is_top, hbi_blob *spans,
                           hbc_error *error) {
    bool done = entries.end == 0 ||
                hbi_add_span(spans, (hbi_span){entries.start - COUNT_SIZE, entries.end}, error);
    for (size_t at = entries.start; done && at < entries.end; at += ENTRY_SIZE) {
        entry it = entry_at(note, at);
        size_t place = note->base + it.offset;
        if (it.size > LINK_SIZE)
            done = list_value(spans, place, it.size, error);
        if (done && is_top && (it.type == DIRECTORY_TYPE || it.size > MOST_HARMLESS))
            done = list_directory(note, entries_at(note, place), false, spans, error);
    }
    return done;
}

static bool list_maker_note(const hbi_blob *exif, hbi_blob *spans, hbc_error *error) {
    hbi_blob bytes = hbi_exif_bytes(exif, HBI_TAG_MAKER_NOTE);
    if (bytes.size == 0)
        return true;
    size_t start = bytes.bytes - exif->bytes;
    maker_note note = {*exif, {start, start + bytes.size}};
    hbi_span entries = find_entries(&note);
    if (entries.end == 0)
        return list_value(spans, start, bytes.size, error);
    return hbi_add_span(spans, (hbi_span){start, entries.end}, error) &&
           (!find_base(&note, entries) || list_directory(&note, entries, true, spans, error));
}

/* Judging a stretch */

static size_t count_nonzero(hbi_blob data) {
    size_t count = 0;
    for (size_t i = 0; i < data.size; i++)
        count += data.bytes[i] != 0;
    return count;
}

typedef struct {
    const uint8_t *first;
    size_t count, step;
} samples;

/* Sums how much samples differ from those `distance` further on, at evenly spread places. */
static size_t difference_at(samples data, size_t distance) {
    enum { PLACES = 61, RUN = 12 };
    size_t sum = 0;
    for (size_t i = 0; i < PLACES; i++) {
        const uint8_t *at = data.first + (data.count - distance - RUN) * i / PLACES * data.step;
        for (int k = 0; k < RUN; k++, at += data.step)
            sum += abs(at[0] - at[distance * data.step]);
    }
    return sum;
}

/* In a picture, a pixel is more like the next one, and like the one below, than like those half a
 * row away. Tables of settings have no such second dimension. */
static bool has_rows(samples data) {
    enum { LARGEST_PIXEL = 4, LEAST_SIDE = 16, LONGEST_ROW = 4096 };
    size_t pixel = 1;
    for (size_t size = 2; size <= LARGEST_PIXEL; size++)
        pixel = difference_at(data, size) < difference_at(data, pixel) ? size : pixel;
    size_t beside = difference_at(data, pixel), longest = MIN(data.count / LEAST_SIDE, LONGEST_ROW);
    for (size_t row = LEAST_SIDE * pixel; row <= longest; row++) {
        size_t near = MAX(beside, difference_at(data, row));
        if (5 * near < 3 * difference_at(data, row / (2 * pixel) * pixel))
            return true;
    }
    return false;
}

/* Where a pixel has two bytes, as in RGB565 or 16-bit grey, only one of them may be smooth. */
static bool looks_like_picture(hbi_blob data) {
    return count_nonzero(data) >= data.size / 5 &&
           (has_rows((samples){data.bytes, data.size, 1}) ||
            has_rows((samples){data.bytes, data.size / 2, 2}) ||
            has_rows((samples){data.bytes + 1, data.size / 2, 2}));
}

static int compare_starts(const void *a, const void *b) {
    size_t first = ((const hbi_span *)a)->start, second = ((const hbi_span *)b)->start;
    return (first > second) - (first < second);
}

static void wipe_between(const hbi_blob *exif, hbi_span *spans, size_t count, bool is_only_copy) {
    qsort(spans, count, sizeof *spans, compare_starts);
    for (size_t i = 0, end = 0; i < count && end < exif->size; end = MAX(end, spans[i].end), i++) {
        hbi_blob stretch =
            hbi_blob_after((hbi_blob){exif->bytes, MIN(spans[i].start, exif->size)}, end);
        if (count_nonzero(stretch) > MOST_HARMLESS &&
            (!is_only_copy || looks_like_picture(stretch)))
            memset(stretch.bytes, 0, stretch.size);
    }
}

bool hbi_wipe_raw_previews(const hbi_blob *exif, bool is_only_copy, hbc_error *error) {
    if (exif->size <= MOST_HARMLESS)
        return true;
    hbi_blob spans = {0};
    bool done = hbi_exif_list_use(exif, &spans, error) && list_maker_note(exif, &spans, error) &&
                hbi_add_span(&spans, (hbi_span){exif->size, exif->size}, error);
    if (done)
        wipe_between(exif, (hbi_span *)spans.bytes, spans.size / sizeof(hbi_span), is_only_copy);
    hbi_blob_clear(&spans);
    return done;
}
