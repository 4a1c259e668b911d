/* Chooses the frequencies that a thumbnail needs. The others are never decoded.
 *
 * Frequency u has u half waves in a block of 8 samples, so a plane that shrinks s times can show
 * those below 8 / s. But cutting a block's series short makes steps at its edges, whose pattern
 * beats against fine stripes. It takes about three times as many to leave no moire. */
#include "fold/fold.h"

#include <math.h>
#include <sys/param.h>

double hbi_least_shrink(const hbi_resizing *plans, size_t count) {
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, fmin(step_of(plans[i].size.x), step_of(plans[i].size.y)));
    return least;
}

/* Exact pixels end 3 dB nearer to what other programs give. Under a reduction of 2 the fold saves
 * a fifth of a large picture's time, but on a small one its weights take all that it saves. */
static double least_shrink_worth_folding(const hbi_resize_plan *plan) {
    enum { LARGE = 1 << 20 }; /* in pixels */
    return (int64_t)plan->x.in_size * plan->y.in_size >= LARGE ? 1.5 : 2;
}

/* Sums of coefficients are sums of levels, which suits neither linear light nor the pixels that
 * nearest promises. */
bool hbi_can_fold(const hbi_resizing *plans, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (plans[i].linear || plans[i].size.filter == HBI_FILTER_NEAREST)
            return false;
    return hbi_least_shrink(plans, count) >= least_shrink_worth_folding(&plans[0].size);
}

/* A progressive file usually sends the averages first, then two more diagonals of brightness, and
 * then all the rest. Each step takes several times as long as those before, and is left out where
 * the most detailed photos keep 51 dB without it. */
static int most_diagonals_of_progressive(double shrink, bool is_colour) {
    if (shrink >= (is_colour ? 16 : 32))
        return 1;
    return !is_colour && shrink >= 7 ? 3 : ALL_DIAGONALS;
}

/* Colour has less fine detail than brightness, and shows its errors less. */
static int diagonals_for(const hbi_frame *frame, int plane, double shrink) {
    bool has_colour_planes =
        frame->colours == HBI_PLANES_YCBCR || frame->colours == HBI_PLANES_YCCK;
    bool is_colour = has_colour_planes && (plane == 1 || plane == 2);
    int most =
        frame->is_progressive ? most_diagonals_of_progressive(shrink, is_colour) : ALL_DIAGONALS;
    return (int)fmin(ceil((is_colour ? 2 : 3) * HBI_BLOCK_SIDE / shrink + 1), most);
}

hbi_frequencies frequencies_shown(const hbi_frame *frame, int plane, const hbi_resize_plan *plan) {
    Upsampling upsampling = upsampling_of(frame, plane);
    int down = diagonals_for(frame, plane, step_of(plan->y) / upsampling.down),
        across = diagonals_for(frame, plane, step_of(plan->x) / upsampling.across);
    return (hbi_frequencies){MIN(down, HBI_BLOCK_SIDE), MIN(across, HBI_BLOCK_SIDE),
                             MAX(down, across)};
}

void hbi_fold_frequencies(const hbi_frame *frame, const hbi_resizing *plans, size_t count,
                          hbi_frequencies *wanted) {
    for (int p = 0; p < frame->plane_count; p++) {
        hbi_frequencies all = {1, 1, 1};
        for (size_t i = 0; i < count; i++) {
            hbi_frequencies one = frequencies_shown(frame, p, &plans[i].size);
            all = (hbi_frequencies){MAX(all.down, one.down), MAX(all.across, one.across),
                                    MAX(all.diagonals, one.diagonals)};
        }
        while (STEP_PERIOD % all.across != 0) /* the period must hold whole blocks */
            all.across++;
        wanted[p] = all;
    }
}
