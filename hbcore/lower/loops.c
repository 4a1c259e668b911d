/* Builds the loop nest, from the outside in.
 *
 * Each loop narrows the box that its stage computes. At each level, bounds inference then goes
 * through the stages that are placed there, readers first, to find the box that each must cover.
 * Boxes are widened to whole tiles. Let out(y, x) read rows(y - 1, x) and rows(y + 1, x), with y
 * split by 8 and `rows` computed in the outer loop:
 *
 *   for strip
 *     allocate rows, for y in 8 * strip - 1 .. 8 * strip + 8
 *     for y, x: rows(y, x) = ...
 *     for y, x: out(8 * strip + y, x) = ...
 *
 * If `rows` is stored further out, it is kept in a ring, and its loops start at the first row that
 * the ring does not hold yet. On a GPU, barriers go between the stages in shared memory. */
#include "ir/bounds.h"
#include "lower/program.h"

/* How far into one stage's loops the builder has gone. */
typedef struct {
    Stage *stage;
    Box region;                 /* to compute, aligned to whole tiles */
    Expr *corner[HBC_MAX_RANK]; /* what the loops so far add up to */
    int64_t span[HBC_MAX_RANK]; /* the step of the last of them; 0 before the first */
    Box block;                  /* on a GPU, what all the threads of a block cover */
} Nest;

/* The stage around a level, and what it computes there. */
typedef struct {
    const Stage *stage;
    Expr *body;
    Box box;
} Reader;

static Statements build_nest(Program *program, Nest nest, int loop);

static int dimension_of(const Stage *stage, const Variable *variable) {
    int d = 0;
    while (stage->variables[d] != variable)
        d++;
    return d;
}

static Box aligned_box(Arena *arena, const Stage *stage, Box box) {
    for (int d = 0; d < stage->buffer->rank; d++) {
        int64_t alignment = tile_alignment(stage->mapping, stage->variables[d]);
        Interval *side = &box.sides[d];
        side->first = index_scale(arena, index_div(arena, side->first, alignment), alignment);
        side->last = index_scale(arena, index_div(arena, side->last, alignment), alignment);
        side->last = index_offset(arena, side->last, alignment - 1);
    }
    return box;
}

/* The part of its region that a nest's loops have narrowed it to. */
static Box box_within(Arena *arena, const Nest *nest) {
    Box box = nest->region;
    for (int d = 0; d < nest->stage->buffer->rank; d++) {
        if (nest->span[d] == 0)
            continue;
        Interval side = {nest->corner[d], index_offset(arena, nest->corner[d], nest->span[d] - 1)};
        if (nest->span[d] > tile_alignment(nest->stage->mapping, nest->stage->variables[d])) {
            side.first = expr_binary(arena, OP_MAX, side.first, box.sides[d].first);
            side.last = expr_binary(arena, OP_MIN, side.last, box.sides[d].last);
        }
        box.sides[d] = side;
    }
    return box;
}

static bool same_level(Level a, Level b) {
    return a.owner == b.owner && a.loop == b.loop;
}

/* Returns, for each stage computed within the level, the box needed of it there. */
static Box *boxes_at(Program *program, Level level, Reader reader) {
    Arena *arena = program->arena;
    const Algorithm *algorithm = program->algorithm;
    Box *boxes = NEW_ARRAY(arena, Box, algorithm->stages.count);
    Demand demand = {0};
    for (int i = algorithm->stages.count - 1; i >= 0; i--) {
        const Stage *stage = algorithm->stages.items[i];
        if (stage == reader.stage)
            boxes[i] = reader.box;
        else if (level_within(stage->mapping->compute, level))
            boxes[i] = aligned_box(
                arena, stage,
                box_to_compute(arena, stage, *demand_on(arena, &demand, stage->buffer)));
        else
            continue;
        demand_add_reads(arena, &demand, stage == reader.stage ? reader.body : stage->body, stage,
                         &boxes[i]);
    }
    return boxes;
}

const Variable *first_row_of_output(const Program *program) {
    return algorithm_output(program->algorithm)->buffer->dimensions[0].first->variable;
}

/* The dimension that moves with the innermost loop, or else from one run of a stream to the next.
 * Any choice gives the right values. */
static int sliding_dimension(const Program *program, const Stage *stage, const Box *box) {
    int best = 0, innermost = -1;
    for (int d = 0; d < stage->buffer->rank; d++) {
        VariableSet variables = box->sides[d].last->free;
        const Variable *last = variables.count ? variables.items[variables.count - 1] : NULL;
        int newest = set_has(variables, first_row_of_output(program)) ? 0 : -1;
        if (last && last->kind != VARIABLE_ARGUMENT)
            newest = last->id;
        if (newest > innermost)
            best = d, innermost = newest;
    }
    return best;
}

