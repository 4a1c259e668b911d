/* The colours of a usual printing press, for CMYK that has no profile. */
#ifndef IMAGEIO_PRESS_H
#define IMAGEIO_PRESS_H

#include <lcms2.h>

/* NULL for lack of memory. */
cmsHPROFILE hbi_open_press_profile(void);

#endif
