/* Reads the orientation and the resolution from a file's metadata, decides what goes on to the
 * output, and keeps that true of the new picture. For example, a photo that has been turned upright
 * must not keep the tag that turned it, nor the previews that show it as it was. */
#include "codecs/codecs.h"
#include "metadata/selection.h"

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

bool hbi_rotates(const hbi_decoder *decoder) {
    return !decoder->options->no_rotate ||
           (decoder->format == HBI_FORMAT_TIFF && decoder->options->rotates_tiff);
}

/* Viewers differ in which tag they heed, so all must agree on the turn that is left to make. */
static void mark_orientation(const hbi_metadata *metadata, int orientation) {
    hbi_exif_set(&metadata->exif, HBI_TAG_ORIENTATION, orientation);
    hbi_blob packets[] = {metadata->xmp, metadata->xmp_with_iptc};
    for (size_t i = 0; i < HBC_COUNT(packets); i++)
        for (uint8_t *digit; (digit = next_xmp_digit(&packets[i]));)
            *digit = '0' + orientation;
}

static bool keeps_whole_blocks(const hbi_options *options) {
    return options->keep_metadata || options->replaces_input;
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
    bool is_kept = keeps_whole_blocks(decoder->options) || decoder->options->keep & HBI_KEEP_EXIF;
    decoder->metadata.resolution = is_kept ? *resolution : (hbi_resolution){0};
}

static void settle_orientation(hbi_decoder *decoder, int given) {
    decoder->orientation = hbi_rotates(decoder) ? orientation_of(decoder) : HBI_UPRIGHT;
    if (given >= HBI_UPRIGHT && given <= HBI_LAST_ORIENTATION)
        decoder->orientation = given;
    hbi_size upright = hbi_upright_size(decoder);
    if (decoder->findings) {
        decoder->findings->width = upright.width;
        decoder->findings->height = upright.height;
    }
}

/* The blocks stay as they are, but for what would be untrue of the new picture or show the old. */
static void edit_whole_blocks(hbi_decoder *decoder) {
    hbi_metadata *metadata = &decoder->metadata;
    if (decoder->options->replaces_input)
        hbi_remove_resource_previews(&metadata->photoshop);
    remove_stale_xmp(decoder);
    if (!hbi_remove_exif_previews(&metadata->exif)) {
        hbi_decoder_note(decoder,
                         "its maker note is broken and hides a preview, so it is left out");
        hbi_record_loss(decoder, "its broken maker note, which hides a preview");
    }
}

static bool select_kinds(hbi_decoder *decoder) {
    const hbi_options *options = decoder->options;
    unsigned kinds = options->keep;
    hbi_omissions omitted;
    if (options->keep_metadata)
        kinds |= HBI_KEEP_XMP | HBI_KEEP_GPS;
    bool done = hbi_select_metadata(&decoder->metadata, kinds, options->keep_metadata, &omitted,
                                    decoder->error);
    hbi_note_omissions(decoder, HBI_EXIF, omitted.exif);
    hbi_note_omissions(decoder, HBI_XMP, omitted.xmp);
    hbi_note_omissions(decoder, HBI_PHOTOSHOP, omitted.iptc);
    hbi_note_omissions(decoder, HBI_OTHER, omitted.png_text);
    return done;
}

/* With `keep_metadata`, only these two kinds have anything to add. */
static bool needs_selection(const hbi_options *options) {
    return !options->replaces_input &&
           (!options->keep_metadata || options->keep & (HBI_KEEP_COPYRIGHT | HBI_KEEP_IPTC));
}

bool hbi_settle_metadata(hbi_decoder *decoder, int orientation) {
    const hbi_options *options = decoder->options;
    hbi_metadata *metadata = &decoder->metadata;
    settle_orientation(decoder, orientation);
    decoder->space_of_exif = hbi_space_from_exif(&metadata->exif);
    settle_resolution(decoder);
    if (!hbi_keeps_metadata(options)) {
        hbi_blob_clear(&metadata->exif);
        hbi_blob_clear(&metadata->xmp);
        return true;
    }
    bool is_as_stored = !hbi_rotates(decoder) && decoder->orientation == HBI_UPRIGHT;
    int unapplied = is_as_stored ? orientation_of(decoder) : HBI_UPRIGHT;
    if (keeps_whole_blocks(options))
        edit_whole_blocks(decoder);
    if (needs_selection(options) && !select_kinds(decoder))
        return false;
    mark_orientation(metadata, unapplied);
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
    hbi_remove_xmp_topics(metadata, HBI_XMP_COLOUR);
    hbi_remove_resource(&metadata->photoshop, HBI_RESOURCE_PROFILE);
}
