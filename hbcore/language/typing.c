/* The type rules. Nothing is converted in silence but written numbers and indices. */
#include "language/parser.h"

#include <inttypes.h>

static void require_number(Parser *parser, Operand a) {
    if (a.condition)
        parser_fail(parser, a.at, "a comparison is not a number: write select(comparison, 1, 0)");
    if (a.needs_f64)
        parser_fail(parser, a.at, "this number is too large for f32");
}

/* A written number keeps its digits if it is wanted as an f64. */
static Operand as_precise_as(hbc_type type, Operand a) {
    return type == HBC_F64 && a.precise ? (Operand){a.precise, .at = a.at} : a;
}

/* NULL unless it is made only of written numbers and constants. */
static Expr *precise_value(Arena *arena, Operand a) {
    return a.untyped ? expr_cast(arena, HBC_F64, a.expr) : a.precise;
}

static void require_condition(Parser *parser, Operand a) {
    if (!a.condition)
        parser_fail(parser, a.at, "expected a comparison, such as x != 0");
}

static Expr *adapt(Parser *parser, Operand number, hbc_type type) {
    if (!range_within(number.expr->range, type_range(type)))
        parser_fail(parser, number.at, "%" PRId64 " does not fit in %s", number.expr->value,
                    hbc_type_name(type));
    return expr_cast(parser->arena, type, number.expr);
}

static void unify(Parser *parser, const char *at, Operand *a, Operand *b) {
    *a = as_precise_as(b->expr->type, *a);
    *b = as_precise_as(a->expr->type, *b);
    require_number(parser, *a);
    require_number(parser, *b);
    hbc_type left = a->expr->type, right = b->expr->type;
    if (a->untyped) {
        a->expr = adapt(parser, *a, right);
    } else if (b->untyped) {
        b->expr = adapt(parser, *b, left);
    } else if ((left == HBC_I64 || right == HBC_I64) && !type_is_float(left) &&
               !type_is_float(right)) {
        a->expr = expr_cast(parser->arena, HBC_I64, a->expr);
        b->expr = expr_cast(parser->arena, HBC_I64, b->expr);
    } else if (left != right) {
        hbc_type wider = left > right ? left : right; /* the types are listed narrowest first */
        parser_fail(parser, at, "one side is %s and the other %s: convert one, as in %s(...)",
                    hbc_type_name(left), hbc_type_name(right), hbc_type_name(wider));
    }
}

Operand typed_binary(Parser *parser, const char *at, Op op, Operand a, Operand b) {
    bool shifts = op == OP_SHL || op == OP_SHR;
    bool needs_integers = shifts || op == OP_MOD || op == OP_AND || op == OP_OR || op == OP_XOR;
    hbc_type widest = a.expr->type > b.expr->type ? a.expr->type : b.expr->type;
    if (needs_integers && type_is_float(widest))
        parser_fail(parser, at, "'%s' needs integers, not %s", op_symbol(op),
                    hbc_type_name(widest));
    if (shifts && !a.untyped && !b.untyped)
        b.expr = expr_cast(parser->arena, a.expr->type, b.expr);
    Expr *left = precise_value(parser->arena, a), *right = precise_value(parser->arena, b);
    bool stays_written = left && right && widest == HBC_F32 && !op_is_comparison(op);
    unify(parser, at, &a, &b);
    return (Operand){.expr = expr_binary(parser->arena, op, a.expr, b.expr),
                     .untyped = a.untyped && b.untyped && !op_is_comparison(op),
                     .condition = op_is_comparison(op),
                     .at = a.at,
                     .precise = stays_written ? expr_binary(parser->arena, op, left, right) : NULL};
}

Operand typed_logic(Parser *parser, Op op, Operand a, Operand b) {
    require_condition(parser, a);
    require_condition(parser, b);
    Expr *alike = expr_cast(parser->arena, a.expr->type, b.expr);
    return (Operand){expr_binary(parser->arena, op, a.expr, alike), .condition = true, .at = a.at};
}

Operand typed_select(Parser *parser, Operand condition, Operand a, Operand b) {
    require_condition(parser, condition);
    if (a.untyped && b.untyped)
        a = (Operand){.expr = typed_number(parser, a), .at = a.at};
    Arena *arena = parser->arena;
    Expr *left = precise_value(arena, a), *right = precise_value(arena, b);
    unify(parser, b.at, &a, &b);
    return (Operand){expr_select(arena, condition.expr, a.expr, b.expr), .at = condition.at,
                     .precise =
                         left && right ? expr_select(arena, condition.expr, left, right) : NULL};
}

/* C leaves a float that does not fit undefined, so it is clamped first. */
static Expr *clamp_float(Arena *arena, Expr *a, hbc_type type) {
    Range range = type_range(type);
    int64_t low = scalar_cast(a->type, HBC_I64, range.low),
            high = scalar_cast(a->type, HBC_I64, range.high);
    if (hbc_type_size(type) >= hbc_type_size(a->type))
        high--; /* it was rounded up, and these are the bits of the float below */
    a = expr_binary(arena, OP_MAX, a, expr_constant(arena, a->type, low));
    return expr_binary(arena, OP_MIN, a, expr_constant(arena, a->type, high));
}

Operand typed_cast(Parser *parser, hbc_type type, Operand a) {
    Arena *arena = parser->arena;
    a = as_precise_as(type, a);
    require_number(parser, a);
    Expr *value = a.expr;
    bool from_float = type_is_float(value->type), to_float = type_is_float(type);
    if (from_float && !to_float)
        value = clamp_float(arena, value, type);
    /* Processors convert only between floats and i32, so whatever fits goes by way of i32. */
    if ((from_float && hbc_type_size(type) < 4) ||
        (to_float && range_within(value->range, type_range(HBC_I32))))
        value = expr_cast(arena, HBC_I32, value);
    return (Operand){.expr = expr_cast(arena, type, value), .at = a.at};
}

Expr *typed_number(Parser *parser, Operand a) {
    require_number(parser, a);
    return a.untyped ? adapt(parser, a, HBC_I32) : a.expr;
}

Expr *typed_index(Parser *parser, Operand a) {
    require_number(parser, a);
    if (type_is_float(a.expr->type))
        parser_fail(parser, a.at, "expected an integer, not %s: convert it with i32(...)",
                    hbc_type_name(a.expr->type));
    return expr_cast(parser->arena, HBC_I64, a.expr);
}
