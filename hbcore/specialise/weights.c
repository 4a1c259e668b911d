#include "specialise/weights.h"

#include <math.h>
#include <stdlib.h>

static const double few_roundings = 8 * F32_ROUNDING;

Weights weights_like(Arena *arena, const Weights *model) {
    Weights zeros = *model;
    zeros.values = NEW_ARRAY(arena, double, model->results *area_of(model));
    return zeros;
}

int nonzero_count(const double *values, int count) {
    int found = 0;
    for (int i = 0; i < count; i++)
        found += values[i] != 0;
    return found;
}

double sum_of_sizes(const double *values, int count) {
    double total = 0;
    for (int i = 0; i < count; i++)
        total += fabs(values[i]);
    return total;
}

static int by_size(const void *left, const void *right) {
    double a = fabs(**(double *const *)left), b = fabs(**(double *const *)right);
    return (a > b) - (a < b);
}

void snap(Arena *arena, double *values, int count) {
    double **sorted = NEW_ARRAY(arena, double *, count), size = 0;
    for (int i = 0; i < count; i++)
        sorted[i] = &values[i];
    qsort(sorted, count, sizeof *sorted, by_size);
    double dust = fabs(*sorted[count - 1]) * F32_ROUNDING / count;
    for (int i = 0; i < count; i++) {
        if (fabs(*sorted[i]) > fmax(size * (1 + few_roundings / 2), dust))
            size = fabs(*sorted[i]);
        *sorted[i] = size == 0 ? 0 : copysign(size, *sorted[i]);
    }
}

double scale_to_integers(const double *values, int count, double largest) {
    enum { MOST_UNITS = 32 }; /* in the least of the values */
    double least = INFINITY, most = 0;
    for (int i = 0; i < count; i++) {
        least = values[i] != 0 ? fmin(least, fabs(values[i])) : least;
        most = fmax(most, fabs(values[i]));
    }
    for (int units = 1; most > 0 && units <= MOST_UNITS && most * units / least < largest + 0.5;
         units++) {
        int i = 0;
        for (double scale = units / least; i < count; i++)
            if (fabs(values[i] * scale - round(values[i] * scale)) >
                few_roundings * fabs(values[i] * scale))
                break;
        if (i == count)
            return units / least;
    }
    return 0;
}

double largest_sample(const Problem *problem) {
    return fmax(fabs(problem->low), fabs(problem->high));
}

bool is_negligible(const Problem *problem, double error) {
    const Weights *weights = &problem->weights;
    double heaviest = 0;
    for (int result = 0; result < weights->results; result++)
        heaviest = fmax(heaviest, sum_of_sizes(weights_of(weights, result), area_of(weights)));
    return error <= few_roundings * heaviest * largest_sample(problem);
}

static double error_around(const Problem *problem, const Weights *used, double middle,
                           double *biases) {
    double worst = 0, reach = fmax(problem->high - middle, middle - problem->low);
    for (int result = 0; result < used->results; result++) {
        const double *wanted = weights_of(&problem->weights, result),
                     *got = weights_of(used, result);
        double lacking = 0, astray = 0;
        for (int i = 0; i < area_of(used); i++) {
            lacking += wanted[i] - got[i];
            astray += fabs(wanted[i] - got[i]);
        }
        biases[result] = middle * lacking;
        worst = fmax(worst, astray * reach);
    }
    return worst;
}

double error_of_weights(const Problem *problem, const Weights *used, double *biases) {
    double unbiased = error_around(problem, used, 0, biases);
    return is_negligible(problem, unbiased)
               ? unbiased
               : error_around(problem, used, (problem->low + problem->high) / 2, biases);
}
