/* Marks what may last from one run of a stream to the next.
 *
 * That is each ring that lasts for a whole run or for a thread, and each table: a stage outside all
 * loops whose box does not move with the output's rows. A table is kept as a ring of one element.
 *
 * A value depends on the inputs alone, which the caller of a stream promises not to change. But a
 * box is padded to whole tiles, and what a tile computes beyond an input's window is not the true
 * value. So each ring gets the condition under which all that its fresh part reads, through any
 * other stages, is in the windows or outside the arrays. Only such parts outlast the run. */
#include "ir/bounds.h"
#include "lower/program.h"

static Expr *and_in_window(Arena *arena, Expr *condition, const Buffer *input, const Box *read) {
    Box window = buffer_window(arena, input);
    for (int d = 0; d < input->fixed_from; d++) {
        Expr *first = expr_binary(arena, OP_MAX, read->sides[d].first, index_constant(arena, 0));
        Expr *last = expr_binary(arena, OP_MIN, read->sides[d].last,
                                 index_offset(arena, input->dimensions[d].size, -1));
        Expr *above = expr_binary(arena, OP_LE, window.sides[d].first, first);
        Expr *below = expr_binary(arena, OP_LE, last, window.sides[d].last);
        condition = expr_binary(arena, OP_AND, condition, expr_binary(arena, OP_AND, above, below));
    }
    return condition;
}

static Expr *is_computed_truly(const Program *program, const Stage *stage, Box box) {
    Arena *arena = program->arena;
    Demand demand = demand_of_box(arena, program->algorithm, stage, box);
    Expr *condition = index_constant(arena, -1);
    for (int i = 0; i < program->algorithm->inputs.count; i++) {
        const Buffer *input = program->algorithm->inputs.items[i];
        const Box *read = demand_on(arena, &demand, input);
        if (read && !buffer_is_table(input))
            condition = and_in_window(arena, condition, input, read);
    }
    return condition;
}

static void keep_ring(Program *program, Statement *allocation) {
    Ring *ring = allocation->ring;
    Level level = allocation->stage->mapping->store;
    if (!ring ||
        (level.owner && level.owner->mapping->loops.items[level.loop].kind != LOOP_PARALLEL))
        return;
    Box fresh = allocation->box;
    fresh.sides[ring->dimension].first =
        index_scale(program->arena, expr_variable(program->arena, ring->fresh), ring->alignment);
    ring->is_true = is_computed_truly(program, allocation->stage, fresh);
}

static bool is_table(const Program *program, const Statement *statement) {
    if (statement->kind != STATEMENT_ALLOCATE || statement->is_folded || statement->ring ||
        statement->stage->mapping->compute.owner)
        return false;
    const Variable *row = first_row_of_output(program);
    for (int d = 0; d < statement->stage->buffer->rank; d++)
        if (set_has(statement->box.sides[d].first->free, row) ||
            set_has(statement->box.sides[d].last->free, row))
            return false;
    return true;
}

/* Adds the table's ring and its allocation. Returns the branch that is to hold its loops. */
static Statement *keep_table(Program *program, Statement *allocation, Statements *list) {
    Arena *arena = program->arena;
    Stage *stage = allocation->stage;
    Ring *ring = allocation->ring = ring_new(arena, stage);
    ring->dimension = NO_DIMENSION;
    ring->alignment = 1;
    ring_add_variables(arena, stage, ring);
    ring->is_true = is_computed_truly(program, stage, allocation->box);
    Statement *start = statement_new(arena, STATEMENT_RING, stage);
    Statement *is_fresh = statement_new(arena, STATEMENT_IF, stage);
    start->ring = ring;
    is_fresh->condition =
        expr_binary(arena, OP_LE, expr_variable(arena, ring->fresh), index_constant(arena, 0));
    APPEND(arena, *list, start);
    APPEND(arena, *list, allocation);
    APPEND(arena, *list, is_fresh);
    return is_fresh;
}

/* A loop of one step is left out, so the stages in it may be listed outside all loops. */
static const Stage *outermost_owner(const Stage *stage) {
    while (stage->mapping->compute.owner)
        stage = stage->mapping->compute.owner;
    return stage;
}

void keep_between_runs(Program *program) {
    if (program->schedule->target.is_gpu)
        return;
    program_visit(program, STATEMENT_ALLOCATE, keep_ring);
    Statements list = {0};
    Statement *table = NULL;
    for (int i = 0; i < program->body.count; i++) {
        Statement *statement = program->body.items[i];
        if (table && outermost_owner(statement->stage) == table->stage)
            APPEND(program->arena, table->body, statement);
        else if (is_table(program, statement))
            table = keep_table(program, statement, &list);
        else
            APPEND(program->arena, list, statement);
    }
    program->body = list;
}
