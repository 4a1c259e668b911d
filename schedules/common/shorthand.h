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

/* Makes a launch. A block has `count` steps of the last loop and one of the others, and is called
 * "block". Any loops inside those named run within each thread. */
void launch_along(hbc_stage *stage, const char *loops, int count);
/* The same with a warp for each tile, which is kept in fragments. */
void launch_warps_along(hbc_stage *stage, const char *loops, int count);

/* The bf16 terms that keep a convolution's error far below a level of its samples. */
static inline int convolution_terms(hbc_schedule *schedule) {
    return hbc_constant(schedule, "bits") == 8 && !hbc_constant(schedule, "floats") ? 2 : 3;
}

/* Inlines what a convolution does after its sums. Returns the name of the stage that they read. */
static inline const char *inline_convolution(hbc_schedule *schedule) {
    bool weighs = hbc_constant(schedule, "weighs");
    inline_all(schedule,
               weighs ? "planes, sums, cover, smoothed, own, filled, bled, level" : "level");
    return weighs ? "weighted" : "planes";
}

#endif
