#include "codecs/jpeg/jpeg.h"

#include <string.h>

#define EXTENDED_XMP_PREFIX "http://ns.adobe.com/xmp/extension/"

enum { APP0 = 0xe0, APP1, APP2, APP11 = 0xeb, APP13 = 0xed, APP14 };

static const struct {
    int marker;
    const char *prefix;
    const char *loss; /* NULL if it is a preview, or describes only how the old file was stored */
} uncopied[] = {
    {APP0, "JFIF"},
    {APP0, "JFXX"},
    {APP2, "FPXR"},
    {APP2, "MPF"},
    {APP14, "Adobe"},
    {APP2, "urn:iso:std:iso:ts:21496", "HDR gain map"},
    /* Their signature holds only for the old pixels. */
    {APP11, "JP", "content credentials or JPEG XT layers"},
};

static bool starts_with(hbi_blob body, const char *prefix) {
    return body.size >= strlen(prefix) && memcmp(body.bytes, prefix, strlen(prefix)) == 0;
}

bool hbi_jpeg_take_extra(hbi_decoder *decoder, int marker, hbi_blob body, hbc_error *error) {
    if (marker == APP13 && starts_with(body, HBI_PHOTOSHOP_PREFIX)) {
        body = hbi_blob_after(body, sizeof HBI_PHOTOSHOP_PREFIX);
        return hbi_take_metadata(decoder, HBI_PHOTOSHOP, body.bytes, body.size, error);
    }
    if (!hbi_wants_metadata(decoder, HBI_OTHER))
        return true;
    for (size_t i = 0; i < HBC_COUNT(uncopied); i++) {
        if (marker != uncopied[i].marker || !starts_with(body, uncopied[i].prefix))
            continue;
        if (uncopied[i].loss)
            hbi_record_loss(decoder, "its %s", uncopied[i].loss);
        return true;
    }
    /* It may be a preview, or the only copy of another picture, as from a thermal camera. */
    if (hbi_holds_jpeg(body))
        hbi_record_loss(decoder, "a picture in one of its maker's segments");
    return hbi_take_extra(decoder, (hbi_extra){{(char)marker}, body}, error);
}

bool hbi_jpeg_check_extended_xmp(hbi_decoder *decoder, hbc_error *error) {
    enum { PART_HEADER = sizeof EXTENDED_XMP_PREFIX + 32 + 4 + 4 }; /* digest, size and offset */
    hbi_blob rest = decoder->metadata.extras, whole = {0};
    bool done = true;
    for (hbi_extra segment; done && hbi_next_extra(&rest, &segment);) {
        hbi_blob part = hbi_blob_after(segment.body, PART_HEADER);
        if ((uint8_t)segment.name[0] == APP1 && starts_with(segment.body, EXTENDED_XMP_PREFIX))
            done = hbi_blob_append(&whole, part.bytes, part.size, error);
    }
    unsigned found = 0;
    if (!hbi_xmp_remove(&whole, HBI_XMP_PICTURES, &found) || found)
        hbi_record_loss(decoder, "the depth map or other picture in its extended XMP");
    hbi_blob_clear(&whole);
    return done;
}
