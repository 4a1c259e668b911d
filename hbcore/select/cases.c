/* Takes a tile's value apart by channel, where the channels differ in more than their data.
 *
 * In f(select(c == 0, a(x), b(x))), neighbouring lanes want different arms, so each would be worked
 * out twice over. This gives select(c == 0, f(a(x)), f(b(x))), whose arms no longer mention c. They
 * get their instructions apart, and vector/select.c interleaves the results. */
#include "select/cases.h"

/* Data that lie along the axis are interleaved already. */
static bool loads_along(Arena *arena, Expr *value, const Variable *axis) {
    Exprs loads = expr_find(arena, value, OP_LOAD);
    for (int i = 0; i < loads.count; i++)
        if (set_has(loads.items[i]->free, axis))
            return true;
    return false;
}

static Expr *cases_from(Arena *arena, Expr *value, const Variable *axis, int first) {
    Expr *number = index_constant(arena, first);
    Expr *arm = expr_substitute(arena, value, 1, &axis, &number);
    if (first + 1 == axis->extent->value)
        return arm;
    return expr_select(arena, expr_binary(arena, OP_EQ, expr_variable(arena, axis), number), arm,
                       cases_from(arena, value, axis, first + 1));
}

Expr *in_cases(const Program *program, const Statement *tile, Expr *value) {
    Arena *arena = program->arena;
    Target target = program->schedule->target;
    const Variable *channel = NULL;
    int64_t bytes_of_case = hbc_type_size(value->type);
    for (int i = 0; i < tile->axes.count; i++)
        if (tile->axes.items[i]->innermost)
            channel = tile->axes.items[i];
        else
            bytes_of_case *= tile->axes.items[i]->extent->value;
    bool pays = channel && channel->extent->value <= MOST_CASES && !target.is_gpu &&
                !on_matrix_unit(tile->stage->mapping) && 2 * bytes_of_case >= target.vector_bytes &&
                chooses_by(arena, value, channel) && !loads_along(arena, value, channel);
    return pays ? cases_from(arena, value, channel, 0) : value;
}
