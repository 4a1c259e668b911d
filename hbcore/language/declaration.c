#include "language/bindings.h"
#include "language/parser.h"

#include <inttypes.h>
#include <string.h>

static int64_t parse_whole_number(Parser *parser, Range allowed) {
    Operand number = parse_expression(parser);
    if (!number.untyped)
        parser_fail(parser, number.at, "expected a whole number or a constant");
    if (!range_within(number.expr->range, allowed))
        parser_fail(parser, number.at,
                    "this is %" PRId64 ", and must be from %" PRId64 " to %" PRId64,
                    number.expr->value, allowed.low, allowed.high);
    return number.expr->value;
}

/* constant = ("const" | "tunable") name "=" number */
static void parse_constant(Parser *parser, bool tunable) {
    Token name = scope_new_name(parser, "the name of a constant");
    parser_expect(parser, "=");
    Constant constant = {name.text, parse_whole_number(parser, type_range(HBC_I64)), tunable};
    for (size_t i = 0; i < parser->source->constant_count; i++)
        if (!strcmp(parser->source->constants[i].name, name.text))
            constant.value = parser->source->constants[i].value;
    APPEND(parser->arena, parser->algorithm->constants, constant);
    scope_bind(parser, name.text, index_constant(parser->arena, constant.value), true);
}

static hbc_type parse_unsigned(Parser *parser) {
    const char *at = parser->token.at;
    int64_t bits = parse_whole_number(parser, type_range(HBC_I64));
    if (bits != 8 && bits != 16 && bits != 32)
        parser_fail(parser, at, "this is %" PRId64 ", and must be 8, 16 or 32", bits);
    return unsigned_type((int)bits / 8);
}

static hbc_type parse_plain_type(Parser *parser) {
    hbc_type type = HBC_U8;
    if (scope_type(parser, parser->token.text, &type)) {
        parser_take(parser);
        return type;
    }
    parser_expect(parser, "unsigned");
    parser_expect(parser, "(");
    type = parse_unsigned(parser);
    parser_expect(parser, ")");
    return type;
}

static hbc_type parse_choice(Parser *parser) {
    parser_expect(parser, "(");
    bool takes_first = parse_whole_number(parser, (Range){0, 1});
    parser_expect(parser, ",");
    hbc_type first = parse_plain_type(parser);
    parser_expect(parser, ",");
    hbc_type second = parse_plain_type(parser);
    parser_expect(parser, ")");
    return takes_first ? first : second;
}

/* alias = "type" name "=" (plain | "select" "(" number "," plain "," plain ")")
 * plain = type | "unsigned" "(" number ")" */
static void parse_alias(Parser *parser) {
    Token name = scope_new_name(parser, "the name of a type");
    parser_expect(parser, "=");
    hbc_type type =
        parser_accept(parser, "select") ? parse_choice(parser) : parse_plain_type(parser);
    APPEND(parser->arena, parser->aliases, (Alias){name.text, type});
}

/* size = extent | new_name ["*" number]. A new name takes its value from this dimension. */
static Expr *parse_size(Parser *parser, Buffer *input, int dimension) {
    Arena *arena = parser->arena;
    const char *word = parser->token.text;
    if (parser->token.kind != TOKEN_NAME || scope_find(parser, word) ||
        algorithm_buffer(parser->algorithm, word)) {
        const char *at = parser->token.at;
        Expr *size = parse_extent(parser);
        if (size->range.high < 1 || size->range.low > INT32_MAX)
            parser_fail(parser, at, "a size must be from 1 to %d", INT32_MAX);
        return size;
    }
    Token name = scope_new_name(parser, "the name of a size");
    int64_t multiple =
        parser_accept(parser, "*") ? parse_whole_number(parser, (Range){1, INT32_MAX}) : 1;
    int array = parser->algorithm->inputs.count;
    bool is_known = input->values && dimension < input->values->rank;
    Expr *actual = is_known ? index_constant(arena, input->values->dims[dimension].size)
                            : argument_field(arena, input, array, dimension, FIELD_SIZE, multiple);
    Expr *value = index_div(arena, actual, multiple);
    scope_bind(parser, name.text, value, false);
    return index_scale(arena, value, multiple);
}

