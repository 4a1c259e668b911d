/* Bounds inference, by interval arithmetic on expressions.
 *
 * An index is bounded by two expressions in the variables that stand still. If x moves over a .. b
 * and r is summed below 3, then 2 * x - r lies in 2 * a - 2 .. 2 * b. Each operand is bounded
 * alone, so the interval may be wider than the truth, but never narrower. An ascending table is
 * bounded by its values at the two ends of its index. Any other data, and whatever may wrap, gets
 * its constant range.
 *
 * The demand on a buffer is the smallest box around all its reads. It is worked out from the output
 * backwards, so that each stage's box is complete before its own reads are bounded. */
#include "ir/bounds.h"

typedef struct {
    Arena *arena;
    const Stage *stage;
    const Box *box;
    Table known;
} Bounder;

static Interval bound(Bounder *bounder, Expr *e);

static Interval hull(Arena *arena, Interval a, Interval b) {
    return (Interval){expr_binary(arena, OP_MIN, a.first, b.first),
                      expr_binary(arena, OP_MAX, a.last, b.last)};
}

static Interval from_range(Arena *arena, Expr *e) {
    return (Interval){index_constant(arena, e->range.low), index_constant(arena, e->range.high)};
}

static bool stands_still(Expr *e) {
    for (int i = 0; i < e->free.count; i++) {
        const Variable *variable = e->free.items[i];
        if (variable->kind == VARIABLE_PURE || (variable->extent && !variable->has_stages))
            return false;
    }
    return !e->needs_data;
}

static Interval bound_variable(Bounder *bounder, Expr *e) {
    Arena *arena = bounder->arena;
    for (int d = 0; bounder->stage && d < bounder->stage->buffer->rank; d++)
        if (bounder->stage->variables[d] == e->variable)
            return bounder->box->sides[d];
    return (Interval){index_constant(arena, 0), index_offset(arena, e->variable->extent, -1)};
}

static Interval bound_linear(Bounder *bounder, Expr *e) {
    Arena *arena = bounder->arena;
    Interval total = {index_constant(arena, e->value), index_constant(arena, e->value)};
    for (int i = 0; i < e->count; i++) {
        Interval term = bound(bounder, e->operands[i]);
        int64_t factor = e->factors[i];
        total.first =
            index_combine(arena, total.first, factor, factor > 0 ? term.first : term.last);
        total.last = index_combine(arena, total.last, factor, factor > 0 ? term.last : term.first);
    }
    return total;
}

/* For an operation whose extremes lie at the corners. */
static Interval bound_corners(Bounder *bounder, Expr *e) {
    Arena *arena = bounder->arena;
    Interval a = bound(bounder, e->operands[0]), b = bound(bounder, e->operands[1]);
    Expr *first = expr_binary(arena, e->op, a.first, b.first);
    Expr *last = expr_binary(arena, e->op, a.last, b.last);
    bool ascending = e->op == OP_MIN || e->op == OP_MAX || (e->op != OP_MUL && b.first == b.last);
    if (ascending)
        return (Interval){first, last};
    Expr *third = expr_binary(arena, e->op, a.first, b.last);
    Expr *fourth = expr_binary(arena, e->op, a.last, b.first);
    return hull(arena, hull(arena, (Interval){first, first}, (Interval){last, last}),
                hull(arena, (Interval){third, third}, (Interval){fourth, fourth}));
}

static Interval bound_table(Bounder *bounder, Expr *e) {
    Arena *arena = bounder->arena;
    Interval index = bound(bounder, e->operands[0]);
    return (Interval){expr_cast(arena, HBC_I64, expr_load(arena, e->buffer, &index.first)),
                      expr_cast(arena, HBC_I64, expr_load(arena, e->buffer, &index.last))};
}

