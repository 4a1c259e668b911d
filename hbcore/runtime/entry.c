/* Which entry of a plugin serves a pipeline. */
#include "runtime/plugin.h"

#include <string.h>

static bool has_variable(Arena *arena, const Stage *stage, const char *name) {
    Exprs sums = expr_find(arena, stage->body, OP_SUM);
    bool found = false;
    for (int i = 0; i < sums.count; i++)
        found |= !strcmp(sums.items[i]->variable->name, name);
    for (int d = 0; d < stage->buffer->rank; d++)
        found |= !strcmp(stage->variables[d]->name, name);
    return found;
}

/* part = name ["." (variable | type)] */
static bool has_part(Arena *arena, const Algorithm *algorithm, const char *part) {
    size_t length = strcspn(part, ".");
    const Buffer *buffer = algorithm_buffer(algorithm, formatted(arena, "%.*s", (int)length, part));
    if (!buffer || !part[length])
        return buffer != NULL;
    const char *detail = part + length + 1;
    return !strcmp(hbc_type_name(buffer->type), detail) ||
           (buffer->stage && has_variable(arena, buffer->stage, detail));
}

bool entry_names(const hbc_entry *entry, const char *pipeline) {
    size_t length = strlen(pipeline);
    return entry->pipeline && !strncmp(entry->pipeline, pipeline, length) &&
           (!entry->pipeline[length] || entry->pipeline[length] == ':');
}

bool entry_serves(Arena *arena, const hbc_entry *entry, const Algorithm *algorithm) {
    if (!entry_names(entry, algorithm->name))
        return !entry->pipeline;
    const char *rest = entry->pipeline + strlen(algorithm->name);
    if (!*rest)
        return true;
    Names parts = names_in(arena, rest + 1);
    for (int i = 0; i < parts.count; i++)
        if (!has_part(arena, algorithm, parts.items[i]))
            return false;
    return true;
}
