/* Writes a plan that keeps its loops. Each layer's table is a stage, which the later passes make a
 * Toeplitz matrix of and then compute for good. */
#include "specialise/sum.h"

enum { TABLE_RANK = 3 };

static Buffer *add_table(const KnownSum *sum, hbc_type type, const Weights *numbers) {
    Unit *unit = sum->site.unit;
    int count = numbers->results * area_of(numbers);
    hbc_array *values = NEW(unit, hbc_array);
    *values = hbc_dense_array(
        unit_allocate(unit, (size_t)count * hbc_type_size(type)), type, TABLE_RANK,
        (int64_t[]){numbers->results, numbers->sizes[OUTER], numbers->sizes[INNER]});
    for (int i = 0; i < count; i++)
        scalar_write(type, values->data, i,
                     type == HBC_F32 ? float_bits((float)numbers->values[i])
                                     : (int64_t)numbers->values[i]);
    Buffer *literal = buffer_new(unit, "values", type, TABLE_RANK);
    literal->values = values;
    Stage shape = {0};
    for (int d = 0; d < TABLE_RANK; d++)
        shape.variables[d] =
            variable_new(unit, VARIABLE_PURE, formatted(unit, "t%d", d), COORDINATES);
    Site added = sum->site;
    added.stage =
        add_helper(sum, "weights", TABLE_RANK, shape.variables, stage_load(unit, &shape, literal));
    schedule_table(&added);
    return added.stage->buffer;
}

/* Adds a variable to sum over, and a loop for it whose steps have `depth` terms side by side. */
static const Variable *add_variable(const KnownSum *sum, int side, int count, int depth) {
    Unit *unit = sum->site.unit;
    Mapping *mapping = sum->site.stage->mapping;
    const char *name = formatted(unit, "%s__%d", sum->problem.names[side], mapping->sums.count);
    const Variable *variable =
        variable_counting(unit, VARIABLE_SUM, name, index_constant(unit, count));
    APPEND(unit, mapping->sums, (Loop){name, variable, depth});
    if (depth > 1)
        APPEND(unit, mapping->axes, (Loop){name, variable, 1, depth, LOOP_VECTOR});
    return variable;
}

/* The data at these values of the two variables. */
static Expr *data_at(const KnownSum *sum, Expr *const place[SIDES]) {
    int first = sum->variables[OUTER] ? OUTER : INNER;
    return expr_substitute(sum->site.unit, sum->data, SIDES - first, sum->variables + first,
                           place + first);
}

static Expr *patch_sum(const KnownSum *sum, Buffer *table, Patch patch) {
    Unit *unit = sum->site.unit;
    bool in_floats = table->type == HBC_F32;
    hbc_type type = in_floats ? HBC_F32 : HBC_I32;
    int depth = in_floats ? sum->problem.float_depth : sum->problem.digit_depth;
    const Variable *variables[SIDES];
    Expr *at[TABLE_RANK] = {result_number(sum)}, **place = at + 1;
    for (int side = 0; side < SIDES; side++) {
        variables[side] = add_variable(sum, side, patch.count[side], side == INNER ? depth : 1);
        place[side] = index_offset(unit, expr_variable(unit, variables[side]), patch.first[side]);
    }
    Expr *term = expr_binary(unit, OP_MUL, expr_cast(unit, type, expr_load(unit, table, at)),
                             expr_cast(unit, type, data_at(sum, place)));
    return expr_sum(unit, variables[OUTER], expr_sum(unit, variables[INNER], term));
}

static Expr *plus(Unit *unit, Expr *total, Expr *term) {
    return total ? expr_binary(unit, OP_ADD, total, term) : term;
}

static Expr *layer_sum(const KnownSum *sum, hbc_type type, const Layer *layer) {
    Unit *unit = sum->site.unit;
    Buffer *table = add_table(sum, type, &layer->table);
    Expr *total = NULL;
    for (int i = 0; i < layer->patches.count; i++)
        total = plus(unit, total, patch_sum(sum, table, layer->patches.items[i]));
    total = expr_cast(unit, HBC_F32, total);
    return layer->scale == 1 ? total
                             : expr_binary(unit, OP_MUL, total, float_constant(unit, layer->scale));
}

static Expr *bias_of(const KnownSum *sum, const double *biases) {
    Unit *unit = sum->site.unit;
    Weights numbers = {sum->problem.weights.results, {1, 1}, (double *)biases};
    if (numbers.results == 1)
        return float_constant(unit, *biases);
    Expr *zero = index_constant(unit, 0);
    return expr_load(unit, add_table(sum, HBC_F32, &numbers),
                     (Expr *[]){result_number(sum), zero, zero});
}

Expr *looped_code(const KnownSum *sum, const Plan *plan) {
    Unit *unit = sum->site.unit;
    const Looped *looped = plan->looped;
    Expr *total = nonzero_count(plan->biases, sum->problem.weights.results)
                      ? bias_of(sum, plan->biases)
                      : NULL;
    for (const Layer *layer = looped->layers.items;
         layer < looped->layers.items + looped->layers.count; layer++)
        if (layer->patches.count > 0)
            total = plus(unit, total, layer_sum(sum, looped->type, layer));
    return total ? total : float_constant(unit, 0);
}
