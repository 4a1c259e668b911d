/* What a rule's `when` may ask. A variable arrives as an expression of just that variable. */
#include "select/rules.h"

#include <assert.h>
#include <string.h>

static bool is_integer(Arena *arena, Expr *const *a) {
    (void)arena;
    return !type_is_float(a[0]->type);
}

static bool is_half(Arena *arena, Expr *const *a) {
    (void)arena;
    return type_is_half(a[0]->type);
}

static bool is_narrow(Arena *arena, Expr *const *a) {
    return is_integer(arena, a) && hbc_type_size(a[0]->type) < 4;
}

static bool is_unwidened(Arena *arena, Expr *const *a) {
    (void)arena;
    return a[0]->op != OP_CAST ||
           hbc_type_size(a[0]->operands[0]->type) >= hbc_type_size(a[0]->type);
}

static bool is_constant(Arena *arena, Expr *const *a) {
    (void)arena;
    return a[0]->op == OP_CONSTANT;
}

/* Whether multiplying by the constant takes more than one shift. */
static bool is_no_shift(Arena *arena, Expr *const *a) {
    (void)arena;
    return a[0]->value < -1 || (a[0]->value > 0 && a[0]->value & (a[0]->value - 1));
}

static bool is_axis(Arena *arena, Expr *const *a) {
    (void)arena;
    return a[0]->variable->kind == VARIABLE_AXIS;
}

static bool is_serial(Arena *arena, Expr *const *a) {
    return !is_axis(arena, a);
}

/* Whether bytes along the axis fill words of four. */
static bool is_whole_words(Arena *arena, Expr *const *a) {
    return expr_is(index_mod(arena, a[0]->variable->extent, 4), 0);
}

static bool is_invariant(Arena *arena, Expr *const *a) {
    (void)arena;
    return !set_has(a[1]->free, a[0]->variable);
}

static bool is_ordered(Arena *arena, Expr *const *a) {
    (void)arena;
    return a[0]->range.high <= a[1]->range.low;
}

static bool is_within(Arena *arena, Expr *const *a) {
    (void)arena;
    return range_within(a[0]->range, (Range){a[1]->value, a[2]->value});
}

static bool exceeds(Arena *arena, Expr *const *a) {
    return !is_within(arena, a);
}

int64_t group_of(Expr *reordering) {
    return reordering->op == OP_IN_WORDS ? 4 / hbc_type_size(reordering->type)
                                         : reordering->variable->extent->value;
}

/* Whether the axis starts at a whole group of the dimension. */
static bool is_aligned(Arena *arena, Expr *load, int dimension, Expr *reordering) {
    Expr *start =
        index_sub(arena, load->operands[dimension], expr_variable(arena, reordering->variable));
    return expr_is(index_mod(arena, start, group_of(reordering)), 0);
}

static bool load_is_contiguous(Arena *arena, Expr *load, Expr *reordering) {
    Layout layout = load->buffer->layout;
    LayoutLevel innermost = layout.items[layout.count - 1];
    if (dimension_along(arena, load, reordering->variable) != innermost.dimension)
        return false;
    return innermost.modulus == 0 || (innermost.modulus % group_of(reordering) == 0 &&
                                      is_aligned(arena, load, innermost.dimension, reordering));
}

/* Whether all that the reordering loads already has that order in memory. */
static bool is_contiguous(Arena *arena, Expr *const *a) {
    Exprs loads = expr_find(arena, a[0], OP_LOAD);
    for (int i = 0; i < loads.count; i++)
        if (set_has(loads.items[i]->free, a[0]->variable) &&
            !load_is_contiguous(arena, loads.items[i], a[0]))
            return false;
    return true;
}

static bool is_function_of(Arena *arena, Expr *e, Expr *load, Table *seen) {
    if (e == load || e->op == OP_CONSTANT || table_cell_for(arena, seen, e)->number++)
        return true;
    bool is_pointwise = e->op == OP_CAST || op_is_binary(e->op);
    for (int i = 0; is_pointwise && i < e->count; i++)
        is_pointwise = is_function_of(arena, e->operands[i], load, seen);
    return is_pointwise;
}

Expr *sole_load(Arena *arena, Expr *e) {
    Expr *load = e;
    while (load->op != OP_LOAD && load->count > 0)
        load = load->operands[0];
    return load->op == OP_LOAD && is_function_of(arena, e, load, &(Table){0}) ? load : NULL;
}

/* A sum that is a single step of a matrix unit has no loop, but its integers are as worth splitting
 * in advance. */
static bool is_summed(Expr *load) {
    enum { SHORTEST_MATRIX_STEP = 32 };
    for (int i = 0; !type_is_float(load->type) && i < load->free.count; i++) {
        const Variable *axis = load->free.items[i];
        if (axis->kind == VARIABLE_AXIS && axis->whole &&
            axis->extent->value >= SHORTEST_MATRIX_STEP)
            return true;
    }
    return set_has_kind(load->free, VARIABLE_SUM);
}

/* Whether it is a function of one stage's value, which a sum reads, and takes no more memory. */
static bool is_staged(Arena *arena, Expr *const *a) {
    Expr *load = sole_load(arena, a[0]);
    return load && load->buffer->stage && !load->buffer->stage->scan && is_summed(load) &&
           hbc_type_size(a[0]->type) <= hbc_type_size(load->type);
}

/* Whether the producer makes whole groups at a time, in a layout that can hold them. */
static bool is_packable(Arena *arena, Expr *const *a) {
    int64_t group = group_of(a[0]);
    Expr *load = sole_load(arena, a[0]->operands[0]);
    int dimension = dimension_along(arena, load, a[0]->variable);
    if (dimension < 0 || !is_aligned(arena, load, dimension, a[0]) || is_contiguous(arena, a))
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
    bool (*holds)(Arena *, Expr *const *);
} known[] = {
    {"constant", is_constant},     {"no_shift", is_no_shift},
    {"integer", is_integer},       {"half", is_half},
    {"narrow", is_narrow},         {"axis", is_axis},
    {"serial", is_serial},         {"invariant", is_invariant},
    {"ordered", is_ordered},       {"within", is_within},
    {"contiguous", is_contiguous}, {"staged", is_staged},
    {"packable", is_packable},     {"exceeds", exceeds},
    {"unwidened", is_unwidened},   {"whole_words", is_whole_words},
};

static bool holds(Arena *arena, const Pattern *condition, const Bindings *bindings) {
    static const hbc_type number_type = HBC_I64;
    Expr *arguments[3];
    for (int i = 0; i < condition->operands.count; i++) {
        const Pattern *argument = condition->operands.items[i];
        arguments[i] = pattern_build(arena, argument, bindings,
                                     argument->kind == PATTERN_NUMBER ? &number_type : NULL);
    }
    size_t i = 0;
    while (i < HBC_COUNT(known) && strcmp(known[i].name, condition->name) != 0)
        i++;
    assert(i < HBC_COUNT(known));
    return known[i].holds(arena, arguments);
}

bool conditions_hold(Arena *arena, Patterns conditions, const Bindings *bindings) {
    for (int i = 0; i < conditions.count; i++)
        if (!holds(arena, conditions.items[i], bindings))
            return false;
    return true;
}
