/* Reads the text of rules, and builds expressions from it. The text is the compiler's own, so a
 * mistake in it is an assertion. */
#include "select/rules.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const char *take_word(Arena *arena, const char **text) {
    int length = (int)strcspn(*text, "(), ");
    *text += length;
    return formatted(arena, "%.*s", length, *text - length);
}

static Op op_called(const char *name) {
    for (int op = 0; op < OP_COUNT; op++)
        if (!strcmp(op_name((Op)op), name))
            return (Op)op;
    return OP_INSTRUCTION;
}

static Patterns parse_list(Arena *arena, const char **text);

static void parse_call(Arena *arena, const char **text, Pattern *call) {
    call->kind = PATTERN_CALL;
    call->name = take_word(arena, text);
    call->typed = type_named(call->name, &call->type);
    call->op = call->typed ? OP_CAST : op_called(call->name);
    assert(**text == '(');
    ++*text;
    call->operands = parse_list(arena, text);
    assert(**text == ')');
    ++*text;
    Instruction *instruction = instruction_for(call->name, NULL, 0, NULL);
    if (call->op == OP_SUM || call->op == OP_DOT || call->op == OP_INTERLEAVE ||
        call->op == OP_IN_WORDS || (instruction && instruction->depth)) {
        call->variable = *call->operands.items++;
        call->operands.count--;
    }
}

static const Pattern *parse_pattern(Arena *arena, const char **text) {
    Pattern *pattern = NEW(arena, Pattern);
    if (**text == '?') {
        const char *word = take_word(arena, text);
        pattern->kind = PATTERN_HOLE;
        pattern->number = word[1] - 'a';
        pattern->typed = word[2] == ':' && type_named(word + 3, &pattern->type);
        assert(pattern->typed || !word[2]);
    } else if (strchr("-0123456789", **text)) {
        pattern->kind = PATTERN_NUMBER;
        pattern->number = strtoll(take_word(arena, text), NULL, 10);
    } else {
        parse_call(arena, text, pattern);
    }
    return pattern;
}

static Patterns parse_list(Arena *arena, const char **text) {
    Patterns list = {0};
    do {
        *text += strspn(*text, ", ");
        APPEND(arena, list, parse_pattern(arena, text));
    } while (**text == ',');
    return list;
}

ParsedRule rule_parse(Arena *arena, const Rule *rule) {
    Rule unread = *rule;
    ParsedRule parsed = {
        rule, parse_pattern(arena, &unread.from), parse_pattern(arena, &unread.to), {0}};
    if (rule->when)
        parsed.conditions = parse_list(arena, &unread.when);
    return parsed;
}

static Expr *build_instruction(Arena *arena, const Pattern *call, struct Expr parts,
                               const hbc_type *type) {
    Instruction *instruction = instruction_for(call->name, parts.operands, parts.count, type);
    if (!instruction)
        return NULL;
    if (parts.variable && !expr_is(parts.variable->extent, instruction->depth))
        return NULL;
    parts.instruction = instruction;
    parts.type = instruction->result;
    Expr *e = expr_intern(arena, parts);
    return !is_matrix_product(e) || (matrix_axes(e).rows && matrix_axes(e).columns) ? e : NULL;
}

static Expr *build_call(Arena *arena, const Pattern *call, const Bindings *bindings,
                        const hbc_type *type) {
    Expr *operands[2] = {pattern_build(arena, call->operands.items[0], bindings, NULL)};
    if (!operands[0])
        return NULL;
    if (call->operands.count > 1) {
        const hbc_type *alike = op_is_binary(call->op) ? &operands[0]->type : NULL;
        operands[1] = pattern_build(arena, call->operands.items[1], bindings, alike);
        if (!operands[1])
            return NULL;
        if (alike)
            return expr_binary(arena, call->op, operands[0], operands[1]);
    }
    if (call->op == OP_CAST) {
        type = call->typed ? &call->type : type;
        return type ? expr_cast(arena, *type, operands[0]) : NULL;
    }
    struct Expr parts = {.op = call->op, .count = call->operands.count, .operands = operands};
    parts.type = operands[0]->type;
    if (call->op == OP_DOT)
        parts.type = type_is_float(parts.type) ? HBC_F32 : HBC_I32;
    parts.variable = call->variable ? bindings->holes[call->variable->number]->variable : NULL;
    return call->op == OP_INSTRUCTION ? build_instruction(arena, call, parts, type)
                                      : expr_intern(arena, parts);
}

Expr *pattern_build(Arena *arena, const Pattern *pattern, const Bindings *bindings,
                    const hbc_type *type) {
    if (pattern->kind == PATTERN_NUMBER) {
        assert(type);
        return expr_cast(arena, *type, index_constant(arena, pattern->number));
    }
    Expr *e = pattern->kind == PATTERN_HOLE ? bindings->holes[pattern->number]
                                            : build_call(arena, pattern, bindings, type);
    bool fits = e && (!type || e->type == *type) && (!pattern->typed || e->type == pattern->type);
    return fits ? e : NULL;
}
