/* Takes a sum's term apart into factors, through conversions, quotients and negation, and deals
 * them to the two sides of a product. So sum(k < n: -a(i, k) * b(k, j) / 8) has the factors -1,
 * a(i, k), b(k, j) and a divisor of 8. In integers each step is exact. In f32 it may change the
 * rounding. */
#include "products/contraction.h"

static bool is_integer(Expr *e) {
    return !type_is_float(e->type);
}

Expr *before_lossless_casts(Expr *e) {
    while (e->op == OP_CAST && is_integer(e) && is_integer(e->operands[0]) &&
           range_within(e->operands[0]->range, type_range(e->type)))
        e = e->operands[0];
    return e;
}

Expr *unconverted(const Contraction *sum, Expr *e) {
    if (e->op != OP_CAST || !is_integer(e->operands[0]))
        return e;
    Expr *inner = before_lossless_casts(e->operands[0]);
    bool wraps_alike =
        !type_is_float(sum->type) && hbc_type_size(sum->type) <= hbc_type_size(inner->type);
    return wraps_alike || !expr_may_wrap(inner) ? inner : e;
}

static void add_factors(Contraction *sum, Expr *value, bool divides) {
    Arena *arena = sum->arena;
    value = expr_cast(arena, sum->type, value);
    Expr *e = unconverted(sum, value);
    if (e->op == OP_MUL || (e->op == OP_DIV && !is_integer(e))) {
        add_factors(sum, e->operands[0], divides);
        add_factors(sum, e->operands[1], divides != (e->op == OP_DIV));
    } else if (e->op == OP_SUB && expr_is(e->operands[0], 0)) {
        add_factors(sum, index_constant(arena, -1), divides);
        add_factors(sum, e->operands[1], divides);
    } else if (e->op == OP_SHL && e->operands[1]->op == OP_CONSTANT &&
               range_within(e->operands[1]->range, (Range){0, 8 * hbc_type_size(e->type) - 2})) {
        add_factors(sum, e->operands[0], divides);
        add_factors(sum, index_constant(arena, INT64_C(1) << e->operands[1]->value), divides);
    } else {
        APPEND(arena, sum->factors, (Factor){value, divides});
    }
}

void contraction_add_term(Contraction *sum, Expr *term) {
    add_factors(sum, term, false);
}

/* Each variable is renamed, since a stage that is opened twice would bring the same one again. */
void contraction_add_sum(Contraction *sum, Expr *e) {
    Arena *arena = sum->arena;
    while (e->op == OP_SUM) {
        const Variable *own =
            variable_counting(arena, VARIABLE_SUM, e->variable->name, e->variable->extent);
        APPEND(arena, sum->sums, own);
        e = expr_substitute(arena, e->operands[0], 1, &e->variable,
                            (Expr *[]){expr_variable(arena, own)});
    }
    add_factors(sum, e, false);
}

Contraction contraction_of(Arena *arena, Expr *sum) {
    Contraction contraction = {arena, sum->type};
    for (int i = 0; i < sum->free.count; i++) {
        const Variable *variable = sum->free.items[i];
        if (variable->kind != VARIABLE_ARGUMENT)
            APPEND(arena, contraction.coordinates,
                   (Coordinate){variable, expr_variable(arena, variable)});
    }
    contraction_add_sum(&contraction, sum);
    return contraction;
}

bool is_summed(const Contraction *sum, Expr *e) {
    for (int i = 0; i < sum->sums.count; i++)
        if (set_has(e->free, sum->sums.items[i]))
            return true;
    return false;
}

bool side_has(const Contraction *sum, Side side, const Variable *variable) {
    for (int i = 0; i < sum->factors.count; i++)
        if (sum->factors.items[i].side == side &&
            set_has(sum->factors.items[i].value->free, variable))
            return true;
    return false;
}

bool divide_by(Contraction *sum, const Variable *variable) {
    bool has[RIGHT + 1] = {false};
    for (Factor *factor = sum->factors.items; factor < sum->factors.items + sum->factors.count;
         factor++) {
        factor->side = !is_summed(sum, factor->value)           ? SCALE
                       : set_has(factor->value->free, variable) ? RIGHT
                                                                : LEFT;
        has[factor->side] = true;
    }
    return has[LEFT] && has[RIGHT];
}

Expr *side_of(const Contraction *sum, Side side, Expr *first) {
    Arena *arena = sum->arena;
    for (const Factor *factor = sum->factors.items;
         factor < sum->factors.items + sum->factors.count; factor++) {
        if (factor->side != side)
            continue;
        if (!first && factor->divides)
            first = expr_constant(arena, HBC_F32, float_bits(1));
        first = first ? expr_binary(arena, factor->divides ? OP_DIV : OP_MUL, first, factor->value)
                      : factor->value;
    }
    return first;
}

void substitute_in_summed_factors(Contraction *sum, const Variable *variable, Expr *value) {
    for (Factor *factor = sum->factors.items; factor < sum->factors.items + sum->factors.count;
         factor++)
        if (is_summed(sum, factor->value))
            factor->value = expr_substitute(sum->arena, factor->value, 1, &variable, &value);
}
