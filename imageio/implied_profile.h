/* ICC profiles for pictures that have none, so that Little CMS converts every picture. */
#ifndef IMAGEIO_IMPLIED_PROFILE_H
#define IMAGEIO_IMPLIED_PROFILE_H

#include "colour_space.h"

/* One space always gives the same bytes, which the caller releases. They are empty if Little CMS
 * can make nothing of it. */
hbi_blob hbi_profile_of_space(const hbi_colour_space *space, bool is_grey);

#endif
