/* Estimates the coarsest detail that a progressive JPEG leaves out, so that its blocks do not show.
 */
#ifndef IMAGEIO_JPEG_SMOOTHING_H
#define IMAGEIO_JPEG_SMOOTHING_H

#include "jpeg_failure.h"

/* Between the last scan and the output. It changes nothing in a file with full detail. May escape.
 */
void hbi_jpeg_smooth(j_decompress_ptr jpeg);

#endif
