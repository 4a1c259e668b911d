#include "kept_metadata.h"

#include "exif.h"
#include "in_place.h"
#include "metadata_rules.h"
#include "orientation.h"
#include "photoshop.h"
#include "previews.h"
#include "resolution.h"
#include "xmp.h"

#include <string.h>

/* What XMP may announce, and no encoder writes. */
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
            hbi_lose(decoder, "its %s", attachments[i].name);
}

/* The header's comes first, as in Pillow. */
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

bool hbi_settle_metadata(hbi_decoder *decoder) {
    hbi_metadata *metadata = &decoder->metadata;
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
        hbi_mark_upright(metadata);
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
