/* Stages that read their own earlier values. */
#include "language/parser.h"

#include <string.h>

enum { FURTHEST = 1 << 16 };

static int parse_direction(Parser *parser, int rank, const Variable *const *variables) {
    Token name = parser_name(parser, "the variable that the scan runs along");
    for (int d = 0; d < rank; d++)
        if (!strcmp(variables[d]->name, name.text))
            return d;
    parser_fail(parser, name.at, "'%s' is not one of the stage's variables", name.text);
}

static void note_distance(Parser *parser, const char *at, const Stage *stage, Expr *index) {
    Scan *scan = stage->scan;
    const Variable *along = stage->variables[scan->dimension];
    Expr *distance = index_sub(parser->arena, expr_variable(parser->arena, along), index);
    if (distance->op != OP_CONSTANT || distance->value < 1 || distance->value > FURTHEST)
        parser_fail(parser, at, "'%s' may read itself only at %s less a constant from 1 to %d",
                    stage->buffer->name, along->name, FURTHEST);
    scan->nearest = distance->value < scan->nearest ? distance->value : scan->nearest;
    scan->furthest = distance->value > scan->furthest ? distance->value : scan->furthest;
}

static void note_coupling(Parser *parser, const char *at, const Stage *stage, int d, Expr *index) {
    if (index == expr_variable(parser->arena, stage->variables[d]))
        return;
    if (!range_within(index->range, (Range){-FURTHEST, FURTHEST}))
        parser_fail(parser, at,
                    "'%s' may read itself only at the same %s, or at a few fixed values of it",
                    stage->buffer->name, stage->variables[d]->name);
    Scan *scan = stage->scan;
    Range *mixed = &scan->mixed[d];
    mixed->low = scan->is_mixed[d] && mixed->low < index->range.low ? mixed->low : index->range.low;
    mixed->high =
        scan->is_mixed[d] && mixed->high > index->range.high ? mixed->high : index->range.high;
    scan->is_mixed[d] = true;
}

static void note_own_reads(Parser *parser, const char *at, const Stage *stage) {
    Exprs loads = expr_find(parser->arena, stage->body, OP_LOAD);
    for (int i = 0; i < loads.count; i++)
        for (int d = 0; loads.items[i]->buffer == stage->buffer && d < stage->buffer->rank; d++)
            if (d == stage->scan->dimension)
                note_distance(parser, at, stage, loads.items[i]->operands[d]);
            else
                note_coupling(parser, at, stage, d, loads.items[i]->operands[d]);
    if (stage->scan->furthest == 0)
        parser_fail(parser, at, "this never reads '%s', so it needs no scan", stage->buffer->name);
}

/* scan = "(" variable ":" expression "," expression ")" */
void parse_scan(Parser *parser, const char *name, int rank, const Variable *const *variables) {
    Arena *arena = parser->arena;
    parser_expect(parser, "(");
    int dimension = parse_direction(parser, rank, variables);
    parser_expect(parser, ":");
    Expr *start = typed_number(parser, parse_expression(parser));
    parser_expect(parser, ",");

    Stage *stage = stage_new(arena, name, rank, variables, start);
    stage->buffer->range = type_range(start->type);
    stage->scan = NEW(arena, Scan);
    *stage->scan = (Scan){.dimension = dimension, .nearest = FURTHEST};
    APPEND(arena, parser->algorithm->stages, stage);
    Operand step = parse_expression(parser);
    if (typed_number(parser, step)->type != start->type)
        parser_fail(parser, step.at, "this is %s, and the scan starts as %s: convert one",
                    hbc_type_name(step.expr->type), hbc_type_name(start->type));
    parser_expect(parser, ")");
    if (parser->token.kind != TOKEN_NAME && parser->token.kind != TOKEN_END)
        parser_fail(parser, parser->token.at, MISPLACED_SCAN);

    Expr *is_start = expr_binary(arena, OP_LT, expr_variable(arena, variables[dimension]),
                                 index_constant(arena, 0));
    stage->body = expr_select(arena, is_start, start, typed_number(parser, step));
    note_own_reads(parser, step.at, stage);
}
