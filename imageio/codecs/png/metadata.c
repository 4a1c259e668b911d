#include "codecs/png/png_codec.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { NAME_SIZE = 4, RESOLUTION_SIZE = 9, PER_METRE = 1 };

static const struct {
    const char *name;
    size_t size;
} colour_chunks[HBI_COLOUR_CHUNK_COUNT] = {
    [HBI_CICP] = {"cICP", 4}, [HBI_MDCV] = {"mDCV", 24}, [HBI_CLLI] = {"cLLI", 8},
    [HBI_SRGB] = {"sRGB", 1}, [HBI_GAMA] = {"gAMA", 4},  [HBI_CHRM] = {"cHRM", 32},
};

/* Reading */

/* The names in the list have a space between them. */
static bool is_among(const char *name, const char *list) {
    return memmem(list, strlen(list), name, NAME_SIZE) != NULL;
}

static bool is_text(const char *name) {
    return is_among(name, "tEXt zTXt iTXt");
}

/* -1 if it is none of them. Drafts of the standard had a lower case last letter in two. */
static int find_colour_chunk(const char *name) {
    if (is_among(name, "mDCv cLLi"))
        return name[0] == 'm' ? HBI_MDCV : HBI_CLLI;
    for (int i = 0; i < HBI_COLOUR_CHUNK_COUNT; i++)
        if (is_among(name, colour_chunks[i].name))
            return i;
    return -1;
}

/* These describe only how the old pixels were stored, or are frames, which are not metadata. */
static bool is_obsolete(const char *name) {
    return is_among(name, "sBIT hIST iDOT orNT acTL fcTL fdAT");
}

/* PNG lets an editor copy a chunk that it does not know only if the name ends in lower case. */
static bool may_be_copied(const char *name) {
    return name[NAME_SIZE - 1] >= 'a' || is_among(name, "tIME sCAL pCAL sPLT sTER");
}

bool hbi_png_may_follow_pixels(const char *name, const hbi_options *options) {
    if (is_text(name) || is_among(name, "eXIf"))
        return true;
    return options->replaces_input && !is_obsolete(name) && find_colour_chunk(name) < 0 &&
           !is_among(name, "IDAT iCCP pHYs bKGD");
}

bool hbi_png_wants_chunk(hbi_decoder *decoder, const char *name, size_t size) {
    if (is_among(name, "iCCP"))
        return hbi_wants_metadata(decoder, HBI_PROFILE) &&
               hbi_metadata_fits(decoder, HBI_PROFILE, size);
    if (is_among(name, "eXIf"))
        return (decoder->is_exif_from_text || hbi_wants_metadata(decoder, HBI_EXIF)) &&
               hbi_metadata_fits(decoder, HBI_EXIF, size);
    bool is_of_use = is_text(name) || is_among(name, "pHYs") || find_colour_chunk(name) >= 0;
    return (is_of_use || (hbi_wants_metadata(decoder, HBI_OTHER) && !is_obsolete(name))) &&
           hbi_metadata_fits(decoder, HBI_OTHER, size);
}

static bool take_profile(hbi_decoder *decoder, hbi_blob body, hbc_error *error) {
    size_t name_and_method = strnlen((const char *)body.bytes, body.size) + 2;
    hbi_blob profile;
    bool done = hbi_png_inflate(decoder, HBI_PROFILE, hbi_blob_after(body, name_and_method),
                                &profile, error) &&
                hbi_take_metadata(decoder, HBI_PROFILE, profile.bytes, profile.size, error);
    hbi_blob_clear(&profile);
    return done;
}

/* An eXIf chunk overrides EXIF in a text chunk, wherever that lies. */
static bool take_exif(hbi_decoder *decoder, hbi_blob body, hbc_error *error) {
    hbi_blob of_text = {0};
    if (decoder->is_exif_from_text) {
        of_text = decoder->metadata.exif;
        decoder->metadata.exif = (hbi_blob){0};
        decoder->is_exif_from_text = false;
    }
    bool done = hbi_take_metadata(decoder, HBI_EXIF, body.bytes, body.size, error) &&
                hbi_take_metadata(decoder, HBI_EXIF, of_text.bytes, of_text.size, error);
    hbi_blob_clear(&of_text);
    return done;
}

static bool has_size(const hbi_decoder *decoder, hbi_extra chunk, size_t size) {
    if (chunk.body.size != size)
        hbi_decoder_note(decoder, "its %.4s chunk has the wrong size, and is ignored", chunk.name);
    return chunk.body.size == size;
}

static void take_colour_chunk(hbi_decoder *decoder, int which, hbi_extra chunk) {
    hbi_colour_chunk *held = &decoder->metadata.colour_chunks[which];
    if (held->is_present || !has_size(decoder, chunk, colour_chunks[which].size))
        return;
    held->is_present = true;
    memcpy(held->body, chunk.body.bytes, chunk.body.size);
}

static void take_resolution(hbi_decoder *decoder, hbi_extra chunk) {
    const uint8_t *body = chunk.body.bytes;
    if (has_size(decoder, chunk, RESOLUTION_SIZE))
        decoder->resolution = hbi_resolution_from(png_get_uint_32(body), png_get_uint_32(body + 4),
                                                  body[8] == PER_METRE ? HBI_METRES_AN_INCH : 0);
}