static const Variable *local(Arena *arena, const Stage *stage, const char *name, Range range) {
    /* A limit that memory sets anyway keeps sums of these from looking as if they could wrap. */
    const int64_t limit = INT64_C(1) << 40;
    range =
        (Range){range.low > -limit ? range.low : -limit, range.high < limit ? range.high : limit};
    return variable_new(arena, VARIABLE_LOCAL, formatted(arena, "%s_%s", stage->buffer->name, name),
                        range);
}

Ring *ring_new(Arena *arena, const Stage *stage) {
    Ring *ring = NEW(arena, Ring);
    ring->state = local(arena, stage, "ring", (Range){0});
    return ring;
}

void ring_add_variables(Arena *arena, const Stage *stage, Ring *ring) {
    ring->capacity = local(arena, stage, "capacity", (Range){1, INT64_MAX});
    ring->fresh = local(arena, stage, "fresh", type_range(HBC_I64));
}

static Statement *start_ring(Program *program, Stage *stage) {
    Arena *arena = program->arena;
    Statement *start = statement_new(arena, STATEMENT_RING, stage);
    start->ring = ring_new(arena, stage);
    realisation_of(program, stage)->allocation = statement_new(arena, STATEMENT_ALLOCATE, stage);
    realisation_of(program, stage)->allocation->ring = start->ring;
    return start;
}

/* Computes only what the ring does not hold yet. */
static Statement *build_fresh_part(Program *program, Nest nest, Ring *ring) {
    Arena *arena = program->arena;
    ring->dimension = sliding_dimension(program, nest.stage, &nest.region);
    ring->alignment = tile_alignment(nest.stage->mapping, nest.stage->variables[ring->dimension]);
    ring_add_variables(arena, nest.stage, ring);
    Interval *side = &nest.region.sides[ring->dimension];
    side->first = index_scale(arena, expr_variable(arena, ring->fresh), ring->alignment);
    Statement *any_fresh = statement_new(arena, STATEMENT_IF, nest.stage);
    any_fresh->condition = expr_binary(arena, OP_LE, side->first, side->last);
    any_fresh->body = build_nest(program, nest, 0);
    return any_fresh;
}

static void append_all(Arena *arena, Statements *list, Statements more) {
    for (int i = 0; i < more.count; i++)
        APPEND(arena, *list, more.items[i]);
}

static void realise(Program *program, Stage *stage, Box box, Statements *list) {
    Arena *arena = program->arena;
    Nest nest = {.stage = stage, .region = box};
    for (int d = 0; d < stage->buffer->rank; d++)
        nest.corner[d] = index_constant(arena, 0);
    Realisation *realisation = realisation_of(program, stage);
    if (!realisation->allocation)
        realisation->allocation = statement_new(arena, STATEMENT_ALLOCATE, stage);
    Statement *allocation = realisation->allocation;
    allocation->box = box;
    APPEND(arena, allocation->buffers, stage->buffer);
    if (!stage->buffer->external)
        APPEND(arena, *list, allocation);
    if (allocation->ring)
        APPEND(arena, *list, build_fresh_part(program, nest, allocation->ring));
    else
        append_all(arena, list, build_nest(program, nest, 0));
}

/* Stages in shared memory, each an ALLOCATE and its loops. Threads wait for the last step's readers
 * to finish, for any stage that the next one reads, and for them all. */
static Statements with_barriers(Arena *arena, Statements stages) {
    Statements list = {0};
    for (int i = 0, awaited = 0; i < stages.count; i++) {
        Statement *next = stages.items[i];
        bool waits = i == 0;
        for (int j = awaited; next->kind == STATEMENT_ALLOCATE && j < i; j++)
            waits |= expr_reads(arena, next->stage->body, stages.items[j]->stage->buffer);
        if (waits) {
            APPEND(arena, list, statement_new(arena, STATEMENT_BARRIER, next->stage));
            awaited = i;
        }
        APPEND(arena, list, next);
    }
    if (list.count > 0)
        APPEND(arena, list, statement_new(arena, STATEMENT_BARRIER, NULL));
    return list;
}

/* The stages placed at a level, given what one stage covers there. */
static Statements build_level(Program *program, Level level, Reader reader) {
    const Algorithm *algorithm = program->algorithm;
    Box *boxes = boxes_at(program, level, reader);
    Statements list = {0};
    for (int i = 0; i < algorithm->stages.count; i++) {
        Stage *stage = algorithm->stages.items[i];
        if (stage->mapping->has_ring && same_level(stage->mapping->store, level))
            APPEND(program->arena, list, start_ring(program, stage));
    }
    for (int i = 0; i < algorithm->stages.count; i++)
        if (same_level(algorithm->stages.items[i]->mapping->compute, level))
            realise(program, algorithm->stages.items[i], boxes[i], &list);
    return level.owner && program->schedule->target.is_gpu ? with_barriers(program->arena, list)
                                                           : list;
}

