#include "convolve/payback.h"

#include <math.h>

/* Measured with gcc 12 and AVX2. Only their proportions matter. */
static const double seconds_to_start = 0.4, seconds_a_term = 0.02, seconds_an_instruction = 2.4e-11;

enum {
    LONGEST_QUICK_CODE = 128, /* in terms; more outgrow the cache of instructions */
    LONG_CODE_SLOWDOWN = 2,
    PICTURES_A_BATCH = 1000,
};

double results_to_repay(hbc_figures plan) {
    const double least_saving = 0.1; /* of the cost; less is within the model's error */
    bool is_long = plan.unrolled_terms > LONGEST_QUICK_CODE;
    double saving = plan.cost_as_written - plan.cost * (is_long ? LONG_CODE_SLOWDOWN : 1);
    if (saving <= least_saving * plan.cost_as_written)
        return INFINITY;
    if (!is_long)
        return 0; /* it takes a second or two, once, which a batch of even tiny files repays */
    return (seconds_to_start + seconds_a_term * plan.unrolled_terms) /
           (saving * seconds_an_instruction * PICTURES_A_BATCH);
}
