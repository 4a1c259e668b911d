#include "metadata/metadata.h"

#include <math.h>

enum { EXIF_NO_UNIT = 1, EXIF_INCH = 2, EXIF_CENTIMETRE = 3, EXIF_DEFAULT_DPI = 72 };

hbi_resolution hbi_resolution_from(double x, double y, double units_an_inch) {
    if (x <= 0 || y <= 0 || (units_an_inch == 0 && x == y))
        return (hbi_resolution){0};
    return units_an_inch == 0 ? (hbi_resolution){x, y, .is_ratio = true}
                              : (hbi_resolution){x * units_an_inch, y * units_an_inch};
}

hbi_resolution hbi_exif_resolution(const hbi_blob *exif) {
    double unit = hbi_exif_number(exif, HBI_TAG_RESOLUTION_UNIT, 0);
    return hbi_resolution_from(hbi_exif_number(exif, HBI_TAG_X_RESOLUTION, 0),
                               hbi_exif_number(exif, HBI_TAG_Y_RESOLUTION, 0),
                               unit == EXIF_CENTIMETRE ? HBI_CENTIMETRES_AN_INCH
                                                       : unit != EXIF_NO_UNIT);
}

static void set_in_exif(const hbi_blob *exif, hbi_resolution resolution) {
    hbi_exif_set(exif, HBI_TAG_X_RESOLUTION, resolution.x);
    hbi_exif_set(exif, HBI_TAG_Y_RESOLUTION, resolution.y);
    hbi_exif_set(exif, HBI_TAG_RESOLUTION_UNIT, resolution.is_ratio ? EXIF_NO_UNIT : EXIF_INCH);
}

void hbi_change_resolution(hbi_metadata *metadata, hbi_resolution resolution) {
    metadata->resolution = resolution;
    set_in_exif(&metadata->exif, resolution);
    hbi_remove_xmp_topics(metadata, HBI_XMP_RESOLUTION);
    hbi_remove_resource(&metadata->photoshop, HBI_RESOURCE_RESOLUTION);
}

void hbi_scale_resolution(hbi_metadata *metadata, double factor) {
    if (!metadata || factor == 1)
        return;
    hbi_resolution old = metadata->resolution;
    if (old.x > 0 && !old.is_ratio)
        hbi_change_resolution(metadata, (hbi_resolution){old.x * factor, old.y * factor});
}

/* PNG counts pixels a metre, so its 300 dpi are not quite EXIF's. */
static bool is_stated_in(const hbi_blob *exif, hbi_resolution resolution) {
    hbi_resolution stated = hbi_exif_resolution(exif);
    if (stated.x == 0)
        stated = (hbi_resolution){EXIF_DEFAULT_DPI, EXIF_DEFAULT_DPI};
    return round(stated.x) == round(resolution.x) && round(stated.y) == round(resolution.y);
}

bool hbi_exif_with_resolution(const hbi_metadata *metadata, hbi_blob *exif, hbc_error *error) {
    if (!hbi_blob_set(exif, metadata->exif.bytes, metadata->exif.size, error))
        return false;
    if (metadata->resolution.x == 0 || is_stated_in(exif, metadata->resolution))
        return true;
    if (!hbi_exif_renew_resolution(exif, error))
        return false;
    set_in_exif(exif, metadata->resolution);
    return true;
}
