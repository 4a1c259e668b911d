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

static Box aligned_box(Unit *unit, const Stage *stage, Box box) {
    for (int d = 0; d < stage->buffer->rank; d++) {
        int64_t alignment = tile_alignment(stage->mapping, stage->variables[d]);
        Interval *side = &box.sides[d];
        side->first = index_scale(unit, index_div(unit, side->first, alignment), alignment);
        side->last = index_scale(unit, index_div(unit, side->last, alignment), alignment);
        side->last = index_offset(unit, side->last, alignment - 1);
    }
    return box;
}

/* The part of its region that a nest's loops have narrowed it to. */
static Box box_within(Unit *unit, const Nest *nest) {
    Box box = nest->region;
    for (int d = 0; d < nest->stage->buffer->rank; d++) {
        if (nest->span[d] == 0)
            continue;
        Interval side = {nest->corner[d], index_offset(unit, nest->corner[d], nest->span[d] - 1)};
        if (nest->span[d] > tile_alignment(nest->stage->mapping, nest->stage->variables[d])) {
            side.first = expr_binary(unit, OP_MAX, side.first, box.sides[d].first);
            side.last = expr_binary(unit, OP_MIN, side.last, box.sides[d].last);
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
    Unit *unit = program->unit;
    const Algorithm *algorithm = program->algorithm;
    Box *boxes = NEW_ARRAY(unit, Box, algorithm->stages.count);
    Demand demand = {0};
    for (int i = algorithm->stages.count - 1; i >= 0; i--) {
        const Stage *stage = algorithm->stages.items[i];
        if (stage == reader.stage)
            boxes[i] = reader.box;
        else if (level_within(stage->mapping->compute, level))
            boxes[i] = aligned_box(
                unit, stage, box_to_compute(unit, stage, *demand_on(unit, &demand, stage->buffer)));
        else
            continue;
        demand_add_reads(unit, &demand, stage == reader.stage ? reader.body : stage->body, stage,
                         &boxes[i]);
    }
    return boxes;
}

/* The dimension that moves with the innermost loop. Any choice gives the right values. */
static int sliding_dimension(const Stage *stage, const Box *box) {
    int best = 0, innermost = -1;
    for (int d = 0; d < stage->buffer->rank; d++) {
        VariableSet variables = box->sides[d].last->free;
        int newest = variables.count ? variables.items[variables.count - 1]->id : -1;
        if (newest > innermost)
            best = d, innermost = newest;
    }
    return best;
}

static const Variable *local(Unit *unit, const Stage *stage, const char *name, Range range) {
    /* A limit that memory sets anyway keeps sums of these from looking as if they could wrap. */
    const int64_t limit = INT64_C(1) << 40;
    range =
        (Range){range.low > -limit ? range.low : -limit, range.high < limit ? range.high : limit};
    return variable_new(unit, VARIABLE_LOCAL, formatted(unit, "%s_%s", stage->buffer->name, name),
                        range);
}

static Statement *start_ring(Program *program, Stage *stage) {
    Unit *unit = program->unit;
    Statement *start = statement_new(unit, STATEMENT_RING, stage);
    start->ring = NEW(unit, Ring);
    start->ring->state = local(unit, stage, "ring", (Range){0});
    realisation_of(program, stage)->allocation = statement_new(unit, STATEMENT_ALLOCATE, stage);
    realisation_of(program, stage)->allocation->ring = start->ring;
    return start;
}

/* Computes only what the ring does not hold yet. */
static Statement *build_fresh_part(Program *program, Nest nest, Ring *ring) {
    Unit *unit = program->unit;
    ring->dimension = sliding_dimension(nest.stage, &nest.region);
    ring->alignment = tile_alignment(nest.stage->mapping, nest.stage->variables[ring->dimension]);
    ring->capacity = local(unit, nest.stage, "capacity", (Range){1, INT64_MAX});
    ring->fresh = local(unit, nest.stage, "fresh", type_range(HBC_I64));
    Interval *side = &nest.region.sides[ring->dimension];
    side->first = index_scale(unit, expr_variable(unit, ring->fresh), ring->alignment);
    Statement *any_fresh = statement_new(unit, STATEMENT_IF, nest.stage);
    any_fresh->condition = expr_binary(unit, OP_LE, side->first, side->last);
    any_fresh->body = build_nest(program, nest, 0);
    return any_fresh;
}

static void append_all(Unit *unit, Statements *list, Statements more) {
    for (int i = 0; i < more.count; i++)
        APPEND(unit, *list, more.items[i]);
}

static void realise(Program *program, Stage *stage, Box box, Statements *list) {
    Unit *unit = program->unit;
    Nest nest = {.stage = stage, .region = box};
    for (int d = 0; d < stage->buffer->rank; d++)
        nest.corner[d] = index_constant(unit, 0);
    Realisation *realisation = realisation_of(program, stage);
    if (!realisation->allocation)
        realisation->allocation = statement_new(unit, STATEMENT_ALLOCATE, stage);
    Statement *allocation = realisation->allocation;
    allocation->box = box;
    APPEND(unit, allocation->buffers, stage->buffer);
    if (!stage->buffer->external)
        APPEND(unit, *list, allocation);
    if (allocation->ring)
        APPEND(unit, *list, build_fresh_part(program, nest, allocation->ring));
    else
        append_all(unit, list, build_nest(program, nest, 0));
}

/* Stages in shared memory, each an ALLOCATE and its loops. Threads wait for the last step's readers
 * to finish, for any stage that the next one reads, and for them all. */
static Statements with_barriers(Unit *unit, Statements stages) {
    Statements list = {0};
    for (int i = 0, awaited = 0; i < stages.count; i++) {
        Statement *next = stages.items[i];
        bool waits = i == 0;
        for (int j = awaited; next->kind == STATEMENT_ALLOCATE && j < i; j++)
            waits |= expr_reads(unit, next->stage->body, stages.items[j]->stage->buffer);
        if (waits) {
            APPEND(unit, list, statement_new(unit, STATEMENT_BARRIER, next->stage));
            awaited = i;
        }
        APPEND(unit, list, next);
    }
    if (list.count > 0)
        APPEND(unit, list, statement_new(unit, STATEMENT_BARRIER, NULL));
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
            APPEND(program->unit, list, start_ring(program, stage));
    }
    for (int i = 0; i < algorithm->stages.count; i++)
        if (same_level(algorithm->stages.items[i]->mapping->compute, level))
            realise(program, algorithm->stages.items[i], boxes[i], &list);
    return level.owner && program->schedule->target.is_gpu ? with_barriers(program->unit, list)
                                                           : list;
}

static Interval loop_range(Unit *unit, const Nest *nest, const Loop *loop) {
    int d = dimension_of(nest->stage, loop->variable);
    Interval full = {index_constant(unit, 0), index_constant(unit, loop->extent - 1)};
    if (loop->extent &&
        loop->step * loop->extent <= tile_alignment(nest->stage->mapping, loop->variable))
        return full;
    Interval side = nest->region.sides[d];
    Interval range = {index_div(unit, index_sub(unit, side.first, nest->corner[d]), loop->step),
                      index_div(unit, index_sub(unit, side.last, nest->corner[d]), loop->step)};
    if (loop->extent == 0)
        return range;
    return (Interval){expr_binary(unit, OP_MAX, range.first, full.first),
                      expr_binary(unit, OP_MIN, range.last, full.last)};
}

/* Narrows the nest by one loop, and gives `statement` a counter unless there is only one step. */
static void enter_loop(Unit *unit, Nest *nest, const Loop *loop, Statement *statement) {
    Interval range = loop_range(unit, nest, loop);
    Expr *count = range.first;
    if (range.first != range.last) {
        Range values = {range.first->range.low, range.last->range.high};
        Counter counter = {local(unit, nest->stage, loop->name, values), range};
        APPEND(unit, statement->counters, counter);
        count = expr_variable(unit, counter.variable);
    }
    int d = dimension_of(nest->stage, loop->variable);
    nest->corner[d] = index_combine(unit, nest->corner[d], loop->step, count);
    nest->span[d] = loop->step;
    statement->loop_kind = loop->kind;
}

static Statement *build_tile(Program *program, const Nest *nest, Expr *whole_body) {
    Statement *tile = statement_new(program->unit, STATEMENT_TILE, nest->stage);
    Expr *body = split_sums(program, tile, whole_body);
    for (int i = 0; i < tile->body.count; i++) {
        Statement *step = tile->body.items[i];
        step->body = build_level(program, step->level, (Reader){nest->stage, body, nest->block});
    }
    fill_tile(program->unit, tile, body, nest->corner);
    return tile;
}

/* Tiles start at multiples of their size, so each of a scan's is wholly on one side of 0. */
static Statement *build_innermost(Program *program, const Nest *nest) {
    Unit *unit = program->unit;
    Stage *stage = nest->stage;
    Realisation *realisation = realisation_of(program, stage);
    if (!stage->scan)
        return realisation->tile = build_tile(program, nest, stage->body);
    realisation->start = build_tile(program, nest, stage->body->operands[SCAN_START]);
    realisation->tile = build_tile(program, nest, stage->body->operands[SCAN_STEP]);
    Statement *branch = statement_new(unit, STATEMENT_IF, stage);
    branch->condition =
        expr_binary(unit, OP_LE, index_constant(unit, 0), nest->corner[stage->scan->dimension]);
    APPEND(unit, branch->body, realisation->tile);
    APPEND(unit, branch->otherwise, realisation->start);
    return branch;
}

static Statements build_nest(Program *program, Nest nest, int loop) {
    Unit *unit = program->unit;
    Stage *stage = nest.stage;
    Loops loops = stage->mapping->loops;
    Statements list = {0};
    if (stage->mapping->calls_blas && loop == loops.count - 2) {
        APPEND(unit, list, blas_call(unit, stage, box_within(unit, &nest)));
        return list;
    }
    if (loop == loops.count) {
        APPEND(unit, list, build_innermost(program, &nest));
        return list;
    }
    if (loop <= thread_loop_of(stage->mapping))
        nest.block = box_within(unit, &nest);
    Statement *statement = statement_new(unit, STATEMENT_FOR, stage);
    for (; loops.items[loop].fused_with_next; loop++)
        enter_loop(unit, &nest, &loops.items[loop], statement);
    enter_loop(unit, &nest, &loops.items[loop], statement);
    statement->body = build_level(program, (Level){stage, loop},
                                  (Reader){stage, stage->body, box_within(unit, &nest)});
    append_all(unit, &statement->body, build_nest(program, nest, loop + 1));
    if (statement->counters.count == 0 && statement->loop_kind < LOOP_BLOCKS)
        return statement->body;
    APPEND(unit, list, statement);
    return list;
}

void build_loops(Program *program) {
    Unit *unit = program->unit;
    const Stage *output = algorithm_output(program->algorithm);
    Box window = aligned_box(unit, output, buffer_window(unit, output->buffer));
    program->body = build_level(program, (Level){0}, (Reader){output, output->body, window});
}
