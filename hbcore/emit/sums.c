/* Writes the loops of sums. Accumulators share a loop wherever they can, and so share its loads. */
#include "emit/writer.h"

#include <assert.h>

static bool same_sum_variables(VariableSet a, VariableSet b) {
    for (int i = 0; i < a.count; i++)
        if (a.items[i]->kind == VARIABLE_SUM && !set_has(b, a.items[i]))
            return false;
    for (int i = 0; i < b.count; i++)
        if (b.items[i]->kind == VARIABLE_SUM && !set_has(a, b.items[i]))
            return false;
    return true;
}

static Cell *continued_name(Writer *writer, const Scope *scope, Value *accumulator) {
    const void *key[] = {scope, accumulator};
    return table_cell(writer->arena, &writer->continued, key, sizeof key);
}

/* At equal depth, neither can need the other's result. */
static bool can_share_a_loop(Value *a, Value *b) {
    return a->variable == b->variable && a->sum_depth == b->sum_depth &&
           !a->on_tiles == !b->on_tiles && same_sum_variables(a->free, b->free);
}

static Values siblings_of(Writer *writer, Value *accumulator, const Scope *around) {
    Values siblings = {0};
    for (int i = 0; i < writer->tile.accumulators.count; i++) {
        Value *other = writer->tile.accumulators.items[i];
        if (can_share_a_loop(other, accumulator) &&
            (!other->continues || continued_name(writer, around, other)->constant))
            APPEND(writer->arena, siblings, other);
    }
    return siblings;
}

const char *unroll_pragma(Writer *writer, const char *steps) {
    return formatted(writer->arena, "_Pragma(\"%sunroll %s\") ",
                     writer->machine.target.is_gpu ? "" : "GCC ", steps);
}

static void write_stages_of_step(Writer *writer, const Variable *sum, Scope *loop) {
    TileInHand tile = writer->tile;
    Scope *scope = writer->scope;
    writer->tile = (TileInHand){0};
    for (int i = 0; i < tile.statement->body.count; i++)
        if (tile.statement->body.items[i]->sum == sum)
            write_statements(writer, loop, tile.statement->body.items[i]->body);
    writer->tile = tile;
    writer->scope = scope;
}

SumLoop sum_loop_open(Writer *writer, Value *accumulator, Scope *around) {
    const Variable *variable = accumulator->variable;
    const char *steps = write_value(writer, accumulator->steps),
               *counter = variable_in_c(writer->arena, variable);
    SumLoop loop = {scope_open(writer, around, "%sfor (i64 %s = 0; %s < %s; %s++) {",
                               variable->unrolled ? unroll_pragma(writer, steps) : "", counter,
                               counter, steps, counter)};
    /* A stage that is inlined twice may have one sum inside another of the same variable. */
    loop.declared = declaration_of(writer, around->function, variable);
    loop.shadowed = *loop.declared;
    scope_declare(writer, loop.scope, variable, false);
    write_stages_of_step(writer, variable, loop.scope);
    return loop;
}

void sum_loop_close(Writer *writer, SumLoop loop) {
    *loop.declared = loop.shadowed;
    scope_close(writer, loop.scope, "}");
}

static bool is_continued(Value *accumulator) {
    return accumulator->operands[0]->continues;
}

static void write_sums_in_registers(Writer *writer, Values sums, Scope *around) {
    SumLoop loop = sum_loop_open(writer, sums.items[0], around);
    const char **names = NEW_ARRAY(writer->arena, const char *, sums.count);
    for (int i = 0; i < sums.count; i++) {
        Value *sum = sums.items[i];
        names[i] = sum->continues ? continued_name(writer, around, sum)->constant
                                  : formatted(writer->arena, "sum%d", writer->name_count++);
        if (is_continued(sum))
            continued_name(writer, loop.scope, sum->operands[0])->constant = names[i];
    }
    for (int i = 0; i < sums.count; i++) {
        const char *next = filled_in(writer, sums.items[i], names[i]);
        if (!is_continued(sums.items[i]))
            scope_line(writer, loop.scope, "%s = %s;", names[i], next);
    }
    for (int i = 0; i < sums.count; i++) {
        if (!sums.items[i]->continues)
            scope_line(writer, around, "%s %s = {0};",
                       shape_name(&writer->machine, sums.items[i]->shape), names[i]);
        name_in(writer, around, sums.items[i])->constant = names[i];
    }
    sum_loop_close(writer, loop);
}

void write_sum(Writer *writer, Value *accumulator, Scope *around) {
    Values siblings = siblings_of(writer, accumulator, around);
    assert(siblings.count > 0);
    if (accumulator->on_tiles)
        write_sums_on_tiles(writer, siblings, around);
    else
        write_sums_in_registers(writer, siblings, around);
}
