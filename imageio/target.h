/* One thumbnail in the making. Start from {0}; one serves picture after picture. Errors go to the
 * decoder's. */
#ifndef IMAGEIO_TARGET_H
#define IMAGEIO_TARGET_H

#include "converter.h"
#include "geometry.h"
#include "row_resizer.h"

/* What all the thumbnails of a picture are made from. */
typedef struct {
    hbi_context *context;
    int threads;
    hbi_decoder *decoder;
    const hbi_converter *converter;
} hbi_original;

typedef struct {
    hbi_layout upright, stored;
    hbi_image image; /* as the picture is stored, until it is finished */
    bool is_fine;
    hbi_row_resizer plain;
    hbi_fine_resizer *fine;
} hbi_target;

/* `layout` is of the upright picture. */
bool hbi_target_lay_out(hbi_target *target, const hbi_original *original, hbi_layout layout);
/* Starts the decoder and reads it to its end. Leaves each thumbnail in its `image`, which the
 * caller takes or frees, even after a failure. */
bool hbi_make_targets(const hbi_original *original, hbi_target *targets, size_t count);
/* Releases its resizers. It can still be used again. */
void hbi_target_release(hbi_target *target);

#endif
