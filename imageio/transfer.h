/* From levels to light on an ordinary display, both from 0 to 1. HDR is tone-mapped. */
#ifndef IMAGEIO_TRANSFER_H
#define IMAGEIO_TRANSFER_H

#include "colour_space.h"

/* The curve by which to show one of the transfer characteristics of ITU-T H.273, or -1 if it is not
 * known. Those of video describe the camera, and are never undone: viewers take them for sRGB's. */
int hbi_display_transfer(int code);
/* Of one channel. For HLG it is right only for grey. */
double hbi_light_of(const hbi_colour_space *space, double level);
/* In HLG, the light of each channel depends on all three. */
void hbi_hlg_light_of(const hbi_colour_space *space, const double levels[3], double light[3]);

#endif
