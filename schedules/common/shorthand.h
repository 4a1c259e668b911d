/* Shorter ways to give the directives that pipelines of many stages repeat. Lists have commas. */
#ifndef SHORTHAND_H
#define SHORTHAND_H

#include "hbcore_schedule.h"

void inline_all(hbc_schedule *schedule, const char *stages);
/* Lets the stage fuse its products, and gives it a tile: tiled(s, "out", "y, x", 4, 16). */
hbc_stage *tiled(hbc_schedule *schedule, const char *name, const char *loops, ...);
/* Copies small tables, so that their readers have no edges to guard. Each has up to three
 * variables, which are given after its name: "mix:2, window:1". A GPU gets a launch for each. */
void copy_tables(hbc_schedule *schedule, const char *tables, bool on_gpu);
/* Fuses two or more loops, which must be adjacent, and returns `name`. */
const char *fused(hbc_stage *stage, const char *loops, const char *name);

typedef struct {
    char text[160];
} Words;

/* A list of loops, or a layout, that starts with the matrix's outer variables. */
Words after_outer(const hbc_matrix *matrix, const char *format, ...) HBC_PRINTF(2, 3);

/* On a processor */

int float_lanes(const hbc_schedule *schedule);
/* Makes the stage's sum along `depth` a product on AMX, with operands of so many terms. */
hbc_stage *on_tiles(hbc_stage *stage, const char *depth, int terms);

/* On a GPU */

/* Readies the sum along `depth` for Tensor Cores, with operands of so many terms. */
hbc_stage *in_bf16(hbc_stage *stage, const char *depth, int terms);
/* Makes a launch. A block has `count` steps of the last loop and one of the others, and is called
 * "block". Any loops inside those named run within each thread. */
void launch_along(hbc_stage *stage, const char *loops, int count);
/* The same with a warp for each tile, which is kept in fragments. */
void launch_warps_along(hbc_stage *stage, const char *loops, int count);
/* Makes a launch whose blocks are `rows` by `columns` tiles, along the two loops named.
 * Neighbouring threads are neighbours along `column`. The loop within a block is called "member".
 */
void launch_threads(hbc_stage *stage, const char *row, const char *column, int rows, int columns);
/* The same with a warp for each tile, which is kept in fragments. */
void launch_warps(hbc_stage *stage, const char *row, const char *column, int rows, int columns);
/* Either of those two, for a stage that has the further loops `outer`. */
void launch_in_patches(hbc_stage *stage, const char *outer, const char *row, const char *column,
                       int rows, int columns, bool by_warps);
/* Has a block of `owner` compute the stage into shared memory, sharing out the loop named. */
void in_block(hbc_stage *stage, const char *loop, hbc_stage *owner, bool by_warps);

#endif
