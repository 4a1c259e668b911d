/* A sum with known weights, as numbers alone: each result is the sum of weights[result][a][b] times
 * data(a, b). In a matrix product the results are the rows; in a polyphase filter, the phases. */
#ifndef HBC_WEIGHTS_H
#define HBC_WEIGHTS_H

#include "base/text.h"

enum { OUTER, INNER, SIDES }; /* a and b */

typedef struct {
    int results, sizes[SIDES];
    double *values;
} Weights;

typedef struct {
    Arena *arena;
    Weights weights;
    const char *names[SIDES];
    /* One step of the stage moves the data so far along each side; 0 if it is no convolution. */
    int strides[SIDES];
    bool can_factor;   /* it is a convolution in two dimensions */
    double low, high;  /* of the data; -1 and 1 stand in for floats */
    bool has_integers; /* as its data */
    bool is_narrow;    /* the data has to be widened even to add it */
    double tolerance;

    /* What the target offers. Costs are in instructions for a vector of f32 results. */
    bool can_unroll, can_loop;
    double stage_cost;             /* of storing a partial result */
    int digit_bits;                /* of the weights in its dot products; 0 if there are none */
    int digit_depth, float_depth;  /* terms in one step of a loop */
    int band_margin;               /* terms that the Toeplitz rule will add */
    double digit_cost, float_cost; /* of such a step */
    double float_error;            /* of a product, relative to its size */
} Problem;

/* How far a result may be from the true one, by each cause. */
typedef struct {
    double of_weights, of_rounding;
} Error;

typedef struct {
    double multiplies, additions, cost;
} Work;

#define F32_ROUNDING 0x1p-24

static inline int area_of(const Weights *weights) {
    return weights->sizes[OUTER] * weights->sizes[INNER];
}

static inline double *weights_of(const Weights *weights, int result) {
    return weights->values + (size_t)result * area_of(weights);
}

/* A table of zeros in the same shape. */
Weights weights_like(Arena *arena, const Weights *model);
int nonzero_count(const double *values, int count);
double sum_of_sizes(const double *values, int count);
/* Makes sizes equal that differ only by rounding, so that symmetries show. */
void snap(Arena *arena, double *values, int count);
/* Whole numbers in the same proportions, if there are small ones. Returns the factor, or 0. */
double scale_to_integers(const double *values, int count, double largest);

double largest_sample(const Problem *problem);
/* The worst error from using other weights. `biases` gets what to add to each result to centre its
 * error. */
double error_of_weights(const Problem *problem, const Weights *used, double *biases);
/* Whether an error is no more than storing the weights in f32 could have caused. */
bool is_negligible(const Problem *problem, double error);

#endif
