/* Checks a PNG's pixels against zlib's checksum. libpng does not say whether it got that far. */
#ifndef IMAGEIO_PNG_AUDIT_H
#define IMAGEIO_PNG_AUDIT_H

#include "source.h"

typedef enum {
    HBI_PNG_SOUND,
    HBI_PNG_CUT,     /* sound as far as the data goes, which is not to the checksum's end */
    HBI_PNG_UNSOUND, /* or it cannot be read again */
} hbi_png_verdict;

/* Inflates the IDAT chunks that begin at `start` once more, and leaves the source where it was. */
hbi_png_verdict hbi_png_audit(hbi_source *source, int64_t start);

#endif
