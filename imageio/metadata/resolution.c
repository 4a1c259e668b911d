#include "metadata/metadata.h"

#include <math.h>
#include <string.h>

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

hbi_blob hbi_resolution_as_exif(hbi_resolution resolution, uint8_t room[HBI_RESOLUTION_EXIF_SIZE]) {
    /* The header, three entries and no link. The two fractions follow, at 0x32 and 0x3a. */
    static const char blank[HBI_RESOLUTION_EXIF_SIZE] = "MM\0*\0\0\0\x08\0\3"
                                                        "\x01\x1a\0\5\0\0\0\1\0\0\0\x32"
                                                        "\x01\x1b\0\5\0\0\0\1\0\0\0\x3a"
                                                        "\x01\x28\0\3\0\0\0\1\0\0\0\0";
    bool is_default =
        round(resolution.x) == EXIF_DEFAULT_DPI && round(resolution.y) == EXIF_DEFAULT_DPI;
    if (resolution.x == 0 || is_default)
        return (hbi_blob){0};
    hbi_blob exif = {memcpy(room, blank, sizeof blank), sizeof blank};
    set_in_exif(&exif, resolution);
    return exif;
}
