#include "ir/expr.h"

Variable *variable_new(Arena *arena, VariableKind kind, const char *name, Range range) {
    Variable *variable = NEW(arena, Variable);
    *variable = (Variable){.id = arena->variable_count++, .kind = kind, .name = name};
    variable->range = range;
    return variable;
}

Variable *variable_counting(Arena *arena, VariableKind kind, const char *name, Expr *extent) {
    Range range = {0, extent->range.high > 0 ? extent->range.high - 1 : 0};
    Variable *variable = variable_new(arena, kind, name, range);
    variable->extent = extent;
    return variable;
}

bool set_has(VariableSet set, const Variable *variable) {
    for (int i = 0; i < set.count; i++)
        if (set.items[i] == variable)
            return true;
    return false;
}

bool set_has_kind(VariableSet set, VariableKind kind) {
    for (int i = 0; i < set.count; i++)
        if (set.items[i]->kind == kind)
            return true;
    return false;
}

VariableSet set_of(Arena *arena, const Variable *variable) {
    return (VariableSet){arena_copy(arena, &variable, sizeof(const Variable *)), 1};
}

VariableSet set_union(Arena *arena, VariableSet a, VariableSet b) {
    if (a.count == 0 || b.count == 0)
        return a.count ? a : b;
    VariableSet both = {NEW_ARRAY(arena, const Variable *, a.count + b.count), 0};
    for (int i = 0, j = 0; i < a.count || j < b.count;) {
        bool from_a = j == b.count || (i < a.count && a.items[i]->id <= b.items[j]->id);
        const Variable *next = from_a ? a.items[i++] : b.items[j++];
        if (both.count == 0 || both.items[both.count - 1] != next)
            both.items[both.count++] = next;
    }
    return both;
}

VariableSet set_without(Arena *arena, VariableSet set, const Variable *variable) {
    VariableSet rest = {NEW_ARRAY(arena, const Variable *, set.count), 0};
    for (int i = 0; i < set.count; i++)
        if (set.items[i] != variable)
            rest.items[rest.count++] = set.items[i];
    return rest;
}
