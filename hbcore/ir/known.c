#include "ir/known.h"

typedef struct {
    bool reads_values, needs_more;
} Needs;

static Expr *note_needs(Arena *arena, Expr *e, void *context) {
    Needs *needs = context;
    const Stage *stage = e->buffer ? e->buffer->stage : NULL;
    if (needs->needs_more)
        return e;
    if (stage && !stage->scan)
        expr_rewrite(arena, stage->body, note_needs, needs);
    else if (e->buffer)
        *(e->buffer->values && !e->buffer->ascending ? &needs->reads_values : &needs->needs_more) =
            true;
    needs->needs_more |=
        e->op == OP_SUM || type_is_half(e->type) || set_has_kind(e->free, VARIABLE_ARGUMENT);
    return e;
}

bool is_known(Arena *arena, Expr *e) {
    Needs needs = {0};
    expr_rewrite(arena, e, note_needs, &needs);
    return needs.reads_values && !needs.needs_more;
}

static int64_t known_element(const hbc_array *values, const int64_t *at) {
    int64_t offset = 0;
    for (int d = 0; d < values->rank; d++) {
        if (at[d] < 0 || at[d] >= values->dims[d].size)
            return 0;
        offset += at[d] * values->dims[d].stride;
    }
    return scalar_read(values->type, values->data, offset);
}

/* Stages may share variables, so the reader's values are put back. */
static int64_t known_load(Expr *e, int64_t *variables) {
    const Stage *stage = e->buffer->stage;
    int64_t at[HBC_MAX_RANK] = {0}, saved[HBC_MAX_RANK] = {0};
    for (int d = 0; d < e->count; d++)
        at[d] = known_value(e->operands[d], variables);
    if (!stage)
        return known_element(e->buffer->values, at);
    for (int d = 0; d < e->count; d++) {
        saved[d] = variables[stage->variables[d]->id];
        variables[stage->variables[d]->id] = at[d];
    }
    int64_t value = known_value(stage->body, variables);
    for (int d = 0; d < e->count; d++)
        variables[stage->variables[d]->id] = saved[d];
    return value;
}

int64_t known_value(Expr *e, int64_t *variables) {
    Expr *const *operands = e->operands;
    switch (e->op) {
    case OP_CONSTANT: return e->value;
    case OP_VARIABLE: return variables[e->variable->id];
    case OP_LOAD: return known_load(e, variables);
    case OP_CAST:
        return scalar_cast(e->type, operands[0]->type, known_value(operands[0], variables));
    case OP_SELECT:
        return known_value(operands[known_value(operands[0], variables) ? 1 : 2], variables);
    case OP_LINEAR: {
        int64_t total = e->value;
        for (int i = 0; i < e->count; i++)
            total = multiply_add(total, e->factors[i], known_value(operands[i], variables));
        return total;
    }
    default:
        return scalar_binary(e->op, operands[0]->type, known_value(operands[0], variables),
                             known_value(operands[1], variables));
    }
}
