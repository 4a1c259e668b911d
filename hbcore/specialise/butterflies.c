/* Uses the even and odd symmetry of a known matrix, in a sum that multiplies pairs of i16.
 *
 * In a cosine transform of n points, each column of the matrix either reads the same from both ends
 * or changes its sign. Let E be the sum of the terms of the first kind, and O that of the second:
 *
 *   result r = E(r) + O(r)        result n - 1 - r = E(r) - O(r)
 *
 * So half of the products give all the results, and E may split again in the same way. The terms
 * are paired within each kind, and the weights are written as literal tables, which are the same at
 * r and at n - 1 - r. In a tile that has all the results, equal values are then computed once. */
#include "specialise/sum.h"

#include <math.h>

enum { PAIR = 2, MOST_TERMS = 32 };

typedef struct {
    int items[MOST_TERMS];
    int count;
} Terms;

typedef struct {
    const KnownSum *sum;
    const Variable *in_pair;
    int most_levels;
} Butterflies;

static double weight_at(const KnownSum *sum, int result, int term) {
    const Weights *weights = &sum->problem.weights;
    return weights->values[result * weights->sizes[INNER] + term];
}

static bool has_symmetry(const KnownSum *sum, int term, int results, int sign) {
    for (int r = 0; r < results; r++)
        if (weight_at(sum, results - 1 - r, term) != sign * weight_at(sum, r, term))
            return false;
    return true;
}

/* Sorts the terms by their symmetry over the first results. False unless both kinds have pairs. */
static bool split_terms(const KnownSum *sum, Terms terms, int results, Terms *even, Terms *odd) {
    for (int i = 0; i < terms.count; i++) {
        Terms *kind = has_symmetry(sum, terms.items[i], results, 1) ? even : odd;
        if (kind == odd && !has_symmetry(sum, terms.items[i], results, -1))
            return false;
        kind->items[kind->count++] = terms.items[i];
    }
    return results % 2 == 0 && even->count > 0 && odd->count > 0 && even->count % PAIR == 0 &&
           odd->count % PAIR == 0;
}

/* The result among the first `results` that `result` is a reflection of. */
static int reflected(int result, int results) {
    result %= 2 * results;
    return result < results ? result : 2 * results - 1 - result;
}

/* A literal table with a row for each result. */
static Expr *read_literal(const KnownSum *sum, const int16_t *numbers, Expr *column) {
    Arena *arena = sum->site.arena;
    int results = sum->problem.weights.results;
    Expr *index = index_combine(arena, column, PAIR, result_number(sum));
    return expr_load(arena, buffer_of_literals(arena, HBC_I16, numbers, PAIR * results), &index);
}

static Expr *pair_sum(const Butterflies *writer, const int *pair, int results) {
    const KnownSum *sum = writer->sum;
    Arena *arena = sum->site.arena;
    int16_t *numbers = NEW_ARRAY(arena, int16_t, PAIR * sum->problem.weights.results);
    for (int i = 0; i < PAIR * sum->problem.weights.results; i++)
        numbers[i] = (int16_t)weight_at(sum, reflected(i / PAIR, results), pair[i % PAIR]);
    Expr *in_pair = expr_variable(arena, writer->in_pair);
    Expr *term = index_combine(arena, index_constant(arena, pair[0]), pair[1] - pair[0], in_pair);
    Expr *data = expr_substitute(arena, sum->data, 1, &sum->variables[INNER], &term);
    return expr_sum(arena, writer->in_pair,
                    expr_binary(arena, OP_MUL,
                                expr_cast(arena, HBC_I32, expr_cast(arena, HBC_I16, data)),
                                expr_cast(arena, HBC_I32, read_literal(sum, numbers, in_pair))));
}

/* `total` may be NULL. */
static Expr *add_pairs(const Butterflies *writer, Expr *total, Terms terms, int results) {
    for (int i = 0; i < terms.count; i += PAIR) {
        Expr *pair = pair_sum(writer, terms.items + i, results);
        total = total ? expr_binary(writer->sum->site.arena, OP_ADD, total, pair) : pair;
    }
    return total;
}

/* Whether the result is a reflection of one in the first half of `results`. */
static Expr *is_in_first_half(const KnownSum *sum, int results) {
    Arena *arena = sum->site.arena;
    Expr *turned = index_offset(arena, result_number(sum), results / 2);
    return expr_binary(arena, OP_LT, index_mod(arena, turned, 2 * results),
                       index_constant(arena, results));
}

/* `addend`, which may be NULL, goes to the part that the most results share. */
static Expr *butterfly(const Butterflies *writer, Expr *addend, Terms terms, int level) {
    const KnownSum *sum = writer->sum;
    Arena *arena = sum->site.arena;
    int results = sum->problem.weights.results >> level;
    Terms even = {0}, odd = {0};
    if (level == writer->most_levels || !split_terms(sum, terms, results, &even, &odd))
        return add_pairs(writer, addend, terms, results);
    Expr *evens = butterfly(writer, addend, even, level + 1);
    Expr *odds = add_pairs(writer, NULL, odd, results / 2);
    return expr_select(arena, is_in_first_half(sum, results),
                       expr_binary(arena, OP_ADD, evens, odds),
                       expr_binary(arena, OP_SUB, evens, odds));
}

static Terms all_terms(const KnownSum *sum) {
    Terms terms = {.count = sum->problem.weights.sizes[INNER]};
    for (int i = 0; i < terms.count; i++)
        terms.items[i] = i;
    return terms;
}

static bool weights_fit_i16(const Weights *weights) {
    for (int i = 0; i < weights->results * area_of(weights); i++)
        if (fabs(weights->values[i]) > INT16_MAX)
            return false;
    return true;
}

bool suits_butterflies(const KnownSum *sum) {
    const Mapping *mapping = sum->site.stage->mapping;
    const Weights *weights = &sum->problem.weights;
    return sum->whole->type == HBC_I32 && !sum->site.schedule->target.is_gpu &&
           sum->problem.has_integers && range_within(sum->data->range, type_range(HBC_I16)) &&
           !sum->variables[OUTER] && weights->sizes[INNER] <= MOST_TERMS &&
           axes_cover(mapping, sum->variables[INNER]) == PAIR && sum->result_indices.count == 1 &&
           axes_cover(mapping, sum->result_indices.items->variable) % weights->results == 0 &&
           weights_fit_i16(weights) &&
           split_terms(sum, all_terms(sum), weights->results, &(Terms){0}, &(Terms){0});
}

/* Results that lie side by side fill a register's lanes, so they gain from only one split. */
Expr *butterfly_code(const KnownSum *sum, Expr *addend) {
    bool is_in_lanes = runs_along_memory(sum->site.stage, sum->result_indices.items->variable);
    Butterflies writer = {sum, add_variable(sum, INNER, PAIR, PAIR), is_in_lanes ? 1 : MOST_TERMS};
    return butterfly(&writer, addend, all_terms(sum), 0);
}