static Interval loop_range(Arena *arena, const Nest *nest, const Loop *loop) {
    int d = dimension_of(nest->stage, loop->variable);
    Interval full = {index_constant(arena, 0), index_constant(arena, loop->extent - 1)};
    if (loop->extent &&
        loop->step * loop->extent <= tile_alignment(nest->stage->mapping, loop->variable))
        return full;
    Interval side = nest->region.sides[d];
    Interval range = {index_div(arena, index_sub(arena, side.first, nest->corner[d]), loop->step),
                      index_div(arena, index_sub(arena, side.last, nest->corner[d]), loop->step)};
    if (loop->extent == 0)
        return range;
    return (Interval){expr_binary(arena, OP_MAX, range.first, full.first),
                      expr_binary(arena, OP_MIN, range.last, full.last)};
}

/* Narrows the nest by one loop, and gives `statement` a counter unless there is only one step. */
static void enter_loop(Arena *arena, Nest *nest, const Loop *loop, Statement *statement) {
    Interval range = loop_range(arena, nest, loop);
    Expr *count = range.first;
    if (range.first != range.last) {
        Range values = {range.first->range.low, range.last->range.high};
        Counter counter = {local(arena, nest->stage, loop->name, values), range};
        APPEND(arena, statement->counters, counter);
        count = expr_variable(arena, counter.variable);
    }
    int d = dimension_of(nest->stage, loop->variable);
    nest->corner[d] = index_combine(arena, nest->corner[d], loop->step, count);
    nest->span[d] = loop->step;
    statement->loop_kind = loop->kind;
}

static Statement *build_tile(Program *program, const Nest *nest, Expr *whole_body) {
    Statement *tile = statement_new(program->arena, STATEMENT_TILE, nest->stage);
    Expr *body = split_sums(program, tile, whole_body);
    for (int i = 0; i < tile->body.count; i++) {
        Statement *step = tile->body.items[i];
        step->body = build_level(program, step->level, (Reader){nest->stage, body, nest->block});
    }
    fill_tile(program->arena, tile, body, nest->corner);
    return tile;
}

/* Tiles start at multiples of their size, so each of a scan's is wholly on one side of 0. */
static Statement *build_innermost(Program *program, const Nest *nest) {
    Arena *arena = program->arena;
    Stage *stage = nest->stage;
    Realisation *realisation = realisation_of(program, stage);
    if (!stage->scan)
        return realisation->tile = build_tile(program, nest, stage->body);
    realisation->start = build_tile(program, nest, stage->body->operands[SCAN_START]);
    realisation->tile = build_tile(program, nest, stage->body->operands[SCAN_STEP]);
    Statement *branch = statement_new(arena, STATEMENT_IF, stage);
    branch->condition =
        expr_binary(arena, OP_LE, index_constant(arena, 0), nest->corner[stage->scan->dimension]);
    APPEND(arena, branch->body, realisation->tile);
    APPEND(arena, branch->otherwise, realisation->start);
    return branch;
}

static Statements build_nest(Program *program, Nest nest, int loop) {
    Arena *arena = program->arena;
    Stage *stage = nest.stage;
    Loops loops = stage->mapping->loops;
    Statements list = {0};
    if (stage->mapping->calls_blas && loop == loops.count - 2) {
        APPEND(arena, list, blas_call(arena, stage, box_within(arena, &nest)));
        return list;
    }
    if (loop == loops.count) {
        APPEND(arena, list, build_innermost(program, &nest));
        return list;
    }
    if (loop <= thread_loop_of(stage->mapping))
        nest.block = box_within(arena, &nest);
    Statement *statement = statement_new(arena, STATEMENT_FOR, stage);
    for (; loops.items[loop].fused_with_next; loop++)
        enter_loop(arena, &nest, &loops.items[loop], statement);
    enter_loop(arena, &nest, &loops.items[loop], statement);
    statement->body = build_level(program, (Level){stage, loop},
                                  (Reader){stage, stage->body, box_within(arena, &nest)});
    append_all(arena, &statement->body, build_nest(program, nest, loop + 1));
    if (statement->counters.count == 0 && statement->loop_kind < LOOP_BLOCKS)
        return statement->body;
    APPEND(arena, list, statement);
    return list;
}

void build_loops(Program *program) {
    Arena *arena = program->arena;
    const Stage *output = algorithm_output(program->algorithm);
    Box window = aligned_box(arena, output, buffer_window(arena, output->buffer));
    program->body = build_level(program, (Level){0}, (Reader){output, output->body, window});
}
