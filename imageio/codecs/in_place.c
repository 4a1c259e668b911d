/* Refuses an input that its output is to replace, if part of it would be lost with it. Readers
 * record each such loss as they meet it, and it is an error only if the options have
 * `replaces_input`. */
#include "codecs/codecs.h"

#include <stdarg.h>
#include <stdlib.h>

/* Phones append a few fields of their own to every photo. More data may well point into the picture
 * by its offsets, which would no longer hold. */
enum { MOST_TRAILER_BYTES = 1024, MOST_PADDED_BYTES = 1 << 20 };

void hbi_record_loss(hbi_decoder *decoder, const char *format, ...) {
    if (*decoder->lost)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(decoder->lost, sizeof decoder->lost, format, arguments);
    va_end(arguments);
}

bool hbi_check_nothing_lost(const hbi_decoder *decoder, hbc_error *error) {
    return !decoder->options->replaces_input || !*decoder->lost ||
           hbc_fail(error, HBC_ERROR_DATA, "replacing it would lose %s; write the output elsewhere",
                    decoder->lost);
}

bool hbi_accept_plain_samples(hbi_decoder *decoder, bool loses_depth) {
    if (decoder->channels % 2 == 0 && !decoder->is_cmyk)
        hbi_record_loss(decoder, "its alpha");
    if (loses_depth)
        hbi_record_loss(decoder, "its depth");
    return hbi_check_nothing_lost(decoder, decoder->error);
}

/* `recent` is the last four bytes. */
static const char *content_begun_by(uint32_t recent) {
    enum { JPEG = 0xffd8ff, PNG_TYPE = 0x504e470d /* PNG\r */, MP4_TYPE = 0x66747970 /* ftyp */ };
    if ((recent & 0xffffff) == JPEG || recent == PNG_TYPE)
        return "its further pictures, such as frames or a gain map";
    return recent == MP4_TYPE ? "the video that follows its picture" : NULL;
}

static bool is_preview(const hbi_previews *previews, int64_t place) {
    for (size_t i = 0; i < previews->count; i++)
        if (place >= previews->items[i].start &&
            place < previews->items[i].start + previews->items[i].size)
            return true;
    return false;
}

/* `trailer` has room for MOST_PADDED_BYTES, and stays empty if there is only padding. */
static const char *find_appended_data(hbi_source *source, const hbi_previews *previews,
                                      hbi_blob *trailer) {
    size_t count = 0, size = 0;
    for (uint32_t recent = 0; hbi_source_has_more(source); source->next++, source->available--) {
        if (is_preview(previews, hbi_source_place(source)))
            continue;
        recent = recent << 8 | *source->next;
        if (content_begun_by(recent))
            return content_begun_by(recent);
        count += *source->next != 0 && *source->next != UINT8_MAX;
        if (size < MOST_PADDED_BYTES)
            trailer->bytes[size] = *source->next;
        size++;
    }
    trailer->size = count > 0 ? size : 0;
    bool is_large = count > MOST_TRAILER_BYTES || trailer->size > MOST_PADDED_BYTES;
    return is_large ? "the data that follows its picture" : NULL;
}

bool hbi_check_appended_data(hbi_decoder *decoder, const hbi_previews *previews) {
    if (!decoder->options->replaces_input || !hbi_source_has_more(decoder->source))
        return true;
    hbi_blob trailer = {malloc(MOST_PADDED_BYTES)};
    if (!trailer.bytes)
        return hbc_fail(decoder->error, HBC_ERROR_SYSTEM, "out of memory");
    const char *loss = find_appended_data(decoder->source, previews, &trailer);
    if (loss)
        hbi_record_loss(decoder, "%s", loss);
    bool is_kept =
        hbi_check_nothing_lost(decoder, decoder->error) &&
        hbi_blob_set(&decoder->metadata.trailer, trailer.bytes, trailer.size, decoder->error);
    free(trailer.bytes);
    return is_kept;
}