bool hbi_png_take_chunk(hbi_decoder *decoder, const char *name, hbi_blob body, hbc_error *error) {
    hbi_extra chunk = {.body = body};
    memcpy(chunk.name, name, NAME_SIZE);
    if (is_among(name, "iCCP"))
        return take_profile(decoder, body, error);
    if (is_among(name, "eXIf"))
        return take_exif(decoder, body, error);
    if (is_text(name))
        return hbi_png_take_text(decoder, chunk, error);
    if (find_colour_chunk(name) >= 0)
        take_colour_chunk(decoder, find_colour_chunk(name), chunk);
    else if (is_among(name, "pHYs"))
        take_resolution(decoder, chunk);
    else if (may_be_copied(name))
        return hbi_take_extra(decoder, chunk, error);
    else
        hbi_record_loss(decoder, "its %.4s chunk", name);
    return true;
}

void hbi_png_take_background(hbi_decoder *decoder, png_structp png, png_infop info) {
    png_color_16p colour = NULL;
    if (!png_get_bKGD(png, info, &colour))
        return;
    bool is_index = png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE;
    int step = UINT16_MAX / ((1 << (is_index ? 8 : png_get_bit_depth(png, info))) - 1);
    decoder->metadata.background =
        (hbi_background){true, {colour->red * step, colour->green * step, colour->blue * step}};
}

/* Writing */

static bool write_joined(png_structp png, const char *name, hbi_blob prefix, hbi_blob body) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_write_chunk_start(png, (png_const_bytep)name, prefix.size + body.size);
    png_write_chunk_data(png, prefix.bytes, prefix.size);
    png_write_chunk_data(png, body.bytes, body.size);
    png_write_chunk_end(png);
    return true;
}

/* Unless the body is empty. */
static bool write_chunk(png_structp png, const char *name, hbi_blob body) {
    return body.size == 0 || write_joined(png, name, (hbi_blob){0}, body);
}

#define WITH_ITS_ZERO(string) ((hbi_blob){(uint8_t *)(string), sizeof(string)})

static bool write_profile(png_structp png, hbi_blob profile, hbc_error *error) {
    uLongf size = compressBound(profile.size);
    uint8_t *deflated = malloc(size);
    bool done =
        deflated && compress(deflated, &size, profile.bytes, profile.size) == Z_OK
            ? write_joined(png, "iCCP", WITH_ITS_ZERO("ICC profile\0"), (hbi_blob){deflated, size})
            : hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    free(deflated);
    return done;
}

static bool write_colour(png_structp png, hbi_metadata *metadata, hbc_error *error) {
    for (int i = 0; i < HBI_COLOUR_CHUNK_COUNT; i++) {
        hbi_colour_chunk *chunk = &metadata->colour_chunks[i];
        if (chunk->is_present && !write_chunk(png, colour_chunks[i].name,
                                              (hbi_blob){chunk->body, colour_chunks[i].size}))
            return false;
    }
    return metadata->profile.size == 0 || write_profile(png, metadata->profile, error);
}

static bool write_resolution(png_structp png, hbi_resolution resolution) {
    double unit = resolution.is_ratio ? 1 : HBI_METRES_AN_INCH;
    uint8_t body[RESOLUTION_SIZE] = {[8] = resolution.is_ratio ? 0 : PER_METRE};
    png_save_uint_32(body, lround(fmin(resolution.x / unit, PNG_UINT_31_MAX)));
    png_save_uint_32(body + 4, lround(fmin(resolution.y / unit, PNG_UINT_31_MAX)));
    return resolution.x == 0 || write_chunk(png, "pHYs", (hbi_blob){body, sizeof body});
}

static bool write_background(png_structp png, const hbi_image *image, hbi_background background) {
    uint8_t body[6];
    for (int c = 0; c < 3; c++)
        png_save_uint_16(body + 2 * c, background.levels[c] >> (image->is_16_bit ? 0 : 8));
    return !background.is_stated ||
           write_chunk(png, "bKGD", (hbi_blob){body, image->channels < 3 ? 2 : sizeof body});
}

static bool write_photoshop(png_structp png, hbi_blob resources, hbc_error *error) {
    hbi_blob body = {0};
    bool done = resources.size == 0 || (hbi_png_text_of_photoshop(resources, &body, error) &&
                                        write_chunk(png, "tEXt", body));
    hbi_blob_clear(&body);
    return done;
}

/* The keyword of iTXt is followed by five zero bytes if the text is plain and in no language. */
static bool write_utf8(png_structp png, const char *keyword, hbi_blob text) {
    enum { LONGEST_KEYWORD = 79, ZEROS = 5 };
    char prefix[LONGEST_KEYWORD + ZEROS] = "";
    size_t length = snprintf(prefix, sizeof prefix, "%s", keyword);
    return text.size == 0 ||
           write_joined(png, "iTXt", (hbi_blob){(uint8_t *)prefix, length + ZEROS}, text);
}

static bool write_rights(png_structp png, const hbi_blob *texts) {
    for (int i = 0; i < HBI_PNG_RIGHTS_COUNT; i++)
        if (texts[i].size > 0 && !write_utf8(png, hbi_png_rights_keyword(i),
                                             (hbi_blob){texts[i].bytes, texts[i].size - 1}))
            return false;
    return true;
}

static bool write_extras(png_structp png, hbi_blob extras) {
    for (hbi_extra chunk; hbi_next_extra(&extras, &chunk);)
        if (!write_chunk(png, chunk.name, chunk.body))
            return false;
    return true;
}

bool hbi_png_write_metadata(png_structp png, const hbi_image *image, hbc_error *error) {
    hbi_metadata metadata = hbi_metadata_to_write(image, HBI_FORMAT_PNG);
    return write_colour(png, &metadata, error) && write_resolution(png, metadata.resolution) &&
           write_background(png, image, metadata.background) &&
           write_chunk(png, "eXIf", metadata.exif) &&
           write_utf8(png, HBI_XMP_KEYWORD, metadata.xmp) &&
           write_rights(png, metadata.png_rights) &&
           write_photoshop(png, metadata.photoshop, error) && write_extras(png, metadata.extras);
}
