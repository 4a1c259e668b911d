#include "ir/bounds.h"
#include "language/parser.h"

#include <math.h>
#include <string.h>

enum { MOST_NESTING = 500, MOST_ARGUMENTS = HBC_MAX_RANK };

typedef struct {
    const char *symbol;
    int precedence;
    Op op;
    bool swapped, logical;
} Operator;

/* As in Python, so that `a & 1 == 0` means what it seems to. */
static const Operator operators[] = {
    {"or", 1, OP_OR, false, true},   {"and", 2, OP_AND, false, true},
    {"<", 3, OP_LT, false, false},   {"<=", 3, OP_LE, false, false},
    {">", 3, OP_LT, true, false},    {">=", 3, OP_LE, true, false},
    {"==", 3, OP_EQ, false, false},  {"!=", 3, OP_NE, false, false},
    {"|", 4, OP_OR, false, false},   {"^", 5, OP_XOR, false, false},
    {"&", 6, OP_AND, false, false},  {"<<", 7, OP_SHL, false, false},
    {">>", 7, OP_SHR, false, false}, {"+", 8, OP_ADD, false, false},
    {"-", 8, OP_SUB, false, false},  {"*", 9, OP_MUL, false, false},
    {"/", 9, OP_DIV, false, false},  {"%", 9, OP_MOD, false, false},
};

/* Later passes recurse as deep as an expression goes. */
static void descend(Parser *parser) {
    if (++parser->depth > MOST_NESTING)
        parser_fail(parser, parser->token.at,
                    "this expression is too long or too deep: use a sum, or several stages");
}

/* arguments = "(" [expression {"," expression}] ")" */
static void parse_arguments(Parser *parser, Token callee, int wanted, Operand *arguments) {
    int count = 0;
    parser_expect(parser, "(");
    while (!parser_accept(parser, ")")) {
        if (count > 0 && !parser_accept(parser, ","))
            parser_expected(parser, "',' or ')'");
        Operand argument = parse_expression(parser);
        if (count < wanted)
            arguments[count] = argument;
        count++;
    }
    if (count != wanted)
        parser_fail(parser, callee.at, "'%s' takes %d argument%s, not %d", callee.text, wanted,
                    wanted == 1 ? "" : "s", count);
}

static Operand parse_load(Parser *parser, Token name, Buffer *buffer) {
    Operand arguments[MOST_ARGUMENTS] = {0};
    Expr *indices[MOST_ARGUMENTS];
    int rank = buffer->rank;
    if (rank > 0 || parser_sees(parser, "("))
        parse_arguments(parser, name, rank, arguments);
    for (int d = 0; d < rank; d++) {
        indices[d] = typed_index(parser, arguments[d]);
        if (buffer->stage && !index_is_bounded(parser->arena, indices[d]))
            parser_fail(
                parser, arguments[d].at,
                "this index of a stage could be almost anything: clamp it, keep it in i64 so that "
                "it "
                "cannot wrap, or take it from an input declared 'ascending' or with a range");
    }
    return (Operand){.expr = expr_load(parser->arena, buffer, indices)};
}

Expr *parse_extent(Parser *parser) {
    Operand operand = parse_expression(parser);
    Expr *extent = typed_index(parser, operand);
    if (extent->needs_data || set_has_kind(extent->free, VARIABLE_PURE) ||
        set_has_kind(extent->free, VARIABLE_SUM))
        parser_fail(parser, operand.at, "an extent may use only sizes, constants and scalars");
    return extent;
}

/* Sums side by side that share a name share a variable, so that one directive schedules both. */
static const Variable *sum_variable(Parser *parser, Token name, Expr *extent) {
    for (int i = 0; i < parser->sums.count; i++) {
        const Variable *earlier = parser->sums.items[i];
        if (strcmp(earlier->name, name.text) != 0)
            continue;
        if (earlier->extent != extent)
            parser_fail(parser, name.at, "another sum of this stage gives '%s' a different extent",
                        name.text);
        return earlier;
    }
    const Variable *variable = variable_counting(parser->arena, VARIABLE_SUM, name.text, extent);
    APPEND(parser->arena, parser->sums, variable);
    return variable;
}

/* ranges = name "<" extent ("," ranges | ":" expression) */
static Expr *parse_ranges(Parser *parser) {
    descend(parser);
    Token name = scope_new_name(parser, "the variable of a sum");
    parser_expect(parser, "<");
    const char *at = parser->token.at;
    Expr *extent = parse_extent(parser);
    if (extent->range.low < 1)
        parser_fail(parser, at,
                    "this sum might have no terms: write max(..., 1), or declare a scalar's range");
    const Variable *variable = sum_variable(parser, name, extent);
    scope_bind(parser, name.text, expr_variable(parser->arena, variable), false);
    bool more = parser_accept(parser, ",");
    if (!more)
        parser_expect(parser, ":");
    Expr *body = more ? parse_ranges(parser) : typed_number(parser, parse_expression(parser));
    parser->scope.count--;
    return expr_sum(parser->arena, variable, body);
}

