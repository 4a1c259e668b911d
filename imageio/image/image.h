/* Pictures in memory, their geometry, and the limits that a job is held to. */
#ifndef IMAGEIO_IMAGE_H
#define IMAGEIO_IMAGE_H

#include "hbimage.h"
#include "hbimage_internal.h"

/* Allocating pixels, and copying them between layouts of channels */

/* This is calloc, for memory that will all be used. A large block is asked for in huge pages, since
 * faulting small ones in can take a third of the time of decoding into them. */
void *hbi_zeroed_memory(size_t count, size_t size);
/* Gives zeroed, dense rows. */
bool hbi_image_new(int width, int height, int channels, hbi_image *image, hbc_error *error);
/* The same, with the width, channels and depth of `shape`, which needs no pixels. */
bool hbi_image_like(const hbi_image *shape, int height, hbi_image *image, hbc_error *error);

static inline bool hbi_has_alpha(const hbi_image *image) {
    return image->channels % 2 == 0;
}

/* The number of channels, alpha aside, that can hold both the image and the colour. */
int hbi_colour_channels_with(const hbi_image *image, hbi_colour colour);

/* This colour has 16 bits, whatever the depth of the image that it is for. */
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

/* Geometry. It depends on a picture's size alone, never on its format or on how it is decoded. */

/* What becomes of a picture's width, or of its height. */
typedef struct {
    double start, end; /* the part of the picture that is shown */
    int64_t size;      /* of that part once it is resized */
    int64_t padded;    /* the size of the result, padding included */
    int64_t place;     /* where in the result that part starts */

    /* Only a sample has these: the size of the whole resized picture, and where its crop starts. */
    int64_t resized, first;
} hbi_side;

typedef struct {
    hbi_side x, y;
} hbi_layout;

bool hbi_check_box(const hbi_box *box, hbc_error *error);
/* The box or the preparation must have passed its check. */
hbi_layout hbi_lay_out_box(const hbi_box *box, hbi_size picture);
hbi_layout hbi_lay_out_sample(const hbi_preparation *preparation, hbi_size picture);
/* The preparation's region, or else the whole picture. */
hbi_region hbi_region_of(const hbi_preparation *preparation, hbi_size picture);
bool hbi_check_region(const hbi_preparation *preparation, hbi_size picture, hbc_error *error);

/* The eight orientations of EXIF */

enum { HBI_UPRIGHT = 1, HBI_MIRRORED = 2, HBI_LAST_ORIENTATION = 8 };

/* Whether rows become columns. */
bool hbi_transposes(int orientation);
hbi_image hbi_upright_shape(hbi_image stored, int orientation);
/* Takes a layout of the upright picture to the picture as it is stored. */
hbi_layout hbi_stored_layout(hbi_layout layout, hbi_size stored, int orientation);
/* Does the same for a rectangle. */
hbi_rectangle hbi_stored_rectangle(hbi_rectangle part, hbi_size stored, int orientation);
/* Copies rows of the stored picture, from row `first` on, to their places in the upright one. */
void hbi_place_upright(const hbi_image *rows, int first, const hbi_image *upright, int orientation);
/* Replaces an image that is as it was stored with the upright one. */
bool hbi_turn_upright(hbi_image *image, int orientation, hbc_error *error);

/* Options, limits and findings */

/* Returns a copy of the caller's options, or the defaults for NULL. */
hbi_options hbi_options_or_default(const hbi_options *options);
/* Refuses a size beyond the limits. `what` opens the message: "the picture". */
bool hbi_check_size(const char *what, int64_t width, int64_t height, const hbi_options *options,
                    hbc_error *error);

/* Fails, naming the limit, if holding so many bytes for `what` would pass the options' memory. */
bool hbi_check_memory(const char *what, int64_t bytes, const hbi_options *options,
                      hbc_error *error);

/* Adds to the findings' notes, unless they say so already or `findings` is NULL. */
void hbi_note(hbi_findings *findings, const char *format, ...) HBC_PRINTF(2, 3);

/* Starts to count a job's scratch memory, with the rows that a codec keeps of such a `shape`.
 * `held` is the bytes of the job's pictures, which the caller has checked against the limit. */
bool hbi_begin_budget(hbi_worker *worker, int64_t held, const hbi_image *shape,
                      const hbi_options *options, hbc_error *error);
/* As hbi_image_like, but counted. */
bool hbi_scratch_like(hbi_worker *worker, const hbi_image *shape, int height, hbi_image *image,
                      hbc_error *error);
/* Call it however the job ends. If the job ran out of budget, its error now names the limit, and
 * `what` opens the message. After a large job the worker gives its scratch memory back. */
void hbi_end_budget(hbi_worker *worker, const char *what, const hbi_options *options,
                    hbc_error *error);

#endif
