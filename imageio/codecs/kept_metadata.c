/* Reads the orientation and the resolution from a file's metadata, decides what goes on to the
 * output, and keeps that true of the new picture. For example, a photo that has been turned upright
 * must not keep the tag that turned it, nor the previews that show it as it was. */
#include "codecs/codecs.h"

#include <ctype.h>
#include <string.h>

/* The digit follows the name as an attribute's value, after `="`, or as an element's, after `>`.
 * NULL if there is none in `rest`, which is moved past it. */
static uint8_t *next_xmp_digit(hbi_blob *rest) {
    static const char name[] = "tiff:Orientation";
    for (uint8_t *at; rest->size && (at = memmem(rest->bytes, rest->size, name, strlen(name)));) {
        *rest = hbi_blob_after(*rest, at - rest->bytes + strlen(name));
        while (rest->size > 0 && strchr("=\"'> \t\r\n", *rest->bytes))
            *rest = hbi_blob_after(*rest, 1);
        if (rest->size > 0 && isdigit(*rest->bytes))
            return rest->bytes;
    }
    return NULL;
}

static double stated_orientation(const hbi_metadata *metadata) {
    if (hbi_exif_count(&metadata->exif, HBI_TAG_ORIENTATION) > 0)
        return hbi_exif_number(&metadata->exif, HBI_TAG_ORIENTATION, 0);
    hbi_blob rest = metadata->xmp;
    const uint8_t *digit = next_xmp_digit(&rest);
    return digit ? *digit - '0' : HBI_UPRIGHT;
}

static int orientation_of(const hbi_decoder *decoder) {
    int own = decoder->own_orientation;
    double stated = own != 0 ? own : stated_orientation(&decoder->metadata);
    return stated >= HBI_UPRIGHT && stated <= HBI_LAST_ORIENTATION ? (int)stated : HBI_UPRIGHT;
}

static void mark_upright(const hbi_metadata *metadata) {
    hbi_exif_set(&metadata->exif, HBI_TAG_ORIENTATION, HBI_UPRIGHT);
    hbi_blob rest = metadata->xmp;
    for (uint8_t *digit; (digit = next_xmp_digit(&rest));)
        *digit = '0' + HBI_UPRIGHT;
}

/* XMP may announce these attachments, and no encoder writes them. */
static const struct {
    unsigned topic;
    const char *name;
} attachments[] = {
    {HBI_XMP_GAIN_MAP, "HDR gain map"},
    {HBI_XMP_DEPTH_MAP, "depth map"},
    {HBI_XMP_VIDEO, "motion photo video"},
    {HBI_XMP_ATTACHMENT, "attached picture or video"},
};

static void remove_stale_xmp(hbi_decoder *decoder) {
    unsigned stale = HBI_XMP_PICTURES, found = 0;
    if (!decoder->options->replaces_input)
        stale |= HBI_XMP_EXTENSION;
    if (!hbi_xmp_remove(&decoder->metadata.xmp, stale, &found)) {
        hbi_note_broken_metadata(decoder, HBI_XMP);
        hbi_blob_clear(&decoder->metadata.xmp);
    }
    for (size_t i = 0; i < HBC_COUNT(attachments); i++)
        if (found & attachments[i].topic)
            hbi_record_loss(decoder, "its %s", attachments[i].name);
}

/* The resolution in the file's header overrides that in its EXIF, as in Pillow. */
static void settle_resolution(hbi_decoder *decoder) {
    hbi_resolution *resolution = &decoder->resolution;
    hbi_resolution of_exif = hbi_exif_resolution(&decoder->metadata.exif);
    if (resolution->x == 0 || (resolution->is_ratio && of_exif.x != of_exif.y))
        *resolution = of_exif;
    if (hbi_transposes(decoder->orientation) && resolution->x != resolution->y) {
        *resolution = (hbi_resolution){resolution->y, resolution->x, resolution->is_ratio};
        hbi_change_resolution(&decoder->metadata, *resolution);
    }
    decoder->metadata.resolution =
        hbi_keeps_metadata(decoder->options) ? *resolution : (hbi_resolution){0};
}

static void settle_orientation(hbi_decoder *decoder, int given) {
    decoder->orientation = decoder->options->no_rotate ? HBI_UPRIGHT : orientation_of(decoder);
    if (given >= HBI_UPRIGHT && given <= HBI_LAST_ORIENTATION)
        decoder->orientation = given;
    hbi_size upright = hbi_upright_size(decoder);
    if (decoder->findings) {
        decoder->findings->width = upright.width;
        decoder->findings->height = upright.height;
    }
}

bool hbi_settle_metadata(hbi_decoder *decoder, int orientation) {
    hbi_metadata *metadata = &decoder->metadata;
    settle_orientation(decoder, orientation);
    decoder->space_of_exif = hbi_space_from_exif(&metadata->exif);
    settle_resolution(decoder);
    if (!hbi_keeps_metadata(decoder->options)) {
        hbi_blob_clear(&metadata->exif);
        hbi_blob_clear(&metadata->xmp);
        return true;
    }
    hbi_remove_exif_previews(&metadata->exif);
    hbi_remove_resource_previews(&metadata->photoshop);
    remove_stale_xmp(decoder);
    if (!decoder->options->no_rotate)
        mark_upright(metadata);
    return hbi_check_nothing_lost(decoder, decoder->error);
}

void hbi_mark_srgb(hbi_metadata *metadata) {
    enum { SRGB = 1 };
    static const hbi_exif_tag descriptions[] = {HBI_TAG_TRANSFER_FUNCTION, HBI_TAG_WHITE_POINT,
                                                HBI_TAG_PRIMARIES, HBI_TAG_PROFILE, HBI_TAG_GAMMA};
    const hbi_blob *exif = &metadata->exif;
    for (size_t i = 0; i < HBC_COUNT(descriptions); i++)
        hbi_exif_remove(exif, descriptions[i]);
    hbi_exif_set(exif, HBI_TAG_COLOUR_SPACE, SRGB);
    hbi_blob index = hbi_exif_bytes(exif, HBI_TAG_INTEROP_INDEX);
    if (index.size >= sizeof "R98")
        memcpy(index.bytes, "R98", sizeof "R98");
    hbi_xmp_remove(&metadata->xmp, HBI_XMP_COLOUR, NULL);
    hbi_remove_resource(&metadata->photoshop, HBI_RESOURCE_PROFILE);
}
