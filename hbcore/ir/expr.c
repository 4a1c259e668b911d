#include "ir/algorithm.h"

#include <assert.h>

static bool is_reordering(Expr *e) {
    return e->op == OP_INTERLEAVE || e->op == OP_IN_WORDS;
}

Expr *expr_unordered(Expr *e) {
    return is_reordering(e) ? e->operands[0] : e;
}

static void analyse(Arena *arena, struct Expr *e) {
    for (int i = 0; i < e->count; i++) {
        e->free = set_union(arena, e->free, e->operands[i]->free);
        e->needs_data |= e->operands[i]->needs_data;
    }
    if (e->op == OP_VARIABLE) {
        e->free = set_of(arena, e->variable);
    } else if (e->variable && !is_reordering(e)) {
        e->free = set_without(arena, e->free, e->variable);
        e->free = set_union(arena, e->free, e->variable->extent->free);
        e->needs_data = true;
    } else if (e->buffer) {
        e->needs_data |= !buffer_is_table(e->buffer);
    }
    e->range = range_of(e);
}

Expr *expr_intern(Arena *arena, struct Expr parts) {
    enum { HEAD = 4, USUAL_OPERANDS = 8 };
    int64_t usual[HEAD + 2 * USUAL_OPERANDS];
    int length = HEAD + 2 * parts.count;
    int64_t *key = parts.count <= USUAL_OPERANDS ? usual : NEW_ARRAY(arena, int64_t, length);
    key[0] = parts.op * TYPE_COUNT + parts.type;
    key[1] = parts.value;
    key[2] = (intptr_t)parts.variable;
    key[3] = parts.buffer ? (intptr_t)parts.buffer : (intptr_t)parts.instruction;
    for (int i = 0; i < parts.count; i++) {
        key[HEAD + 2 * i] = parts.operands[i]->id;
        key[HEAD + 2 * i + 1] = parts.factors ? parts.factors[i] : 0;
    }
    Cell *cell = table_cell(arena, &arena->expressions, key, length * sizeof *key);
    if (!cell->pointer) {
        parts.id = (int)arena->expressions.count - 1;
        parts.operands = arena_copy(arena, parts.operands, parts.count * sizeof(Expr *));
        if (parts.factors)
            parts.factors = arena_copy(arena, parts.factors, parts.count * sizeof(int64_t));
        parts.free = (VariableSet){0};
        parts.needs_data = false;
        analyse(arena, &parts);
        cell->pointer = arena_copy(arena, &parts, sizeof parts);
    }
    return cell->pointer;
}

bool expr_is(Expr *e, int64_t value) {
    return e->op == OP_CONSTANT && !type_is_float(e->type) && e->value == value;
}

Expr *expr_constant(Arena *arena, hbc_type type, int64_t value) {
    return expr_intern(arena, (struct Expr){.op = OP_CONSTANT, .type = type, .value = value});
}

Expr *expr_variable(Arena *arena, const Variable *variable) {
    return expr_intern(arena,
                       (struct Expr){.op = OP_VARIABLE, .type = HBC_I64, .variable = variable});
}

Expr *expr_cast(Arena *arena, hbc_type type, Expr *a) {
    if (a->type == type)
        return a;
    if (a->op == OP_CONSTANT && !type_is_half(type))
        return expr_constant(arena, type, scalar_cast(type, a->type, a->value));
    return expr_intern(arena,
                       (struct Expr){.op = OP_CAST, .type = type, .count = 1, .operands = &a});
}

static bool never_above(Arena *arena, Expr *a, Expr *b) {
    if (a == b || a->range.high <= b->range.low)
        return true;
    /* The difference tells more when terms cancel, provided that it cannot wrap. */
    Range safe = {INT64_MIN / 4, INT64_MAX / 4};
    return a->type == HBC_I64 && range_within(a->range, safe) && range_within(b->range, safe) &&
           index_sub(arena, b, a)->range.low >= 0;
}

static Expr *simplify_order(Arena *arena, Op op, Expr *a, Expr *b) {
    if (op == OP_LE && never_above(arena, a, b))
        return expr_constant(arena, mask_type(a->type), -1);
    if (op == OP_LT && never_above(arena, b, a))
        return expr_constant(arena, mask_type(a->type), 0);
    if ((op == OP_MIN || op == OP_MAX) && never_above(arena, a, b))
        return op == OP_MIN ? a : b;
    if ((op == OP_MIN || op == OP_MAX) && never_above(arena, b, a))
        return op == OP_MIN ? b : a;
    return NULL;
}

