/* Turns coordinates into addresses, counted in elements.
 *
 * Each level of a scratch buffer's layout gets an origin and a stride, from the box that is
 * allocated. With the layout "y/4, x, y%4" and the corner (y0, x0), the point (y, x) is at
 *
 *   (y / 4 - y0 / 4) * stride + (x - x0) * 4 + y % 4
 *
 * Along a ring, a mask takes the place of the origin. The caller's arrays bring their own strides.
 *
 * Each load becomes an OP_ELEMENT. Its one operand is that offset, except in a guarded tile, where
 * it has three: the element is at row + column, and exists if 0 <= column < count. Scalars and
 * ascending tables are left as loads. */
#include "lower/program.h"

enum { CACHE_LINE = 64 };

/* An odd number of lines keeps rows aligned and out of each other's cache sets. */
static Expr *padded_stride(Unit *unit, Expr *stride, hbc_type type) {
    int64_t line = CACHE_LINE / hbc_type_size(type);
    Expr *pairs = index_div(unit, index_offset(unit, stride, line - 1), 2 * line);
    return index_offset(unit, index_scale(unit, pairs, 2 * line), line);
}

/* Shared memory has a fixed size. An extent that cannot fit is left for the emitter to refuse. */
static Expr *largest_extent(Unit *unit, Expr *extent) {
    int64_t most = index_at_most(unit, extent);
    return most > 0 && most <= MOST_SHARED_BYTES ? index_constant(unit, most) : extent;
}

/* Returns how many values the term takes. */
static Expr *place_term(Unit *unit, const Statement *allocation, LayoutLevel term,
                        Placement *placement) {
    placement->origin = index_constant(unit, 0);
    if (term.modulus)
        return index_constant(unit, term.modulus);
    const Ring *ring = allocation->ring;
    if (ring && ring->dimension == term.dimension) {
        Expr *extent = index_div(unit, expr_variable(unit, ring->capacity), term.divisor);
        placement->mask = index_offset(unit, extent, -1);
        return extent;
    }
    Interval side = allocation->box.sides[term.dimension];
    placement->origin = index_div(unit, side.first, term.divisor);
    Expr *last = index_div(unit, side.last, term.divisor);
    Expr *extent = index_offset(unit, index_sub(unit, last, placement->origin), 1);
    return allocation->stage->mapping->in_shared_memory ? largest_extent(unit, extent) : extent;
}

static void place_buffer(Unit *unit, const Statement *allocation, Buffer *buffer) {
    Layout layout = buffer->layout;
    buffer->placements = NEW_ARRAY(unit, Placement, layout.count);
    Expr *stride = index_constant(unit, 1);
    Expr *rough_count = expr_constant(unit, HBC_F32, float_bits(1)); /* which cannot wrap */
    for (int i = layout.count - 1; i >= 0; i--) {
        if (i == 0 && stride->op != OP_CONSTANT)
            stride = padded_stride(unit, stride, buffer->type);
        buffer->placements[i].stride = stride;
        Expr *extent = place_term(unit, allocation, layout.items[i], &buffer->placements[i]);
        stride = expr_binary(unit, OP_MUL, stride, extent);
        rough_count = expr_binary(unit, OP_MUL, rough_count, expr_cast(unit, HBC_F32, extent));
    }
    buffer->bytes = index_scale(unit, stride, hbc_type_size(buffer->type));
    if (range_within(buffer->bytes->range, (Range){INT32_MIN, INT32_MAX}))
        return;
    Expr *limit = expr_constant(unit, HBC_F32, float_bits(0x1p50F));
    buffer->bytes = expr_select(unit, expr_binary(unit, OP_LT, rough_count, limit), buffer->bytes,
                                index_constant(unit, -1));
}

/* A ring wraps around in whole blocks of its layouts. */
static Expr *ring_span(Unit *unit, const Statement *allocation) {
    int dimension = allocation->ring->dimension;
    int64_t block = 1;
    for (int i = 0; i < allocation->buffers.count; i++) {
        Layout layout = allocation->buffers.items[i]->layout;
        for (int j = 0; j < layout.count; j++)
            if (layout.items[j].dimension == dimension && layout.items[j].divisor > block)
                block = layout.items[j].divisor;
    }
    Interval side = allocation->box.sides[dimension];
    Expr *blocks =
        index_sub(unit, index_div(unit, side.last, block), index_div(unit, side.first, block));
    return index_scale(unit, index_offset(unit, blocks, 1), block);
}

