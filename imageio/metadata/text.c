/* The free text in metadata: captions, keywords, comments and names. Geotagging programs, drones
 * and camera apps write coordinates into these, and some hide whole files there. */
#include "metadata/selection.h"

#include <ctype.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

/* A hash has up to 64 digits, and the smallest EXIF with a position takes over 100 in base64. */
enum { SHORTEST_BASE64 = 80 };
/* Base64 may be broken into lines, which are longer than any word. */
enum { SHORTEST_LINE = 40 };
/* Four decimals of a degree are 11 metres, and few other numbers are written with so many. */
enum { PRECISE_DECIMALS = 4 };
/* This many bytes may lie between a latitude and its longitude. */
enum { LONGEST_GAP = 16, LONGEST_GAP_WITH_MINUTES = 40 };

typedef struct {
    size_t start, end;
    size_t decimals;
    int whole; /* its part before the point, or 1000 if that is more */
} number;

/* Unlike those of ctype.h, these do not depend on the locale. */
static bool is_letter(uint8_t c) {
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

static bool is_among(uint8_t c, const char *list) {
    return c != 0 && strchr(list, c);
}

/* 0 outside the text. */
static uint8_t byte_at(hbi_blob text, size_t at) {
    return at < text.size ? text.bytes[at] : 0;
}

/* An escape is no sign of binary data, since Japanese text shifts character sets with it. The
 * slashes of an address are no part of a run. */
static bool is_encoded_data(hbi_blob text) {
    size_t run = 0, line = 0;
    bool has_url = text.size > 0 && memmem(text.bytes, text.size, "://", 3);
    for (size_t i = 0; i < text.size && run < SHORTEST_BASE64; i++) {
        uint8_t c = text.bytes[i];
        if (c < ' ' && !is_among(c, "\t\n\v\f\r\x1b"))
            return true;
        if (is_letter(c) || isdigit(c) || (!has_url && is_among(c, "+/"))) {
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
    while (isdigit(byte_at(text, at)))
        at++;
    return at;
}

/* A comma counts as a decimal point only before many digits, since it also parts numbers. */
static bool find_number(hbi_blob text, size_t from, number *found) {
    while (from < text.size && !isdigit(text.bytes[from]))
        from++;
    size_t point = end_of_digits(text, from), decimals = end_of_digits(text, point + 1) - point - 1;
    if (!is_among(byte_at(text, point), decimals >= PRECISE_DECIMALS ? ".," : "."))
        decimals = 0;
    *found = (number){from, decimals > 0 ? point + 1 + decimals : point, decimals};
    for (size_t at = from; at < point; at++)
        found->whole = MIN(10 * found->whole + text.bytes[at] - '0', 1000);
    return from < text.size;
}

/* As in 48.8584, 2.2945. Two small numbers are likelier to be rates, scores or factors, and there
 * is only sea within 4 degrees of where both are zero. */
static bool are_pair(number first, number second) {
    int larger = MAX(first.whole, second.whole);
    return MIN(first.decimals, second.decimals) >= PRECISE_DECIMALS && larger >= 4 &&
           larger < 180 && MIN(first.whole, second.whole) < 90 &&
           second.start - first.end <= LONGEST_GAP;
}

/* Whether the word ends there, and is not the end of a longer one, as in "salon". */
static bool has_word_before(hbi_blob text, size_t end, const char *word) {
    size_t length = strlen(word), start = end - length;
    if (end < length || strncasecmp((const char *)text.bytes + start, word, length) != 0)
        return false;
    bool is_capital = text.bytes[start] < 'a';
    return start == 0 || !is_letter(text.bytes[start - 1]) ||
           (is_capital && text.bytes[start - 1] >= 'a');
}

/* As in the keyword geo:lat=48.9. With only a space between, as in a film's "latitude 2.5 stops",
 * the number must be more exact. */
static bool has_label(hbi_blob text, number it) {
    static const char *const labels[] = {"lat",       "lon",         "lng",         "latitude",
                                         "longitude", "GPSLatitude", "GPSLongitude"};
    size_t end = it.start, least_decimals = 2;
    for (; end > 0 && is_among(text.bytes[end - 1], " =:\"'>+-"); end--)
        least_decimals = text.bytes[end - 1] == ' ' ? least_decimals : 1;
    for (size_t i = 0; it.decimals >= least_decimals && i < HBC_COUNT(labels); i++)
        if (has_word_before(text, end, labels[i]))
            return true;
    return false;
}

static bool is_lone_letter(hbi_blob text, size_t at, const char *letters) {
    return is_among(byte_at(text, at), letters) && !is_letter(byte_at(text, at - 1)) &&
           !is_letter(byte_at(text, at + 1));
}

/* Whether it is an angle with one of the letters beside it, as in 30.2"N, 48.86 N or N 48°. One
 * decimal with no unit is too little, since lenses have names such as f/1.8 S and f/2.8E. */
static bool has_hemisphere(hbi_blob text, number it, const char *letters) {
    enum { LONGEST_UNIT = 4 };
    size_t after = it.end, before = it.start - (byte_at(text, it.start - 1) == ' ' ? 2 : 1);
    bool is_angle = it.decimals >= 2;
    for (; after < it.end + LONGEST_UNIT; after++) {
        uint8_t c = byte_at(text, after);
        if (c < 0x80 && !is_among(c, " '\""))
            break;
        is_angle = is_angle || c != ' ';
    }
    return is_angle &&
           (is_lone_letter(text, after, letters) || is_lone_letter(text, before, letters));
}

/* O stands for east in German and for west in French. */
static bool has_coordinates(hbi_blob text) {
    size_t reach = 0; /* of the last latitude */
    for (number last = {0}, it; find_number(text, last.end, &it); last = it) {
        if (are_pair(last, it) || has_label(text, it) ||
            (it.start < reach && has_hemisphere(text, it, "EWO")))
            return true;
        if (has_hemisphere(text, it, "NS"))
            reach = it.end + LONGEST_GAP_WITH_MINUTES;
    }
    return false;
}

bool hbi_may_copy_text(hbi_selection *selection, hbi_blob text) {
    if (selection->takes_any_text)
        return true;
    if (is_encoded_data(text))
        selection->omissions |= HBI_OMITTED_DATA;
    else if (!(selection->kinds & HBI_KEEP_GPS) && has_coordinates(text))
        selection->omissions |= HBI_OMITTED_COORDINATES;
    else
        return true;
    return false;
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
    selection->omissions |= is_converted ? 0 : HBI_OMITTED_BROKEN;
    room.bytes[room.size] = 0;
    bool done = !is_converted || hbi_blob_append(utf8, room.bytes, room.size + 1, selection->error);
    free(room.bytes);
    return done;
}
