/* Each stage is a launch. A thread runs one line of a recursive filter. */
#include "gaussian.h"

enum { THREADS = 128, WARPS = 4 };

/* `loops` are the one that the convolution runs along, then the other. */
static void schedule_product(hbc_schedule *schedule, const char *name, const char *loops,
                             const char *launch, int terms) {
    hbc_stage *stage =
        terms ? tiled(schedule, name, loops, 16, 8) : tiled(schedule, name, loops, 2, 2);
    hbc_vectorize(stage, "c", hbc_constant(schedule, "channels"));
    if (terms)
        launch_warps_along(in_bf16(stage, "r", terms), launch, WARPS);
    else
        launch_along(stage, launch, THREADS);
}

static void schedule_recursion(hbc_schedule *schedule, int channels) {
    hbc_stage *along = tiled(schedule, "along", "c, q, k", channels, 2, 2);
    hbc_stage *down = tiled(schedule, "down", "c, q, k", channels, 2, 2);
    hbc_pack(along, "e, m, n, c, q, k");
    hbc_pack(down, "e, n, m, c, q, k");
    launch_along(along, "e, n", 32);
    launch_along(down, "e, m", 32);
    launch_along(tiled(schedule, "smeared", "c", channels), "n, m", THREADS);
    launch_along(tiled(schedule, "smooth", "c", channels), "n, m", THREADS);
}

static void schedule_gaussian(hbc_schedule *schedule, int terms) {
    int channels = hbc_constant(schedule, "channels");
    inline_all(schedule, "rows, lines, shrunk, weighted, padded, blurred, level");
    schedule_product(schedule, "tall", "n, x", "n, x", terms);
    schedule_product(schedule, "small", "m, n", "n, m", terms);
    launch_along(tiled(schedule, "out", "x, c", 4, channels), "y, x", THREADS);
    if (hbc_constant(schedule, "factor") == 1)
        return;
    schedule_recursion(schedule, channels);
    schedule_product(schedule, "wide", "x, n", "n, x", terms);
    if (terms)
        schedule_product(schedule, "large", "y, x", "y, x", terms);
    else
        inline_all(schedule, "large");
}

void gaussian_in_threads(hbc_schedule *schedule) {
    schedule_gaussian(schedule, 0);
}

void gaussian_on_tensor_cores(hbc_schedule *schedule) {
    schedule_gaussian(schedule, hbc_constant(schedule, "bits") == 8 ? 2 : 3);
}
