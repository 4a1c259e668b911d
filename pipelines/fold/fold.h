/* What the files of this folder share. fold.c has the method. */
#ifndef HBI_FOLD_H
#define HBI_FOLD_H

#include "hbimage_fold.h"
#include "resize/band.h"

/* Frequencies */

enum {
    ALL_DIAGONALS = 2 * HBI_BLOCK_SIDE - 1,
    STEP_PERIOD = 480, /* as in fold_across.hb */
};

/* Pixels for each of a plane's samples. */
typedef struct {
    int across, down;
} Upsampling;

static inline Upsampling upsampling_of(const hbi_frame *frame, int plane) {
    return (Upsampling){frame->mcu_width / HBI_BLOCK_SIDE / frame->planes[plane].across,
                        frame->mcu_height / HBI_BLOCK_SIDE / frame->planes[plane].down};
}

/* How a plane's coefficients lie along an axis. */
typedef struct {
    int upsampling;    /* pixels for each sample */
    bool interpolates; /* between samples; otherwise each is repeated */
    int held;          /* coefficients for each block */
    int used;          /* of those; the rest get no weight */
} PlaneAxis;

/* The frequencies of a plane that one plan shows. */
hbi_frequencies frequencies_shown(const hbi_frame *frame, int plane, const hbi_resize_plan *plan);

/* Weights */

/* A block's average has the weights of its pixels, so those sum to 2^shift for each output. */
bool band_build_folded(Band *band, hbi_filter filter, hbi_axis axis, PlaneAxis plane,
                       Blocking blocking, hbc_error *error);

/* The plan */

/* Rows are padded to whole tiles of the built-in schedules, so that those need no guards. */
enum { TILE_COLUMNS = 64 };

typedef struct {
    Band x, y;
} Weights;

/* One plane of one thumbnail. */
typedef struct {
    const Weights *weights; /* its own, or those of the plane before if they would be equal */
    Weights own_weights;
    Reserve steps;
    hbc_stream *narrowing; /* which arranges the weights once for all the batches */
    hbi_row_window narrowed;
} PlaneInMaking;

typedef struct {
    hbi_image out;
    int rows_made;
    PlaneInMaking planes[HBI_MOST_PLANES];
} Thumbnail;

/* The latest batch of a plane's coefficients, as a matrix. */
typedef struct {
    hbi_frequencies held;
    int mcu_height, stride; /* in coefficients */
    Reserve memory;
} Batch;

/* It keeps its memory from one picture to the next. */
typedef struct Fold {
    hbi_worker *worker;
    const hbi_frame *frame;
    const hbc_kernel *across, *down, *colour;
    int16_t mix[HBI_MOST_PLANES * HBI_MOST_PLANES], greys[HBI_MOST_PLANES];

    int batch_mcu_rows, strip_rows;
    Batch batches[HBI_MOST_PLANES];
    Reserve strip; /* of each plane, between the last two kernels */

    size_t count, capacity;
    Thumbnail thumbnails[];
} Fold;

static inline int padded_width(const Thumbnail *thumbnail) {
    return (thumbnail->out.width + TILE_COLUMNS - 1) / TILE_COLUMNS * TILE_COLUMNS;
}

/* The worker owns the result, which is NULL on failure. */
Fold *plan_fold(hbi_worker *worker, const hbi_frame *frame, const hbi_resizing *plans,
                const hbi_image *outputs, size_t count, hbc_error *error);
void release_fold(hbi_worker *worker);

#endif