static Expr *simplify_index(Arena *arena, Op op, Expr *a, Expr *b) {
    if (op == OP_ADD || op == OP_SUB)
        return index_combine(arena, a, op == OP_ADD ? 1 : -1, b);
    if (op == OP_MUL && a->op == OP_CONSTANT)
        return index_scale(arena, b, a->value);
    if (op == OP_MUL && b->op == OP_CONSTANT)
        return index_scale(arena, a, b->value);
    if (op == OP_SHL && b->op == OP_CONSTANT && b->value >= 0 && b->value < 32)
        return index_scale(arena, a, INT64_C(1) << b->value);
    if ((op == OP_DIV || op == OP_MOD) && b->op == OP_CONSTANT && b->value > 0)
        return op == OP_DIV ? index_div(arena, a, b->value) : index_mod(arena, a, b->value);
    return NULL;
}

static Expr *simplify_integer(Arena *arena, Op op, Expr *a, Expr *b) {
    Expr *simpler = a->type == HBC_I64 ? simplify_index(arena, op, a, b) : NULL;
    if (simpler)
        return simpler;
    if (op == OP_ADD || op == OP_MUL || op == OP_AND) {
        int64_t identity = op == OP_AND ? -1 : op == OP_MUL;
        if (expr_is(a, identity))
            return b;
        return expr_is(b, identity) ? a : NULL;
    }
    return simplify_order(arena, op, a, b);
}

Expr *expr_binary(Arena *arena, Op op, Expr *a, Expr *b) {
    assert(a->type == b->type);
    hbc_type type = op_is_comparison(op) ? mask_type(a->type) : a->type;
    if (a->op == OP_CONSTANT && b->op == OP_CONSTANT)
        return expr_constant(arena, type, scalar_binary(op, a->type, a->value, b->value));
    Expr *simpler = type_is_float(a->type) ? NULL : simplify_integer(arena, op, a, b);
    if (simpler)
        return simpler;
    Expr *operands[] = {a, b};
    return expr_intern(arena,
                       (struct Expr){.op = op, .type = type, .count = 2, .operands = operands});
}

Expr *expr_select(Arena *arena, Expr *mask, Expr *if_set, Expr *if_clear) {
    if (mask->op == OP_CONSTANT)
        return mask->value ? if_set : if_clear;
    Expr *operands[] = {expr_cast(arena, mask_type(if_set->type), mask), if_set, if_clear};
    return expr_intern(
        arena,
        (struct Expr){.op = OP_SELECT, .type = if_set->type, .count = 3, .operands = operands});
}

Expr *expr_sum(Arena *arena, const Variable *variable, Expr *body) {
    if (expr_is(variable->extent, 0))
        return expr_constant(arena, body->type, 0);
    struct Expr parts = {.op = OP_SUM, .type = body->type, .count = 1, .operands = &body};
    parts.variable = variable;
    return expr_intern(arena, parts);
}

Expr *expr_load(Arena *arena, Buffer *buffer, Expr *const *indices) {
    if (buffer->is_literal && indices[0]->op == OP_CONSTANT)
        return expr_constant(arena, buffer->type,
                             scalar_read(buffer->type, buffer->values->data, indices[0]->value));
    struct Expr parts = {.op = OP_LOAD, .type = buffer->type, .buffer = buffer};
    parts.count = buffer->rank;
    parts.operands = indices;
    return expr_intern(arena, parts);
}

Expr *expr_like(Arena *arena, Expr *model, Expr *const *operands) {
    if (op_is_binary(model->op))
        return expr_binary(arena, model->op, operands[0], operands[1]);
    if (model->op == OP_CAST)
        return expr_cast(arena, model->type, operands[0]);
    if (model->op == OP_SELECT)
        return expr_select(arena, operands[0], operands[1], operands[2]);
    if (model->op == OP_LOAD && model->buffer->is_literal) /* any other keeps its `value` */
        return expr_load(arena, model->buffer, operands);
    if (model->op == OP_LINEAR) {
        Expr *total = index_constant(arena, model->value);
        for (int i = 0; i < model->count; i++)
            total = index_combine(arena, total, model->factors[i], operands[i]);
        return total;
    }
    struct Expr parts = *model;
    parts.operands = operands;
    return expr_intern(arena, parts);
}
