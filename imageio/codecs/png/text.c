#include "codecs/png/png_codec.h"
#include "metadata/selection.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define RAW "Raw profile type "

typedef struct {
    const char *keyword;
    hbi_metadata_kind kind;
} known_text;

static const known_text known_texts[] = {
    {HBI_XMP_KEYWORD, HBI_XMP}, {RAW "xmp", HBI_XMP},        {"exif", HBI_EXIF},
    {RAW "exif", HBI_EXIF},     {RAW "APP1", HBI_EXIF},      {RAW "icc", HBI_PROFILE},
    {RAW "icm", HBI_PROFILE},   {RAW "8bim", HBI_PHOTOSHOP}, {RAW "iptc", HBI_PHOTOSHOP},
};

/* The standard's keywords come first. ImageMagick writes the others. */
static const char *const rights_keywords[HBI_PNG_RIGHTS_COUNT][3] = {
    [HBI_PNG_COPYRIGHT] = {"Copyright", "copyright", "exif:Copyright"},
    [HBI_PNG_AUTHOR] = {"Author", "Artist", "exif:Artist"},
    [HBI_PNG_DISCLAIMER] = {"Disclaimer"},
};

/* A profile states its own size, and some writers spoil the end of the stream after it. */
static bool is_whole_profile(hbi_blob bytes) {
    enum { HEADER_SIZE = 128 };
    return bytes.size >= HEADER_SIZE && hbi_big_endian(bytes.bytes, 4) <= bytes.size;
}

bool hbi_png_inflate(hbi_decoder *decoder, hbi_metadata_kind kind, hbi_blob deflated,
                     hbi_blob *bytes, hbc_error *error) {
    enum { BEST_RATIO = 1032 }; /* of deflate */
    uLongf size = deflated.size < HBI_MAX_METADATA_SIZE / BEST_RATIO ? deflated.size * BEST_RATIO
                                                                     : HBI_MAX_METADATA_SIZE;
    uint8_t *room = malloc(++size); /* one more shows that it does not fit */
    int status = room ? uncompress(room, &size, deflated.bytes, deflated.size) : Z_MEM_ERROR;
    *bytes = (hbi_blob){room, size};
    bool fits = status != Z_MEM_ERROR && hbi_metadata_fits(decoder, kind, size);
    if (fits && (status == Z_OK || (kind == HBI_PROFILE && is_whole_profile(*bytes))))
        return true;
    if (fits)
        hbi_note_broken_metadata(decoder, kind);
    hbi_blob_clear(bytes);
    return status != Z_MEM_ERROR || hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

static hbi_blob after(hbi_blob text, char ending) {
    const uint8_t *end = text.size ? memchr(text.bytes, ending, text.size) : NULL;
    return hbi_blob_after(text, end ? (size_t)(end + 1 - text.bytes) : text.size);
}

static bool starts_with(hbi_blob body, const char *string) {
    return body.size > strlen(string) && memcmp(body.bytes, string, strlen(string) + 1) == 0;
}

/* The keyword is followed, in zTXt, by the method. In iTXt it is followed by whether the text is
 * deflated, the method, a language, and the keyword in that. */
static bool copy_text(hbi_decoder *decoder, hbi_metadata_kind kind, hbi_extra chunk, hbi_blob *text,
                      hbc_error *error) {
    hbi_blob rest = after(chunk.body, '\0');
    bool is_deflated = chunk.name[0] == 'z';
    if (chunk.name[0] == 'i') {
        is_deflated = rest.size > 0 && rest.bytes[0];
        rest = after(after(hbi_blob_after(rest, 2), '\0'), '\0');
    } else if (is_deflated) {
        rest = hbi_blob_after(rest, 1);
    }
    return is_deflated ? hbi_png_inflate(decoder, kind, rest, text, error)
                       : hbi_blob_set(text, rest.bytes, rest.size, error);
}

/* An empty line, a name and a size come before the digits. */
static void decode_raw_profile(hbi_blob *text) {
    hbi_blob digits = after(after(after(*text, '\n'), '\n'), '\n');
    char pair[3] = "";
    size_t count = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (!isxdigit(digits.bytes[i]))
            continue;
        pair[count++ % 2] = (char)digits.bytes[i];
        if (count % 2 == 0)
            text->bytes[count / 2 - 1] = strtol(pair, NULL, 16);
    }
    text->size = count / 2;
}

/* It may be bare, or wrapped in Photoshop's resources, with their thumbnail. */
static bool take_iptc(hbi_decoder *decoder, hbi_extra chunk, hbi_blob contents, hbc_error *error) {
    hbi_blob *resources = &decoder->metadata.photoshop;
    if (decoder->options->replaces_input && !hbi_holds_jpeg(contents))
        return hbi_take_extra(decoder, chunk, error);
    if (contents.bytes[0] == '8')
        return hbi_take_metadata(decoder, HBI_PHOTOSHOP, contents.bytes, contents.size, error);
    return !hbi_metadata_fits(decoder, HBI_PHOTOSHOP, resources->size + contents.size) ||
           hbi_add_resource(resources, HBI_RESOURCE_IPTC, contents, error);
}