/* Operations whose result stays near their first operand, or no further from zero than it. */
static Interval bound_loosely(Bounder *bounder, Expr *e) {
    Arena *arena = bounder->arena;
    int64_t reach = bitwise_reach(e->op, e->operands[1]->range);
    if ((reach < 0 && e->op != OP_DIV) ||
        !range_within(e->operands[0]->range, (Range){INT64_MIN / 2, INT64_MAX / 2}))
        return from_range(arena, e);
    Interval a = bound(bounder, e->operands[0]);
    if (reach >= 0)
        return (Interval){index_offset(arena, a.first, -reach), index_offset(arena, a.last, reach)};
    Expr *furthest = expr_binary(arena, OP_MAX, a.last, index_scale(arena, a.first, -1));
    return (Interval){index_scale(arena, furthest, -1), furthest};
}

static Interval bound_binary(Bounder *bounder, Expr *e) {
    Arena *arena = bounder->arena;
    Range right = e->operands[1]->range;
    bool by_corners =
        e->op == OP_MIN || e->op == OP_MAX || (e->op == OP_DIV && right.low > 0) ||
        (e->op == OP_MUL && !expr_may_wrap(e)) ||
        (e->op == OP_SHR && right.low >= 0 && right.high < 8 * hbc_type_size(e->type));
    if (by_corners)
        return bound_corners(bounder, e);
    if (e->op == OP_MOD && right.low > 0)
        return (Interval){index_constant(arena, 0),
                          index_offset(arena, bound(bounder, e->operands[1]).last, -1)};
    if ((e->op != OP_ADD && e->op != OP_SUB) || expr_may_wrap(e))
        return bound_loosely(bounder, e);
    Interval a = bound(bounder, e->operands[0]), b = bound(bounder, e->operands[1]);
    if (e->op == OP_SUB)
        return (Interval){index_sub(arena, a.first, b.last), index_sub(arena, a.last, b.first)};
    return (Interval){index_add(arena, a.first, b.first), index_add(arena, a.last, b.last)};
}

static Interval bound_moving(Bounder *bounder, Expr *e) {
    Arena *arena = bounder->arena;
    if (e->op == OP_VARIABLE)
        return bound_variable(bounder, e);
    if (e->op == OP_LINEAR && !expr_may_wrap(e))
        return bound_linear(bounder, e);
    if (e->op == OP_CAST && !type_is_float(e->operands[0]->type) &&
        range_within(e->operands[0]->range, type_range(e->type)))
        return bound(bounder, e->operands[0]);
    if (e->op == OP_SELECT)
        return hull(arena, bound(bounder, e->operands[1]), bound(bounder, e->operands[2]));
    if (e->op == OP_LOAD && e->buffer->ascending)
        return bound_table(bounder, e);
    if (op_is_binary(e->op) && !op_is_comparison(e->op))
        return bound_binary(bounder, e);
    return from_range(arena, e);
}

static Interval bound(Bounder *bounder, Expr *e) {
    Arena *arena = bounder->arena;
    if (stands_still(e))
        return (Interval){expr_cast(arena, HBC_I64, e), expr_cast(arena, HBC_I64, e)};
    Cell *cell = table_cell_for(arena, &bounder->known, e);
    if (!cell->pointer) {
        Interval interval = bound_moving(bounder, e);
        cell->pointer = arena_copy(arena, &interval, sizeof interval);
    }
    return *(Interval *)cell->pointer;
}

Interval bounds_of(Arena *arena, Expr *e, const Stage *stage, const Box *box) {
    return bound(&(Bounder){.arena = arena, .stage = stage, .box = box}, e);
}

bool index_is_bounded(Arena *arena, Expr *index) {
    enum { WIDEST = 1 << 24 };
    Buffer shape = {0};
    Stage reader = {.buffer = &shape};
    Box origin = {0};
    for (int i = 0; i < index->free.count; i++)
        if (index->free.items[i]->kind == VARIABLE_PURE) {
            origin.sides[shape.rank] =
                (Interval){index_constant(arena, 0), index_constant(arena, 0)};
            reader.variables[shape.rank++] = index->free.items[i];
        }
    Interval reach = bounds_of(arena, index, &reader, &origin);
    return (double)reach.last->range.low - (double)reach.first->range.high <= WIDEST;
}

