/* The metadata and the colour of a HEIC or AVIF, and the other things in it that no output gets. */
#include "codecs/heif/picture.h"

#include <endian.h>
#include <string.h>
#include <sys/param.h>

/* EXIF and XMP */

static hbi_metadata_kind kind_of(const hbi_heif_item *item) {
    if (hbi_is_type(item->type, "Exif"))
        return HBI_EXIF;
    bool is_xmp = hbi_is_type(item->type, "mime") &&
                  hbi_fields_say(item->content_type, "application/rdf+xml");
    return is_xmp ? HBI_XMP : HBI_OTHER;
}

/* The content type is followed by the name of a compression, if there is one. */
static bool is_compressed(const hbi_heif_item *item) {
    hbi_fields rest = item->content_type;
    while (hbi_take_number(&rest, 1) != 0) {
    }
    return hbi_take_number(&rest, 1) != 0;
}

static bool take_item(const hbi_heif_file *file, const hbi_heif_item *item,
                      hbi_metadata_kind kind) {
    hbi_decoder *decoder = file->decoder;
    bool is_whole;
    int64_t size = hbi_heif_data_size(file, item, &is_whole);
    if (!hbi_wants_metadata(decoder, kind) || !hbi_metadata_fits(decoder, kind, size))
        return true;
    hbi_blob data = {0};
    bool is_read = hbi_heif_read_data(file, item, &data);
    hbi_fields body = {data.bytes, data.size};
    if (kind == HBI_EXIF) /* it opens with the distance to its TIFF header */
        hbi_take_fields(&body, hbi_take_number(&body, 4));
    if (!is_whole || body.is_overrun || (kind == HBI_XMP && is_compressed(item)))
        hbi_note_broken_metadata(decoder, kind);
    else if (is_read)
        is_read = hbi_take_metadata(decoder, kind, body.next, body.left, decoder->error);
    hbi_blob_clear(&data);
    return is_read;
}

static bool take_items(const hbi_heif_file *file, const hbi_heif_item *picture) {
    enum { MOST_BLOCKS = 8 };
    hbi_fields rest = file->references;
    int count = 0;
    for (hbi_heif_item *item;
         count < MOST_BLOCKS && (item = hbi_heif_next_referrer(file, &rest, "cdsc", picture));) {
        if (kind_of(item) == HBI_OTHER)
            continue;
        item->is_used = true;
        count++;
        if (!take_item(file, item, kind_of(item)))
            return false;
    }
    return true;
}

/* Colour, which is stated as PNG's chunks would state it */

static void set_chunk(hbi_colour_chunk *chunk, const void *body, size_t size) {
    chunk->is_present = true;
    memcpy(chunk->body, body, size);
}

static void take_brightness(const hbi_layer *layer, hbi_colour_chunk *chunks) {
    enum { STEPS = 10000, PRIMARY_SIZE = 4, DISPLAY_SIZE = 24 };
    hbi_fields light = hbi_heif_property(layer->file, layer->item, "clli");
    uint32_t levels[2];
    for (int i = 0; i < 2; i++)
        levels[i] = htobe32(hbi_take_number(&light, 2) * STEPS);
    if (!light.is_overrun)
        set_chunk(&chunks[HBI_CLLI], levels, sizeof levels);
    hbi_fields display = hbi_heif_property(layer->file, layer->item, "mdcv");
    if (display.left < DISPLAY_SIZE)
        return;
    /* Red comes last here, and first in PNG. */
    set_chunk(&chunks[HBI_MDCV], display.next, DISPLAY_SIZE);
    memcpy(chunks[HBI_MDCV].body, display.next + 2 * PRIMARY_SIZE, PRIMARY_SIZE);
    memcpy(chunks[HBI_MDCV].body + PRIMARY_SIZE, display.next, 2 * (size_t)PRIMARY_SIZE);
}

