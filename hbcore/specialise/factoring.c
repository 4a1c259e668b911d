/* Writes a kernel as a sum of a few products of a column and a row, each of which is two passes in
 * one dimension. A separable kernel needs only one:
 *
 *   1 2 1     1
 *   2 4 2  =  2  *  1 2 1
 *   1 2 1     1
 *
 * Alternating least squares finds the largest such term, which is that of the largest singular
 * value. It is subtracted, and the search goes on until what is left is within the tolerance. */
#include "specialise/network.h"

#include <math.h>
#include <string.h>

enum { MOST_RANK = 8, ITERATIONS = 60, LARGEST_INTEGER = 128 };

static double *vector_of(const Weights *shape, Factors factors, int side, int result, int term) {
    return factors.vectors[side] + (size_t)(result * MOST_RANK + term) * shape->sizes[side];
}

/* The least-squares vector along `side`, given the other. */
static void fit(const Weights *rest, int result, int side, const double *other, double *vector) {
    const double *values = weights_of(rest, result);
    int length = rest->sizes[INNER];
    double square = 0;
    for (int i = 0; i < rest->sizes[!side]; i++)
        square += other[i] * other[i];
    for (int i = 0; i < rest->sizes[side]; i++) {
        double total = 0;
        for (int j = 0; j < rest->sizes[!side]; j++)
            total += other[j] * values[side == OUTER ? i * length + j : j * length + i];
        vector[i] = square > 0 ? total / square : 0;
    }
}

/* Alternating least squares, from the line that has the largest weight. */
static void take_largest_term(const Weights *rest, int result, double *outer, double *inner) {
    double *values = weights_of(rest, result);
    int length = rest->sizes[INNER], largest = 0;
    for (int i = 0; i < area_of(rest); i++)
        largest = fabs(values[i]) > fabs(values[largest]) ? i : largest;
    memcpy(inner, values + largest / length * length, length * sizeof *inner);
    for (int i = 0; i < ITERATIONS; i++) {
        fit(rest, result, OUTER, inner, outer);
        fit(rest, result, INNER, outer, inner);
    }
    for (int i = 0; i < area_of(rest); i++)
        values[i] -= outer[i / length] * inner[i % length];
}

Factors factors_of(const Problem *problem) {
    Arena *arena = problem->arena;
    const Weights *wanted = &problem->weights;
    Weights rest = *wanted, used = weights_like(arena, wanted);
    int count = wanted->results * area_of(wanted);
    rest.values = arena_copy(arena, wanted->values, count * sizeof(double));
    Factors factors = {0};
    for (int side = 0; side < SIDES; side++)
        factors.vectors[side] =
            NEW_ARRAY(arena, double, wanted->results *MOST_RANK * wanted->sizes[side]);
    double *biases = NEW_ARRAY(arena, double, wanted->results);
    while (++factors.rank <= MOST_RANK &&
           factors.rank * (wanted->sizes[OUTER] + wanted->sizes[INNER]) < area_of(wanted)) {
        for (int result = 0; result < wanted->results; result++)
            take_largest_term(&rest, result,
                              vector_of(wanted, factors, OUTER, result, factors.rank - 1),
                              vector_of(wanted, factors, INNER, result, factors.rank - 1));
        for (int i = 0; i < count; i++)
            used.values[i] = wanted->values[i] - rest.values[i];
        double error = error_of_weights(problem, &used, biases);
        if (error <= 0.98 * problem->tolerance ||
            is_negligible(problem, error)) /* the rest is for rounding */
            return factors;
    }
    return (Factors){0};
}

/* A copy times `scale`, with its symmetries and its whole numbers made exact. */
static double *tidied(Arena *arena, const double *vector, int count, double scale) {
    double *copy = NEW_ARRAY(arena, double, count);
    for (int i = 0; i < count; i++) {
        copy[i] = vector[i] * scale;
        if (fabs(copy[i] - round(copy[i])) <= 16 * F32_ROUNDING * fabs(copy[i]))
            copy[i] = round(copy[i]);
    }
    snap(arena, copy, count);
    return copy;
}

static void add_line(Arena *arena, Taps *taps, int source, int side, const double *line,
                     int count) {
    for (int i = 0; i < count; i++) {
        Tap tap = {source, .weight = line[i]};
        tap.at[side] = i;
        if (line[i] != 0)
            APPEND(arena, *taps, tap);
    }
}

Network network_of_factors(const Problem *problem, Factors factors, int first) {
    Arena *arena = problem->arena;
    const Weights *shape = &problem->weights;
    int length = shape->sizes[first], other_length = shape->sizes[!first];
    Network network = network_new(problem);
    for (int result = 0; result < shape->results; result++) {
        Taps second_pass = {0};
        for (int term = 0; term < factors.rank; term++) {
            const double *line =
                tidied(arena, vector_of(shape, factors, first, result, term), length, 1);
            double scale = scale_to_integers(line, length, LARGEST_INTEGER);
            scale = scale ? scale : 1;
            Taps first_pass = {0};
            add_line(arena, &first_pass, DATA, first, tidied(arena, line, length, scale), length);
            add_line(arena, &second_pass, network_add(arena, &network, first_pass), !first,
                     tidied(arena, vector_of(shape, factors, !first, result, term), other_length,
                            1 / scale),
                     other_length);
        }
        network.results[result] = network_add(arena, &network, second_pass);
    }
    return network;
}
