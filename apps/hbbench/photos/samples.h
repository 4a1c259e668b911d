/* The right answers for training samples: tensors of 3 x CROP_SIDE x CROP_SIDE floats, normalised
 * by ImageNet's mean and deviation. */
#ifndef HBBENCH_SAMPLES_H
#define HBBENCH_SAMPLES_H

#include "photos.h"

enum { SHORT_SIDE = 256 };

typedef struct {
    float planes[3][CROP_SIDE][CROP_SIDE];
} sample_tensor;

/* What RandomResizedCrop and its flip chose for one picture, as check/protocol.py sends it. */
typedef struct {
    int32_t left, top, width, height, is_flipped;
} random_draw;

/* Fails unless many draws for a picture of INPUT_WIDTH x INPUT_HEIGHT have the mean area and the
 * share of flips that torchvision's have. */
enum { DRAWS_TO_CHECK = 1000 };
bool check_draws(const random_draw draws[DRAWS_TO_CHECK], hbc_error *error);

/* A file whose tensors are scored. It keeps its latest right answer, since several contenders make
 * the same draws. */
typedef struct {
    const char *path;
    extent size;
    random_draw draw;
    double *exact; /* for that draw, unflipped */
} scored_file;

/* Release its `exact` with free(). */
bool open_scored_file(const char *path, scored_file *file, hbc_error *error);

/* Gives the quality against a float64 bilinear resize, which antialiases. `draw` is NULL for Resize
 * and CenterCrop. It fails if the tensor shows something else, rather than being merely rough. */
bool score_tensor(scored_file *file, const random_draw *draw, const sample_tensor *tensor,
                  double *db, hbc_error *error);

#endif
