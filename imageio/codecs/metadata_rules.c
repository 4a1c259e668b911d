/* What the codecs agree on in taking metadata from a file, and in putting it into one. */
#include "codecs/codecs.h"
#include "metadata/selection.h"

#include <string.h>
#include <sys/param.h>

static const char *const names[] = {[HBI_PROFILE] = "ICC profile",
                                    [HBI_EXIF] = "EXIF",
                                    [HBI_XMP] = "XMP",
                                    [HBI_PHOTOSHOP] = "IPTC",
                                    [HBI_OTHER] = "text or other metadata"};

bool hbi_keeps_metadata(const hbi_options *options) {
    return options->keep_metadata || options->replaces_input || options->keep & ~HBI_KEEP_MTIME;
}

/* Reading */

static hbi_blob *blob_of(hbi_metadata *metadata, hbi_metadata_kind kind) {
    hbi_blob *const blobs[] = {[HBI_PROFILE] = &metadata->profile,
                               [HBI_EXIF] = &metadata->exif,
                               [HBI_XMP] = &metadata->xmp,
                               [HBI_PHOTOSHOP] = &metadata->photoshop,
                               [HBI_OTHER] = &metadata->extras};
    return blobs[kind];
}

bool hbi_wants_metadata(hbi_decoder *decoder, hbi_metadata_kind kind) {
    const hbi_options *options = decoder->options;
    if (options->replaces_input)
        return true;
    if (kind == HBI_PHOTOSHOP)
        return options->keep & (HBI_KEEP_COPYRIGHT | HBI_KEEP_IPTC);
    return kind != HBI_OTHER && !blob_of(&decoder->metadata, kind)->bytes &&
           (kind != HBI_XMP || hbi_keeps_metadata(options) || hbi_rotates(decoder));
}

bool hbi_metadata_fits(hbi_decoder *decoder, hbi_metadata_kind kind, size_t size) {
    if (size <= HBI_MAX_METADATA_SIZE)
        return true;
    int limit = HBI_MAX_METADATA_SIZE >> 20;
    hbi_decoder_note(decoder, "its %s is over %d MiB, and is ignored", names[kind], limit);
    hbi_record_loss(decoder, "its %s of over %d MiB", names[kind], limit);
    return false;
}

void hbi_note_broken_metadata(hbi_decoder *decoder, hbi_metadata_kind kind) {
    hbi_decoder_note(decoder, "its %s is broken, and is ignored", names[kind]);
    /* Part of a text may still be worth having, but part of a profile is not. */
    if (kind != HBI_PROFILE)
        hbi_record_loss(decoder, "its broken %s", names[kind]);
}

void hbi_note_omissions(hbi_decoder *decoder, hbi_metadata_kind kind, unsigned omissions) {
    if (omissions & HBI_OMITTED_BROKEN && kind == HBI_EXIF)
        hbi_decoder_note(decoder, "part of its EXIF is broken, and is ignored");
    else if (omissions & HBI_OMITTED_BROKEN)
        hbi_note_broken_metadata(decoder, kind);
    if (omissions & HBI_OMITTED_LARGE) {
        hbi_decoder_note(decoder, "its %s is too large to be kept whole", names[kind]);
        hbi_record_loss(decoder, "some of its %s", names[kind]);
    }
    if (omissions & HBI_OMITTED_COORDINATES)
        hbi_decoder_note(decoder, "a text in its metadata has coordinates, and is left out");
    if (omissions & HBI_OMITTED_DATA)
        hbi_decoder_note(decoder, "a text in its metadata holds encoded data, and is left out");
}

bool hbi_take_metadata(hbi_decoder *decoder, hbi_metadata_kind kind, const uint8_t *bytes,
                       size_t size, hbc_error *error) {
    hbi_blob *held = blob_of(&decoder->metadata, kind), given = {(uint8_t *)bytes, size};
    if (size == 0 || !hbi_wants_metadata(decoder, kind))
        return true;
    if (kind == HBI_EXIF && size >= sizeof HBI_EXIF_PREFIX &&
        memcmp(bytes, HBI_EXIF_PREFIX, sizeof HBI_EXIF_PREFIX) == 0)
        given = hbi_blob_after(given, sizeof HBI_EXIF_PREFIX);
    if (held->size == 0 || kind == HBI_PHOTOSHOP)
        return !hbi_metadata_fits(decoder, kind, held->size + given.size) ||
               hbi_blob_append(held, given.bytes, given.size, error);
    if (!hbi_blobs_equal(*held, given))
        hbi_record_loss(decoder, "its second %s", names[kind]);
    return true;
}

bool hbi_take_extra(hbi_decoder *decoder, hbi_extra extra, hbc_error *error) {
    hbi_blob *extras = &decoder->metadata.extras;
    decoder->metadata.format_of_extras = decoder->format;
    return !hbi_wants_metadata(decoder, HBI_OTHER) ||
           !hbi_metadata_fits(decoder, HBI_OTHER, extras->size + extra.body.size) ||
           hbi_add_extra(extras, extra, error);
}

