#include "language/parser.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

static const char *source_start(const Parser *parser) {
    const char *text = parser->source->text;
    return strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3;
}

void parser_fail(Parser *parser, const char *at, const char *format, ...) {
    enum { SHOWN = 100 }; /* characters each side of the caret */
    Arena *arena = parser->arena;
    Text message = {0}, indent = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(arena, &message, format, arguments);
    va_end(arguments);

    const char *line = source_start(parser);
    int number = 1;
    for (const char *c = line; c < at; c++)
        if (*c == '\n' || (*c == '\r' && c[1] != '\n'))
            line = c + 1, number++;
    const char *shown = at - line > SHOWN ? at - SHOWN : line;
    for (const char *c = shown; c < at; c++)
        text_add(arena, &indent, *c == '\t' ? "\t" : " ");
    int after = (int)strcspn(at, "\r\n");
    const hbc_source *source = parser->source;
    arena_raise(arena, HBC_ERROR_LANGUAGE, "%s:%d:%d: %.400s\n%.*s\n%s^",
                source->path ? source->path : source->name, number, (int)(at - line) + 1,
                message.bytes, (int)(at - shown) + (after < SHOWN ? after : SHOWN), shown,
                text_string(&indent));
}

void parser_expected(Parser *parser, const char *what) {
    Token token = parser->token;
    if (token.kind == TOKEN_END)
        parser_fail(parser, token.at, "expected %s, but the text ends", what);
    parser_fail(parser, token.at, "expected %s, not '%s'", what, token.text);
}

/* Returns whether a line ended. */
static bool skip_space(Parser *parser) {
    bool line_ended = false;
    for (;; parser->rest++) {
        if (*parser->rest == '#')
            parser->rest += strcspn(parser->rest, "\r\n");
        if (!strncmp(parser->rest, "\xc2\xa0", 2)) /* the no-break space of pasted text */
            parser->rest++;
        else if (!*parser->rest || !strchr(" \t\r\n", *parser->rest))
            return line_ended;
        line_ended |= *parser->rest == '\n' || *parser->rest == '\r';
    }
}

/* Reads with a decimal point whatever the host program's locale. */
static size_t read_float(Parser *parser, Token *token) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        arena_raise(parser->arena, HBC_ERROR_SYSTEM, "out of memory");
    char *end;
    float number = strtof_l(token->at, &end, plain);
    token->precise = strtod_l(token->at, NULL, plain);
    freelocale(plain);
    if (!isfinite(token->precise))
        parser_fail(parser, token->at, "this number is too large for f32 or f64");
    token->kind = TOKEN_FLOAT;
    token->value = float_bits(number);
    return end - token->at;
}

static size_t read_number(Parser *parser, Token *token) {
    size_t length = strspn(token->at, DIGITS);
    const char *after = token->at + length;
    if ((*after == '.' && after[1] != '.') || *after == 'e' || *after == 'E') {
        length = read_float(parser, token);
    } else {
        errno = 0;
        token->kind = TOKEN_INTEGER;
        token->value = strtoll(token->at, NULL, 10);
        if (errno)
            parser_fail(parser, token->at, "this number is too large for i64");
    }
    if (strspn(token->at + length, NAME_CHARACTERS))
        parser_fail(parser, token->at + length, "a number cannot run into a letter");
    return length;
}

static size_t read_symbol(Parser *parser, Token *token) {
    static const char *const pairs[] = {"<=", ">=", "==", "!=", "<<", ">>", ".."};
    token->kind = TOKEN_SYMBOL;
    for (size_t i = 0; i < HBC_COUNT(pairs); i++)
        if (!strncmp(token->at, pairs[i], 2))
            return 2;
    unsigned char first = *token->at;
    if (first < ' ' || first > '~')
        parser_fail(parser, token->at,
                    "only plain ASCII may stand outside a comment, not byte 0x%02x", first);
    if (!strchr("()[],:=<>+-*/%&|^", first))
        parser_fail(parser, token->at, "'%c' has no meaning here", first);
    return 1;
}

Token parser_take(Parser *parser) {
    const char *previous_end = parser->rest;
    Token taken = parser->token, next = {.starts_line = skip_space(parser)};
    next.at = parser->rest;
    size_t length = strspn(next.at, NAME_CHARACTERS);
    if (!*next.at)
        next.at = previous_end;
    else if (strspn(next.at + (*next.at == '.'), DIGITS))
        length = read_number(parser, &next);
    else if (length)
        next.kind = TOKEN_NAME;
    else
        length = read_symbol(parser, &next);
    next.text = memcpy(arena_allocate(parser->arena, length + 1), next.at, length);
    parser->rest += length;
    parser->token = next;
    return taken;
}

void parser_start(Parser *parser) {
    parser->rest = source_start(parser);
    parser_take(parser);
}

bool parser_sees(const Parser *parser, const char *text) {
    return !strcmp(parser->token.text, text);
}

bool parser_accept(Parser *parser, const char *text) {
    if (!parser_sees(parser, text))
        return false;
    parser_take(parser);
    return true;
}

void parser_expect(Parser *parser, const char *text) {
    if (!parser_accept(parser, text))
        parser_expected(parser, formatted(parser->arena, "'%s'", text));
}

Token parser_name(Parser *parser, const char *what) {
    if (parser->token.kind != TOKEN_NAME)
        parser_expected(parser, what);
    return parser_take(parser);
}

bool is_name(const char *text) {
    return *text && !strspn(text, DIGITS) && !text[strspn(text, NAME_CHARACTERS)];
}
