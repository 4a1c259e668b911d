/* Works out the elements that hbc_prefetch asks for, in the stage's own variables. */
#include "schedule/schedule.h"

#include <string.h>

static const Variable *variable_named(const Site *site, const char *name) {
    for (int d = 0; d < site->stage->buffer->rank; d++)
        if (!strcmp(site->stage->variables[d]->name, name))
            return site->stage->variables[d];
    fail_at(site, "the stage has no variable '%s'", name);
}

static Expr *output_by_names(const Site *site, Buffer *output) {
    Expr *at[HBC_MAX_RANK];
    for (int d = 0; d < output->rank; d++)
        at[d] = expr_variable(site->arena, variable_named(site, output->stage->variables[d]->name));
    return expr_load(site->arena, output, at);
}

static Expr *last_term(Arena *arena, Expr *e, void *context) {
    (void)context;
    bool is_sum = e->op == OP_VARIABLE && e->variable->kind == VARIABLE_SUM;
    return is_sum ? index_offset(arena, e->variable->extent, -1) : e;
}

static Exprs reads_of(const Site *site, const Buffer *input) {
    Exprs loads = expr_find(site->arena, site->stage->body, OP_LOAD), found = {0};
    for (int i = 0; i < loads.count; i++) {
        Expr *load = loads.items[i];
        if (load->buffer != input || input->stage || buffer_is_table(input))
            continue;
        for (int d = 0; d < load->count; d++)
            if (load->operands[d]->needs_data)
                fail_at(site, "its index depends on data; prefetch in a copy of it");
        APPEND(site->arena, found, expr_rewrite(site->arena, load, last_term, NULL));
    }
    return found;
}

void apply_prefetch(const Site *site) {
    Arena *arena = site->arena;
    const char *const *words = site->directive->words;
    Buffer *array = algorithm_buffer(site->algorithm, words[0]);
    Exprs elements = reads_of(site, array);
    if (array == algorithm_output(site->algorithm)->buffer)
        APPEND(arena, elements, output_by_names(site, array));
    if (elements.count == 0)
        fail_at(site, "'%s' is not an input array that the stage reads, nor the output", words[0]);
    const Variable *variable = variable_named(site, words[1]);
    Expr *ahead = index_offset(arena, expr_variable(arena, variable), site->directive->number);
    for (int i = 0; i < elements.count; i++)
        APPEND(arena, site->stage->mapping->prefetches,
               expr_substitute(arena, elements.items[i], 1, &variable, &ahead));
}
