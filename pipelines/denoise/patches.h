/* What the noise meter reads from small square patches of a picture. Variances are in 8-bit levels
 * squared, of the denoiser's three planes. */
#ifndef HBI_DENOISE_PATCHES_H
#define HBI_DENOISE_PATCHES_H

#include "hbimage_filters.h"

enum { PATCH = HBI_NOISE_FREQUENCIES, MOST_PATCHES = 1024, JPEG_BLOCK = 8 };
enum { LUMA, PLANES = 3 };

/* Every format is widened to 16-bit RGB, so that it is measured alike. */
typedef struct {
    uint16_t rows[PATCH][PATCH * 3];
} Patch;

typedef struct {
    const Patch *patch;
    float level;    /* the mean, from 0 to 255 */
    float survival; /* the share of the noise's variance that has outlasted clipping */
    float activity; /* the log of luma's variance at middle frequencies */
    float slant;    /* the log of that variance across, over the same downwards */
    float fine;     /* luma's variance at high frequencies, */
    float finest;   /* and at the very highest */
} Reading;

typedef struct {
    Reading at[MOST_PATCHES];
    int count;
    int blank_count;  /* of the patches that are blank or partly so, and get no reading */
    float overlap;    /* how many patches hold each pixel that one does */
    float blockiness; /* the variance of the steps between a JPEG's blocks */
} Readings;

/* A variance for each plane and DCT frequency. */
typedef struct {
    float at[PLANES][PATCH][PATCH];
} Spectrum;

/* The patches must start at the same place in JPEG's grid of 8 pixels. Blank ones may be moved. */
bool read_patches(hbi_worker *worker, Patch *patches, int count, Readings *readings,
                  hbc_error *error);
bool mean_spectrum(hbi_worker *worker, const Reading *readings, int count, Spectrum *spectrum,
                   hbc_error *error);

#endif
