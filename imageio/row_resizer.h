/* Resizes a picture whose rows arrive from top to bottom, keeping only those that the next strip
 * of output needs. Start from {0}; one serves picture after picture. */
#ifndef IMAGEIO_ROW_RESIZER_H
#define IMAGEIO_ROW_RESIZER_H

#include "budget.h"

/* Rows are pushed this many at a time, or fewer at the end. */
#define HBI_BATCH_ROWS HBI_STRIP_ROWS

typedef struct {
    hbi_resizer *resizer;
    hbc_budget *budget;
    hbi_image out;
    int strip_height;
    hbc_span strip, needed; /* the next rows of output, and the input rows that they need */

    hbi_image window; /* the last rows that arrived, as far as they are needed */
    size_t window_capacity, window_charged;
    int rows_seen;

    /* A great reduction would need most of the picture at once. Then each batch is narrowed to
     * the output's width on arrival, and `resizer` only has the height left to do. */
    hbi_resizer *narrower;
    hbi_image narrowed; /* has no pixels when that is not done */
    hbi_image gathered; /* only for a GPU, which narrows many batches at once */
    int rows_gathered, rows_to_come;
} hbi_row_resizer;

/* Whether so many pixels between its two passes would be far more than the plan's input and output
 * have, as when a thin picture is stretched the other way. */
bool hbi_wastes_a_pass(const hbi_resize_plan *plan, double pixels_between);

/* `out` is complete once every row of input has been pushed. The budget must last until then. */
bool hbi_row_resizer_begin(hbi_row_resizer *rows, hbi_context *context, int threads,
                           hbc_budget *budget, const hbi_resize_plan *plan, const hbi_image *out,
                           hbc_error *error);
/* `batch` is always HBI_BATCH_ROWS high, and its first `count` rows are new. */
bool hbi_row_resizer_push(hbi_row_resizer *rows, const hbi_image *batch, int count,
                          hbc_error *error);
void hbi_row_resizer_release(hbi_row_resizer *rows);

#endif
