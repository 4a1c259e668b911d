/* Expressions as text, close to the language that they are written in. */
#include "ir/algorithm.h"

#include <inttypes.h>

static void add_term(Arena *arena, Text *text, int64_t factor, const char *operand) {
    uint64_t size = factor < 0 ? -(uint64_t)factor : (uint64_t)factor;
    if (text->length)
        text_add(arena, text, factor < 0 ? " - " : " + ");
    else if (factor < 0)
        text_add(arena, text, "-");
    if (size != 1 || !operand)
        text_add(arena, text, "%" PRIu64 "%s", size, operand ? " * " : "");
    text_add(arena, text, "%s", operand ? operand : "");
}

const char *linear_text(Arena *arena, Expr *linear, const char *const *operands) {
    Text text = {0};
    for (int i = 0; i < linear->count; i++)
        add_term(arena, &text, linear->factors[i], operands[i]);
    if (linear->value != 0)
        add_term(arena, &text, linear->value, NULL);
    return text_string(&text);
}

static const char *operand_text(Arena *arena, Expr *e) {
    const char *text = expr_text(arena, e);
    return e->op == OP_LINEAR || op_symbol(e->op) ? formatted(arena, "(%s)", text) : text;
}

static const char *callee(Expr *e) {
    if (e->buffer)
        return e->buffer->name;
    if (e->instruction)
        return e->instruction->mnemonic;
    return e->op == OP_CAST ? hbc_type_name(e->type) : op_name(e->op);
}

static const char *call_text(Arena *arena, Expr *e) {
    Text operands = {0};
    for (int i = 0; i < e->count; i++)
        text_join(arena, &operands, ", ", expr_text(arena, e->operands[i]));
    if (e->op == OP_LOAD && e->count == 0)
        return callee(e);
    if (e->variable)
        return formatted(arena, "%s(%s < %s: %s)", callee(e), e->variable->name,
                         expr_text(arena, e->variable->extent), text_string(&operands));
    return formatted(arena, e->op == OP_ELEMENT ? "%s[%s]" : "%s(%s)", callee(e),
                     text_string(&operands));
}

const char *expr_text(Arena *arena, Expr *e) {
    if (e->op == OP_CONSTANT && type_is_float(e->type))
        return formatted(arena, "%#.*g", e->type == HBC_F32 ? 9 : 17, number_of(e->type, e->value));
    if (e->op == OP_CONSTANT)
        return formatted(arena, "%" PRId64, e->value);
    if (e->op == OP_VARIABLE)
        return e->variable->name;
    if (e->op == OP_LINEAR) {
        const char **operands = NEW_ARRAY(arena, const char *, e->count);
        for (int i = 0; i < e->count; i++)
            operands[i] = operand_text(arena, e->operands[i]);
        return linear_text(arena, e, operands);
    }
    if (op_symbol(e->op))
        return formatted(arena, "%s %s %s", operand_text(arena, e->operands[0]), op_symbol(e->op),
                         operand_text(arena, e->operands[1]));
    return call_text(arena, e);
}
