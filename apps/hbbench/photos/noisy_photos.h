/* Sets of photos to denoise, each with its right answer. Any noise is the same in every run. */
#ifndef HBBENCH_NOISY_PHOTOS_H
#define HBBENCH_NOISY_PHOTOS_H

#include "pairs.h"
#include "photos.h"

/* The pictures are dense RGB of one size. */
typedef struct {
    char *name; /* no two are alike */
    hbi_image clean, noisy, out;
} noisy_photo;

/* It starts from {0}, and must be released even if filling it failed. */
typedef struct {
    noisy_photo *photos;
    size_t count, capacity;
} noisy_set;

/* Noise is added to only this many scenes, since the peers are slow. */
enum { MOST_NOISY_PHOTOS = 6 };

/* Takes the first `most` photos that decode, shrunk to fit `box`, and adds no noise. Shrinking
 * hides their own noise and JPEG blocks, so they can be right answers. Fails if none decodes. */
bool load_scenes(const string_list *paths, size_t most, extent box, noisy_set *set,
                 hbc_error *error);
noisy_set with_white_noise(const noisy_set *scenes, int sigma);
/* The right answer is what the camera gives without noise and JPEG. */
bool photograph_scenes(const noisy_set *scenes, int iso, noisy_set *set, hbc_error *error);
/* Shrinking would change real noise, so a pair that is larger than `box` is cut to its middle. */
bool load_pairs(const pair_list *pairs, extent box, noisy_set *set, hbc_error *error);
/* Copies the middles of all three pictures of each photo. */
noisy_set middles_of(const noisy_set *whole, extent box);
void noisy_set_free(noisy_set *set);

double megapixels_of(const noisy_set *set);

#endif
