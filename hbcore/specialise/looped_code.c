/* Writes a plan that keeps its loops. Each layer's table is a stage, which the later passes make a
 * Toeplitz matrix of and then compute for good. */
#include "specialise/sum.h"

enum { TABLE_RANK = 3 };

static Buffer *add_table(const KnownSum *sum, hbc_type type, const Weights *numbers) {
    Arena *arena = sum->site.arena;
    int count = numbers->results * area_of(numbers);
    hbc_array *values = NEW(arena, hbc_array);
    *values = hbc_dense_array(
        arena_allocate(arena, (size_t)count * hbc_type_size(type)), type, TABLE_RANK,
        (int64_t[]){numbers->results, numbers->sizes[OUTER], numbers->sizes[INNER]});
    for (int i = 0; i < count; i++)
        scalar_write(type, values->data, i,
                     type == HBC_F32 ? float_bits((float)numbers->values[i])
                                     : (int64_t)numbers->values[i]);
    Buffer *literal = buffer_new(arena, "values", type, TABLE_RANK);
    literal->values = values;
    Stage shape = {0};
    for (int d = 0; d < TABLE_RANK; d++)
        shape.variables[d] =
            variable_new(arena, VARIABLE_PURE, formatted(arena, "t%d", d), COORDINATES);
    Site added = sum->site;
    added.stage =
        add_helper(sum, "weights", TABLE_RANK, shape.variables, stage_load(arena, &shape, literal));
    schedule_table(&added);
    return added.stage->buffer;
}

/* The data at these values of the two variables. */
static Expr *data_at(const KnownSum *sum, Expr *const place[SIDES]) {
    int first = sum->variables[OUTER] ? OUTER : INNER;
    return expr_substitute(sum->site.arena, sum->data, SIDES - first, sum->variables + first,
                           place + first);
}

static Expr *patch_sum(const KnownSum *sum, Buffer *table, Patch patch) {
    Arena *arena = sum->site.arena;
    bool in_floats = table->type == HBC_F32;
    hbc_type type = in_floats ? HBC_F32 : HBC_I32;
    int depth = in_floats ? sum->problem.float_depth : sum->problem.digit_depth;
    const Variable *variables[SIDES];
    Expr *at[TABLE_RANK] = {result_number(sum)}, **place = at + 1;
    for (int side = 0; side < SIDES; side++) {
        variables[side] = add_variable(sum, side, patch.count[side], side == INNER ? depth : 1);
        place[side] = index_offset(arena, expr_variable(arena, variables[side]), patch.first[side]);
    }
    Expr *term = expr_binary(arena, OP_MUL, expr_cast(arena, type, expr_load(arena, table, at)),
                             expr_cast(arena, type, data_at(sum, place)));
    return expr_sum(arena, variables[OUTER], expr_sum(arena, variables[INNER], term));
}

static Expr *plus(Arena *arena, Expr *total, Expr *term) {
    return total ? expr_binary(arena, OP_ADD, total, term) : term;
}

static Expr *layer_sum(const KnownSum *sum, hbc_type type, const Layer *layer) {
    Arena *arena = sum->site.arena;
    Buffer *table = add_table(sum, type, &layer->table);
    Expr *total = NULL;
    for (int i = 0; i < layer->patches.count; i++)
        total = plus(arena, total, patch_sum(sum, table, layer->patches.items[i]));
    total = expr_cast(arena, HBC_F32, total);
    return layer->scale == 1
               ? total
               : expr_binary(arena, OP_MUL, total, float_constant(arena, layer->scale));
}

static Expr *bias_of(const KnownSum *sum, const double *biases) {
    Arena *arena = sum->site.arena;
    Weights numbers = {sum->problem.weights.results, {1, 1}, (double *)biases};
    if (numbers.results == 1)
        return float_constant(arena, *biases);
    Expr *zero = index_constant(arena, 0);
    return expr_load(arena, add_table(sum, HBC_F32, &numbers),
                     (Expr *[]){result_number(sum), zero, zero});
}

Expr *looped_code(const KnownSum *sum, const Plan *plan) {
    Arena *arena = sum->site.arena;
    const Looped *looped = plan->looped;
    Expr *total = nonzero_count(plan->biases, sum->problem.weights.results)
                      ? bias_of(sum, plan->biases)
                      : NULL;
    for (const Layer *layer = looped->layers.items;
         layer < looped->layers.items + looped->layers.count; layer++)
        if (layer->patches.count > 0)
            total = plus(arena, total, layer_sum(sum, looped->type, layer));
    return total ? total : float_constant(arena, 0);
}
