/* Pixels in memory: allocating them, and copying between layouts of channels. */
#ifndef IMAGEIO_IMAGE_H
#define IMAGEIO_IMAGE_H

#include "hbimage.h"

/* Gives zeroed, dense rows. */
bool hbi_image_new(int width, int height, int channels, hbi_image *image, hbc_error *error);
/* The same, with the width, channels and depth of `shape`, which needs no pixels. */
bool hbi_image_like(const hbi_image *shape, int height, hbi_image *image, hbc_error *error);

static inline uint8_t *hbi_row(const hbi_image *image, int y) {
    return image->pixels + y * image->stride;
}

static inline size_t hbi_row_size(const hbi_image *image) {
    return (size_t)image->width * image->channels * (image->is_16_bit ? 2 : 1);
}

/* A view of `count` rows. */
static inline hbi_image hbi_rows(const hbi_image *image, int first, int count) {
    hbi_image view = *image;
    view.pixels = hbi_row(image, first);
    view.height = count;
    return view;
}

/* To the rows of `to` from `first` on. Both have one layout, and `rows` may be further down `to`.
 */
void hbi_copy_rows(const hbi_image *rows, const hbi_image *to, int first);

static inline bool hbi_has_alpha(const hbi_image *image) {
    return image->channels % 2 == 0;
}

/* The number of channels, alpha aside, that can hold both the image and the colour. */
int hbi_colour_channels_with(const hbi_image *image, hbi_colour colour);

/* In 16 bits, whatever the depth of the image that it is for. */
typedef struct {
    uint16_t levels[3];
} hbi_deep_colour;

hbi_deep_colour hbi_deepen(hbi_colour colour);
hbi_colour hbi_round_colour(hbi_deep_colour colour);

/* Sets every pixel to the opaque colour. */
void hbi_image_fill(const hbi_image *image, hbi_deep_colour colour);

/* Copies `from` into `to`, its corner at x, y. `to` has colour if `from` has. If it has
 * no alpha, `from` is blended over the background. */
void hbi_image_paste(const hbi_image *from, const hbi_image *to, int x, int y,
                     hbi_colour background);

#endif
