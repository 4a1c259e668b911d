/* Finds and destroys the small copies of a picture that its metadata holds. They go on showing what
 * has been cropped or blurred away. */
#ifndef IMAGEIO_PREVIEWS_H
#define IMAGEIO_PREVIEWS_H

#include "metadata.h"

/* Whether a JPEG, whole or cut short, lies anywhere among the bytes. */
bool hbi_holds_jpeg(hbi_blob data);
/* Zeroes every such JPEG, and returns where the first began, or else the size. */
size_t hbi_wipe_jpegs(hbi_blob data);

/* Those in the maker's note too. The EXIF may get shorter. */
void hbi_remove_exif_previews(hbi_blob *exif);

#endif
