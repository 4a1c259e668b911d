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
static Expr *padded_stride(Arena *arena, Expr *stride, hbc_type type) {
    int64_t line = CACHE_LINE / hbc_type_size(type);
    Expr *pairs = index_div(arena, index_offset(arena, stride, line - 1), 2 * line);
    return index_offset(arena, index_scale(arena, pairs, 2 * line), line);
}

/* Shared memory has a fixed size. An extent that cannot fit is left for the emitter to refuse. */
static Expr *largest_extent(Arena *arena, Expr *extent) {
    int64_t most = index_at_most(arena, extent);
    return most > 0 && most <= MOST_SHARED_BYTES ? index_constant(arena, most) : extent;
}

/* Returns how many values the term takes. */
static Expr *place_term(Arena *arena, const Statement *allocation, LayoutLevel term,
                        Placement *placement) {
    placement->origin = index_constant(arena, 0);
    if (term.modulus)
        return index_constant(arena, term.modulus);
    const Ring *ring = allocation->ring;
    if (ring && ring->dimension == term.dimension) {
        Expr *extent = index_div(arena, expr_variable(arena, ring->capacity), term.divisor);
        placement->mask = index_offset(arena, extent, -1);
        return extent;
    }
    Interval side = allocation->box.sides[term.dimension];
    placement->origin = index_div(arena, side.first, term.divisor);
    Expr *last = index_div(arena, side.last, term.divisor);
    Expr *extent = index_offset(arena, index_sub(arena, last, placement->origin), 1);
    return allocation->stage->mapping->in_shared_memory ? largest_extent(arena, extent) : extent;
}

static void place_buffer(Arena *arena, const Statement *allocation, Buffer *buffer) {
    Layout layout = buffer->layout;
    buffer->placements = NEW_ARRAY(arena, Placement, layout.count);
    Expr *stride = index_constant(arena, 1);
    Expr *rough_count = expr_constant(arena, HBC_F32, float_bits(1)); /* which cannot wrap */
    for (int i = layout.count - 1; i >= 0; i--) {
        if (i == 0 && stride->op != OP_CONSTANT)
            stride = padded_stride(arena, stride, buffer->type);
        buffer->placements[i].stride = stride;
        Expr *extent = place_term(arena, allocation, layout.items[i], &buffer->placements[i]);
        stride = expr_binary(arena, OP_MUL, stride, extent);
        rough_count = expr_binary(arena, OP_MUL, rough_count, expr_cast(arena, HBC_F32, extent));
    }
    buffer->element_count = stride;
    buffer->bytes = index_scale(arena, stride, hbc_type_size(buffer->type));
    if (range_within(buffer->bytes->range, (Range){INT32_MIN, INT32_MAX}))
        return;
    Expr *limit = expr_constant(arena, HBC_F32, float_bits(0x1p50F));
    buffer->bytes = expr_select(arena, expr_binary(arena, OP_LT, rough_count, limit), buffer->bytes,
                                index_constant(arena, -1));
}

/* A ring wraps around in whole blocks of its layouts. */
static Expr *ring_span(Arena *arena, const Statement *allocation) {
    int dimension = allocation->ring->dimension;
    int64_t block = 1;
    if (dimension == NO_DIMENSION)
        return index_constant(arena, 1);
    for (int i = 0; i < allocation->buffers.count; i++) {
        Layout layout = allocation->buffers.items[i]->layout;
        for (int j = 0; j < layout.count; j++)
            if (layout.items[j].dimension == dimension && layout.items[j].divisor > block)
                block = layout.items[j].divisor;
    }
    Interval side = allocation->box.sides[dimension];
    Expr *blocks =
        index_sub(arena, index_div(arena, side.last, block), index_div(arena, side.first, block));
    return index_scale(arena, index_offset(arena, blocks, 1), block);
}

static void place_buffers(Program *program, Statement *allocation) {
    for (int i = 0; i < allocation->buffers.count; i++)
        place_buffer(program->arena, allocation, allocation->buffers.items[i]);
    if (allocation->ring)
        allocation->ring->span = ring_span(program->arena, allocation);
}

static Expr *element(Arena *arena, Expr *load, int count, Expr *const *operands) {
    return expr_intern(arena, (struct Expr){.op = OP_ELEMENT,
                                            .type = load->type,
                                            .buffer = load->buffer,
                                            .count = count,
                                            .operands = operands});
}