Box box_to_compute(Arena *arena, const Stage *stage, Box needed) {
    const Scan *scan = stage->scan;
    for (int d = 0; scan && d < stage->buffer->rank; d++) {
        Interval *side = &needed.sides[d];
        if (d == scan->dimension)
            side->first =
                expr_binary(arena, OP_MIN, side->first, index_constant(arena, -scan->furthest));
        else if (scan->is_mixed[d])
            *side = hull(arena, *side,
                         (Interval){index_constant(arena, scan->mixed[d].low),
                                    index_constant(arena, scan->mixed[d].high)});
    }
    return needed;
}

static void add_reads_of_scan(Arena *arena, Demand *demand, const Stage *stage, const Box *box) {
    for (int part = SCAN_START; part <= SCAN_STEP; part++) {
        Box own = *box;
        Interval *side = &own.sides[stage->scan->dimension];
        Op op = part == SCAN_START ? OP_MIN : OP_MAX;
        Expr *limit = index_constant(arena, part == SCAN_START ? -1 : 0);
        *side = (Interval){expr_binary(arena, op, side->first, limit),
                           expr_binary(arena, op, side->last, limit)};
        demand_add_reads(arena, demand, stage->body->operands[part], stage, &own);
    }
}

void demand_add_reads(Arena *arena, Demand *demand, Expr *e, const Stage *stage, const Box *box) {
    if (stage && stage->scan && e == stage->body) {
        add_reads_of_scan(arena, demand, stage, box);
        return;
    }
    Bounder bounder = {.arena = arena, .stage = stage, .box = box};
    Exprs loads = expr_find(arena, e, OP_LOAD);
    for (int i = 0; i < loads.count; i++) {
        Expr *load = loads.items[i];
        Cell *cell = table_cell_for(arena, &demand->boxes, load->buffer);
        const Box *before = cell->constant;
        Box *read = NEW(arena, Box);
        for (int d = 0; d < load->count; d++) {
            Interval side = bound(&bounder, load->operands[d]);
            read->sides[d] = before ? hull(arena, before->sides[d], side) : side;
        }
        cell->constant = read;
    }
}

const Box *demand_on(Arena *arena, Demand *demand, const Buffer *buffer) {
    return table_cell_for(arena, &demand->boxes, buffer)->constant;
}

Demand demand_of_box(Arena *arena, const Algorithm *algorithm, const Stage *reader, Box part) {
    Demand demand = {0};
    table_cell_for(arena, &demand.boxes, reader->buffer)->constant =
        arena_copy(arena, &part, sizeof part);
    for (int i = algorithm->stages.count - 1; i >= 0; i--) {
        const Stage *stage = algorithm->stages.items[i];
        const Box *box = demand_on(arena, &demand, stage->buffer);
        if (!box)
            continue;
        Box computed = box_to_compute(arena, stage, *box);
        demand_add_reads(arena, &demand, stage->body, stage, &computed);
    }
    return demand;
}

Demand demand_of_output(Arena *arena, const Algorithm *algorithm) {
    const Stage *output = algorithm_output(algorithm);
    return demand_of_box(arena, algorithm, output, buffer_window(arena, output->buffer));
}

Demand largest_demand(Arena *arena, const Algorithm *algorithm) {
    const Buffer *output = algorithm_output(algorithm)->buffer;
    Box whole = {0};
    for (int d = 0; d < output->rank; d++)
        whole.sides[d] = (Interval){index_constant(arena, 0),
                                    index_offset(arena, output->dimensions[d].size, -1)};
    return demand_of_box(arena, algorithm, output->stage, whole);
}
