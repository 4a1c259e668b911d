/* Replaces each block of a picture's metadata with a selection from it. */
#include "metadata/selection.h"

enum { KINDS_IN_EXIF = HBI_KEEP_COPYRIGHT | HBI_KEEP_EXIF | HBI_KEEP_GPS };
enum { KINDS_IN_XMP = HBI_KEEP_COPYRIGHT | HBI_KEEP_XMP | HBI_KEEP_GPS };

static void replace(hbi_blob *old, hbi_blob new) {
    hbi_blob_clear(old);
    *old = new;
}

static bool select_exif(hbi_selection *selection, hbi_blob *exif) {
    hbi_blob kept = {0};
    bool done = true;
    if (exif->size > 0 && selection->kinds & KINDS_IN_EXIF) {
        hbi_input input = {.bytes = exif->bytes, .size = exif->size};
        hbi_source *source = hbi_source_open(&input, selection->error);
        done = source && hbi_select_exif(selection, source, 0, &kept);
        hbi_source_close(source);
    }
    replace(exif, kept);
    return done;
}

/* Photoshop's resources hold the record, except that a few writers leave it in the EXIF. */
static hbi_blob find_iptc(hbi_selection *selection, const hbi_metadata *metadata) {
    hbi_blob record = {0};
    if (!(selection->kinds & (HBI_KEEP_COPYRIGHT | HBI_KEEP_IPTC)))
        return record;
    if (!hbi_find_resource(metadata->photoshop, HBI_RESOURCE_IPTC, &record))
        selection->omissions |= HBI_OMITTED_BROKEN;
    return record.size > 0 ? record : hbi_exif_bytes(&metadata->exif, HBI_TAG_IPTC);
}

static void select_png_rights(hbi_selection *selection, hbi_blob *texts) {
    for (hbi_blob *it = texts; it < texts + HBI_PNG_RIGHTS_COUNT; it++)
        if (it->size <= 1 || !hbi_may_copy_text(selection, (hbi_blob){it->bytes, it->size - 1}))
            hbi_blob_clear(it);
}

/* These come after IPTC's, which is likelier to have been written with care. */
static bool add_png_rights(const hbi_selection *selection, const hbi_metadata *metadata,
                           hbi_xmp_additions *additions) {
    static const hbi_xmp_addition counterparts[HBI_PNG_RIGHTS_COUNT] = {
        [HBI_PNG_COPYRIGHT] = {"dc", "rights", HBI_XMP_ALT},
        [HBI_PNG_AUTHOR] = {"dc", "creator", HBI_XMP_SEQ},
        [HBI_PNG_DISCLAIMER] = {"xmpRights", "UsageTerms", HBI_XMP_ALT},
    };
    for (int i = 0; i < HBI_PNG_RIGHTS_COUNT; i++) {
        const hbi_xmp_addition *it = &counterparts[i];
        const hbi_blob *text = &metadata->png_rights[i];
        hbi_blob *texts = hbi_xmp_add(additions, it->prefix, it->name, it->form);
        if (texts->size == 0 && !hbi_blob_set(texts, text->bytes, text->size, selection->error))
            return false;
    }
    return true;
}

/* `of_iptc` is what the IPTC says. */
static bool select_xmp(hbi_selection *selection, hbi_metadata *metadata,
                       hbi_xmp_additions *of_iptc) {
    hbi_blob old =
        metadata->xmp.size ? metadata->xmp : hbi_exif_bytes(&metadata->exif, HBI_TAG_XMP);
    if (!(selection->kinds & KINDS_IN_XMP))
        old = (hbi_blob){0};
    hbi_xmp_additions of_text = {0};
    hbi_blob kept = {0};
    bool done = add_png_rights(selection, metadata, &of_text) &&
                hbi_select_xmp(selection, old, &of_text, &kept);
    if (done && of_iptc->count > 0)
        done = add_png_rights(selection, metadata, of_iptc) &&
               hbi_select_xmp(selection, old, of_iptc, &metadata->xmp_with_iptc);
    hbi_xmp_clear_additions(&of_text);
    replace(&metadata->xmp, kept);
    return done;
}

bool hbi_select_metadata(hbi_metadata *metadata, unsigned kinds, bool leaves_exif,
                         hbi_omissions *omissions, hbc_error *error) {
    hbi_selection exif = {kinds, error}, xmp = exif, iptc = exif, png_text = exif;
    hbi_xmp_additions of_iptc = {0};
    hbi_blob resources = {0};
    select_png_rights(&png_text, metadata->png_rights);
    bool done = hbi_select_iptc(&iptc, find_iptc(&iptc, metadata), &resources, &of_iptc) &&
                select_xmp(&xmp, metadata, &of_iptc) &&
                (leaves_exif || select_exif(&exif, &metadata->exif));
    replace(&metadata->photoshop, resources);
    hbi_xmp_clear_additions(&of_iptc);
    *omissions = (hbi_omissions){exif.omissions, xmp.omissions, iptc.omissions, png_text.omissions};
    return done;
}
