/* The option `background` is sRGB, but a picture may keep another colour space. */
#ifndef IMAGEIO_BACKGROUND_H
#define IMAGEIO_BACKGROUND_H

#include "image.h"

/* The levels that look like `colour` in a picture with these channels and this metadata, which may
 * be NULL. It builds colour transforms, so call it once for a picture. */
hbi_deep_colour hbi_background_in(const hbi_metadata *metadata, int channels, hbi_colour colour);

#endif
