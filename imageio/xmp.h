/* Removes properties from XMP, and leaves every other byte as it is. */
#ifndef IMAGEIO_XMP_H
#define IMAGEIO_XMP_H

#include "metadata.h"

/* What properties are about. These can be added together. */
enum {
    HBI_XMP_PREVIEW = 1,
    HBI_XMP_GAIN_MAP = 2,
    HBI_XMP_DEPTH_MAP = 4,
    HBI_XMP_VIDEO = 8,
    HBI_XMP_ATTACHMENT = 16, /* any other picture or file that comes with this one */
    HBI_XMP_PICTURES = 31,   /* all of those */
    HBI_XMP_EXTENSION = 32,  /* JPEG's extended XMP */
    HBI_XMP_COLOUR = 64,
    HBI_XMP_RESOLUTION = 128,
};

/* `found`, unless NULL, gets the topics that it had. Returns false, and changes nothing, if it
 * seems to have any but cannot be parsed. */
bool hbi_xmp_remove(hbi_blob *xmp, unsigned topics, unsigned *found);

#endif
