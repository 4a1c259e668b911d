/* Feeds libpng only the chunks that the pixels need, and reads the other chunks itself.
 *
 * libpng gives up on a picture over many faults that spare its pixels, and its versions differ in
 * which. So given IHDR, iCCP, tEXt, IDAT and IEND, it sees only IHDR and IDAT. Even IDAT is cut
 * into pieces with made-up checksums, and the real checksum is tested here, so that the rows before
 * a fault are never lost. */
#include "codecs/png/png_codec.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { NAME_AT = 4, NAME_SIZE = 4, CHECKSUM_SIZE = 4 };

static bool take(hbi_png_source *feed, uint8_t *bytes, size_t count) {
    if (feed->ahead == 0)
        return hbi_source_read(feed->decoder->source, bytes, count, feed->error);
    feed->ahead += count;
    return hbi_source_peek(feed->decoder->source, feed->ahead - count, bytes, count);
}

static const char *name_of(const hbi_png_source *feed) {
    return (const char *)feed->header + NAME_AT;
}

static bool is_named(const hbi_png_source *feed, const char *name) {
    return memcmp(name_of(feed), name, NAME_SIZE) == 0;
}

static bool is_lower_case(char letter) {
    return letter >= 'a' && letter <= 'z';
}

/* A malformed header is for libpng to report. */
static bool is_for_libpng(const hbi_png_source *feed) {
    const char *name = name_of(feed);
    for (int i = 1; i < NAME_SIZE; i++)
        if (!is_lower_case(name[i]) && (name[i] < 'A' || name[i] > 'Z'))
            return true;
    if (is_named(feed, "bKGD") && !feed->has_reached_pixels && feed->ahead == 0)
        return feed->decoder->options->replaces_input;
    return !is_lower_case(name[0]) || is_named(feed, "tRNS") ||
           png_get_uint_32(feed->header) > PNG_UINT_31_MAX;
}

/* Reads the body, into `kept` unless that is NULL, and the checksum. */
static bool read_body(hbi_png_source *feed, uint8_t *kept, size_t size, bool *is_whole) {
    uint8_t piece[4096];
    uint32_t checksum = libdeflate_crc32(0, feed->header + NAME_AT, NAME_SIZE);
    for (size_t at = 0; at < size; at += sizeof piece) {
        size_t count = MIN(size - at, sizeof piece);
        uint8_t *bytes = kept ? kept + at : piece;
        if (!take(feed, bytes, count))
            return false;
        checksum = libdeflate_crc32(checksum, bytes, count);
    }
    if (!take(feed, piece, CHECKSUM_SIZE))
        return false;
    *is_whole = checksum == png_get_uint_32(piece);
    if (!*is_whole)
        hbi_decoder_note(feed->decoder, "its %.4s chunk has a bad checksum, and is ignored",
                         name_of(feed));
    return true;
}

static bool may_follow_pixels(const hbi_png_source *feed) {
    return hbi_png_may_follow_pixels(name_of(feed), feed->decoder->options);
}

/* Its metadata goes to `taker`, unless that is NULL. */
static bool read_chunk_for(hbi_png_source *feed, hbi_decoder *taker) {
    size_t size = png_get_uint_32(feed->header);
    bool is_wanted = taker && size > 0 && hbi_png_wants_chunk(taker, name_of(feed), size);
    uint8_t *body = is_wanted ? malloc(size) : NULL;
    if (is_wanted && !body)
        return hbc_fail(feed->error, HBC_ERROR_SYSTEM, "out of memory");
    bool is_whole = false, done = read_body(feed, body, size, &is_whole);
    if (body && !is_whole)
        hbi_record_loss(taker, "its damaged %.4s chunk", name_of(feed));
    if (body && is_whole)
        done = hbi_png_take_chunk(taker, name_of(feed), (hbi_blob){body, size}, feed->error);
    free(body);
    return done;
}

static bool read_ancillary_chunk(hbi_png_source *feed) {
    if (is_named(feed, "acTL") && !feed->has_reached_pixels)
        hbi_record_loss(feed->decoder, "the frames of its animation");
    if (is_named(feed, "acTL"))
        hbi_decoder_note(feed->decoder, "it is animated, and only its still picture is used");
    /* The chunks that follow the pixels were already taken, in looking ahead. */
    return read_chunk_for(feed, feed->has_reached_pixels ? NULL : feed->decoder);
}

static void begin_data(hbi_png_source *feed) {
    if (!feed->has_reached_pixels)
        feed->data_start = hbi_source_place(feed->decoder->source) - (int64_t)sizeof feed->header;
    feed->has_reached_pixels = feed->is_in_data = true;
    feed->data_left = png_get_uint_32(feed->header);
    feed->checksum = libdeflate_crc32(0, feed->header + NAME_AT, NAME_SIZE);
}

/* Takes as much of the chunk as is at hand, up to `most`, into its checksum. */
static bool check_data(hbi_png_source *feed, size_t most, size_t *size) {
    hbi_source *source = feed->decoder->source;
    if (most > 0 && source->available == 0 && !hbi_source_refill(source, feed->error))
        return false;
    *size = MIN(most, source->available);
    feed->checksum = libdeflate_crc32(feed->checksum, source->next, *size);
    feed->data_left -= *size;
    return true;
}