static void place_buffers(Program *program, Statement *allocation) {
    for (int i = 0; i < allocation->buffers.count; i++)
        place_buffer(program->unit, allocation, allocation->buffers.items[i]);
    if (allocation->ring)
        allocation->ring->span = ring_span(program->unit, allocation);
}

static Expr *element(Unit *unit, Expr *load, int count, Expr *const *operands) {
    return expr_intern(unit, (struct Expr){.op = OP_ELEMENT,
                                           .type = load->type,
                                           .buffer = load->buffer,
                                           .count = count,
                                           .operands = operands});
}

static Expr *scratch_element(Unit *unit, Expr *load) {
    const Buffer *buffer = load->buffer;
    Expr *offset = index_constant(unit, 0);
    for (int i = 0; i < buffer->layout.count; i++) {
        LayoutLevel term = buffer->layout.items[i];
        Placement placement = buffer->placements[i];
        Expr *index = index_div(unit, load->operands[term.dimension], term.divisor);
        index = term.modulus ? index_mod(unit, index, term.modulus)
                             : index_sub(unit, index, placement.origin);
        if (placement.mask)
            index = expr_binary(unit, OP_AND, index, placement.mask);
        offset = index_add(unit, offset, index_distribute(unit, index, placement.stride));
    }
    return element(unit, load, 1, &offset);
}

static Expr *index_in_window(Unit *unit, Expr *load, int d) {
    return index_sub(unit, load->operands[d], load->buffer->dimensions[d].first);
}

static Expr *offset_over(Unit *unit, Expr *load, int first_dimension, int end_dimension) {
    Expr *offset = index_constant(unit, 0);
    for (int d = first_dimension; d < end_dimension; d++)
        offset = index_add(unit, offset,
                           index_distribute(unit, index_in_window(unit, load, d),
                                            load->buffer->dimensions[d].stride));
    return offset;
}

static Expr *guarded_element(Unit *unit, Expr *load) {
    const Buffer *buffer = load->buffer;
    /* Dense dimensions that cannot be missed join the row, so that vectors can span them. */
    int along = buffer->rank - 1;
    while (along >= buffer->fixed_from &&
           range_within(load->operands[along]->range,
                        (Range){0, buffer->dimensions[along].size->value - 1}))
        along--;
    const Dimension *dimensions = buffer->dimensions;
    Expr *count = expr_binary(unit, OP_MUL, dimensions[along].count, dimensions[along].stride);
    for (int d = 0; d < along; d++) {
        Expr *index = index_in_window(unit, load, d);
        count = expr_binary(unit, OP_AND, count,
                            expr_binary(unit, OP_LE, index_constant(unit, 0), index));
        count =
            expr_binary(unit, OP_AND, count, expr_binary(unit, OP_LT, index, dimensions[d].count));
    }
    Expr *operands[] = {offset_over(unit, load, 0, along),
                        offset_over(unit, load, along, buffer->rank), count};
    return element(unit, load, 3, operands);
}

static Expr *flatten_load(Unit *unit, Expr *e, void *context) {
    const Statement *tile = context;
    if (e->op != OP_LOAD || buffer_is_table(e->buffer))
        return e;
    if (!e->buffer->external)
        return scratch_element(unit, e);
    if (tile->at_edge)
        return guarded_element(unit, e);
    Expr *offset = offset_over(unit, e, 0, e->count);
    return element(unit, e, 1, &offset);
}

static void flatten_tile(Program *program, Statement *tile) {
    Unit *unit = program->unit;
    for (Store *store = tile->stores.items; store < tile->stores.items + tile->stores.count;
         store++) {
        store->target = expr_rewrite(unit, store->target, flatten_load, tile);
        store->value = expr_rewrite(unit, store->value, flatten_load, tile);
    }
    for (int i = 0; i < tile->prefetches.count; i++)
        tile->prefetches.items[i] =
            expr_rewrite(unit, tile->prefetches.items[i], flatten_load, tile);
}

static void flatten_call(Program *program, Statement *call) {
    for (size_t i = 0; i < HBC_COUNT(call->row_starts); i++)
        for (int row = 0; row < 2; row++)
            call->row_starts[i][row] = scratch_element(program->unit, call->row_starts[i][row]);
}

void flatten(Program *program) {
    program_visit(program, STATEMENT_ALLOCATE, place_buffers);
    program_visit(program, STATEMENT_TILE, flatten_tile);
    program_visit(program, STATEMENT_BLAS, flatten_call);
}