static bool take_tiff_bytes(hbi_decoder *decoder, uint64_t place, hbi_exif_tag tag,
                            hbi_metadata_kind kind) {
    if (!hbi_wants_metadata(decoder, kind))
        return true;
    hbi_selection selection = {.error = decoder->error};
    hbi_blob bytes = {0};
    bool done =
        hbi_read_tiff_bytes(&selection, decoder->source, place, tag, HBI_MAX_METADATA_SIZE, &bytes);
    if (done && bytes.size > 0)
        done = tag == HBI_TAG_IPTC
                   ? hbi_add_resource(&decoder->metadata.photoshop, HBI_RESOURCE_IPTC, bytes,
                                      decoder->error)
                   : hbi_take_metadata(decoder, kind, bytes.bytes, bytes.size, decoder->error);
    if (hbi_keeps_metadata(decoder->options))
        hbi_note_omissions(decoder, kind, selection.omissions);
    hbi_blob_clear(&bytes);
    return done;
}

/* The record is often in both tags, and ImageMagick 6 cuts the bare one to a quarter. */
static bool take_tiff_iptc(hbi_decoder *decoder, uint64_t place) {
    hbi_blob *resources = &decoder->metadata.photoshop, record;
    if (!take_tiff_bytes(decoder, place, HBI_TAG_RESOURCES, HBI_PHOTOSHOP))
        return false;
    bool is_sound = hbi_find_resource(*resources, HBI_RESOURCE_IPTC, &record);
    if (record.size > 0)
        return true;
    if (!is_sound)
        hbi_note_broken_metadata(decoder, HBI_PHOTOSHOP);
    hbi_blob_clear(resources);
    return take_tiff_bytes(decoder, place, HBI_TAG_IPTC, HBI_PHOTOSHOP);
}

/* The EXIF has all that any kind keeps, and is narrowed later as that of any file is. */
bool hbi_take_tiff_metadata(hbi_decoder *decoder, uint64_t place) {
    hbi_selection selection = {HBI_KEEP_EXIF | HBI_KEEP_GPS, decoder->error,
                               .takes_any_text = true};
    hbi_blob_clear(&decoder->metadata.exif);
    if (!hbi_select_exif(&selection, decoder->source, place, &decoder->metadata.exif))
        return false;
    if (hbi_keeps_metadata(decoder->options))
        hbi_note_omissions(decoder, HBI_EXIF, selection.omissions);
    return take_tiff_bytes(decoder, place, HBI_TAG_XMP, HBI_XMP) && take_tiff_iptc(decoder, place);
}

/* Writing */

static hbi_blob profile_for(const hbi_metadata *metadata, hbi_format format) {
    return format != HBI_FORMAT_PNG && metadata->implied_profile.size ? metadata->implied_profile
                                                                      : metadata->profile;
}

hbi_metadata hbi_metadata_to_write(const hbi_image *image, hbi_format format) {
    enum { ICC_HEADER_SIZE = 128, COLOUR_SPACE_AT = 16 };
    hbi_metadata view = image->metadata ? *image->metadata : (hbi_metadata){0};
    bool is_grey = image->channels < 3 && format != HBI_FORMAT_WEBP;
    view.profile = profile_for(&view, format);
    if (view.profile.size < ICC_HEADER_SIZE ||
        memcmp(view.profile.bytes + COLOUR_SPACE_AT, is_grey ? "GRAY" : "RGB ", 4) != 0)
        view.profile = (hbi_blob){0};
    if (format != HBI_FORMAT_JPEG && view.xmp_with_iptc.size > 0)
        view.xmp = view.xmp_with_iptc;
    if (view.format_of_extras != format)
        view.extras = (hbi_blob){0};
    return view;
}

bool hbi_check_metadata_held(const hbi_image *image, const hbi_format_info *format,
                             const hbi_options *options, hbc_error *error) {
    if (!image->metadata)
        return true;
    hbi_metadata given = *image->metadata, written = hbi_metadata_to_write(image, options->format);
    given.profile = profile_for(&given, options->format);
    for (hbi_metadata_kind kind = 0; kind < HBC_COUNT(names); kind++) {
        size_t size = blob_of(&written, kind)->size, room = format->writer->metadata_room[kind];
        if (options->replaces_input && blob_of(&given, kind)->size > MIN(size, room))
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "replacing it would lose its %s, which this %s cannot hold",
                            names[kind], format->name);
        if (room > 0 && size > room)
            return hbc_fail(error, HBC_ERROR_DATA,
                            "its %s has %zu bytes, and %s holds %zu; write PNG or WebP to keep it",
                            names[kind], size, format->name, room);
    }
    return true;
}