static bool take_contents(hbi_decoder *decoder, hbi_metadata_kind kind, hbi_extra chunk,
                          hbi_blob contents, hbc_error *error) {
    if (starts_with(chunk.body, RAW "iptc"))
        return take_iptc(decoder, chunk, contents, error);
    if (starts_with(contents, HBI_XMP_PREFIX)) { /* as an APP1 may be */
        kind = HBI_XMP;
        contents = after(contents, '\0');
    }
    if (kind == HBI_EXIF && decoder->metadata.exif.size == 0)
        decoder->is_exif_from_text = true;
    return hbi_take_metadata(decoder, kind, contents.bytes, contents.size, error);
}

static bool take_known(hbi_decoder *decoder, const known_text *known, hbi_extra chunk,
                       hbc_error *error) {
    hbi_blob text = {0};
    if (!hbi_wants_metadata(decoder, known->kind))
        return true;
    bool done = copy_text(decoder, known->kind, chunk, &text, error);
    if (text.size > 0 && strncmp(known->keyword, RAW, strlen(RAW)) == 0)
        decode_raw_profile(&text);
    done = done && (text.size == 0 || take_contents(decoder, known->kind, chunk, text, error));
    hbi_blob_clear(&text);
    return done;
}

/* NULL unless the chunk is one of those, and is wanted. */
static hbi_blob *place_among_rights(hbi_decoder *decoder, hbi_extra chunk) {
    if (!(decoder->options->keep & HBI_KEEP_COPYRIGHT) || decoder->options->replaces_input)
        return NULL;
    for (int i = 0; i < HBI_PNG_RIGHTS_COUNT; i++)
        for (size_t k = 0; k < HBC_COUNT(rights_keywords[i]) && rights_keywords[i][k]; k++)
            if (starts_with(chunk.body, rights_keywords[i][k]))
                return &decoder->metadata.png_rights[i];
    return NULL;
}

/* A keyword may come again, for a further author or language. ImageMagick also repeats one text
 * under two keywords. Both blobs end with a zero byte. */
static bool join_text(hbi_blob *place, hbi_blob text, hbc_error *error) {
    if (text.size <= 1 || hbi_blobs_equal(*place, text))
        return true;
    if (place->size == 0)
        return hbi_blob_set(place, text.bytes, text.size, error);
    place->bytes[place->size - 1] = ';';
    return hbi_blob_append(place, " ", 1, error) &&
           hbi_blob_append(place, text.bytes, text.size, error);
}

static bool take_rights(hbi_decoder *decoder, hbi_extra chunk, hbi_blob *place, hbc_error *error) {
    hbi_selection selection = {.error = error};
    hbi_blob text = {0}, utf8 = {0};
    bool done = copy_text(decoder, HBI_OTHER, chunk, &text, error);
    if (done && text.size > 0 && hbi_metadata_fits(decoder, HBI_OTHER, place->size + text.size)) {
        text.size = strnlen((const char *)text.bytes, text.size);
        done = hbi_append_as_utf8(&selection, text, NULL, &utf8) && join_text(place, utf8, error);
    }
    if (selection.omissions)
        hbi_note_broken_metadata(decoder, HBI_OTHER);
    hbi_blob_clear(&utf8);
    hbi_blob_clear(&text);
    return done;
}

bool hbi_png_take_text(hbi_decoder *decoder, hbi_extra chunk, hbc_error *error) {
    for (size_t i = 0; i < HBC_COUNT(known_texts); i++)
        if (starts_with(chunk.body, known_texts[i].keyword))
            return take_known(decoder, &known_texts[i], chunk, error);
    hbi_blob *place = place_among_rights(decoder, chunk);
    return place ? take_rights(decoder, chunk, place, error)
                 : hbi_take_extra(decoder, chunk, error);
}

const char *hbi_png_rights_keyword(int which) {
    return rights_keywords[which][0];
}

bool hbi_png_text_of_photoshop(hbi_blob resources, hbi_blob *body, hbc_error *error) {
    enum { BYTES_A_LINE = 36 };
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    fprintf(stream, RAW "8bim%c\n8bim\n%8zu", '\0', resources.size);
    for (size_t i = 0; i < resources.size; i++)
        fprintf(stream, i % BYTES_A_LINE ? "%02x" : "\n%02x", resources.bytes[i]);
    bool is_whole = fputc('\n', stream) != EOF && !ferror(stream);
    is_whole = fclose(stream) == 0 && is_whole;
    *body = (hbi_blob){(uint8_t *)text, size};
    return is_whole || hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}
