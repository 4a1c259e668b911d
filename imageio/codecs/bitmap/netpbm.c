/* The Netpbm formats, which start with P and a digit. 1 to 3 are PBM, PGM and PPM with their
 * samples in decimal, which is called plain. 4 to 6 are the same in binary, and 7 is PAM. */
#include "codecs/bitmap/bitmap.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

enum { PLAIN_PBM = '1', PLAIN_PGM, PLAIN_PPM, PBM, PGM, PPM, PAM };

/* These do not depend on the locale, as ctype.h does. */

static bool is_blank(int byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static bool ends_line(int byte) {
    return byte == '\n' || byte == '\r';
}

/* Signatures */

static bool starts_as_pam(const uint8_t *bytes, size_t size) {
    static const char *const openings[] = {"#", "WIDTH", "HEIGHT", "DEPTH", "MAXVAL", "TUPLTYPE"};
    for (size_t i = 0; i < HBC_COUNT(openings); i++)
        if (size >= strlen(openings[i]) && memcmp(bytes, openings[i], strlen(openings[i])) == 0)
            return true;
    return false;
}

/* Until binary samples start, there may only be numbers, blanks and comments. */
bool hbi_starts_as_netpbm(const uint8_t *bytes, size_t size) {
    if (size < 4 || bytes[0] != 'P' || bytes[1] < PLAIN_PBM || bytes[1] > PAM ||
        !is_blank(bytes[2]))
        return false;
    if (bytes[1] == PAM)
        return starts_as_pam(bytes + 3, size - 3);
    int numbers = 0, in_header = bytes[1] == PBM || bytes[1] == PLAIN_PBM ? 2 : 3;
    bool is_in_comment = false;
    for (size_t i = 3; i < MIN(size, HBI_SIGNATURE_SIZE); i++) {
        is_in_comment = bytes[i] == '#' || (is_in_comment && !ends_line(bytes[i]));
        if (is_in_comment)
            continue;
        if (!isdigit(bytes[i]) && !is_blank(bytes[i]))
            return numbers > in_header;
        numbers += isdigit(bytes[i]) && !isdigit(bytes[i - 1]);
        if (numbers == in_header && is_blank(bytes[i]) && bytes[1] >= PBM)
            return true;
    }
    return numbers > 0 || size >= HBI_SIGNATURE_SIZE;
}

/* Text. Each of these returns -1 after a fault, which goes to the bitmap's cause. */

static int pass_over_comment(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    hbi_record_loss(decoder, "its comments");
    int byte;
    do
        byte = hbi_bitmap_byte(decoder->source, &bitmap->cause);
    while (byte >= 0 && !ends_line(byte));
    return byte;
}

/* A comment counts as the end of its line. */
static inline int next_character(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    int byte = hbi_bitmap_byte(decoder->source, &bitmap->cause);
    return byte == '#' ? pass_over_comment(decoder, bitmap) : byte;
}

static inline int next_mark(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    int byte;
    do
        byte = next_character(decoder, bitmap);
    while (is_blank(byte));
    return byte;
}

static int fail_as_bad(hbi_bitmap *bitmap, const char *problem) {
    hbc_fail(&bitmap->cause, HBC_ERROR_DATA, "bad Netpbm: %s", problem);
    return -1;
}

/* Takes the blank after it too, but the file may end in its place. */
static int next_number(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    int64_t number = 0;
    int byte = next_mark(decoder, bitmap);
    if (!isdigit(byte))
        return fail_as_bad(bitmap, "a number is malformed");
    for (; isdigit(byte); byte = next_character(decoder, bitmap)) {
        number = MIN(number * 10 + byte - '0', INT_MAX);
        if (decoder->source->available == 0 && !hbi_source_has_more(decoder->source)) {
            hbi_decoder_note(decoder, "it ends in a digit, so its last sample may be cut short");
            return (int)number;
        }
    }
    return is_blank(byte) ? (int)number : fail_as_bad(bitmap, "a number is malformed");
}

/* Plain samples */

static int next_bit(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    int byte = next_mark(decoder, bitmap);
    return byte == '0' || byte == '1' ? byte - '0' : fail_as_bad(bitmap, "a pixel is not 0 or 1");
}

static int next_sample(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    int sample = next_number(decoder, bitmap);
    return sample <= bitmap->pixels.maxval ? sample
                                           : fail_as_bad(bitmap, "a sample is over its maxval");
}

/* The band gets them as a binary file would hold them, except that each bit takes a byte. */
static size_t decode_plain(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    size_t end = bitmap->stride * MIN(bitmap->band_height, decoder->height - bitmap->band_first);
    bool has_bits = bitmap->pixels.kind == HBI_PIXELS_INDEXED;
    size_t done = 0;
    while (done < end) {
        int sample = has_bits ? next_bit(decoder, bitmap) : next_sample(decoder, bitmap);
        if (sample < 0)
            break;
        if (bitmap->pixels.maxval > UINT8_MAX)
            bitmap->band[done++] = sample >> 8;
        bitmap->band[done++] = sample;
    }
    return done;
}

/* Headers */

enum { WORD_ROOM = 24 };

/* A longer word is cut to fit. */
static bool next_word(hbi_decoder *decoder, hbi_bitmap *bitmap, char word[WORD_ROOM]) {
    size_t length = 0;
    int byte = next_mark(decoder, bitmap);
    for (; byte >= 0 && !is_blank(byte); byte = next_character(decoder, bitmap))
        if (length < WORD_ROOM - 1)
            word[length++] = (char)byte;
    word[length] = '\0';
    return byte >= 0;
}

static bool is_known_tuple_type(const char *type) {
    static const char *const types[] = {"BLACKANDWHITE",       "GRAYSCALE",       "RGB",
                                        "BLACKANDWHITE_ALPHA", "GRAYSCALE_ALPHA", "RGB_ALPHA"};
    for (size_t i = 0; i < HBC_COUNT(types); i++)
        if (strcmp(type, types[i]) == 0)
            return true;
    return false;
}

static void read_pam_line(hbi_decoder *decoder, hbi_bitmap *bitmap, const char *keyword) {
    char type[WORD_ROOM];
    if (strcmp(keyword, "WIDTH") == 0)
        decoder->width = next_number(decoder, bitmap);
    else if (strcmp(keyword, "HEIGHT") == 0)
        decoder->height = next_number(decoder, bitmap);
    else if (strcmp(keyword, "DEPTH") == 0)
        bitmap->pixels.channels = next_number(decoder, bitmap);
    else if (strcmp(keyword, "MAXVAL") == 0)
        bitmap->pixels.maxval = next_number(decoder, bitmap);
    else if (strcmp(keyword, "TUPLTYPE") != 0)
        fail_as_bad(bitmap, "its header has an unknown keyword");
    else if (next_word(decoder, bitmap, type) && !is_known_tuple_type(type))
        hbc_fail(&bitmap->cause, HBC_ERROR_DATA, "PAM cannot be read unless it is grey or RGB");
}

static void read_pam_header(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    char keyword[WORD_ROOM];
    while (bitmap->cause.status == HBC_OK && next_word(decoder, bitmap, keyword) &&
           strcmp(keyword, "ENDHDR") != 0)
        read_pam_line(decoder, bitmap, keyword);
}

static void read_older_header(hbi_decoder *decoder, hbi_bitmap *bitmap, int format) {
    decoder->width = next_number(decoder, bitmap);
    decoder->height = next_number(decoder, bitmap);
    bitmap->pixels.channels = format == PPM || format == PLAIN_PPM ? 3 : 1;
    bitmap->pixels.maxval = format == PBM || format == PLAIN_PBM ? 1 : next_number(decoder, bitmap);
}

static bool check_header(const hbi_decoder *decoder, hbi_bitmap *bitmap) {
    const hbi_stored_pixels *pixels = &bitmap->pixels;
    if (decoder->width < 1 || decoder->height < 1)
        fail_as_bad(bitmap, "it has no pixels");
    if (pixels->maxval < 1 || pixels->maxval > UINT16_MAX)
        fail_as_bad(bitmap, "its maxval is outside 1 to 65535");
    if (pixels->channels < 1 || pixels->channels > 4)
        hbc_fail(&bitmap->cause, HBC_ERROR_DATA, "PAM with %d channels cannot be read",
                 pixels->channels);
    return bitmap->cause.status == HBC_OK || hbi_give_up(decoder, &bitmap->cause);
}

/* In PBM, 1 is black. A mask still gives 1 for white, as in Pillow and the other formats. */
static void take_bits(hbi_stored_pixels *pixels, int format) {
    pixels->kind = HBI_PIXELS_INDEXED;
    pixels->bits = format == PBM ? 1 : 8;
    pixels->palette = hbi_grey_palette(2);
    pixels->is_inverted = true;
}

bool hbi_open_netpbm(hbi_decoder *decoder, hbi_bitmap *bitmap) {
    hbi_stored_pixels *pixels = &bitmap->pixels;
    hbi_bitmap_byte(decoder->source, &bitmap->cause);
    int format = hbi_bitmap_byte(decoder->source, &bitmap->cause);
    if (format == PAM)
        read_pam_header(decoder, bitmap);
    else
        read_older_header(decoder, bitmap, format);
    if (!check_header(decoder, bitmap))
        return false;
    pixels->kind = HBI_PIXELS_SAMPLED;
    pixels->bits = pixels->channels * (pixels->maxval > UINT8_MAX ? 16 : 8);
    if (format == PBM || format == PLAIN_PBM)
        take_bits(pixels, format);
    bitmap->start = hbi_source_place(decoder->source);
    bitmap->stride = howmany((size_t)decoder->width * pixels->bits, 8);
    bitmap->decode = format < PBM ? decode_plain : NULL;
    return true;
}