static void parse_sizes(Parser *parser, Buffer *input) {
    do {
        if (input->rank == HBC_MAX_RANK)
            parser_fail(parser, parser->token.at, "at most %d dimensions", HBC_MAX_RANK);
        input->dimensions[input->rank].size = parse_size(parser, input, input->rank);
        input->rank++;
    } while (parser_accept(parser, ","));
    parser_expect(parser, "]");
}

/* promise = "ascending" | "in" number ".." number */
static void parse_promises(Parser *parser, Buffer *input) {
    while (!parser->token.starts_line) {
        const char *at = parser->token.at;
        if (parser_accept(parser, "ascending")) {
            if (input->rank != 1)
                parser_fail(parser, at, "only an input of one dimension can be ascending");
            input->ascending = true;
        } else if (parser_accept(parser, "in")) {
            Range limits = type_range(input->type);
            input->allowed.low = limits.low = parse_whole_number(parser, limits);
            parser_expect(parser, "..");
            input->allowed.high = parse_whole_number(parser, limits);
        } else {
            return;
        }
        if (type_is_float(input->type))
            parser_fail(parser, at, "only integers can be ascending or have a range");
    }
}

/* input = "input" name ":" type ["[" size {"," size} "]"] {promise} */
static void parse_input(Parser *parser) {
    Arena *arena = parser->arena;
    Token name = scope_new_name(parser, "the name of an input");
    parser_expect(parser, ":");
    Buffer shape = {.name = name.text, .values = bound_values(arena, parser->source, name.text)};
    if (!scope_type(parser, parser->token.text, &shape.type))
        parser_expected(parser, "a type (u8, i8, u16, i16, u32, i32, i64, f32 or f64)");
    parser_take(parser);
    if (parser_accept(parser, "["))
        parse_sizes(parser, &shape);
    if (scope_find(parser, name.text))
        parser_fail(parser, name.at, "'%s' names both an input and a size", name.text);

    Buffer *input = buffer_new(arena, name.text, shape.type, shape.rank);
    memcpy(input->dimensions, shape.dimensions, sizeof shape.dimensions);
    input->values = shape.values;
    check_bound_shape(arena, input);
    parse_promises(parser, input);
    input->range = input->allowed;
    if (!buffer_is_table(input)) { /* a read outside it gives 0 */
        input->range.low = input->range.low < 0 ? input->range.low : 0;
        input->range.high = input->range.high > 0 ? input->range.high : 0;
    }
    buffer_make_external(arena, input, parser->algorithm->inputs.count);
    APPEND(arena, parser->algorithm->inputs, input);
}