/* libpng loses all of a read that the file's end cuts short, so a piece is what is at hand. It also
 * loses the last row if zlib's checksum fails in the same read, so the last byte comes alone. */
static bool begin_piece(hbi_png_source *feed) {
    size_t size = 0;
    if (!check_data(feed, feed->data_left > 1 ? feed->data_left - 1 : feed->data_left, &size))
        return false;
    png_save_uint_32(feed->header, size);
    feed->body_left = size + CHECKSUM_SIZE;
    return true;
}

static bool end_data(hbi_png_source *feed) {
    uint8_t stored[CHECKSUM_SIZE];
    if (!take(feed, stored, sizeof stored))
        return false;
    feed->is_in_data = false;
    feed->has_bad_data = feed->has_bad_data || png_get_uint_32(stored) != feed->checksum;
    return true;
}

static bool find_chunk_for_libpng(hbi_png_source *feed) {
    bool flowing = take(feed, feed->header, sizeof feed->header);
    while (flowing && !is_for_libpng(feed))
        flowing = read_ancillary_chunk(feed) && take(feed, feed->header, sizeof feed->header);
    return flowing;
}

static bool read_header(hbi_png_source *feed) {
    feed->header_left = sizeof feed->header;
    if (!feed->has_begun) {
        feed->has_begun = true;
        return take(feed, feed->header, sizeof feed->header);
    }
    if (feed->is_in_data && feed->data_left > 0)
        return begin_piece(feed);
    if ((feed->is_in_data && !end_data(feed)) || !find_chunk_for_libpng(feed))
        return false;
    if (is_named(feed, "CgBI"))
        return hbc_fail(feed->error, HBC_ERROR_DATA,
                        "PNG that Xcode has optimised for iOS (CgBI) cannot be read");
    feed->body_left = (size_t)png_get_uint_32(feed->header) + CHECKSUM_SIZE;
    if (!is_named(feed, "IDAT"))
        return true;
    begin_data(feed);
    return begin_piece(feed);
}

/* A piece ends in a checksum that is made up. */
static bool take_body(hbi_png_source *feed, uint8_t *bytes, size_t count) {
    size_t made_up = feed->is_in_data ? MIN(CHECKSUM_SIZE, feed->body_left) : 0;
    size_t real = MIN(count, feed->body_left - made_up);
    memset(bytes + real, 0, count - real);
    feed->body_left -= count;
    return take(feed, bytes, real);
}

bool hbi_png_source_read(hbi_png_source *feed, uint8_t *bytes, size_t count) {
    while (count > 0) {
        if (feed->header_left + feed->body_left == 0 && !read_header(feed))
            return false;
        size_t of_header = MIN(count, feed->header_left);
        size_t of_body = MIN(count - of_header, feed->body_left);
        memcpy(bytes, feed->header + sizeof feed->header - feed->header_left, of_header);
        if (!take_body(feed, bytes + of_header, of_body))
            return false;
        feed->header_left -= of_header;
        bytes += of_header + of_body;
        count -= of_header + of_body;
    }
    return true;
}

hbi_png_chunks hbi_png_source_chunks(const hbi_png_source *feed) {
    return hbi_png_chunks_at(feed->decoder->source,
                             feed->body_left - CHECKSUM_SIZE + feed->data_left);
}

bool hbi_png_source_pass_chunks(hbi_png_source *feed, const hbi_png_chunks *chunks) {
    hbi_source *source = feed->decoder->source;
    if (!hbi_source_return(source, hbi_source_place(source) + (int64_t)chunks->ahead))
        return false;
    feed->is_in_data = false;
    feed->body_left = feed->data_left = 0;
    return true;
}

bool hbi_png_source_end_data(hbi_png_source *feed) {
    hbi_source *source = feed->decoder->source;
    for (size_t size = 0; feed->data_left > 0; source->next += size, source->available -= size)
        if (!check_data(feed, feed->data_left, &size))
            return false;
    return !feed->is_in_data || end_data(feed);
}

bool hbi_png_source_end_file(hbi_png_source *feed) {
    bool flowing = find_chunk_for_libpng(feed);
    while (flowing && is_named(feed, "IDAT")) {
        begin_data(feed);
        flowing = hbi_png_source_end_data(feed) && find_chunk_for_libpng(feed);
    }
    bool is_whole = false;
    return flowing && is_named(feed, "IEND") &&
           read_body(feed, NULL, png_get_uint_32(feed->header), &is_whole);
}

/* Damage ends the look, and is reported when the reading gets there. */
void hbi_png_source_look_ahead(hbi_png_source *feed) {
    hbi_decoder *decoder = feed->decoder;
    hbi_png_source scout = {decoder, &(hbc_error){0}, .ahead = feed->body_left + feed->data_left};
    /* The refusal of a huge picture must not wait for this. */
    if (!hbi_check_size("it", decoder->width, decoder->height, decoder->options, scout.error))
        return;
    while (take(&scout, scout.header, sizeof scout.header)) {
        if (is_for_libpng(&scout) && !is_named(&scout, "IDAT"))
            return;
        if (!may_follow_pixels(&scout))
            scout.ahead += (size_t)png_get_uint_32(scout.header) + CHECKSUM_SIZE;
        else if (!read_chunk_for(&scout, decoder))
            return;
    }
}
