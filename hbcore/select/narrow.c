/* Does in 16 bits what was written in 32, which doubles the lanes of each instruction.
 *
 * The low half of a sum or a product needs only the low halves of its operands. Any other operation
 * needs operands that fit. What does not fit is most often a product with a constant in fixed
 * point, which is then shifted back. Such a constant is split in two, as 26345 = 103 * 256 - 23 is
 * here:
 *
 *   (26345 * a + 32768) >> 16  =  (103 * a + 128 + (-23 * a >> 8)) >> 8
 *
 * x86 multiplies, rounds and shifts by 15 in one instruction. If `a` has few values, they are all
 * tried, since a nearby factor for that instruction often gives the same results. */
#include "select/narrow.h"

#include <stdlib.h>

enum { MOST_TERMS = 4, ROUNDING_SHIFT = 15, MOST_VALUES_TRIED = 1 << 12 };

static const Range in_i16 = {INT16_MIN, INT16_MAX};

typedef struct {
    Arena *arena;
    bool has_rounding_product;
    Table halves;
} Narrower;

/* The constant plus the products of the factors and the terms, which are i16. */
typedef struct {
    int64_t constant, factors[MOST_TERMS];
    Expr *terms[MOST_TERMS];
    int count;
} Linear;

static Expr *low_half(Narrower *narrower, Expr *e);

static Expr *exactly_in_i16(Narrower *narrower, Expr *e) {
    return range_within(e->range, in_i16) ? low_half(narrower, e) : NULL;
}

static Expr *number(Arena *arena, int64_t value) {
    return expr_constant(arena, HBC_I16, scalar_cast(HBC_I16, HBC_I64, value));
}

/* Adds `factor` times `e`. Returns false if that is not linear in a few narrow terms. */
static bool collect(Narrower *narrower, Linear *linear, int64_t factor, Expr *e) {
    Expr *const *operands = e->operands;
    if (expr_may_wrap(e) || !range_within((Range){factor, factor}, type_range(HBC_I32)))
        return false;
    if (e->op == OP_CONSTANT) {
        linear->constant = multiply_add(linear->constant, factor, e->value);
        return true;
    }
    /* A difference that is scaled, as chroma less 128 is, has a smaller range than its parts. */
    bool stays_whole = llabs(factor) > 1 && exactly_in_i16(narrower, e);
    if ((e->op == OP_ADD || e->op == OP_SUB) && !stays_whole)
        return collect(narrower, linear, factor, operands[0]) &&
               collect(narrower, linear, e->op == OP_ADD ? factor : -factor, operands[1]);
    for (int i = 0; e->op == OP_MUL && i < 2; i++)
        if (operands[i]->op == OP_CONSTANT)
            return collect(narrower, linear, factor * operands[i]->value, operands[!i]);
    Expr *term = linear->count < MOST_TERMS ? exactly_in_i16(narrower, e) : NULL;
    if (term) {
        linear->factors[linear->count] = factor;
        linear->terms[linear->count++] = term;
    }
    return term != NULL;
}

static Expr *linear_in_i16(Arena *arena, const Linear *linear) {
    Expr *total = number(arena, 0);
    for (int i = 0; i < linear->count; i++) {
        int64_t factor = linear->factors[i];
        Expr *product =
            expr_binary(arena, OP_MUL, linear->terms[i], number(arena, factor == -1 ? 1 : factor));
        if (factor != 0)
            total = expr_binary(arena, factor == -1 ? OP_SUB : OP_ADD, total, product);
    }
    return expr_binary(arena, OP_ADD, total, number(arena, linear->constant));
}

static bool factors_fit(const Linear *linear) {
    bool fit = range_within((Range){linear->constant, linear->constant}, in_i16);
    for (int i = 0; i < linear->count; i++)
        fit &= range_within((Range){linear->factors[i], linear->factors[i]}, in_i16);
    return fit;
}

/* Leaves the low bits in `linear`, with factors near to 0, and returns the rest shifted down. */
static Linear take_high_bits(Linear *linear, int bits) {
    Linear high = *linear;
    int64_t unit = INT64_C(1) << bits;
    high.constant = floor_div(linear->constant, unit);
    linear->constant = floor_mod(linear->constant, unit);
    for (int i = 0; i < linear->count; i++) {
        high.factors[i] = floor_div(linear->factors[i] + unit / 2, unit);
        linear->factors[i] -= unit * high.factors[i];
    }
    return high;
}

static Expr *in_two_digits(Arena *arena, Linear low, int shift, int low_bits) {
    Linear high = take_high_bits(&low, low_bits);
    Expr *lower = linear_in_i16(arena, &low);
    Expr *upper = expr_binary(arena, OP_ADD, linear_in_i16(arena, &high),
                              expr_binary(arena, OP_SHR, lower, number(arena, low_bits)));
    if (!factors_fit(&low) || !factors_fit(&high) || expr_may_wrap(lower) || expr_may_wrap(upper))
        return NULL;
    return expr_binary(arena, OP_SHR, upper, number(arena, shift - low_bits));
}

