/* The schedules of the resizes. In vectors they share one shape, to which each plugin brings its
 * own numbers. AMX takes the outline of that shape. */
#ifndef SCHEDULES_RESIZE_H
#define SCHEDULES_RESIZE_H

#include "shorthand.h"

#define RESIZE "resize: in, y_weights, x_weights, tall.r, pixel.c, out.j, out.r"
#define ALPHA_RESIZE                                                                               \
    "alpha_resize: y_weights, x_weights, lines, tall.r, pixel.c, total.r, gain, out.j"
#define EXACT_ACROSS "exact_across: in, x_weights, pixel.c, out.j, out.r"
#define EXACT_DOWN "exact_down: in, y_weights, out.i, out.r"
#define FINE_ACROSS "fine_across: in, tap.r, level, weighted.c, out.r"
#define FINE_DOWN "fine_down: total.r, alpha, colour, shown, place, below, level, out.c"

enum { STRIP_ROWS = 16 };

/* The vertical and the horizontal product. */
typedef struct {
    hbc_stage *tall, *wide;
} strip_products;

/* Schedules all but the two products' tiles and operands. `wide` has a strip's rows in its lanes.
 */
strip_products lay_out_strips(hbc_schedule *schedule, int group);
/* The same for the pipelines that have only one of them, which each returns. */
hbc_stage *lay_out_across(hbc_schedule *schedule, int group);
hbc_stage *lay_out_down(hbc_schedule *schedule, int group);

/* All but `group` are also parameters, under these names. */
typedef struct {
    int group;        /* taps that one instruction multiplies and adds in each lane */
    int tall_rows;    /* of a tile of the vertical product; they share their loads */
    int tall_bytes;   /* across that tile */
    int wide_pixels;  /* of a tile of the horizontal product */
    int wide_sharing; /* how many of those share their loads */
} strip_tuning;

void resize_in_strips(hbc_schedule *schedule, strip_tuning tuning);
void alpha_resize_in_strips(hbc_schedule *schedule);
void exact_across_in_strips(hbc_schedule *schedule, strip_tuning tuning);
void exact_down_in_strips(hbc_schedule *schedule, strip_tuning tuning);

void fine_across_in_vectors(hbc_schedule *schedule);
void fine_down_in_vectors(hbc_schedule *schedule);

void resize_on_amx(hbc_schedule *schedule);
void exact_across_on_amx(hbc_schedule *schedule);
void exact_down_on_amx(hbc_schedule *schedule);

void resize_in_threads(hbc_schedule *schedule);
void exact_across_in_threads(hbc_schedule *schedule);
void exact_down_in_threads(hbc_schedule *schedule);

void resize_on_tensor_cores(hbc_schedule *schedule);
void exact_across_on_tensor_cores(hbc_schedule *schedule);
void exact_down_on_tensor_cores(hbc_schedule *schedule);

#endif
