/* Any bytes, taken as EXIF, XMP or Photoshop's resources, give a selection that is well formed and
 * that has no GPS directory unless that was asked for. */
#include "metadata/selection.h"
#include "target.h"

/* Returns whether a block was broken. */
static bool select_from(hbi_metadata *metadata, unsigned kinds) {
    hbi_omissions omitted;
    bool done = hbi_select_metadata(metadata, kinds, false, &omitted, &(hbc_error){0});
    assert(done);
    assert(kinds & HBI_KEEP_GPS || hbi_exif_count(&metadata->exif, HBI_TAG_GPS_POINTER) == 0);
    assert(hbi_exif_count(&metadata->exif, HBI_TAG_MAKER_NOTE) == 0);
    return (omitted.exif | omitted.xmp | omitted.iptc) & HBI_OMITTED_BROKEN;
}

static void copy(hbi_blob *blob, const uint8_t *bytes, size_t size) {
    bool done = hbi_blob_set(blob, bytes, size, &(hbc_error){0});
    assert(done);
}

static void check_selection(const uint8_t *bytes, size_t size, unsigned kinds) {
    hbi_metadata first = {0}, second = {0};
    copy(&first.exif, bytes, size);
    copy(&first.xmp, bytes, size);
    copy(&first.photoshop, bytes, size);
    select_from(&first, kinds);
    hbi_blob xmp = first.xmp_with_iptc.size ? first.xmp_with_iptc : first.xmp;
    copy(&second.exif, first.exif.bytes, first.exif.size);
    copy(&second.xmp, xmp.bytes, xmp.size);
    copy(&second.photoshop, first.photoshop.bytes, first.photoshop.size);
    bool is_broken = select_from(&second, kinds);
    assert(!is_broken);
    assert(hbi_blobs_equal(first.exif, second.exif));
    assert(hbi_blobs_equal(first.photoshop, second.photoshop));
    hbi_metadata_clear(&first);
    hbi_metadata_clear(&second);
}

static void check_previews(const uint8_t *bytes, size_t size) {
    hbi_blob exif = {0};
    copy(&exif, bytes, size);
    hbi_remove_exif_previews(&exif);
    assert(exif.size <= size);
    hbi_blob_clear(&exif);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    enum { BLOCKS = HBI_KEEP_EXIF | HBI_KEEP_XMP | HBI_KEEP_IPTC };
    check_selection(bytes, size, HBI_KEEP_COPYRIGHT);
    check_selection(bytes, size, BLOCKS);
    check_selection(bytes, size, BLOCKS | HBI_KEEP_GPS);
    check_previews(bytes, size);
    return 0;
}
