/* Gives a second version to each tile that may meet an edge, so that the usual one needs no masks.
 *
 * Scratch buffers are padded to whole tiles, but the caller's arrays are not. A clamped index is a
 * similar case: it has no effect in most tiles, and would stop their loads from being vectors. So a
 * tile of 16 for out(x) = in(clamp(x - 1, 0, n - 1)) becomes
 *
 *   if no clamp takes effect from x to x + 15, and all those reads and writes are inside the arrays
 *     out(x + lane) = in(x + lane - 1)
 *   else
 *     out(x + lane) = in(clamp(x + lane - 1, 0, n - 1)), guarded
 *
 * A guarded load gives 0 outside its array, and a guarded store does nothing there. blend.c turns
 * the clamps of that version into vectors. Where it cannot, the tile loops over the lanes. */
#include "lower/edges.h"
#include "ir/bounds.h"

static Expr *and_inside(Program *program, Expr *condition, Demand *touched, const Buffer *buffer) {
    Arena *arena = program->arena;
    const Box *box = demand_on(arena, touched, buffer);
    if (!box || buffer_is_table(buffer))
        return condition;
    /* A GPU can load and store whole words only where they are aligned. */
    if (program->schedule->target.is_gpu)
        condition =
            expr_binary(arena, OP_AND, condition,
                        argument_field(arena, buffer, buffer->data->array, 0, FIELD_ALIGNED, -1));
    Box window = buffer_window(arena, buffer);
    for (int d = 0; d < buffer->rank; d++) {
        Expr *above = expr_binary(arena, OP_LE, window.sides[d].first, box->sides[d].first);
        Expr *below = expr_binary(arena, OP_LE, box->sides[d].last, window.sides[d].last);
        condition = expr_binary(arena, OP_AND, condition, expr_binary(arena, OP_AND, above, below));
    }
    return condition;
}

static Expr *all_inside(Program *program, Demand *touched) {
    const Algorithm *algorithm = program->algorithm;
    Expr *inside = index_constant(program->arena, -1);
    for (int i = 0; i < algorithm->inputs.count; i++)
        inside = and_inside(program, inside, touched, algorithm->inputs.items[i]);
    return and_inside(program, inside, touched, algorithm_output(algorithm)->buffer);
}

static Expr *stays_inside(Program *program, const Statement *tile) {
    Arena *arena = program->arena;
    Demand touched = {0};
    for (int i = 0; i < tile->stores.count; i++) {
        demand_add_reads(arena, &touched, tile->stores.items[i].target, NULL, NULL);
        demand_add_reads(arena, &touched, tile->stores.items[i].value, NULL, NULL);
    }
    return all_inside(program, &touched);
}

bool is_stationary(Expr *load) {
    for (int d = 0; d < load->count; d++)
        if (load->operands[d]->needs_data)
            return false;
    return !set_has_kind(load->free, VARIABLE_LOCAL);
}

/* This holds wherever stays_inside does, and needs no variable of a loop. */
static Expr *tables_stay_inside(Program *program, const Statement *tile) {
    Arena *arena = program->arena;
    Demand touched = {0};
    for (int i = 0; i < tile->stores.count; i++) {
        Exprs loads = expr_find(arena, tile->stores.items[i].value, OP_LOAD);
        for (int j = 0; j < loads.count; j++)
            if (is_stationary(loads.items[j]))
                demand_add_reads(arena, &touched, loads.items[j], NULL, NULL);
    }
    return all_inside(program, &touched);
}

bool is_clamp(Expr *e) {
    Range safe = {INT64_MIN / 4, INT64_MAX / 4};
    return (e->op == OP_MIN || e->op == OP_MAX) && e->type == HBC_I64 && !e->needs_data &&
           set_has_kind(e->free, VARIABLE_AXIS) && range_within(e->operands[0]->range, safe) &&
           range_within(e->operands[1]->range, safe);
}

Expr *slack_of(Arena *arena, Expr *clamp, int operand) {
    Expr *index = clamp->operands[operand], *limit = clamp->operands[!operand];
    return clamp->op == OP_MAX ? index_sub(arena, index, limit) : index_sub(arena, limit, index);
}

Expr *straying(Arena *arena, Expr *load) {
    struct Expr parts = *load;
    parts.value = LOAD_MAY_STRAY;
    return expr_intern(arena, parts);
}

typedef struct {
    Expr *condition;  /* under which no clamp takes effect */
    VariableSet axes; /* that the clamped indices move along */
} Clamps;

/* In max(x, -1 - x), where both sides move, the first is taken for the usual one. */
static Expr *drop_clamp(Arena *arena, Expr *e, void *context) {
    Clamps *clamps = context;
    if (!is_clamp(e))
        return e;
    int usual = !set_has_kind(e->operands[0]->free, VARIABLE_AXIS);
    Expr *holds = expr_binary(arena, OP_LE, index_constant(arena, 0),
                              bounds_of(arena, slack_of(arena, e, usual), NULL, NULL).first);
    clamps->condition = expr_binary(arena, OP_AND, clamps->condition, holds);
    clamps->axes = set_union(arena, clamps->axes, e->free);
    return e->operands[usual];
}

