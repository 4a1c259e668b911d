#include "select/producers.h"
#include "select/rules.h"

static Layout interleaved(Arena *arena, Layout plain, int dimension, int64_t group) {
    Layout layout = {0};
    for (int i = 0; i < plain.count; i++) {
        LayoutLevel term = plain.items[i];
        if (term.dimension == dimension && term.divisor == 1)
            term = (LayoutLevel){dimension, group, term.modulus / group};
        APPEND(arena, layout, term);
    }
    APPEND(arena, layout, (LayoutLevel){dimension, 1, group});
    return layout;
}

static bool same_layout(Layout a, Layout b) {
    bool same = a.count == b.count;
    for (int i = 0; same && i < a.count; i++)
        same = a.items[i].dimension == b.items[i].dimension &&
               a.items[i].divisor == b.items[i].divisor && a.items[i].modulus == b.items[i].modulus;
    return same;
}

/* The buffer in which the stage stores this value in this layout, made if need be. */
static Buffer *derived_buffer(Program *program, Stage *stage, Expr *value, Layout layout) {
    Arena *arena = program->arena;
    Realisation *realisation = realisation_of(program, stage);
    Statement *tile = realisation->tile;
    for (int i = 0; i < tile->stores.count; i++) {
        Store store = tile->stores.items[i];
        if (store.value == value && same_layout(store.target->buffer->layout, layout))
            return store.target->buffer;
    }
    const char *name = formatted(arena, "%s_%d", stage->buffer->name, tile->stores.count);
    Buffer *buffer = buffer_new(arena, name, value->type, stage->buffer->rank);
    buffer->stage = stage;
    buffer->range = value->range;
    buffer->layout = layout;
    Store store = {expr_load(arena, buffer, tile->stores.items[0].target->operands), value};
    APPEND(arena, tile->stores, store);
    APPEND(arena, realisation->allocation->buffers, buffer);
    return buffer;
}

static Expr *move_ahead(Arena *arena, Expr *e, void *context) {
    Program *program = context;
    if (e->op != OP_AHEAD)
        return e;
    Expr *order = e->operands[0], *work = expr_unordered(order), *load = sole_load(arena, work);
    Layout layout = load->buffer->layout;
    if (order != work)
        layout = interleaved(arena, layout, dimension_along(arena, load, order->variable),
                             group_of(order));
    Stage *stage = load->buffer->stage;
    Expr *produced = realisation_of(program, stage)->tile->stores.items[0].value;
    Expr *value = expr_replace(arena, work, load, produced);
    Buffer *derived = derived_buffer(program, stage, value, layout);
    derived->definition = expr_replace(arena, work, load, stage->body);
    return expr_load(arena, derived, load->operands);
}

Expr *move_into_producers(Program *program, Expr *e) {
    return expr_rewrite(program->arena, e, move_ahead, program);
}

static bool tile_reads(Arena *arena, const Statement *tile, const Buffer *buffer) {
    for (int i = 0; tile && i < tile->stores.count; i++)
        if (expr_reads(arena, tile->stores.items[i].value, buffer))
            return true;
    return false;
}

static bool is_read(Program *program, const Buffer *buffer) {
    for (int i = 0; i < program->algorithm->stages.count; i++) {
        const Realisation *reader = realisation_of(program, program->algorithm->stages.items[i]);
        if (tile_reads(program->arena, reader->tile, buffer) ||
            tile_reads(program->arena, reader->start, buffer))
            return true;
    }
    return false;
}

void drop_unread_store(Program *program, const Stage *stage) {
    Realisation *realisation = realisation_of(program, stage);
    Statement *tile = realisation->tile, *allocation = realisation->allocation;
    if (tile->stores.count == 1 || is_read(program, stage->buffer))
        return;
    tile->stores.items[0] = tile->stores.items[--tile->stores.count];
    allocation->buffers.items[0] = allocation->buffers.items[--allocation->buffers.count];
}
