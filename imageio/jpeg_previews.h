/* Many cameras append a smaller copy of the picture, and list it in a Multi-Picture index (CIPA
 * DC-007). It is no loss once the picture has changed. */
#ifndef IMAGEIO_JPEG_PREVIEWS_H
#define IMAGEIO_JPEG_PREVIEWS_H

#include "source.h"

typedef struct {
    struct {
        int64_t start, size;
    } items[4];
    size_t count;
} hbi_jpeg_previews;

/* Reads the headers again, and leaves the source where it was. */
hbi_jpeg_previews hbi_jpeg_find_previews(hbi_source *source);
bool hbi_jpeg_is_preview(const hbi_jpeg_previews *previews, int64_t place);

#endif
