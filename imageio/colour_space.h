/* The colour space that a file states by other means than an ICC profile. */
#ifndef IMAGEIO_COLOUR_SPACE_H
#define IMAGEIO_COLOUR_SPACE_H

#include "metadata.h"

/* The transfer characteristics of ITU-T H.273 that need a name. It reserves the first. */
enum { HBI_POWER_LAW = 0, HBI_SRGB_CURVE = 13, HBI_PQ = 16, HBI_HLG = 18 };

typedef struct {
    double x, y;
} hbi_chromaticity;

/* In the order of PNG's cHRM. */
typedef struct {
    hbi_chromaticity white, red, green, blue;
} hbi_gamut;

typedef struct {
    bool is_stated;
    const char *bad_chunk; /* the name of one that makes no sense, and was passed over */
    hbi_gamut gamut;
    int transfer;
    double gamma;        /* of the power law: light is the level to this power */
    double black, white; /* as levels; 0 and 1, unless the range is video's narrow one */
    double peak;         /* of PQ, in cd/m2; 0 if it is not known */
} hbi_colour_space;

hbi_colour_space hbi_space_from_cicp(const hbi_colour_chunk *chunks, bool has_16_bits);
/* From sRGB, or else from gAMA and cHRM. */
hbi_colour_space hbi_space_from_older_chunks(const hbi_colour_chunk *chunks);
hbi_colour_space hbi_space_from_exif(const hbi_blob *exif);

bool hbi_is_srgb(const hbi_colour_space *space);

#endif
