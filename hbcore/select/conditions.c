/* What a rule's `when` may ask. A variable arrives as an expression of just that variable. */
#include "select/rules.h"

#include <assert.h>
#include <string.h>

static bool is_integer(Unit *unit, Expr *const *a) {
    (void)unit;
    return !type_is_float(a[0]->type);
}

static bool is_half(Unit *unit, Expr *const *a) {
    (void)unit;
    return type_is_half(a[0]->type);
}

static bool is_narrow(Unit *unit, Expr *const *a) {
    return is_integer(unit, a) && hbc_type_size(a[0]->type) < 4;
}

static bool is_unwidened(Unit *unit, Expr *const *a) {
    (void)unit;
    return a[0]->op != OP_CAST ||
           hbc_type_size(a[0]->operands[0]->type) >= hbc_type_size(a[0]->type);
}

static bool is_axis(Unit *unit, Expr *const *a) {
    (void)unit;
    return a[0]->variable->kind == VARIABLE_AXIS;
}

static bool is_serial(Unit *unit, Expr *const *a) {
    return !is_axis(unit, a);
}

static bool is_invariant(Unit *unit, Expr *const *a) {
    (void)unit;
    return !set_has(a[1]->free, a[0]->variable);
}

static bool is_ordered(Unit *unit, Expr *const *a) {
    (void)unit;
    return a[0]->range.high <= a[1]->range.low;
}

static bool is_within(Unit *unit, Expr *const *a) {
    (void)unit;
    return range_within(a[0]->range, (Range){a[1]->value, a[2]->value});
}

static bool exceeds(Unit *unit, Expr *const *a) {
    return !is_within(unit, a);
}

int64_t group_of(Expr *reordering) {
    return reordering->op == OP_IN_WORDS ? 4 / hbc_type_size(reordering->type)
                                         : reordering->variable->extent->value;
}

/* Whether the axis starts at a whole group of the dimension. */
static bool is_aligned(Unit *unit, Expr *load, int dimension, Expr *reordering) {
    Expr *start =
        index_sub(unit, load->operands[dimension], expr_variable(unit, reordering->variable));
    return expr_is(index_mod(unit, start, group_of(reordering)), 0);
}

static bool load_is_contiguous(Unit *unit, Expr *load, Expr *reordering) {
    Layout layout = load->buffer->layout;
    LayoutLevel innermost = layout.items[layout.count - 1];
    if (dimension_along(unit, load, reordering->variable) != innermost.dimension)
        return false;
    return innermost.modulus == 0 || (innermost.modulus % group_of(reordering) == 0 &&
                                      is_aligned(unit, load, innermost.dimension, reordering));
}

/* Whether all that the reordering loads already has that order in memory. */
static bool is_contiguous(Unit *unit, Expr *const *a) {
    Exprs loads = expr_find(unit, a[0], OP_LOAD);
    for (int i = 0; i < loads.count; i++)
        if (set_has(loads.items[i]->free, a[0]->variable) &&
            !load_is_contiguous(unit, loads.items[i], a[0]))
            return false;
    return true;
}

static bool is_function_of(Unit *unit, Expr *e, Expr *load, Table *seen) {
    if (e == load || e->op == OP_CONSTANT || table_cell_for(unit, seen, e)->number++)
        return true;
    bool is_pointwise = e->op == OP_CAST || op_is_binary(e->op);
    for (int i = 0; is_pointwise && i < e->count; i++)
        is_pointwise = is_function_of(unit, e->operands[i], load, seen);
    return is_pointwise;
}

Expr *sole_load(Unit *unit, Expr *e) {
    Expr *load = e;
    while (load->op != OP_LOAD && load->count > 0)
        load = load->operands[0];
    return load->op == OP_LOAD && is_function_of(unit, e, load, &(Table){0}) ? load : NULL;
}

/* Whether it is a function of one stage's value, which a sum reads, and takes no more memory. */
static bool is_staged(Unit *unit, Expr *const *a) {
    Expr *load = sole_load(unit, a[0]);
    return load && load->buffer->stage && !load->buffer->stage->scan &&
           set_has_kind(load->free, VARIABLE_SUM) &&
           hbc_type_size(a[0]->type) <= hbc_type_size(load->type);
}

/* Whether the producer makes whole groups at a time, in a layout that can hold them. */
static bool is_packable(Unit *unit, Expr *const *a) {
    int64_t group = group_of(a[0]);
    Expr *load = sole_load(unit, a[0]->operands[0]);
    int dimension = dimension_along(unit, load, a[0]->variable);
    if (dimension < 0 || !is_aligned(unit, load, dimension, a[0]) || is_contiguous(unit, a))
        return false;
    Layout layout = load->buffer->layout;
    for (int i = 0; i < layout.count; i++) {
        LayoutLevel term = layout.items[i];
        if (term.dimension == dimension && term.divisor == 1 && term.modulus % group != 0)
            return false;
    }
    const Stage *stage = load->buffer->stage;
    return tile_alignment(stage->mapping, stage->variables[dimension]) % group == 0;
}

static const struct {
    const char *name;
    bool (*holds)(Unit *, Expr *const *);
} known[] = {
    {"integer", is_integer},     {"half", is_half},         {"narrow", is_narrow},
    {"axis", is_axis},           {"serial", is_serial},     {"invariant", is_invariant},
    {"ordered", is_ordered},     {"within", is_within},     {"contiguous", is_contiguous},
    {"staged", is_staged},       {"packable", is_packable}, {"exceeds", exceeds},
    {"unwidened", is_unwidened},
};

static bool holds(Unit *unit, const Pattern *condition, const Bindings *bindings) {
    static const hbc_type number_type = HBC_I64;
    Expr *arguments[3];
    for (int i = 0; i < condition->operands.count; i++) {
        const Pattern *argument = condition->operands.items[i];
        arguments[i] = pattern_build(unit, argument, bindings,
                                     argument->kind == PATTERN_NUMBER ? &number_type : NULL);
    }
    size_t i = 0;
    while (i < HBC_COUNT(known) && strcmp(known[i].name, condition->name) != 0)
        i++;
    assert(i < HBC_COUNT(known));
    return known[i].holds(unit, arguments);
}

bool conditions_hold(Unit *unit, Patterns conditions, const Bindings *bindings) {
    for (int i = 0; i < conditions.count; i++)
        if (!holds(unit, conditions.items[i], bindings))
            return false;
    return true;
}
