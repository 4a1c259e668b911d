/* Moves work on tables out of the loops that do not change it.
 *
 * A load stays in its tile, where it costs no more than fetching a spilt register would. But what
 * is shuffled or computed from steady loads alone is worked out in the outermost scope that has its
 * variables. If it depends on sums of constant extent, it becomes a small array:
 *
 *   i16x32 table[4];
 *   for (k = 0; k < 4; k++)
 *       table[k] = shuffle(load(weights + 4 * k));
 *   for (x ...)
 *       for (k = 0; k < 4; k++)
 *           sum = vpdpwssd(sum, table[k], load(...));
 *
 * The C compiler cannot do this itself, as any store might change the weights for all it knows. */
#include "emit/writer.h"

#include <inttypes.h>

enum {
    MOST_BYTES_OF_A_TILE = 8 << 10, /* they must stay in the cache beside its data */
    MOST_BYTES_OF_A_FUNCTION = 32 << 10,
    MOST_STEPS = 256,
    NARROWEST_BROADCAST = 4, /* that x86 does as it loads */
};

/* Values that are worked out together, and so share their parts. */
typedef struct {
    Scope *scope;
    VariableSet sums;
    Values values;
} Group;

typedef struct {
    Writer *writer;
    LIST(Group *) groups;
    Table seen;
    int bytes;
} Hoister;

static bool is_only_a_load(Value *value) {
    if (value->repeated && shape_bytes(value->repeated->shape) >= NARROWEST_BROADCAST)
        return is_only_a_load(value->repeated);
    return value->is_steady_load ||
           (value->is_brief && value->count == 1 && is_only_a_load(value->operands[0]));
}

/* How many values its sums take together; 0 if that is not a small constant. */
static int64_t steps_of(Arena *arena, Value *value, VariableSet *sums) {
    int64_t steps = 1;
    for (int i = 0; i < value->free.count; i++) {
        const Variable *variable = value->free.items[i];
        if (variable->kind != VARIABLE_SUM)
            continue;
        if (variable->extent->op != OP_CONSTANT || variable->extent->value * steps > MOST_STEPS)
            return 0;
        steps *= variable->extent->value;
        *sums = set_union(arena, *sums, set_of(arena, variable));
    }
    return steps;
}

/* NULL unless there is a loop between that scope and the tile. */
static Scope *scope_outside_loops(Writer *writer, Value *value) {
    Scope *outermost = writer->scope->function->body;
    for (int i = 0; i < value->free.count; i++) {
        if (value->free.items[i]->kind == VARIABLE_SUM)
            continue;
        Scope *scope = scope_holding(writer, value->free.items[i]);
        outermost = scope->depth > outermost->depth ? scope : outermost;
    }
    for (const Scope *scope = writer->scope; scope != outermost; scope = scope->parent)
        if (scope->is_loop)
            return outermost;
    return NULL;
}

static Group *group_for(Hoister *hoister, Scope *scope, VariableSet sums) {
    Arena *arena = hoister->writer->arena;
    for (int i = 0; i < hoister->groups.count; i++) {
        Group *group = hoister->groups.items[i];
        if (group->scope == scope && group->sums.count == sums.count &&
            set_union(arena, group->sums, sums).count == sums.count)
            return group;
    }
    Group *group = arena_copy(arena, &(Group){scope, sums}, sizeof *group);
    APPEND(arena, hoister->groups, group);
    return group;
}

static bool choose(Hoister *hoister, Value *value) {
    Writer *writer = hoister->writer;
    if (value->is_tied || value->is_brief || value->is_address || is_only_a_load(value))
        return false;
    VariableSet sums = {0};
    int bytes = (int)steps_of(writer->arena, value, &sums) * shape_bytes(value->shape);
    Function *function = writer->scope->function;
    if (bytes == 0 || hoister->bytes + bytes > MOST_BYTES_OF_A_TILE ||
        function->hoisted_bytes + bytes > MOST_BYTES_OF_A_FUNCTION)
        return false;
    Scope *scope = scope_outside_loops(writer, value);
    if (!scope)
        return false;
    hoister->bytes += bytes;
    function->hoisted_bytes += bytes;
    Group *group = group_for(hoister, scope, sums);
    APPEND(writer->arena, group->values, value);
    return true;
}

/* What reads no memory is named in the outermost scope anyway. */
static void find_invariants(Hoister *hoister, Value *value) {
    if (!value->pinned || table_cell_for(hoister->writer->arena, &hoister->seen, value)->number++ ||
        choose(hoister, value))
        return;
    for (int i = 0; i < value->count; i++)
        find_invariants(hoister, value->operands[i]);
}

/* Assigns the group's values to their places, in a loop for each of its sums from `depth` on. */
static void fill(Writer *writer, const Group *group, const char *const *places, int depth) {
    Scope *around = writer->scope;
    if (depth == group->sums.count) {
        for (int i = 0; i < group->values.count; i++)
            scope_line(writer, around, "%s = %s;", places[i],
                       write_value(writer, group->values.items[i]));
        return;
    }
    const Variable *sum = group->sums.items[depth];
    const char *counter = variable_in_c(writer->arena, sum);
    Scope *loop = scope_open(writer, around, "for (i64 %s = 0; %s < %" PRId64 "; %s++) {", counter,
                             counter, sum->extent->value, counter);
    scope_declare(writer, loop, sum, false);
    writer->scope = loop;
    fill(writer, group, places, depth + 1);
    scope_close(writer, loop, "}");
}

/* Returns the C that reads the array back within the sums. */
static const char *declare_array(Writer *writer, const Group *group, Value *value) {
    Arena *arena = writer->arena;
    Text sizes = {0}, indices = {0};
    for (int i = 0; i < group->sums.count; i++) {
        text_add(arena, &sizes, "[%" PRId64 "]", group->sums.items[i]->extent->value);
        text_add(arena, &indices, "[%s]", variable_in_c(arena, group->sums.items[i]));
    }
    int number = writer->name_count++;
    scope_line(writer, group->scope, "%s table%d%s;", shape_name(&writer->machine, value->shape),
               number, text_string(&sizes));
    return formatted(arena, "table%d%s", number, text_string(&indices));
}

/* Where the condition fails, the tile is never run either. */
static void write_group(Writer *writer, const Group *group, Expr *condition, Table *hoisted) {
    const char **places = NEW_ARRAY(writer->arena, const char *, group->values.count);
    for (int i = 0; i < group->values.count; i++)
        places[i] = table_cell_for(writer->arena, hoisted, group->values.items[i])->constant =
            declare_array(writer, group, group->values.items[i]);
    writer->scope = group->scope;
    Scope *block = scope_open(writer, group->scope, "if (%s) {", write_scalar(writer, condition));
    writer->scope = block;
    fill(writer, group, places, 0);
    scope_close(writer, block, "}");
}

Table hoist_invariants(Writer *writer, const Statement *tile, Values statements) {
    Table hoisted = {0};
    if (!tile->tables_inside)
        return hoisted;
    Hoister hoister = {.writer = writer};
    for (int i = 0; i < statements.count; i++)
        for (int j = 0; j < statements.items[i]->count; j++)
            find_invariants(&hoister, statements.items[i]->operands[j]);
    Scope *scope = writer->scope;
    for (int i = 0; i < hoister.groups.count; i++)
        write_group(writer, hoister.groups.items[i], tile->tables_inside, &hoisted);
    writer->scope = scope;
    return hoisted;
}
