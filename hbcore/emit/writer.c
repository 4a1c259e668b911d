/* Names values, and keeps the scopes that their definitions go into.
 *
 * A value is written when it is first needed, in the outermost open scope that has all its
 * variables. If the inner loop over x needs y * stride, that line is added to the loop over y,
 * whose text has not yet been joined by the inner loop's. A value that reads memory is pinned to
 * the current scope, unless hoist.c moves it. In a launch of a GPU, a number that all threads share
 * is written in the host's function instead. */
#include "emit/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Scope *scope;
    bool is_address;
} Declaration;

Function *function_new(Writer *writer) {
    Function *function = NEW(writer->arena, Function);
    function->body = NEW(writer->arena, Scope);
    *function->body = (Scope){.function = function, .depth = 1};
    return function;
}

static void add_line(Writer *writer, Scope *scope, int depth, const char *format, va_list arguments)
    HBC_PRINTF(4, 0);

static void add_line(Writer *writer, Scope *scope, int depth, const char *format,
                     va_list arguments) {
    text_add(writer->arena, &scope->text, "%*s", 4 * depth, "");
    text_add_list(writer->arena, &scope->text, format, arguments);
    text_add(writer->arena, &scope->text, "\n");
}

void scope_line(Writer *writer, Scope *scope, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_line(writer, scope, scope->depth, format, arguments);
    va_end(arguments);
}

Scope *scope_open(Writer *writer, Scope *parent, const char *format, ...) {
    Scope *scope = NEW(writer->arena, Scope);
    *scope = (Scope){.parent = parent, .function = parent->function, .depth = parent->depth + 1};
    va_list arguments;
    va_start(arguments, format);
    add_line(writer, scope, parent->depth, format, arguments);
    va_end(arguments);
    return scope;
}

void scope_close(Writer *writer, Scope *scope, const char *ending) {
    text_add(writer->arena, &scope->parent->text, "%s", scope->text.bytes);
    if (ending)
        scope_line(writer, scope->parent, "%s", ending);
}

Cell *declaration_of(Writer *writer, const Function *function, const Variable *variable) {
    const void *key[] = {function, variable};
    return table_cell(writer->arena, &writer->declarations, key, sizeof key);
}

const char *scope_declare(Writer *writer, Scope *scope, const Variable *variable, bool is_address) {
    Declaration *declaration =
        arena_copy(writer->arena, &(Declaration){scope, is_address}, sizeof *declaration);
    declaration_of(writer, scope->function, variable)->pointer = declaration;
    declaration_of(writer, NULL, variable)->pointer = declaration;
    return variable_in_c(writer->arena, variable);
}

static Cell *number_for(Writer *writer, const void *key) {
    return table_cell_for(writer->arena, &writer->host.numbers, key);
}

int new_host_number(Writer *writer, const void *key) {
    number_for(writer, key)->number = ++writer->host.number_count;
    return writer->host.number_count - 1;
}

static const char *write_on_host(Writer *writer, Value *value) {
    Scope *scope = writer->scope;
    writer->scope = writer->host.function->body;
    const char *text = write_value(writer, value);
    writer->scope = scope;
    return text;
}

/* If the value is the same in all threads of a launch, gives C that reads the host's copy. */
static const char *value_from_host(Writer *writer, Value *value) {
    if (!writer->scope->function->threads || value->shape.type != HBC_I64 || value->is_address ||
        value->pinned || value->free.count > 0)
        return NULL;
    if (!number_for(writer, value)->number) {
        const char *text = write_on_host(writer, value);
        scope_line(writer, writer->host.function->body, "numbers[%d] = %s;",
                   new_host_number(writer, value), text);
    }
    return formatted(writer->arena, "job->numbers[%" PRId64 "]",
                     number_for(writer, value)->number - 1);
}

/* Gives C for the address of a stage that an earlier launch may have filled. */
static const char *address_in_scratch(Writer *writer, const Variable *data) {
    if (!number_for(writer, data)->number) /* it is folded */
        return formatted(writer->arena, "(u8 *)%s_values", variable_in_c(writer->arena, data));
    return formatted(writer->arena, "global(job->scratch + job->numbers[%" PRId64 "])",
                     number_for(writer, data)->number - 1);
}

/* A variable that this function has not declared belongs to the one that started it. */
Scope *scope_holding(Writer *writer, const Variable *variable) {
    Function *function = writer->scope->function;
    const Declaration *own = declaration_of(writer, function, variable)->pointer;
    if (own)
        return own->scope;
    bool is_address =
        ((const Declaration *)declaration_of(writer, NULL, variable)->pointer)->is_address;
    const char *name = scope_declare(writer, function->body, variable, is_address);
    if (function->threads) {
        scope_line(writer, function->body, "u8 *const %s = %s;", name,
                   address_in_scratch(writer, variable));
        return function->body;
    }
    scope_line(writer, function->body,
               is_address ? "u8 *const %s = (u8 *)captured[%d];" : "const i64 %s = captured[%d];",
               name, function->captured.count);
    APPEND(writer->arena, function->captured, variable);
    return function->body;
}