static Expr *negated_float(Arena *arena, Expr *a) {
    return expr_binary(arena, OP_MUL, a, expr_constant(arena, a->type, real_bits(a->type, -1)));
}

static Operand negated(Parser *parser, Operand a) {
    if (type_is_float(a.expr->type)) {
        a.expr = negated_float(parser->arena, a.expr);
        a.precise = a.precise ? negated_float(parser->arena, a.precise) : NULL;
        return a;
    }
    Operand zero = {index_constant(parser->arena, 0), .untyped = true, .at = a.at};
    return typed_binary(parser, a.at, OP_SUB, zero, a);
}

static Operand parse_function(Parser *parser, Token name) {
    Operand a[3] = {0};
    hbc_type type;
    if (scope_type(parser, name.text, &type)) {
        parse_arguments(parser, name, 1, a);
        return typed_cast(parser, type, a[0]);
    }
    if (!strcmp(name.text, "sum")) {
        parser_expect(parser, "(");
        Operand sum = {.expr = parse_ranges(parser)};
        parser_expect(parser, ")");
        return sum;
    }
    if (!strcmp(name.text, "min") || !strcmp(name.text, "max")) {
        parse_arguments(parser, name, 2, a);
        return typed_binary(parser, a[1].at, strcmp(name.text, "min") ? OP_MAX : OP_MIN, a[0],
                            a[1]);
    }
    if (!strcmp(name.text, "clamp")) {
        parse_arguments(parser, name, 3, a);
        Operand raised = typed_binary(parser, a[1].at, OP_MAX, a[0], a[1]);
        return typed_binary(parser, a[2].at, OP_MIN, raised, a[2]);
    }
    if (!strcmp(name.text, "select")) {
        parse_arguments(parser, name, 3, a);
        return typed_select(parser, a[0], a[1], a[2]);
    }
    if (!strcmp(name.text, "scan"))
        parser_fail(parser, name.at, MISPLACED_SCAN);
    parser_fail(parser, name.at, "'%s' is not defined above", name.text);
}

static Operand parse_name(Parser *parser, Token name) {
    const Binding *binding = scope_find(parser, name.text);
    if (binding)
        return binding->operand;
    Buffer *buffer = algorithm_buffer(parser->algorithm, name.text);
    return buffer ? parse_load(parser, name, buffer) : parse_function(parser, name);
}

static Operand written_number(Arena *arena, Token token) {
    if (token.kind == TOKEN_INTEGER)
        return (Operand){index_constant(arena, token.value), .untyped = true};
    return (Operand){expr_constant(arena, HBC_F32, token.value),
                     .precise = expr_constant(arena, HBC_F64, real_bits(HBC_F64, token.precise)),
                     .needs_f64 = isinf(bits_float(token.value))};
}

/* primary = number | name [arguments] | "sum" "(" ranges ")" | "(" expression ")" | "-" primary */
static Operand parse_primary(Parser *parser) {
    descend(parser);
    Token token = parser->token;
    Operand result = {0};
    if (parser_accept(parser, "(")) {
        result = parse_expression(parser);
        parser_expect(parser, ")");
    } else if (parser_accept(parser, "-")) {
        result = negated(parser, parse_primary(parser));
    } else if (token.kind == TOKEN_NAME) {
        result = parse_name(parser, parser_take(parser));
    } else if (token.kind == TOKEN_INTEGER || token.kind == TOKEN_FLOAT) {
        result = written_number(parser->arena, parser_take(parser));
    } else {
        parser_expected(parser, "an expression");
    }
    result.at = token.at;
    return result;
}

static const Operator *next_operator(const Parser *parser, int least_precedence) {
    for (size_t i = 0; i < HBC_COUNT(operators); i++)
        if (parser_sees(parser, operators[i].symbol) && operators[i].precedence >= least_precedence)
            return &operators[i];
    return NULL;
}

/* expression = primary {operator primary} */
static Operand parse_operators(Parser *parser, int least_precedence) {
    int depth = parser->depth;
    Operand left = parse_primary(parser);
    parser->depth = depth + 1;
    for (const Operator *next; (next = next_operator(parser, least_precedence));) {
        descend(parser);
        const char *start = left.at, *at = parser_take(parser).at;
        Operand right = parse_operators(parser, next->precedence + 1);
        if (next->logical)
            left = typed_logic(parser, next->op, left, right);
        else
            left = next->swapped ? typed_binary(parser, at, next->op, right, left)
                                 : typed_binary(parser, at, next->op, left, right);
        left.at = start;
    }
    parser->depth = depth;
    return left;
}

Operand parse_expression(Parser *parser) {
    return parse_operators(parser, 0);
}
