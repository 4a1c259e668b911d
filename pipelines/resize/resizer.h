/* The resizer's state, and its three methods. resizer.c chooses among them. */
#ifndef HBI_RESIZER_H
#define HBI_RESIZER_H

#include "hbcore_device.h"
#include "pictures.h"
#include "resize/band.h"

/* A kernel of the integer method, with its weights. */
typedef struct {
    const hbc_kernel *kernel;
    hbi_resize_plan size;
    Band x, y;
    hbc_stream *stream; /* of that kernel, for the strips of a picture; NULL until it is needed */
} IntegerPass;

typedef struct {
    IntegerPass pass;
    int strip_height;
    hbc_span needed; /* the input rows of the next strip */
    int fringe;      /* how near to a solid pixel a faint one may keep its coarse colour */

    /* These are for a plan that is narrowed first, which leaves only the height to `pass`. */
    bool narrows;
    IntegerPass narrowing;
    int batch_height;
    hbi_row_window gathered, narrowed;
} IntegerState;

typedef struct {
    const hbc_kernel *across, *down; /* `down` is NULL until all is prepared for the plan */
    Band x, y;
    float *srgb_tables;
    int srgb_levels;
    hbi_row_window narrowed; /* of floats */
    hbc_span patch_columns;  /* those that the window holds, after a patch */
} FineState;

typedef struct {
    Band x, y;
    hbc_device *device;               /* NULL until it is needed */
    Reserve on_host[2], on_device[2]; /* the pictures between passes, used in turn */
} ExactState;

/* One output in the making. It keeps its memory from one picture to the next. */
typedef struct Resize {
    hbi_worker *worker;
    hbi_resizing plan; /* its method is never HBI_RESIZE_AUTO */
    hbi_image out;
    bool is_whole;      /* every row comes in one push, and is read where it lies */
    bool has_alpha;     /* the picture does, and the plan does not ignore it */
    bool weights_alpha; /* the same, unless the picture is only being copied */
    bool guards_faint;  /* the fine method makes faint areas again */
    int rows_seen, rows_made;
    hbi_row_window window; /* of the input */

    IntegerState integer;
    FineState fine;
    ExactState exact;
} Resize;

void release_resizes(hbi_worker *worker);

/* Each method begins once the fields above are set, and is pushed rows that have been checked. */

bool integer_begin(Resize *resize, hbc_error *error);
bool integer_push(Resize *resize, const hbi_image *rows, hbc_error *error);
void integer_release(IntegerState *state);
bool integer_rows_needed(const IntegerPass *pass, hbc_span out_rows, hbc_span *in_rows,
                         hbc_error *error);
/* `in` and `out` are strips, which start at the rows given beside them. */
bool integer_run(const Resize *resize, const IntegerPass *pass, const hbi_image *in, int in_first,
                 const hbi_image *out, int out_first, hbc_error *error);
/* Whether streaming the plan takes a pass that narrows the rows as they arrive. */
bool should_narrow_first(const hbi_resize_plan *size);
/* Whether so many pixels between two passes would be far more than the input and the output have,
 * as when a thin picture is stretched the other way. */
bool wastes_a_pass(const hbi_resize_plan *size, double pixels_between);

bool fine_begin(Resize *resize, hbc_error *error);
bool fine_push(Resize *resize, const hbi_image *rows, hbc_error *error);
void fine_release(FineState *state);
/* Makes a rectangle of the output, from input rows that start at `in_first`. This needs no
 * fine_begin. */
bool fine_make_patch(Resize *resize, const hbi_image *in, int in_first, hbc_span rows,
                     hbc_span columns, hbc_error *error);

bool exact_begin(Resize *resize, hbc_error *error);
bool exact_push(Resize *resize, const hbi_image *rows, hbc_error *error);
hbi_rectangle exact_input_needed(const hbi_resizing *plan, int width, int height);
/* `in` holds only that rectangle. */
bool exact_resize_needed(Resize *resize, const hbi_image *in, hbc_error *error);
bool exact_resize_streamed(Resize *resize, hbi_row_source in, hbc_error *error);
void exact_release(ExactState *state);

#endif