/* head = "(" name ["<" extent] {"," name ["<" extent]} ")". Returns the rank. */
static int parse_head(Parser *parser, const Variable **variables, Expr **sizes) {
    int rank = 0;
    parser_expect(parser, "(");
    do {
        if (rank == HBC_MAX_RANK)
            parser_fail(parser, parser->token.at, "at most %d dimensions", HBC_MAX_RANK);
        Token name = scope_new_name(parser, "a variable");
        variables[rank] = variable_new(parser->arena, VARIABLE_PURE, name.text, COORDINATES);
        scope_bind(parser, name.text, expr_variable(parser->arena, variables[rank]), false);
        if (sizes && !parser_accept(parser, "<"))
            parser_expected(parser, "'<' and the size of the output");
        if (sizes)
            sizes[rank] = parse_extent(parser);
        rank++;
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    return rank;
}

static bool accept_unreserved(Parser *parser, const char *word) {
    return !scope_find(parser, word) && !algorithm_buffer(parser->algorithm, word) &&
           parser_accept(parser, word);
}

/* stage = ["output"] name head "=" (expression | "scan" scan) */
static void parse_stage(Parser *parser, Token name, bool is_output) {
    Arena *arena = parser->arena;
    const Variable *variables[HBC_MAX_RANK];
    Expr *sizes[HBC_MAX_RANK];
    int outer_scope = parser->scope.count;
    int rank = parse_head(parser, variables, is_output ? sizes : NULL);
    parser_expect(parser, "=");
    parser->sums.count = 0;
    if (!is_output && accept_unreserved(parser, "scan")) {
        parse_scan(parser, name.text, rank, variables);
        parser->scope.count = outer_scope;
        return;
    }
    Expr *body = typed_number(parser, parse_expression(parser));
    parser->scope.count = outer_scope;

    Stage *stage = stage_new(arena, name.text, rank, variables, body);
    if (is_output) {
        for (int d = 0; d < rank; d++)
            stage->buffer->dimensions[d].size = sizes[d];
        buffer_make_external(arena, stage->buffer, parser->algorithm->inputs.count);
    }
    APPEND(arena, parser->algorithm->stages, stage);
}

/* A stage may be called "type" too. */
static void parse_alias_or_stage(Parser *parser) {
    Token name = scope_new_name(parser, "the name of a stage");
    if (!strcmp(name.text, "type") && !parser_sees(parser, "("))
        parse_alias(parser);
    else
        parse_stage(parser, name, false);
}

static void check_settings(Arena *arena, const Algorithm *algorithm, const hbc_source *source) {
    for (size_t i = 0; i < source->constant_count; i++)
        if (!algorithm_constant(algorithm, source->constants[i].name))
            arena_raise(arena, HBC_ERROR_ARGUMENT, "pipeline '%s' has no constant named '%s'",
                        algorithm->name, source->constants[i].name);
}

/* Several passes go through all the stages for each one, and names are looked up one by one. */
static void check_room(Parser *parser) {
    enum { MOST_STAGES = 256, MOST_INPUTS = 256, MOST_CONSTANTS = 1024 };
    const Algorithm *algorithm = parser->algorithm;
    if (algorithm->stages.count >= MOST_STAGES || algorithm->inputs.count > MOST_INPUTS ||
        algorithm->constants.count + parser->aliases.count > MOST_CONSTANTS)
        parser_fail(parser, parser->token.at,
                    "a pipeline has at most %d stages, %d inputs, and %d constants and types",
                    MOST_STAGES, MOST_INPUTS, MOST_CONSTANTS);
}

/* pipeline = {constant | alias | input | stage} output */
Algorithm *parse_algorithm(Arena *arena, const hbc_source *source) {
    Algorithm *algorithm = NEW(arena, Algorithm);
    algorithm->name = formatted(arena, "%s", source->name);
    if (strnlen(source->text, HBC_LONGEST_TEXT + 1) > HBC_LONGEST_TEXT)
        arena_raise(arena, HBC_ERROR_LANGUAGE, "%s: the text of a pipeline has at most %d KiB",
                    source->path ? source->path : source->name, HBC_LONGEST_TEXT >> 10);
    Parser *parser = &(Parser){.arena = arena, .source = source, .algorithm = algorithm};
    for (parser_start(parser); !parser_accept(parser, "output"); check_room(parser)) {
        if (parser->token.kind == TOKEN_END)
            parser_expected(parser, "an output, such as 'output out(x < n) = ...'");
        else if (parser_accept(parser, "const"))
            parse_constant(parser, false);
        else if (parser_accept(parser, "tunable"))
            parse_constant(parser, true);
        else if (parser_accept(parser, "input"))
            parse_input(parser);
        else
            parse_alias_or_stage(parser);
    }
    parse_stage(parser, scope_new_name(parser, "the name of a stage"), true);
    if (parser->token.kind != TOKEN_END)
        parser_expected(parser, "an operator or the end, as the output comes last");
    check_settings(arena, algorithm, source);
    check_binding_names(arena, algorithm, source);
    return algorithm;
}
