/* The parser's parts. docs/language.md describes the language. */
#ifndef HBC_PARSER_H
#define HBC_PARSER_H

#include "ir/algorithm.h"

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_INTEGER, TOKEN_FLOAT, TOKEN_SYMBOL } TokenKind;

typedef struct {
    TokenKind kind;
    const char *text; /* a copy, with a zero after it */
    const char *at;   /* in the source */
    bool starts_line;
    int64_t value;  /* of a TOKEN_FLOAT, as an f32 */
    double precise; /* the same, with all the digits that an f64 holds */
} Token;

/* An expression, and what the type rules know of it besides its type. */
typedef struct {
    Expr *expr;
    bool untyped;   /* a whole number that takes the type of whatever it meets */
    bool condition; /* a comparison, which is not a number */
    const char *at;
    Expr *precise;  /* of an f32 made only of written numbers: what it is if it meets an f64 */
    bool needs_f64; /* it is a written number that is too large for f32 */
} Operand;

typedef struct {
    const char *name;
    Operand operand;
} Binding;

typedef struct {
    const char *name;
    hbc_type type;
} Alias;

typedef struct {
    Arena *arena;
    const hbc_source *source;
    Algorithm *algorithm;
    Token token; /* the next one */
    const char *rest;
    LIST(Binding) scope;
    LIST(Alias) aliases;
    LIST(const Variable *) sums; /* of the stage being parsed */
    int depth;
} Parser;

/* tokens.c */
_Noreturn void parser_fail(Parser *parser, const char *at, const char *format, ...)
    HBC_PRINTF(3, 4);
_Noreturn void parser_expected(Parser *parser, const char *what);
bool is_name(const char *text);
void parser_start(Parser *parser);
Token parser_take(Parser *parser);
bool parser_sees(const Parser *parser, const char *text);
bool parser_accept(Parser *parser, const char *text);
void parser_expect(Parser *parser, const char *text);
Token parser_name(Parser *parser, const char *what);

/* names.c */
const Binding *scope_find(const Parser *parser, const char *name);
/* A type of the language, or one that the pipeline has named. */
bool scope_type(const Parser *parser, const char *name, hbc_type *type);
/* Takes a name that means nothing yet. */
Token scope_new_name(Parser *parser, const char *what);
void scope_bind(Parser *parser, const char *name, Expr *value, bool untyped);

/* typing.c */
Operand typed_binary(Parser *parser, const char *at, Op op, Operand a, Operand b);
Operand typed_logic(Parser *parser, Op op, Operand a, Operand b);
Operand typed_select(Parser *parser, Operand condition, Operand a, Operand b);
Operand typed_cast(Parser *parser, hbc_type type, Operand a);
/* An untyped number becomes an i32. */
Expr *typed_number(Parser *parser, Operand a);
Expr *typed_index(Parser *parser, Operand a);

/* expression.c */
Operand parse_expression(Parser *parser);
/* A count of at least 1 that is fixed for the whole run. */
Expr *parse_extent(Parser *parser);

#define MISPLACED_SCAN "a scan is the whole of a stage other than the output"

/* scan.c. Parses what follows the word, and adds the stage. */
void parse_scan(Parser *parser, const char *name, int rank, const Variable *const *variables);

/* declaration.c. Raises an error that shows the line and a caret. */
Algorithm *parse_algorithm(Arena *arena, const hbc_source *source);

#endif
