/* The reference interpreter. It follows the definitions, and knows nothing of loops or bounds. */
#include "runtime/pipeline.h"

#include <string.h>

static int64_t argument(const Call *call, const Variable *variable) {
    const hbc_dimension *dimension = &call_array(call, variable->array)->dims[variable->dimension];
    switch (variable->field) {
    case FIELD_SIZE: return dimension->size;
    case FIELD_STRIDE: return dimension->stride;
    case FIELD_FIRST: return dimension->window.first;
    default: return dimension->window.count;
    }
}

static int64_t read_input(const Call *call, const Buffer *input, const int64_t *at) {
    const hbc_array *array = call_array(call, input->data->array);
    int64_t offset = 0;
    for (int d = 0; d < input->rank; d++) {
        hbc_span window = array->dims[d].window;
        int64_t last = window.first + window.count - 1, index = at[d];
        if (index < window.first || index > last) {
            if (!input->ascending)
                return 0;
            index = index > last ? last : window.first;
        }
        offset += (index - window.first) * array->dims[d].stride;
    }
    return scalar_read(input->type, array->data, offset);
}

static int64_t compute_stage(Call *call, const Stage *stage, const int64_t *at) {
    for (int d = 0; d < stage->buffer->rank; d++)
        call->variables[stage->variables[d]->id] = at[d];
    return evaluate(call, stage->body);
}

static void remember(Call *call, Cell *cell, int64_t value) {
    cell->constant = arena_copy(call->arena, &value, sizeof value);
}

static Cell *cell_of(Call *call, const Stage *stage, const int64_t *at) {
    int64_t key[1 + HBC_MAX_RANK] = {(intptr_t)stage};
    memcpy(key + 1, at, stage->buffer->rank * sizeof *at);
    return table_cell(call->arena, &call->known, key, (1 + stage->buffer->rank) * sizeof *key);
}

/* Goes forwards from the last value that is known, since recursion would overflow the stack. */
static void compute_scan(Call *call, const Stage *stage, int64_t *at) {
    size_t bytes = call->pipeline->arena.variable_count * sizeof *call->variables;
    int64_t *along = &at[stage->scan->dimension], wanted = *along;
    while (*along >= 0 && !cell_of(call, stage, at)->constant)
        --*along;
    if (call->depth == call->saved.count)
        APPEND(call->arena, call->saved, arena_allocate(call->arena, bytes));
    /* The stage may be in the middle of computing a later value. */
    const int64_t *saved = memcpy(call->saved.items[call->depth++], call->variables, bytes);
    for (*along += *along < wanted; *along <= wanted; ++*along)
        remember(call, cell_of(call, stage, at), compute_stage(call, stage, at));
    memcpy(call->variables, saved, bytes);
    call->depth--;
}

static int64_t evaluate_load(Call *call, Expr *e) {
    const Stage *stage = e->buffer->stage;
    int64_t at[HBC_MAX_RANK] = {0};
    for (int d = 0; d < e->count; d++)
        at[d] = evaluate(call, e->operands[d]);
    if (!stage)
        return read_input(call, e->buffer, at);
    Cell *known = cell_of(call, stage, at);
    if (!known->constant && stage->scan)
        compute_scan(call, stage, at);
    if (!known->constant)
        remember(call, known, compute_stage(call, stage, at));
    return *(const int64_t *)known->constant;
}

static int64_t evaluate_sum(Call *call, Expr *e) {
    int64_t total = 0, extent = evaluate(call, e->variable->extent);
    for (int64_t step = 0; step < extent; step++) {
        call->variables[e->variable->id] = step;
        total = scalar_binary(OP_ADD, e->type, total, evaluate(call, e->operands[0]));
    }
    return total;
}

static inline int64_t evaluate_with(Call *call, Expr *e, int64_t (*operand)(Call *, Expr *)) {
    switch (e->op) {
    case OP_CONSTANT: return e->value;
    case OP_VARIABLE:
        return e->variable->kind == VARIABLE_ARGUMENT ? argument(call, e->variable)
                                                      : call->variables[e->variable->id];
    case OP_CAST: return scalar_cast(e->type, e->operands[0]->type, operand(call, e->operands[0]));
    case OP_SELECT: return operand(call, e->operands[operand(call, e->operands[0]) ? 1 : 2]);
    case OP_SUM: return evaluate_sum(call, e);
    case OP_LOAD: return evaluate_load(call, e);
    case OP_LINEAR: {
        int64_t total = e->value;
        for (int i = 0; i < e->count; i++)
            total = multiply_add(total, e->factors[i], operand(call, e->operands[i]));
        return total;
    }
    default:
        return scalar_binary(e->op, e->operands[0]->type, operand(call, e->operands[0]),
                             operand(call, e->operands[1]));
    }
}

int64_t evaluate(Call *call, Expr *e) {
    return evaluate_with(call, e, evaluate);
}

int64_t value_of_bound(Call *call, Expr *e) {
    return call->bounds[call->pipeline->places[e->id]];
}

/* Bounds share their parts so much that walking them as trees would take exponential time. */
void evaluate_bounds(Call *call) {
    Exprs bounds = call->pipeline->bounds;
    call->bounds = NEW_ARRAY(call->arena, int64_t, bounds.count + 1);
    for (int i = 0; i < bounds.count; i++)
        call->bounds[i + 1] = evaluate_with(call, bounds.items[i], value_of_bound);
}

static void fill_output(Call *call, int dimension, int64_t *at, int64_t offset) {
    const hbc_array *output = call->output;
    if (dimension == output->rank) {
        int64_t value = compute_stage(call, algorithm_output(call->pipeline->algorithm), at);
        scalar_write(output->type, output->data, offset, value);
        return;
    }
    const hbc_dimension *along = &output->dims[dimension];
    for (int64_t step = 0; step < along->window.count; step++) {
        at[dimension] = along->window.first + step;
        fill_output(call, dimension + 1, at, offset + step * along->stride);
    }
}

void interpret_output(Call *call) {
    fill_output(call, 0, (int64_t[HBC_MAX_RANK]){0}, 0);
}
