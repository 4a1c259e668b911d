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
        at[d] = expr_variable(site->unit, variable_named(site, output->stage->variables[d]->name));
    return expr_load(site->unit, output, at);
}

static Expr *last_term(Unit *unit, Expr *e, void *context) {
    (void)context;
    bool is_sum = e->op == OP_VARIABLE && e->variable->kind == VARIABLE_SUM;
    return is_sum ? index_offset(unit, e->variable->extent, -1) : e;
}

static Exprs reads_of(const Site *site, const Buffer *input) {
    Exprs loads = expr_find(site->unit, site->stage->body, OP_LOAD), found = {0};
    for (int i = 0; i < loads.count; i++) {
        Expr *load = loads.items[i];
        if (load->buffer != input || input->stage || buffer_is_table(input))
            continue;
        for (int d = 0; d < load->count; d++)
            if (load->operands[d]->needs_data)
                fail_at(site, "its index depends on data; prefetch in a copy of it");
        APPEND(site->unit, found, expr_rewrite(site->unit, load, last_term, NULL));
    }
    return found;
}

void apply_prefetch(const Site *site) {
    Unit *unit = site->unit;
    const char *const *words = site->directive->words;
    Buffer *array = algorithm_buffer(site->algorithm, words[0]);
    Exprs elements = reads_of(site, array);
    if (array == algorithm_output(site->algorithm)->buffer)
        APPEND(unit, elements, output_by_names(site, array));
    if (elements.count == 0)
        fail_at(site, "'%s' is not an input array that the stage reads, nor the output", words[0]);
    const Variable *variable = variable_named(site, words[1]);
    Expr *ahead = index_offset(unit, expr_variable(unit, variable), site->directive->number);
    for (int i = 0; i < elements.count; i++)
        APPEND(unit, site->stage->mapping->prefetches,
               expr_substitute(unit, elements.items[i], 1, &variable, &ahead));
}
