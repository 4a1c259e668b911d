/* A simulated camera, for tests and benchmarks of denoising. Its noise is like that of real photos:
 * it depends on brightness, differs between the colours, and is smeared over nearby pixels. */
#ifndef REFERENCE_CAMERA_H
#define REFERENCE_CAMERA_H

#include "hbimage_pipelines.h"

/* Replaces a scene in 8-bit RGB with a photo of it. An `iso` of 0 adds no noise, and so gives the
 * right answer for the others. A caller that wants JPEG's losses too encodes and decodes the photo.
 * Returns false if memory ran out. */
bool simulate_camera(const hbi_image *rgb, double iso, uint16_t seed);

#endif