static Expr *drop_clamps(Arena *arena, Expr *e, void *context) {
    if (e->op != OP_LOAD || buffer_is_table(e->buffer))
        return e;
    Expr *indices[HBC_MAX_RANK];
    for (int d = 0; d < e->count; d++)
        indices[d] = expr_rewrite(arena, e->operands[d], drop_clamp, context);
    Expr *load = expr_load(arena, e->buffer, indices);
    return load == e ? e : straying(arena, load);
}

static Statement *copy_of(Arena *arena, const Statement *tile) {
    Statement *copy = arena_copy(arena, tile, sizeof *tile);
    copy->stores.items =
        arena_copy(arena, tile->stores.items, tile->stores.capacity * sizeof(Store));
    return copy;
}

/* Returns a loop over the axis, around `inner`. The tile loses that axis. */
static Statement *loop_over(Arena *arena, const Variable *axis, Statement *tile, Statement *inner) {
    const Variable *counter = variable_new(arena, VARIABLE_LOCAL, axis->name, axis->range);
    Expr *value = expr_variable(arena, counter);
    for (Store *store = tile->stores.items; store < tile->stores.items + tile->stores.count;
         store++)
        *store = (Store){expr_substitute(arena, store->target, 1, &axis, &value),
                         expr_substitute(arena, store->value, 1, &axis, &value)};
    Statement *loop = statement_new(arena, STATEMENT_FOR, tile->stage);
    APPEND(arena, loop->counters,
           (Counter){counter, {index_constant(arena, 0), index_offset(arena, axis->extent, -1)}});
    APPEND(arena, loop->body, inner);
    return loop;
}

/* Puts the guarded tile in a loop over each of those axes, and returns the outermost. */
static Statement *with_loops(Arena *arena, Statement *guarded, VariableSet looped) {
    Statement whole = *guarded, *outermost = guarded;
    guarded->at_edge = true;
    guarded->prefetches = (Exprs){0};
    guarded->axes.items = NULL;
    guarded->axes.count = guarded->axes.capacity = 0;
    for (int i = 0; i < whole.axes.count; i++)
        if (set_has(looped, whole.axes.items[i]))
            outermost = loop_over(arena, whole.axes.items[i], guarded, outermost);
        else
            APPEND(arena, guarded->axes, whole.axes.items[i]);
    return outermost;
}

/* Along a clamped axis that is not blended, each step has addresses of its own. So a loop is no
 * slower, and is far less code. */
static Statement *guarded_version(Program *program, const Statement *tile, VariableSet clamped) {
    Arena *arena = program->arena;
    if (on_matrix_unit(tile->stage->mapping))
        return with_loops(arena, copy_of(arena, tile), (VariableSet){0});
    if (!program->schedule->target.is_gpu) {
        VariableSet lanes = axes_in_lanes(arena, tile), others = clamped;
        for (int i = 0; i < lanes.count; i++)
            others = set_without(arena, others, lanes.items[i]);
        Statement *guarded = copy_of(arena, tile), *outermost = with_loops(arena, guarded, others);
        if (blend_clamps(arena, guarded, lanes))
            return outermost;
    }
    return with_loops(arena, copy_of(arena, tile), clamped);
}

static void peel(Program *program, Statement *tile) {
    Arena *arena = program->arena;
    if (tile->body.count > 0) { /* all threads must reach the same barriers, in one version */
        tile->at_edge = !expr_is(stays_inside(program, tile), -1);
        return;
    }
    Statement *usual = copy_of(arena, tile);
    Clamps clamps = {index_constant(arena, -1)};
    for (int i = 0; i < usual->stores.count; i++)
        usual->stores.items[i].value =
            expr_rewrite(arena, usual->stores.items[i].value, drop_clamps, &clamps);
    /* A scan's reads are bounded only on their own side of its start. */
    if (!program->schedule->target.is_gpu && !tile->stage->scan)
        usual->tables_inside = tables_stay_inside(program, usual);
    Expr *inside = expr_binary(arena, OP_AND, clamps.condition, stays_inside(program, usual));
    if (expr_is(inside, -1)) {
        *tile = *usual;
        return;
    }
    Statement *guarded = guarded_version(program, tile, clamps.axes);
    *tile = (Statement){.kind = STATEMENT_IF, .stage = tile->stage, .condition = inside};
    APPEND(arena, tile->body, usual);
    APPEND(arena, tile->otherwise, guarded);
}

void peel_edges(Program *program) {
    program_visit(program, STATEMENT_TILE, peel);
}
