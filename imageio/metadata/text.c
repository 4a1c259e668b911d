/* The free text in metadata: captions, keywords, comments and names. Geotagging programs, drones
 * and camera apps write coordinates into these, and some hide whole files there. */
#include "metadata/selection.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A hash has up to 64 digits, and the smallest EXIF with a position takes over 100 in base64. */
enum { SHORTEST_BASE64 = 80 };
/* Base64 may be broken into lines, which are longer than any word. */
enum { SHORTEST_LINE = 40 };
/* Four decimals of a degree are 11 metres, and few other numbers are written with so many. */
enum { LEAST_DECIMALS = 4, LONGEST_GAP = 16, LONGEST_UNIT = 4 };

typedef struct {
    size_t start, end;
    size_t decimals;
    bool may_be_degrees; /* it is under 1000 */
    bool is_under_one;
} number;

/* Unlike those of ctype.h, these do not depend on the locale. */
static bool is_digit(uint8_t c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(uint8_t c) {
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

static bool is_among(uint8_t c, const char *list) {
    return c != 0 && strchr(list, c);
}

/* 0 past the end. */
static uint8_t byte_at(hbi_blob text, size_t at) {
    return at < text.size ? text.bytes[at] : 0;
}

/* An escape is no sign of binary data, since Japanese text shifts character sets with it. */
static bool is_encoded_data(hbi_blob text) {
    size_t run = 0, line = 0;
    for (size_t i = 0; i < text.size && run < SHORTEST_BASE64; i++) {
        uint8_t c = text.bytes[i];
        if (c < ' ' && !is_among(c, "\t\r\n\x1b"))
            return true;
        if (is_letter(c) || is_digit(c) || is_among(c, "+/")) {
            run++;
            line++;
            continue;
        }
        if (!is_among(c, " \t\r\n") || (line > 0 && line < SHORTEST_LINE))
            run = 0;
        line = 0;
    }
    return run >= SHORTEST_BASE64;
}

static size_t end_of_digits(hbi_blob text, size_t at) {
    while (is_digit(byte_at(text, at)))
        at++;
    return at;
}

static bool find_number(hbi_blob text, size_t from, number *found) {
    while (from < text.size && !is_digit(text.bytes[from]))
        from++;
    size_t point = end_of_digits(text, from);
    size_t end = byte_at(text, point) == '.' ? end_of_digits(text, point + 1) : point;
    *found = (number){from, end, end > point ? end - point - 1 : 0, point - from <= 3,
                      point - from == 1 && text.bytes[from] == '0'};
    return from < text.size;
}

/* As in 48.8584, 2.2945. */
static bool are_pair(number first, number second) {
    return first.decimals >= LEAST_DECIMALS && second.decimals >= LEAST_DECIMALS &&
           first.may_be_degrees && second.may_be_degrees &&
           !(first.is_under_one && second.is_under_one) && second.start - first.end <= LONGEST_GAP;
}

/* As in the keyword geo:lat=48.8584. */
static bool has_label(hbi_blob text, number it) {
    static const char *const labels[] = {"lat", "lon", "lng", "latitude", "longitude"};
    size_t end = it.start;
    while (end > 0 && is_among(text.bytes[end - 1], " =:\"'>+-"))
        end--;
    for (size_t i = 0; it.decimals > 0 && i < HBC_COUNT(labels); i++) {
        size_t length = strlen(labels[i]);
        if (end >= length &&
            strncasecmp((const char *)text.bytes + end - length, labels[i], length) == 0)
            return true;
    }
    return false;
}

/* Returns the letter that stands alone after a measure, as in 30.2"N or 2°E, or else 0. */
static uint8_t letter_after(hbi_blob text, number it) {
    size_t at = it.end;
    bool is_measure = it.decimals > 0;
    for (; at < it.end + LONGEST_UNIT; at++) {
        uint8_t c = byte_at(text, at);
        if (c < 0x80 && !is_among(c, " '\""))
            break;
        is_measure = is_measure || c != ' ';
    }
    return is_measure && !is_letter(byte_at(text, at + 1)) ? byte_at(text, at) : 0;
}

static bool has_coordinates(hbi_blob text) {
    bool has_latitude = false;
    for (number last = {0}, it; find_number(text, last.end, &it); last = it) {
        uint8_t letter = letter_after(text, it);
        if (are_pair(last, it) || has_label(text, it) || (has_latitude && is_among(letter, "EW")))
            return true;
        has_latitude = has_latitude || is_among(letter, "NS");
    }
    return false;
}

bool hbi_may_copy_text(hbi_blob text, unsigned kinds) {
    return !is_encoded_data(text) && (kinds & HBI_KEEP_GPS || !has_coordinates(text));
}

/* `to` has room for the result, and gets its size. */
static bool convert(hbi_blob from, const char *charset, hbi_blob *to) {
    iconv_t converter = iconv_open("UTF-8", charset);
    if ((intptr_t)converter == -1)
        return false;
    char *in = (char *)from.bytes, *out = (char *)to->bytes;
    size_t room = to->size;
    bool done = iconv(converter, &in, &from.size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    if (done)
        to->size -= room;
    return done;
}

bool hbi_append_as_utf8(hbi_selection *selection, hbi_blob text, const char *charset,
                        hbi_blob *utf8) {
    enum { MOST_GROWTH = 3 };
    hbi_blob room = {malloc(MOST_GROWTH * text.size + 1), MOST_GROWTH * text.size};
    if (!room.bytes)
        return hbc_fail(selection->error, HBC_ERROR_SYSTEM, "out of memory");
    bool is_converted = convert(text, charset ? charset : "UTF-8", &room) ||
                        convert(text, "WINDOWS-1252", &room) || convert(text, "LATIN1", &room);
    selection->is_broken = selection->is_broken || !is_converted;
    room.bytes[room.size] = 0;
    bool done = !is_converted || hbi_blob_append(utf8, room.bytes, room.size + 1, selection->error);
    free(room.bytes);
    return done;
}
