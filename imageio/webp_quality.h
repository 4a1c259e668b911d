/* WebP stores no quality, only the quantisers that followed from it. */
#ifndef IMAGEIO_WEBP_QUALITY_H
#define IMAGEIO_WEBP_QUALITY_H

#include <stddef.h>
#include <stdint.h>

/* About the quality, 1 to 100, at which libwebp quantises as the body of this VP8 chunk does. */
int hbi_webp_quality_of(const uint8_t *bytes, size_t size);

#endif
