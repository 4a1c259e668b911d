/* Three launches: into planes, the sums, and back. Neighbouring threads, or the columns of a warp's
 * product, are neighbours along a row. */
#include "convolve.h"

enum { THREADS = 128, WARPS = 4, WORD = 4 };

static void schedule_pixels(hbc_schedule *schedule) {
    int channels = hbc_constant(schedule, "channels");
    launch_along(tiled(schedule, inline_convolution(schedule), "c, q, y, x", channels,
                       hbc_constant(schedule, "down"), WORD, 1),
                 "c, q, y, x", THREADS);
    launch_along(tiled(schedule, "out", "x, c", WORD, channels), "y, x", THREADS);
}

void convolve_in_threads(hbc_schedule *schedule) {
    schedule_pixels(schedule);
    launch_along(tiled(schedule, "total", "y, x", 2, WORD), "c, py, px, y, x", THREADS);
}

void convolve_on_tensor_cores(hbc_schedule *schedule) {
    schedule_pixels(schedule);
    hbc_stage *total = tiled(schedule, "total", "y, x", 16, 32);
    launch_warps_along(in_bf16(total, "v", convolution_terms(schedule)), "c, py, px, y, x", WARPS);
}
