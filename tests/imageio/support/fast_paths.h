/* Turns off the JPEG reader's fast paths, and counts their use. The library has no switch for them,
 * so the linker sends its calls through here. */
#ifndef TESTS_FAST_PATHS_H
#define TESTS_FAST_PATHS_H

#include "codecs/codecs.h"
#include "random.h"

/* Each counts what was taken to its end. */
extern struct fast_path_counts {
    int scans;           /* by our entropy decoder */
    int bands;           /* of progressive files, by the same */
    int doubted_bands;   /* which were not */
    int reconstructions; /* by our pipeline for exact pixels */
} fast_path_counts;

/* While this is set, libjpeg does it all, for a worker that has never been used otherwise. */
extern bool are_fast_paths_off;

hbi_rectangle random_part(rng *random, hbi_size size);
bool have_same_pixels(const hbi_image *a, const hbi_image *b);

#endif
