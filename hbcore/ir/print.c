/* Expressions as text, close to the language that they are written in. */
#include "ir/algorithm.h"

#include <inttypes.h>

static void add_term(Unit *unit, Text *text, int64_t factor, const char *operand) {
    uint64_t size = factor < 0 ? -(uint64_t)factor : (uint64_t)factor;
    if (text->length)
        text_add(unit, text, factor < 0 ? " - " : " + ");
    else if (factor < 0)
        text_add(unit, text, "-");
    if (size != 1 || !operand)
        text_add(unit, text, "%" PRIu64 "%s", size, operand ? " * " : "");
    text_add(unit, text, "%s", operand ? operand : "");
}

const char *linear_text(Unit *unit, Expr *linear, const char *const *operands) {
    Text text = {0};
    for (int i = 0; i < linear->count; i++)
        add_term(unit, &text, linear->factors[i], operands[i]);
    if (linear->value != 0)
        add_term(unit, &text, linear->value, NULL);
    return text_string(&text);
}

static const char *operand_text(Unit *unit, Expr *e) {
    const char *text = expr_text(unit, e);
    return e->op == OP_LINEAR || op_symbol(e->op) ? formatted(unit, "(%s)", text) : text;
}

static const char *callee(Expr *e) {
    if (e->buffer)
        return e->buffer->name;
    if (e->instruction)
        return e->instruction->mnemonic;
    return e->op == OP_CAST ? hbc_type_name(e->type) : op_name(e->op);
}

static const char *call_text(Unit *unit, Expr *e) {
    Text operands = {0};
    for (int i = 0; i < e->count; i++)
        text_join(unit, &operands, ", ", expr_text(unit, e->operands[i]));
    if (e->op == OP_LOAD && e->count == 0)
        return callee(e);
    if (e->variable)
        return formatted(unit, "%s(%s < %s: %s)", callee(e), e->variable->name,
                         expr_text(unit, e->variable->extent), text_string(&operands));
    return formatted(unit, e->op == OP_ELEMENT ? "%s[%s]" : "%s(%s)", callee(e),
                     text_string(&operands));
}

const char *expr_text(Unit *unit, Expr *e) {
    if (e->op == OP_CONSTANT && type_is_float(e->type))
        return formatted(unit, "%#.*g", e->type == HBC_F32 ? 9 : 17, number_of(e->type, e->value));
    if (e->op == OP_CONSTANT)
        return formatted(unit, "%" PRId64, e->value);
    if (e->op == OP_VARIABLE)
        return e->variable->name;
    if (e->op == OP_LINEAR) {
        const char **operands = NEW_ARRAY(unit, const char *, e->count);
        for (int i = 0; i < e->count; i++)
            operands[i] = operand_text(unit, e->operands[i]);
        return linear_text(unit, e, operands);
    }
    if (op_symbol(e->op))
        return formatted(unit, "%s %s %s", operand_text(unit, e->operands[0]), op_symbol(e->op),
                         operand_text(unit, e->operands[1]));
    return call_text(unit, e);
}
