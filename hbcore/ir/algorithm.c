#include "ir/algorithm.h"

#include <string.h>

Buffer *buffer_new(Arena *arena, const char *name, hbc_type type, int rank) {
    Buffer *buffer = NEW(arena, Buffer);
    *buffer = (Buffer){.name = name, .type = type, .rank = rank, .fixed_from = rank};
    buffer->range = buffer->allowed = type_range(type);
    buffer->data = variable_new(arena, VARIABLE_LOCAL, name, type_range(HBC_I64));
    for (int d = 0; d < rank; d++)
        APPEND(arena, buffer->layout, (LayoutLevel){.dimension = d, .divisor = 1});
    return buffer;
}

Buffer *buffer_of_literals(Arena *arena, hbc_type type, const void *numbers, int count) {
    Buffer *buffer = buffer_new(arena, "literals", type, 1);
    hbc_array values = hbc_dense_array((void *)numbers, type, 1, (int64_t[]){count});
    buffer->values = arena_copy(arena, &values, sizeof values);
    buffer->is_literal = true;
    return buffer;
}

Expr *argument_field(Arena *arena, const Buffer *buffer, int array, int dimension, Field field,
                     int64_t least) {
    static const char *const fields[] = {"size", "stride", "first", "count", "aligned"};
    const char *name = formatted(arena, "%s_%s%d", buffer->name, fields[field], dimension);
    Range range = {least, field == FIELD_STRIDE ? INT64_MAX : INT32_MAX};
    Variable *variable = variable_new(arena, VARIABLE_ARGUMENT, name, range);
    variable->array = array;
    variable->dimension = dimension;
    variable->field = field;
    return expr_variable(arena, variable);
}

void buffer_make_external(Arena *arena, Buffer *buffer, int array) {
    Variable *data = variable_new(arena, VARIABLE_ARGUMENT, buffer->name, type_range(HBC_I64));
    data->array = array;
    data->field = FIELD_DATA;
    buffer->data = data;
    buffer->external = true;

    while (buffer->fixed_from > 1 &&
           buffer->dimensions[buffer->fixed_from - 1].size->op == OP_CONSTANT)
        buffer->fixed_from--;
    int64_t dense_stride = 1;
    for (int d = buffer->rank - 1; d >= 0; d--) {
        Dimension *dimension = &buffer->dimensions[d];
        dimension->stride = d >= buffer->fixed_from - 1
                                ? index_constant(arena, dense_stride)
                                : argument_field(arena, buffer, array, d, FIELD_STRIDE, INT64_MIN);
        if (d >= buffer->fixed_from || buffer->ascending) {
            dimension->first = index_constant(arena, 0);
            dimension->count = dimension->size;
            dense_stride = multiply_add(0, dense_stride, dimension->size->value);
        } else {
            dimension->first = argument_field(arena, buffer, array, d, FIELD_FIRST, 0);
            dimension->count = argument_field(arena, buffer, array, d, FIELD_COUNT, 0);
        }
    }
}

static Expr *within_size(Arena *arena, Expr *index, Expr *size) {
    return expr_binary(arena, OP_MIN, expr_binary(arena, OP_MAX, index, index_constant(arena, 0)),
                       index_offset(arena, size, -1));
}

Box buffer_window(Arena *arena, const Buffer *buffer) {
    Box box = {0};
    for (int d = 0; d < buffer->rank; d++) {
        const Dimension *dimension = &buffer->dimensions[d];
        Expr *end = index_add(arena, dimension->first, dimension->count);
        Interval *side = &box.sides[d];
        *side = (Interval){dimension->first, index_offset(arena, end, -1)};
        /* A kernel runs only on an output window that has some of the array. Saying so lets a tile
         * that covers a constant size know its coordinates. */
        if (buffer->stage && dimension->size->op == OP_CONSTANT)
            *side = (Interval){within_size(arena, side->first, dimension->size),
                               within_size(arena, side->last, dimension->size)};
    }
    return box;
}

Stage *stage_new(Arena *arena, const char *name, int rank, const Variable *const *variables,
                 Expr *body) {
    Stage *stage = NEW(arena, Stage);
    for (int d = 0; d < rank; d++)
        stage->variables[d] = variables[d];
    stage->body = body;
    stage->buffer = buffer_new(arena, name, body->type, rank);
    stage->buffer->stage = stage;
    stage->buffer->range = body->range;
    return stage;
}

Expr *stage_load(Arena *arena, const Stage *stage, Buffer *buffer) {
    Expr *indices[HBC_MAX_RANK];
    for (int d = 0; d < buffer->rank; d++)
        indices[d] = expr_variable(arena, stage->variables[d]);
    return expr_load(arena, buffer, indices);
}

bool runs_along_memory(const Stage *stage, const Variable *variable) {
    Layout layout = stage->buffer->layout;
    return stage->variables[layout.items[layout.count - 1].dimension] == variable;
}

Expr *inlined_load(Arena *arena, Expr *load) {
    const Stage *stage = load->buffer->stage;
    return expr_substitute(arena, stage->body, load->count, stage->variables, load->operands);
}

int dimension_along(Arena *arena, Expr *load, const Variable *axis) {
    int found = -1;
    for (int d = 0; d < load->count; d++) {
        if (!set_has(load->operands[d]->free, axis))
            continue;
        if (found >= 0 ||
            set_has(index_sub(arena, load->operands[d], expr_variable(arena, axis))->free, axis))
            return -1;
        found = d;
    }
    return found;
}

bool expr_reads(Arena *arena, Expr *e, const Buffer *buffer) {
    Exprs loads = expr_find(arena, e, OP_LOAD);
    for (int i = 0; i < loads.count; i++)
        if (loads.items[i]->buffer == buffer)
            return true;
    return false;
}

Stage *algorithm_output(const Algorithm *algorithm) {
    return algorithm->stages.items[algorithm->stages.count - 1];
}

Buffer *algorithm_buffer(const Algorithm *algorithm, const char *name) {
    for (int i = 0; i < algorithm->inputs.count; i++)
        if (!strcmp(algorithm->inputs.items[i]->name, name))
            return algorithm->inputs.items[i];
    for (int i = 0; i < algorithm->stages.count; i++)
        if (!strcmp(algorithm->stages.items[i]->buffer->name, name))
            return algorithm->stages.items[i]->buffer;
    return NULL;
}

const Constant *algorithm_constant(const Algorithm *algorithm, const char *name) {
    for (int i = 0; i < algorithm->constants.count; i++)
        if (!strcmp(algorithm->constants.items[i].name, name))
            return &algorithm->constants.items[i];
    return NULL;
}
