/* What the pipelines share with imageio, the other half of libhbimage. This is not installed. */
#ifndef HBIMAGE_INTERNAL_H
#define HBIMAGE_INTERNAL_H

#include "hbimage_filters.h"

/* The worker */

typedef struct {
    uint8_t *bytes; /* from malloc; may be NULL */
    size_t size;
} hbi_memory;

struct hbi_worker {
    hbi_context *context;
    hbc_workspace *workspace;
    hbc_budget *budget; /* points to the next field while there is a limit, and is otherwise NULL */
    hbc_budget job_budget;

    struct Resize *resizes; /* one for each output */
    size_t resize_count, resize_capacity;
    struct Reconstruction *reconstruction; /* of a JPEG's pixels; NULL until the first */
    struct Fold *fold;                     /* may be NULL */

    void *converter; /* imageio's last colour transform; may be NULL */
    void (*free_converter)(void *converter);
    void *entropy_decoder; /* imageio's, for JPEG; may be NULL */
    void (*free_entropy_decoder)(void *decoder);
    hbi_memory spare_blocks[4]; /* imageio's, for each plane of a JPEG of several scans */
};

/* Between these two, scratch memory is counted, and a call that would pass the limit fails as if
 * memory had run out. The second returns the count, which is zero if no limit was set. */
void hbi_worker_set_limit(hbi_worker *worker, int64_t bytes);
hbc_budget hbi_worker_lift_limit(hbi_worker *worker);
/* Gives scratch memory back. The worker can still be used. */
void hbi_worker_trim(hbi_worker *worker);

/* Fails unless so many more bytes fit. Anything fits in a budget that is NULL. */
static inline bool hbi_charge(hbc_budget *budget, int64_t bytes, hbc_error *error) {
    return !budget || (budget->used += bytes) <= budget->limit ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
}

/* A budget that has refused a charge stays over its limit, which is how the job's end can tell. */
static inline void hbi_refund(hbc_budget *budget, int64_t bytes) {
    if (budget && budget->used <= budget->limit)
        budget->used -= bytes;
}

/* White noise of a given sigma has no coarse pass, and so needs less than HBI_DENOISE_MARGIN. */
enum { HBI_WHITE_NOISE_MARGIN = 32 };

/* Whether the noise has yet to be measured. */
static inline bool hbi_is_blind(const hbi_denoising *denoising) {
    return denoising->sigma == HBI_UNKNOWN_NOISE && !denoising->noise;
}

/* Parts of pictures */

/* A rectangle of pixels, which lies within the picture and is not empty. */
typedef struct {
    hbc_span rows, columns;
} hbi_rectangle;

/* Gives the input that a plan with the exact method needs, for an output of this size. */
bool hbi_exact_input_needed(const hbi_resizing *plan, int width, int height, hbi_rectangle *part,
                            hbc_error *error);
/* This is hbi_resize_whole for such a plan, where `in` holds only that rectangle. */
bool hbi_exact_resize_needed(hbi_worker *worker, const hbi_resizing *plan, const hbi_image *in,
                             const hbi_image *out, hbc_error *error);

/* Fills the rows with the next ones of a picture, or sets the error. */
typedef struct {
    bool (*read)(void *state, const hbi_image *rows);
    void *state;
} hbi_row_source;

/* The same, where that rectangle comes from a source. It is held only if the height goes first. */
bool hbi_exact_resize_streamed(hbi_worker *worker, const hbi_resizing *plan, hbi_row_source in,
                               const hbi_image *out, hbc_error *error);

/* This is hbi_normalise, which may also flip from left to right. */
bool hbi_normalise_flipping(hbi_worker *worker, const hbi_image *in, bool flips,
                            hbi_normalisation levels, float *planes, hbc_error *error);

/* Rows */

static inline uint8_t *hbi_row(const hbi_image *image, int y) {
    return image->pixels + y * image->stride;
}

static inline size_t hbi_row_size(const hbi_image *image) {
    return (size_t)image->width * image->channels * (image->is_16_bit ? 2 : 1);
}

/* Returns a view of `count` rows. */
static inline hbi_image hbi_rows(const hbi_image *image, int first, int count) {
    hbi_image view = *image;
    view.pixels = hbi_row(image, first);
    view.height = count;
    return view;
}

/* Copies to the rows of `to` from `first` on. Both must have one width and format. */
void hbi_copy_rows(const hbi_image *rows, const hbi_image *to, int first);

/* A row takes a filter as long as a whole tile does, which is up to 64 pixels. This refuses a
 * picture so tall and thin that the waste would take seconds. */
bool hbi_check_not_thin(int width, int height, hbc_error *error);

/* Some consecutive rows of a picture that is passing through from top to bottom. Start from {0}.
 * It keeps its memory from one picture to the next. */
typedef struct {
    hbi_image rows; /* those that it holds */
    int first;      /* the number of the first of them in the picture */

    hbc_budget *budget;
    uint8_t *memory;
    size_t start, size, capacity; /* where the rows lie, what is charged, and what is allocated */
} hbi_row_window;

/* Empties the window for a new picture, whose rows will lie `stride` bytes apart. */
void hbi_window_begin(hbi_row_window *window, const hbi_image *shape, size_t stride,
                      hbc_budget *budget);
/* Empties it for other rows of the same picture, and goes on using the room that it has. */
void hbi_window_restart(hbi_row_window *window, size_t stride);
/* Drops the rows above `first`, and makes room for `count` rows from there. */
bool hbi_window_slide(hbi_row_window *window, int first, int count, hbc_error *error);
/* Adds rows at the bottom, within that room, and returns them for the caller to fill. */
hbi_image hbi_window_extend(hbi_row_window *window, int count);
void hbi_window_release(hbi_row_window *window);

#endif