static bool rounds_alike(const Linear *linear, int shift, int64_t factor) {
    Range range = linear->terms[0]->range;
    for (int64_t a = range.low; a <= range.high; a++)
        if ((linear->factors[0] * a + linear->constant) >> shift !=
            (factor * a + (1 << (ROUNDING_SHIFT - 1))) >> ROUNDING_SHIFT)
            return false;
    return true;
}

/* The spelling that the rule for the instruction expects. */
static Expr *rounding_product(Arena *arena, Expr *a, int64_t factor) {
    Expr *e = expr_binary(arena, OP_MUL, expr_cast(arena, HBC_I32, a),
                          expr_constant(arena, HBC_I32, factor));
    e = expr_binary(arena, OP_ADD, e, expr_constant(arena, HBC_I32, 1 << (ROUNDING_SHIFT - 1)));
    e = expr_binary(arena, OP_SHR, e, expr_constant(arena, HBC_I32, ROUNDING_SHIFT));
    return expr_cast(arena, HBC_I16, e);
}

static Expr *as_rounding_product(Arena *arena, const Linear *linear, int shift) {
    Range range = linear->terms[0]->range;
    int64_t unit = INT64_C(1) << shift;
    int64_t scaled = linear->factors[0] * (1 << ROUNDING_SHIFT), nearest = scaled >> shift;
    if (nearest * unit == scaled && 2 * linear->constant == unit)
        return rounding_product(arena, linear->terms[0], nearest);
    for (int64_t factor = nearest - 2; factor <= nearest + 3; factor++)
        if (range.high - range.low < MOST_VALUES_TRIED && rounds_alike(linear, shift, factor))
            return rounding_product(arena, linear->terms[0], factor);
    return NULL;
}

static Expr *shifted_linear(Narrower *narrower, Expr *e, int shift) {
    Arena *arena = narrower->arena;
    Linear fraction = {0};
    if (!collect(narrower, &fraction, 1, e) || fraction.count == 0)
        return NULL;
    Linear whole = take_high_bits(&fraction, shift);
    Expr *rest = narrower->has_rounding_product && fraction.count == 1
                     ? as_rounding_product(arena, &fraction, shift)
                     : NULL;
    for (int low_bits = 1; !rest && low_bits < 16 && low_bits <= shift; low_bits++)
        rest = shift - low_bits < 16 ? in_two_digits(arena, fraction, shift, low_bits) : NULL;
    return rest ? expr_binary(arena, OP_ADD, linear_in_i16(arena, &whole), rest) : NULL;
}

static Expr *shifted(Narrower *narrower, Expr *e) {
    Expr *count = e->operands[1];
    if (count->op != OP_CONSTANT || count->value < 1 || count->value > 31)
        return NULL;
    Expr *narrow = count->value < 16 ? exactly_in_i16(narrower, e->operands[0]) : NULL;
    return narrow
               ? expr_binary(narrower->arena, OP_SHR, narrow, number(narrower->arena, count->value))
               : shifted_linear(narrower, e->operands[0], (int)count->value);
}

static Expr *on_both(Narrower *narrower, Expr *e, Expr *(*narrow)(Narrower *, Expr *)) {
    Expr *a = narrow(narrower, e->operands[0]), *b = a ? narrow(narrower, e->operands[1]) : NULL;
    return b ? expr_binary(narrower->arena, e->op, a, b) : NULL;
}

static Expr *find_low_half(Narrower *narrower, Expr *e) {
    switch (e->op) {
    case OP_CONSTANT: return number(narrower->arena, e->value);
    case OP_CAST:
        return hbc_type_size(e->operands[0]->type) <= 2 && !type_is_float(e->operands[0]->type)
                   ? expr_cast(narrower->arena, HBC_I16, e->operands[0])
                   : NULL;
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: return on_both(narrower, e, low_half);
    case OP_MIN:
    case OP_MAX: return on_both(narrower, e, exactly_in_i16);
    case OP_SHR: return shifted(narrower, e);
    default: return NULL;
    }
}

/* The low 16 bits of an i32, with no wider operation but a rounding product; or NULL. */
static Expr *low_half(Narrower *narrower, Expr *e) {
    Cell *cell = table_cell_for(narrower->arena, &narrower->halves, e);
    if (!cell->constant) { /* `e` itself stands for none */
        Expr *half = find_low_half(narrower, e);
        cell->constant = half ? half : e;
    }
    return cell->constant == e ? NULL : cell->constant;
}

void offer_narrow_forms(Graph *graph, Expr *value, Target target) {
    Arena *arena = graph->arena;
    Narrower narrower = {arena, target.features & HBC_CPU_AVX2};
    Exprs casts = expr_find(arena, value, OP_CAST);
    for (int i = 0; !target.is_gpu && i < casts.count; i++) {
        Expr *cast = casts.items[i];
        bool narrows = cast->operands[0]->type == HBC_I32 && hbc_type_size(cast->type) <= 2 &&
                       !type_is_float(cast->type);
        Expr *half = narrows ? low_half(&narrower, cast->operands[0]) : NULL;
        if (half)
            graph_merge(graph, graph_add(graph, cast),
                        graph_add(graph, expr_cast(arena, cast->type, half)));
    }
}
