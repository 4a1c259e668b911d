/* Resolution, which a file may state in its header, its EXIF, its XMP and its Photoshop resources.
 */
#ifndef IMAGEIO_RESOLUTION_H
#define IMAGEIO_RESOLUTION_H

#include "metadata.h"

#define HBI_CENTIMETRES_AN_INCH 2.54
#define HBI_METRES_AN_INCH 0.0254

/* From pixels a unit, and units an inch, which is 0 for no unit. Square pixels of no stated size
 * give none. */
hbi_resolution hbi_resolution_from(double x, double y, double units_an_inch);
hbi_resolution hbi_exif_resolution(const hbi_blob *exif);

/* Makes all the metadata agree with it. */
void hbi_change_resolution(hbi_metadata *metadata, hbi_resolution resolution);
/* For a picture whose sides were multiplied by `factor`, so that it prints at the same size.
 * `metadata` may be NULL. */
void hbi_scale_resolution(hbi_metadata *metadata, double factor);

enum { HBI_RESOLUTION_EXIF_SIZE = 66 };
/* EXIF that states only the resolution, in `room`. It is empty if there is nothing to state. */
hbi_blob hbi_resolution_as_exif(hbi_resolution resolution, uint8_t room[HBI_RESOLUTION_EXIF_SIZE]);

#endif