static Expr *scratch_element(Arena *arena, Expr *load) {
    const Buffer *buffer = load->buffer;
    Expr *offset = index_constant(arena, 0);
    for (int i = 0; i < buffer->layout.count; i++) {
        LayoutLevel term = buffer->layout.items[i];
        Placement placement = buffer->placements[i];
        Expr *index = index_div(arena, load->operands[term.dimension], term.divisor);
        index = term.modulus ? index_mod(arena, index, term.modulus)
                             : index_sub(arena, index, placement.origin);
        if (placement.mask)
            index = expr_binary(arena, OP_AND, index, placement.mask);
        offset = index_add(arena, offset, index_distribute(arena, index, placement.stride));
    }
    return element(arena, load, 1, &offset);
}

static Expr *index_in_window(Arena *arena, Expr *load, int d) {
    return index_sub(arena, load->operands[d], load->buffer->dimensions[d].first);
}

static Expr *offset_over(Arena *arena, Expr *load, int first_dimension, int end_dimension) {
    Expr *offset = index_constant(arena, 0);
    for (int d = first_dimension; d < end_dimension; d++)
        offset = index_add(arena, offset,
                           index_distribute(arena, index_in_window(arena, load, d),
                                            load->buffer->dimensions[d].stride));
    return offset;
}

static Expr *guarded_element(Arena *arena, Expr *load) {
    const Buffer *buffer = load->buffer;
    /* Dense dimensions that cannot be missed join the row, so that vectors can span them. */
    int along = buffer->rank - 1;
    while (along >= buffer->fixed_from &&
           range_within(load->operands[along]->range,
                        (Range){0, buffer->dimensions[along].size->value - 1}))
        along--;
    const Dimension *dimensions = buffer->dimensions;
    Expr *count = expr_binary(arena, OP_MUL, dimensions[along].count, dimensions[along].stride);
    for (int d = 0; d < along; d++) {
        Expr *index = index_in_window(arena, load, d);
        count = expr_binary(arena, OP_AND, count,
                            expr_binary(arena, OP_LE, index_constant(arena, 0), index));
        count = expr_binary(arena, OP_AND, count,
                            expr_binary(arena, OP_LT, index, dimensions[d].count));
    }
    Expr *operands[] = {offset_over(arena, load, 0, along),
                        offset_over(arena, load, along, buffer->rank), count};
    return element(arena, load, 3, operands);
}

/* A load that has strayed to another part of a scratch buffer does no harm. */
static Expr *guarded_in_scratch(Arena *arena, Expr *load) {
    const Buffer *buffer = load->buffer;
    Expr *operands[] = {index_constant(arena, 0), scratch_element(arena, load)->operands[0],
                        buffer->element_count};
    return element(arena, load, 3, operands);
}

static Expr *unguarded_element(Arena *arena, Expr *load, const Statement *tile) {
    bool is_external = load->buffer->external;
    Expr *offset = is_external ? offset_over(arena, load, 0, load->count)
                               : scratch_element(arena, load)->operands[0];
    struct Expr parts = *element(arena, load, 1, &offset);
    if (tile->tables_inside && (is_external ? is_stationary(load) : load->value != LOAD_MAY_STRAY))
        parts.value = LOAD_IS_STEADY;
    return expr_intern(arena, parts);
}

static Expr *flatten_load(Arena *arena, Expr *e, void *context) {
    const Statement *tile = context;
    if (e->op != OP_LOAD || buffer_is_table(e->buffer))
        return e;
    if (tile->at_edge && e->buffer->external)
        return guarded_element(arena, e);
    if (tile->at_edge && e->value == LOAD_MAY_STRAY)
        return guarded_in_scratch(arena, e);
    return unguarded_element(arena, e, tile);
}

static void flatten_tile(Program *program, Statement *tile) {
    Arena *arena = program->arena;
    for (Store *store = tile->stores.items; store < tile->stores.items + tile->stores.count;
         store++) {
        store->target = expr_rewrite(arena, store->target, flatten_load, tile);
        store->value = expr_rewrite(arena, store->value, flatten_load, tile);
    }
    for (int i = 0; i < tile->prefetches.count; i++)
        tile->prefetches.items[i] =
            expr_rewrite(arena, tile->prefetches.items[i], flatten_load, tile);
}

static void flatten_call(Program *program, Statement *call) {
    for (size_t i = 0; i < HBC_COUNT(call->row_starts); i++)
        for (int row = 0; row < 2; row++)
            call->row_starts[i][row] = scratch_element(program->arena, call->row_starts[i][row]);
}

void flatten(Program *program) {
    program_visit(program, STATEMENT_ALLOCATE, place_buffers);
    program_visit(program, STATEMENT_TILE, flatten_tile);
    program_visit(program, STATEMENT_BLAS, flatten_call);
}
