/* The plans for a sum with known weights, and the choice among them. */
#ifndef HBC_PLANS_H
#define HBC_PLANS_H

#include "specialise/digits.h"
#include "specialise/network.h"

typedef struct {
    const char *name;
    const Network *network; /* one of these two is set */
    const Looped *looped;
    double *biases; /* to add to each result */
    Error error;
    Work work;
} Plan;

typedef LIST(Plan) Plans;

static inline double bound_of(const Plan *plan) {
    return plan->error.of_weights + plan->error.of_rounding;
}

Plans plans_for(const Problem *problem);
/* The cheapest that meets the tolerance, or else that is as exact as f32 allows. NULL if none is.
 */
const Plan *best_plan(const Problem *problem, Plans plans, bool must_be_exact);
void describe_plans(const Problem *problem, Plans plans, const Plan *chosen, Text *text);

#endif
