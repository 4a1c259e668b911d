/* Directives that put one stage inside the loops of another. */
#include "schedule/schedule.h"

static void require_not_output(const Site *site) {
    if (site->stage->buffer->external)
        fail_at(site, "the output is always computed outermost; see hbc_stage_work");
}

void apply_inline(const Site *site) {
    require_not_output(site);
    if (site->stage->scan)
        fail_at(site, "a scan reads its own values, so it must keep them");
    site->stage->mapping->inlined = true;
}

/* On a GPU, a block stages the operands of a sum step by step. */
static int level_number(const Site *site, const Stage *owner, const char *name) {
    const Mapping *mapping = owner->mapping;
    const Loop *loop = find_loop(site, owner, name);
    if (loop->variable->kind != VARIABLE_SUM || owner->scan || !site->schedule->target.is_gpu)
        return loop_around_tile(site, owner, name);
    if (loop->extent != 0)
        fail_at(site, "of the loops of a sum, only the outermost can hold a stage");
    Exprs loads = expr_find(site->arena, owner->body, OP_LOAD);
    for (int i = 0; i < loads.count; i++)
        if (loads.items[i]->buffer == site->stage->buffer &&
            !set_has(loads.items[i]->free, loop->variable))
            fail_at(site, "'%s' reads it at an index that does not move with '%s'",
                    owner->buffer->name, name);
    return mapping->loops.count + (int)(loop - mapping->sums.items);
}

static Level level_named(const Site *site) {
    const char *const *words = site->directive->words;
    require_not_output(site);
    if (!*words[0] && !*words[1])
        return (Level){0};
    const Buffer *named = algorithm_buffer(site->algorithm, words[0]);
    Stage *owner = named ? named->stage : NULL;
    Stage *const *stages = site->algorithm->stages.items;
    for (int i = site->algorithm->stages.count - 1; stages[i] != site->stage; i--)
        if (owner && stages[i] == owner)
            return (Level){owner, level_number(site, owner, words[1])};
    fail_at(site, "'%s' is not a later stage with loops of its own", words[0]);
}

void apply_compute_at(const Site *site) {
    site->stage->mapping->compute = level_named(site);
}

void apply_store_at(const Site *site) {
    site->stage->mapping->store = level_named(site);
    site->stage->mapping->has_ring = true;
}

bool level_within(Level inner, Level outer) {
    while (inner.owner && inner.owner != outer.owner)
        inner = inner.owner->mapping->compute;
    if (inner.owner != outer.owner)
        return false;
    /* One sum need not be inside another. */
    bool in_a_sum = outer.owner && outer.loop >= outer.owner->mapping->loops.count;
    return in_a_sum ? inner.loop == outer.loop : inner.loop >= outer.loop;
}

/* A parallel loop that is around `inner` but not around `outer`, or NULL. */
static const Loop *parallel_between(Level inner, Level outer) {
    for (; inner.owner; inner = inner.owner->mapping->compute) {
        const Loop *loops = inner.owner->mapping->loops.items;
        for (int i = inner.owner == outer.owner ? outer.loop + 1 : 0;
             i <= inner.loop && i < inner.owner->mapping->loops.count; i++)
            if (loops[i].kind == LOOP_PARALLEL)
                return &loops[i];
        if (inner.owner == outer.owner)
            break;
    }
    return NULL;
}

static void check_readers(const Site *site) {
    Level level = site->stage->mapping->compute;
    for (int i = 0; i < site->algorithm->stages.count; i++) {
        const Stage *reader = site->algorithm->stages.items[i];
        if (reader != level.owner && !level_within(reader->mapping->compute, level) &&
            expr_reads(site->arena, reader->body, site->stage->buffer))
            fail_at(site, "'%s' reads it from outside that loop", reader->buffer->name);
    }
}

static void check_no_nested_threads(const Site *site) {
    const Mapping *mapping = site->stage->mapping;
    const Loop *outer = parallel_between(mapping->compute, (Level){0});
    if (outer && parallel_between((Level){site->stage, mapping->loops.count - 1}, mapping->compute))
        fail_at(site, "it has a parallel loop of its own inside parallel loop '%s'", outer->name);
}

static void check_ring(const Site *site) {
    const Mapping *mapping = site->stage->mapping;
    if (!level_within(mapping->compute, mapping->store))
        fail_at(site, "it must be stored at or outside the loop where it is computed");
    const Loop *parallel = parallel_between(mapping->compute, mapping->store);
    if (parallel)
        fail_at(site, "threads of loop '%s' would share the ring; store it inside that loop",
                parallel->name);
    Layout layout = site->stage->buffer->layout;
    for (int i = 0; i < layout.count; i++)
        if (layout.items[i].divisor & (layout.items[i].divisor - 1))
            fail_at(site, "the layout of a ring may divide only by powers of two");
}

void check_placement(const Site *site) {
    if (site->directive->kind == DIRECTIVE_STORE_AT) {
        check_ring(site);
    } else {
        check_readers(site);
        check_no_nested_threads(site);
    }
}
