/* Colour spaces: reading them from a file's tags, and describing them to Little CMS. */
#ifndef IMAGEIO_COLOUR_H
#define IMAGEIO_COLOUR_H

#include "image/image.h"
#include "metadata/metadata.h"

/* The colour space that a file states by other means than an ICC profile. */

/* The transfer characteristics of ITU-T H.273 that need a name. It reserves the first. */
enum { HBI_POWER_LAW = 0, HBI_SRGB_CURVE = 13, HBI_PQ = 16, HBI_HLG = 18 };

typedef struct {
    double x, y;
} hbi_chromaticity;

/* The fields are in the order of PNG's cHRM. */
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
/* Goes by the sRGB chunk, or else by gAMA and cHRM. */
hbi_colour_space hbi_space_from_older_chunks(const hbi_colour_chunk *chunks);
hbi_colour_space hbi_space_from_exif(const hbi_blob *exif);

bool hbi_is_srgb(const hbi_colour_space *space);

/* From levels to light on an ordinary display, both from 0 to 1. HDR is tone-mapped. */

/* The curve by which to show one of the transfer characteristics of ITU-T H.273, or -1 if it is not
 * known. Those of video describe the camera, and are never undone: viewers take them for sRGB's. */
int hbi_display_transfer(int code);
/* Returns the light of one channel. For HLG that is right only for grey. */
double hbi_light_of(const hbi_colour_space *space, double level);
/* In HLG, the light of each channel depends on all three. */
void hbi_hlg_light_of(const hbi_colour_space *space, const double levels[3], double light[3]);

/* ICC profiles for pictures that have none, so that Little CMS converts every picture. */

/* One space always gives the same bytes, which the caller releases. They are empty if Little CMS
 * can make nothing of it. */
hbi_blob hbi_profile_of_space(const hbi_colour_space *space, bool is_grey);

/* Returns a cmsHPROFILE for CMYK that has no profile of its own, or NULL for lack of memory. */
void *hbi_open_default_cmyk_profile(void);

/* The option `background` is sRGB, but a picture may keep another colour space. */

/* The levels that look like `colour` in a picture with these channels and this metadata, which may
 * be NULL. It builds colour transforms, so call it once for a picture. */
hbi_deep_colour hbi_background_in(const hbi_metadata *metadata, int channels, hbi_colour colour);

#endif
