/* Keeps indices in a normal form: a constant plus multiples of other expressions, in order of id.
 *
 * So (x + 1) * 3 - x is 2 * x + 3, and is the same object as any other spelling of that. Two
 * addresses that differ by a constant then show it, which is how vector loads are found.
 *
 * Division and remainder by a constant take out the terms that it divides, and then use the range
 * of what is left. If lane is below 4, (4 * x + lane) / 4 is x, and (4 * x + lane) % 4 is lane.
 * That is how a tile's axes come through a packed layout. */
#include "ir/expr.h"

typedef struct {
    int64_t constant;
    int count;
    Expr **atoms;
    int64_t *factors;
} Terms;

static Terms terms_with_room(Arena *arena, int room) {
    return (Terms){.atoms = NEW_ARRAY(arena, Expr *, room),
                   .factors = NEW_ARRAY(arena, int64_t, room)};
}

static void add_term(Terms *terms, int64_t factor, Expr *atom) {
    if (factor != 0) {
        terms->atoms[terms->count] = atom;
        terms->factors[terms->count++] = factor;
    }
}

static int term_count(Expr *e) {
    return e->op == OP_LINEAR ? e->count : e->op != OP_CONSTANT;
}

static Expr *atom_of(Expr *e, int term) {
    return e->op == OP_LINEAR ? e->operands[term] : e;
}

static int64_t factor_of(Expr *e, int term) {
    return e->op == OP_LINEAR ? e->factors[term] : 1;
}

static int64_t constant_of(Expr *e) {
    return e->op == OP_LINEAR || e->op == OP_CONSTANT ? e->value : 0;
}

static Expr *from_terms(Arena *arena, Terms terms) {
    if (terms.count == 0)
        return index_constant(arena, terms.constant);
    if (terms.count == 1 && terms.factors[0] == 1 && terms.constant == 0)
        return terms.atoms[0];
    return expr_intern(arena, (struct Expr){.op = OP_LINEAR,
                                            .type = HBC_I64,
                                            .value = terms.constant,
                                            .count = terms.count,
                                            .operands = terms.atoms,
                                            .factors = terms.factors});
}

Expr *index_constant(Arena *arena, int64_t value) {
    return expr_constant(arena, HBC_I64, value);
}

Expr *index_combine(Arena *arena, Expr *a, int64_t factor, Expr *b) {
    int a_count = term_count(a), b_count = term_count(b);
    Terms total = terms_with_room(arena, a_count + b_count);
    total.constant = multiply_add(constant_of(a), factor, constant_of(b));
    for (int i = 0, j = 0; i < a_count || j < b_count;) {
        bool a_next = j == b_count || (i < a_count && atom_of(a, i)->id <= atom_of(b, j)->id);
        Expr *atom = a_next ? atom_of(a, i) : atom_of(b, j);
        int64_t sum = a_next ? factor_of(a, i++) : 0;
        if (j < b_count && atom_of(b, j) == atom)
            sum = multiply_add(sum, factor, factor_of(b, j++));
        add_term(&total, sum, atom);
    }
    return from_terms(arena, total);
}

Expr *index_add(Arena *arena, Expr *a, Expr *b) {
    return index_combine(arena, a, 1, b);
}

Expr *index_sub(Arena *arena, Expr *a, Expr *b) {
    return index_combine(arena, a, -1, b);
}

Expr *index_offset(Arena *arena, Expr *a, int64_t offset) {
    return index_add(arena, a, index_constant(arena, offset));
}

Expr *index_scale(Arena *arena, Expr *a, int64_t factor) {
    return index_combine(arena, index_constant(arena, 0), factor, a);
}

Expr *index_split(Arena *arena, Expr *a, int64_t *offset) {
    *offset = constant_of(a);
    return index_combine(arena, a, -1, index_constant(arena, *offset));
}

Expr *index_distribute(Arena *arena, Expr *a, Expr *b) {
    Expr *total = index_scale(arena, b, constant_of(a));
    for (int i = 0; i < term_count(a); i++)
        total = index_combine(arena, total, factor_of(a, i),
                              expr_binary(arena, OP_MUL, atom_of(a, i), b));
    return total;
}

/* a = divisor * whole + rest, with as much as possible in `whole`. */
typedef struct {
    Expr *whole, *rest;
} Parts;

static Parts separate(Arena *arena, Expr *a, int64_t divisor) {
    Terms whole = terms_with_room(arena, term_count(a)),
          rest = terms_with_room(arena, term_count(a));
    whole.constant = floor_div(constant_of(a), divisor);
    rest.constant = floor_mod(constant_of(a), divisor);
    for (int i = 0; i < term_count(a); i++) {
        int64_t factor = factor_of(a, i);
        if (factor % divisor == 0)
            add_term(&whole, factor / divisor, atom_of(a, i));
        else
            add_term(&rest, factor, atom_of(a, i));
    }
    return (Parts){from_terms(arena, whole), from_terms(arena, rest)};
}

