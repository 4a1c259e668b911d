#include "language/parser.h"

#include <string.h>

/* Words added to the language later must not go here, or they would break pipelines that use them
 * as names. */
static bool is_reserved(const char *name) {
    static const char *const words[] = {"const", "tunable", "input", "output", "sum", "and", "or"};
    for (size_t i = 0; i < HBC_COUNT(words); i++)
        if (!strcmp(words[i], name))
            return true;
    hbc_type type;
    return type_named(name, &type) && type <= HBC_F32;
}

const Binding *scope_find(const Parser *parser, const char *name) {
    for (int i = 0; i < parser->scope.count; i++)
        if (!strcmp(parser->scope.items[i].name, name))
            return &parser->scope.items[i];
    return NULL;
}

static bool find_alias(const Parser *parser, const char *name, hbc_type *type) {
    for (int i = 0; i < parser->aliases.count; i++)
        if (!strcmp(parser->aliases.items[i].name, name)) {
            *type = parser->aliases.items[i].type;
            return true;
        }
    return false;
}

bool scope_type(const Parser *parser, const char *name, hbc_type *type) {
    return find_alias(parser, name, type) || (type_named(name, type) && type_is_in_language(*type));
}

Token scope_new_name(Parser *parser, const char *what) {
    Token name = parser_name(parser, what);
    if (is_reserved(name.text))
        parser_fail(parser, name.at, "'%s' is a word of the language, and cannot be %s", name.text,
                    what);
    hbc_type type;
    if (scope_find(parser, name.text) || algorithm_buffer(parser->algorithm, name.text) ||
        find_alias(parser, name.text, &type))
        parser_fail(parser, name.at, "'%s' is already defined", name.text);
    return name;
}

void scope_bind(Parser *parser, const char *name, Expr *value, bool untyped) {
    APPEND(parser->arena, parser->scope, (Binding){name, {.expr = value, .untyped = untyped}});
}
