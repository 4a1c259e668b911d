/* Writes and reads WebP straight through libwebp. Pictures are RGB or RGBA. */
#ifndef TESTS_WEBP_FILES_H
#define TESTS_WEBP_FILES_H

#include "hbimage.h"

void save_webp(const char *path, const hbi_image *image, bool is_lossless);
/* Lossless. The first frame is `margin` pixels in from the top left, and the second, which is
 * black, fills the canvas. The margin is even. */
void save_animated_webp(const char *path, const hbi_image *first, int margin);
hbi_image load_with_libwebp(const char *path, int channels);

#endif
