/* Chooses the frequencies that a thumbnail needs. The others are never decoded. */
#include "fold/fold.h"

#include <math.h>
#include <sys/param.h>

static double step_of(hbi_axis axis) {
    return (axis.end - axis.start) / axis.out_size;
}

double hbi_least_shrink(const hbi_resizing *plans, size_t count) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, fmin(step_of(plans[i].size.x), step_of(plans[i].size.y)));
    return least;
}

/* Sums of coefficients are sums of levels, which suits neither linear light nor the pixels that
 * nearest promises. */
bool hbi_can_fold(const hbi_resizing *plans, size_t count) {
    const double least_shrink = 1.5;
    for (size_t i = 0; i < count; i++)
        if (plans[i].linear || plans[i].size.filter == HBI_FILTER_NEAREST)
            return false;
    return hbi_least_shrink(plans, count) >= least_shrink;
}

static int diagonals_for(double step, int plane) {
    return (int)fmin(ceil((plane == 0 ? 24 : 16) / step + 1), 2 * HBI_BLOCK_SIDE - 1);
}

hbi_frequencies frequencies_shown(const hbi_frame *frame, int plane, const hbi_resize_plan *plan) {
    const hbi_plane *blocks = &frame->planes[plane];
    int down =
        diagonals_for(step_of(plan->y) * HBI_BLOCK_SIDE * blocks->down / frame->mcu_height, plane);
    int across =
        diagonals_for(step_of(plan->x) * HBI_BLOCK_SIDE * blocks->across / frame->mcu_width, plane);
    return (hbi_frequencies){MIN(down, HBI_BLOCK_SIDE), MIN(across, HBI_BLOCK_SIDE),
                             MAX(down, across)};
}

void hbi_fold_frequencies(const hbi_frame *frame, const hbi_resizing *plans, size_t count,
                          hbi_frequencies *wanted) {
    for (int p = 0; p < frame->plane_count; p++) {
        hbi_frequencies all = {0};
        for (size_t i = 0; i < count; i++) {
            hbi_frequencies one = frequencies_shown(frame, p, &plans[i].size);
            all = (hbi_frequencies){MAX(all.down, one.down), MAX(all.across, one.across),
                                    MAX(all.diagonals, one.diagonals)};
        }
        wanted[p] = all;
    }
}