Cell *name_in(Writer *writer, const Scope *scope, Value *value) {
    const void *key[] = {scope, value};
    return table_cell(writer->arena, &writer->names, key, sizeof key);
}

static Scope *innermost(Scope *a, Scope *b) {
    return a->depth > b->depth ? a : b;
}

static Scope *scope_for(Writer *writer, Value *value) {
    Scope *scope = value->pinned ? writer->scope : writer->scope->function->body;
    for (int i = 0; i < value->free.count; i++)
        scope = innermost(scope, scope_holding(writer, value->free.items[i]));
    /* The edges are too rarely run to be worth a register outside. */
    bool at_edge = writer->tile.statement && writer->tile.statement->at_edge;
    bool may_stay = !at_edge || name_in(writer, scope, value)->constant;
    return may_stay ? scope : innermost(scope, writer->scope);
}

const char *filled_in(Writer *writer, Value *value, const char *own_name) {
    Arena *arena = writer->arena;
    const char **names = NEW_ARRAY(arena, const char *, value->count);
    for (int i = 0; i < value->count; i++)
        names[i] = write_value(writer, value->operands[i]);
    Text text = {0};
    const char *rest = value->text;
    for (const char *hole; (hole = strchr(rest, '$'));) {
        char *end = NULL;
        long operand = strtol(hole + 1, &end, 10);
        text_add(arena, &text, "%.*s%s", (int)(hole - rest), rest,
                 hole[1] == 's' ? own_name : names[operand]);
        rest = hole[1] == 's' ? hole + 2 : end;
    }
    text_add(arena, &text, "%s", rest);
    return text.bytes;
}

static const char *write_definition(Writer *writer, Value *value, Scope *scope) {
    const char *text = value_from_host(writer, value);
    text = text ? text : filled_in(writer, value, NULL);
    const char *name = value->variable ? variable_in_c(writer->arena, value->variable)
                                       : formatted(writer->arena, "t%d", writer->name_count++);
    if (value->is_address)
        scope_line(writer, scope, "u8 *const %s = %s;", name, text);
    else
        scope_line(writer, scope, "const %s %s = %s;", shape_name(&writer->machine, value->shape),
                   name, text);
    return name;
}

const char *write_value(Writer *writer, Value *value) {
    if (writer->tile.hoisted.count) {
        const char *place = table_cell_for(writer->arena, &writer->tile.hoisted, value)->constant;
        if (place)
            return place;
    }
    Scope *scope = scope_for(writer, value);
    if (value->is_brief)
        return filled_in(writer, value, NULL);
    Cell *name = name_in(writer, scope, value);
    if (!name->constant && value->steps)
        write_sum(writer, value, scope);
    if (!name->constant)
        name->constant = write_definition(writer, value, scope);
    return name->constant;
}

const char *write_scalar(Writer *writer, Expr *e) {
    return write_value(writer, generate_scalar(&writer->scalars, e));
}

const char *write_variable(Writer *writer, const Variable *variable) {
    scope_holding(writer, variable);
    return variable_in_c(writer->arena, variable);
}

static void find_accumulators(Writer *writer, Value *value, Table *seen) {
    if (table_cell_for(writer->arena, seen, value)->number++)
        return;
    for (int i = 0; i < value->count; i++)
        find_accumulators(writer, value->operands[i], seen);
    if (value->steps)
        APPEND(writer->arena, writer->tile.accumulators, value);
}

/* What is read from a stage that a sum fills must not be hoisted out of that sum. */
static void note_staging(Writer *writer, const Statement *step) {
    for (int i = 0; i < step->body.count; i++) {
        const Statement *statement = step->body.items[i];
        for (int j = 0; j < statement->buffers.count; j++)
            table_cell_for(writer->arena, &writer->machine.staged_in,
                           statement->buffers.items[j]->data)
                ->constant = step->sum;
    }
}

void write_tile(Writer *writer, const Statement *tile) {
    for (int i = 0; i < tile->body.count; i++)
        note_staging(writer, tile->body.items[i]);
    Values statements = tile_statements(&writer->machine, tile);
    Table seen = {0};
    Table hoisted = hoist_invariants(writer, tile, statements);
    writer->tile = (TileInHand){.statement = tile, .hoisted = hoisted};
    for (int i = 0; i < statements.count; i++)
        find_accumulators(writer, statements.items[i], &seen);
    for (int i = 0; i < statements.count; i++)
        scope_line(writer, writer->scope, "%s;", filled_in(writer, statements.items[i], NULL));
    writer->tile = (TileInHand){0};
}