/* Beside a profile, the codes serve only for their matrix, unless they say that it is HDR. */
static bool take_colour(const hbi_heif_picture *picture, hbi_decoder *decoder) {
    hbi_colour_codes codes = picture->codes;
    hbi_colour_chunk *chunks = decoder->metadata.colour_chunks;
    bool is_hdr = codes.transfer == HBI_PQ || codes.transfer == HBI_HLG;
    bool is_stated =
        codes.primaries != HBI_UNSPECIFIED_CODE || codes.transfer != HBI_UNSPECIFIED_CODE;
    if (is_hdr || (is_stated && picture->profile.left == 0)) {
        uint8_t body[] = {MIN(codes.primaries, UINT8_MAX), MIN(codes.transfer, UINT8_MAX), 0, true};
        set_chunk(&chunks[HBI_CICP], body, sizeof body);
    }
    if (is_hdr)
        take_brightness(&picture->colour, chunks);
    return hbi_take_metadata(decoder, HBI_PROFILE, picture->profile.next, picture->profile.left,
                             decoder->error);
}

/* What is left behind */

static void mark_as_used(const hbi_heif_file *file, hbi_fields ids) {
    while (ids.left > 0) {
        hbi_heif_item *item = hbi_heif_item_of(file, hbi_take_number(&ids, file->id_size));
        if (item)
            item->is_used = true;
    }
}

/* Whatever refers to another item, or is part of one, is no picture in its own right. */
static void mark_dependants(const hbi_heif_file *file) {
    hbi_fields rest = file->references;
    for (hbi_heif_box box; hbi_take_box(&rest, &box);) {
        hbi_fields from = hbi_take_fields(&box.body, file->id_size);
        hbi_take_number(&box.body, 2);
        if (hbi_is_type(box.type, "dimg"))
            mark_as_used(file, box.body);
        else if (!hbi_is_type(box.type, "prem"))
            mark_as_used(file, from);
    }
}

static bool is_picture(const hbi_heif_item *item) {
    return hbi_is_type(item->type, "grid") || hbi_is_type(item->type, hbi_hevc_codec.item_type) ||
           hbi_is_type(item->type, hbi_av1_codec.item_type);
}

static void record_unused_items(const hbi_heif_file *file, const hbi_heif_item *picture) {
    hbi_fields rest = file->references;
    for (hbi_heif_item *preview; (preview = hbi_heif_next_referrer(file, &rest, "thmb", picture));)
        preview->is_used = true;
    const char *loss = NULL;
    for (size_t i = 0; i < file->item_count; i++)
        if (!file->items[i].is_used && is_picture(&file->items[i]))
            loss = "its other pictures, such as a gain map or a depth map";
        else if (!file->items[i].is_used && !loss)
            loss = "an item of metadata that is not standard";
    if (loss)
        hbi_record_loss(file->decoder, "%s", loss);
}

static bool has_more_pictures(const hbi_heif_file *file) {
    mark_dependants(file);
    for (size_t i = 0; i < file->item_count; i++)
        if (!file->items[i].is_used && is_picture(&file->items[i]))
            return true;
    return false;
}

static void find_losses(const hbi_heif_picture *picture) {
    const hbi_heif_file *file = picture->colour.file;
    hbi_decoder *decoder = file->decoder;
    if (file->movie.bytes) {
        hbi_decoder_note(decoder, "it is animated, and only its first frame is used");
        hbi_record_loss(decoder, "the frames of its animation");
    }
    record_unused_items(file, picture->colour.item);
    if (!file->movie.bytes && has_more_pictures(file))
        hbi_decoder_note(decoder, "it holds several pictures, and only the main one is used");
    if (file->has_other_boxes)
        hbi_record_loss(decoder, "the data that follows its picture");
}

/* Only lossless AVIF is stored as RGB, since that takes far more room. */
static void keep_coding(const hbi_heif_picture *picture, hbi_decoder *decoder) {
    if (decoder->options->replaces_input)
        decoder->metadata.coding = (hbi_coding){
            decoder->format, .is_lossless = picture->codes.matrix == HBI_IDENTITY_MATRIX};
}

bool hbi_take_heif_metadata(const hbi_heif_picture *picture) {
    const hbi_heif_file *file = picture->colour.file;
    hbi_decoder *decoder = file->decoder;
    if (!take_colour(picture, decoder) || !take_items(file, picture->colour.item))
        return false;
    /* The boxes alone turn the picture, so EXIF that reaches an unturned output must agree. */
    decoder->own_orientation = picture->orientation;
    hbi_exif_set(&decoder->metadata.exif, HBI_TAG_ORIENTATION, picture->orientation);
    keep_coding(picture, decoder);
    find_losses(picture);
    return true;
}