static int64_t common_factor(int64_t a, int64_t b) {
    return b == 0 ? a : common_factor(b, floor_mod(a, b));
}

/* A factor of the divisor that leaves a rest too small to carry, as 2 does in (2x + 1) / 8.
 * Gives 1 if there is none. */
static int64_t factor_without_carry(Arena *arena, Expr *a, int64_t divisor) {
    for (int i = 0; i < term_count(a); i++) {
        int64_t factor = common_factor(factor_of(a, i), divisor);
        if (factor > 1 &&
            range_within(separate(arena, a, factor).rest->range, (Range){0, factor - 1}))
            return factor;
    }
    return 1;
}

static Expr *unsimplified(Arena *arena, Op op, Expr *a, int64_t divisor) {
    Expr *operands[] = {a, index_constant(arena, divisor)};
    return expr_intern(arena,
                       (struct Expr){.op = op, .type = HBC_I64, .count = 2, .operands = operands});
}

/* The identities of division do not survive wrapping. */
static bool may_wrap(Expr *a) {
    return a->op == OP_LINEAR && !range_within(a->range, (Range){INT64_MIN / 2, INT64_MAX / 2});
}

Expr *index_div(Arena *arena, Expr *a, int64_t divisor) {
    if (may_wrap(a) && divisor > 1)
        return unsimplified(arena, OP_DIV, a, divisor);
    Parts parts = separate(arena, a, divisor);
    Expr *rest = parts.rest;
    int64_t lowest = floor_div(rest->range.low, divisor);
    if (lowest == floor_div(rest->range.high, divisor))
        return index_offset(arena, parts.whole, lowest);
    int64_t factor = factor_without_carry(arena, rest, divisor);
    Expr *quotient = factor > 1
                         ? index_div(arena, separate(arena, rest, factor).whole, divisor / factor)
                         : unsimplified(arena, OP_DIV, rest, divisor);
    return index_add(arena, parts.whole, quotient);
}

Expr *index_mod(Arena *arena, Expr *a, int64_t divisor) {
    if (may_wrap(a))
        return unsimplified(arena, OP_MOD, a, divisor);
    Expr *rest = separate(arena, a, divisor).rest;
    int64_t lowest = floor_div(rest->range.low, divisor);
    if (lowest == floor_div(rest->range.high, divisor))
        return index_combine(arena, rest, -divisor, index_constant(arena, lowest));
    int64_t factor = factor_without_carry(arena, rest, divisor);
    if (factor == 1)
        return unsimplified(arena, OP_MOD, rest, divisor);
    Parts parts = separate(arena, rest, factor);
    return index_combine(arena, parts.rest, factor,
                         index_mod(arena, parts.whole, divisor / factor));
}

/* The newest term that divides by a positive constant, and so is inside no other; or -1. */
static int outermost_quotient(Expr *a) {
    for (int i = term_count(a) - 1; i >= 0; i--) {
        Expr *atom = atom_of(a, i);
        if (atom->op == OP_DIV && atom->operands[1]->op == OP_CONSTANT &&
            atom->operands[1]->value > 0)
            return i;
    }
    return -1;
}

static bool has_room_to_scale(Range range, int64_t scale) {
    return scale > 0 && range_within(range, (Range){INT64_MIN / 4 / scale, INT64_MAX / 4 / scale});
}

/* d (n / d) is n, less a remainder below d. Writing it so lets the dividends' terms cancel. */
int64_t index_at_most(Arena *arena, Expr *a) {
    int term = outermost_quotient(a);
    if (term < 0)
        return a->range.high;
    Expr *quotient = atom_of(a, term);
    int64_t factor = factor_of(a, term), divisor = quotient->operands[1]->value;
    int64_t scale = divisor / common_factor(factor, divisor);
    if (!has_room_to_scale(a->range, scale) || !has_room_to_scale((Range){factor, factor}, divisor))
        return a->range.high;
    int64_t weight = factor * scale / divisor;
    Expr *others = index_scale(arena, index_combine(arena, a, -factor, quotient), scale);
    Expr *scaled = index_combine(arena, others, weight, quotient->operands[0]);
    if (weight < 0)
        scaled = index_offset(arena, scaled, -weight * (divisor - 1));
    int64_t most = floor_div(index_at_most(arena, scaled), scale);
    return most < a->range.high ? most : a->range.high;
}
