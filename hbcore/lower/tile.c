/* Builds the innermost statement of a stage, which computes one tile.
 *
 * Each coordinate becomes the tile's corner plus its axes. Each sum is split as the schedule says,
 * and the terms that do not fill a step get their own sum. Vectorized by 4, sum(k < n: f(k)) is
 *
 *   sum(k < n / 4: sum(lane < 4: f(4 * k + lane))) + sum(tail < n % 4: f(n / 4 * 4 + tail)) */
#include "lower/program.h"

#include <assert.h>

/* A sum's variable as the schedule split it: whole tiles, then the terms left over. */
typedef struct {
    LIST(const Variable *) pieces; /* outermost first */
    Expr *within_tiles;
    const Variable *tail;
    Expr *within_tail;
} SplitSum;

typedef struct {
    Program *program;
    Statement *tile;
    Table splits; /* by variable, so that sums side by side still share their loops */
} Splitter;

static Variable *piece_for(Arena *arena, const Loop *loop, Expr *extent) {
    bool is_axis = loop->kind == LOOP_VECTOR;
    const char *name =
        is_axis ? formatted(arena, loop->step > 1 ? "%s_lanes" : "%s_lane", loop->variable->name)
                : loop->name;
    Variable *piece =
        variable_counting(arena, is_axis ? VARIABLE_AXIS : VARIABLE_SUM, name, extent);
    piece->whole = loop->variable;
    piece->unrolled = loop->kind == LOOP_UNROLLED;
    return piece;
}

Level level_in_sum(const Algorithm *algorithm, Stage *stage, const Variable *sum) {
    const Mapping *mapping = stage->mapping;
    for (int i = 0; i < algorithm->stages.count; i++) {
        Level level = algorithm->stages.items[i]->mapping->compute;
        if (level.owner == stage && level.loop >= mapping->loops.count &&
            mapping->sums.items[level.loop - mapping->loops.count].variable == sum)
            return level;
    }
    return (Level){0};
}

static void add_step(Splitter *splitter, Variable *piece, Level level) {
    Statement *step = statement_new(splitter->program->arena, STATEMENT_SUM_STEP, level.owner);
    piece->has_stages = true;
    step->sum = piece;
    step->level = level;
    APPEND(splitter->program->arena, splitter->tile->body, step);
}

static void add_pieces(Splitter *splitter, SplitSum *split, const Variable *whole, Loops loops) {
    Arena *arena = splitter->program->arena;
    Level level = level_in_sum(splitter->program->algorithm, splitter->tile->stage, whole);
    for (const Loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
        if (loop->variable != whole)
            continue;
        Expr *extent = index_constant(arena, loop->extent);
        if (loop->extent == 0) {
            extent = index_div(arena, whole->extent, loop->step);
            split->tail =
                variable_counting(arena, VARIABLE_SUM, formatted(arena, "%s_tail", whole->name),
                                  index_mod(arena, whole->extent, loop->step));
            split->within_tail =
                index_combine(arena, expr_variable(arena, split->tail), loop->step, extent);
        }
        bool has_stages = loop->extent == 0 && level.owner;
        if (expr_is(extent, 1) && !has_stages)
            continue;
        Variable *piece = piece_for(arena, loop, extent);
        if (has_stages)
            add_step(splitter, piece, level);
        APPEND(arena, split->pieces, piece);
        split->within_tiles =
            index_combine(arena, split->within_tiles, loop->step, expr_variable(arena, piece));
    }
}

static Expr *split_sum(Arena *arena, Expr *e, void *context) {
    Splitter *splitter = context;
    if (e->op != OP_SUM)
        return e;
    Cell *cell = table_cell_for(arena, &splitter->splits, e->variable);
    SplitSum *split = cell->pointer;
    if (!split) {
        split = cell->pointer = NEW(arena, SplitSum);
        split->within_tiles = index_constant(arena, 0);
        add_pieces(splitter, split, e->variable, splitter->tile->stage->mapping->sums);
        add_pieces(splitter, split, e->variable, splitter->tile->stage->mapping->axes);
    }
    assert(split->tail);
    Expr *tiles = expr_substitute(arena, e->operands[0], 1, &e->variable, &split->within_tiles);
    for (int i = split->pieces.count - 1; i >= 0; i--)
        tiles = expr_sum(arena, split->pieces.items[i], tiles);
    if (expr_is(split->tail->extent, 0))
        return tiles;
    Expr *tail = expr_substitute(arena, e->operands[0], 1, &e->variable, &split->within_tail);
    return expr_binary(arena, OP_ADD, tiles, expr_sum(arena, split->tail, tail));
}

Expr *split_sums(Program *program, Statement *tile, Expr *body) {
    return expr_rewrite(program->arena, body, split_sum,
                        &(Splitter){.program = program, .tile = tile});
}

/* A coordinate within the tile: its corner plus its axes. */
static Expr *add_axes(Arena *arena, Statement *tile, int dimension, Expr *corner) {
    const Stage *stage = tile->stage;
    Layout layout = stage->buffer->layout;
    for (int i = 0; i < stage->mapping->axes.count; i++) {
        const Loop *loop = &stage->mapping->axes.items[i];
        if (loop->variable != stage->variables[dimension])
            continue;
        Variable *axis = piece_for(arena, loop, index_constant(arena, loop->extent));
        axis->innermost = loop->step == 1 && layout.items[layout.count - 1].dimension == dimension;
        APPEND(arena, tile->axes, axis);
        corner = index_combine(arena, corner, loop->step, expr_variable(arena, axis));
    }
    return corner;
}

void fill_tile(Arena *arena, Statement *tile, Expr *body, Expr *const *corner) {
    const Stage *stage = tile->stage;
    Expr *at[HBC_MAX_RANK];
    for (int d = 0; d < stage->buffer->rank; d++)
        at[d] = add_axes(arena, tile, d, corner[d]);
    Expr *value = expr_substitute(arena, body, stage->buffer->rank, stage->variables, at);
    APPEND(arena, tile->stores, (Store){expr_load(arena, stage->buffer, at), value});
    for (int i = 0; i < stage->mapping->prefetches.count; i++)
        APPEND(arena, tile->prefetches,
               expr_substitute(arena, stage->mapping->prefetches.items[i], stage->buffer->rank,
                               stage->variables, at));
}
