/* Pictures for tests. Anything that goes wrong fails the test, and pixels last until it ends. */
#ifndef TESTS_PICTURES_H
#define TESTS_PICTURES_H

#include "hbimage.h"

#include <check.h>

/* Every sample has this level. */
hbi_image flat_picture(int width, int height, int channels, int level);
/* Shading, edges and grain, with the colours moving together as they do in a photograph. */
hbi_image photo_like(int width, int height, int channels, uint64_t seed);
uint8_t *pixel_at(const hbi_image *image, int x, int y);
/* The same picture at 16 bits, with fine detail that 8 bits would lose. */
hbi_image deepened(const hbi_image *image);

/* It has the best schedule, and lasts until the test ends. */
hbi_worker *new_worker(void);
/* Of an image that the library gave. Returns it. */
hbi_image released_after_test(hbi_image image);
hbi_image decoded(const char *path);
hbi_image decoded_at_its_depth(const char *path);
/* Starts from `fit`, and takes the rest from `size`. */
hbi_box box_of(const char *size, hbi_fit fit);
/* On the best schedule. */
bool try_thumbnails(const hbi_input *input, const hbi_box *boxes, size_t count,
                    const hbi_options *options, hbi_image *thumbnails, hbc_error *error);
hbi_image thumbnail_of(const char *path, hbi_box box, const hbi_options *options);
/* The message with which both a small thumbnail and a full decoding fail. */
const char *refusal_of(const void *bytes, size_t size);

/* In dB, against all of `original` resized with Lanczos in float64, and weighted by alpha. */
double psnr_from_exact(const hbi_image *thumbnail, const hbi_image *original);
/* In levels, between pictures of one shape and depth. */
int largest_difference(const hbi_image *a, const hbi_image *b);

#define ASSERT_SIZE(image, expected_width, expected_height)                                        \
    ck_assert_msg((image).width == (expected_width) && (image).height == (expected_height),        \
                  "%d x %d, not %d x %d", (image).width, (image).height, (expected_width),         \
                  (expected_height))

#endif
