#include "in_place.h"

#include "jpeg_previews.h"

/* Phones append a few fields of their own to every photo. */
enum { MOST_BYTES_DROPPED = 1024 };

bool hbi_accept_loss(const hbi_decoder *decoder, const char *loss) {
    return !decoder->options->replaces_input ||
           hbc_fail(decoder->error, HBC_ERROR_DATA,
                    "replacing it would lose %s; write the output elsewhere", loss);
}

/* `recent` is the last four bytes. */
static const char *content_begun_by(uint32_t recent) {
    enum { JPEG = 0xffd8ff, PNG_TYPE = 0x504e470d /* PNG\r */, MP4_TYPE = 0x66747970 /* ftyp */ };
    if ((recent & 0xffffff) == JPEG || recent == PNG_TYPE)
        return "its further pictures, such as frames or a gain map";
    return recent == MP4_TYPE ? "the video that follows its picture" : NULL;
}

static const char *find_appended_data(hbi_source *source, const hbi_jpeg_previews *previews) {
    int64_t count = 0;
    for (uint32_t recent = 0; hbi_source_has_more(source); source->next++, source->available--) {
        if (hbi_jpeg_is_preview(previews, hbi_source_place(source)))
            continue;
        recent = recent << 8 | *source->next;
        if (content_begun_by(recent))
            return content_begun_by(recent);
        count += *source->next != 0 && *source->next != UINT8_MAX;
    }
    return count > MOST_BYTES_DROPPED ? "the data that follows its picture" : NULL;
}

bool hbi_check_appended_data(const hbi_decoder *decoder) {
    if (!decoder->options->replaces_input || !hbi_source_has_more(decoder->source))
        return true;
    hbi_jpeg_previews previews = {0};
    if (decoder->format == HBI_FORMAT_JPEG)
        previews = hbi_jpeg_find_previews(decoder->source);
    const char *loss = find_appended_data(decoder->source, &previews);
    return !loss || hbi_accept_loss(decoder, loss);
}
