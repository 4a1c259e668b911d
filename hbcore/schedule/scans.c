/* The order that a scan's loops must keep. */
#include "schedule/schedule.h"

static bool is_mixed(const Stage *stage, const Variable *variable) {
    for (int d = 0; d < stage->buffer->rank; d++)
        if (stage->variables[d] == variable)
            return stage->scan->is_mixed[d];
    return false;
}

void put_mixed_loops_last(Arena *arena, const Stage *stage) {
    Loops ordered = {0}, loops = stage->mapping->loops;
    for (int mixed = false; mixed <= true; mixed++)
        for (int i = 0; i < loops.count; i++)
            if (is_mixed(stage, loops.items[i].variable) == mixed)
                APPEND(arena, ordered, loops.items[i]);
    stage->mapping->loops = ordered;
}

bool runs_in_order(const Stage *stage, const Variable *variable) {
    return stage->scan &&
           (variable == stage->variables[stage->scan->dimension] || is_mixed(stage, variable));
}

static void check_loops(const Site *site) {
    const Stage *stage = site->stage;
    const Variable *along = stage->variables[stage->scan->dimension];
    Loops loops = stage->mapping->loops;
    const Loop *mixed = NULL;
    for (const Loop *loop = loops.items; loop < loops.items + loops.count; loop++) {
        const Loop *last_fused = loop;
        while (last_fused->fused_with_next)
            last_fused++;
        if (runs_in_order(stage, loop->variable) && last_fused->kind > LOOP_UNROLLED)
            fail_at(site,
                    "it is a scan whose values depend on others along '%s', so '%s' cannot be "
                    "marked '%s'",
                    loop->variable->name, last_fused->name, loop_kind_name(last_fused->kind));
        if (loop->variable == along && mixed)
            fail_at(site, "it reads itself at other values of '%s', so '%s' must be inside '%s'",
                    mixed->variable->name, mixed->name, loop->name);
        mixed = is_mixed(stage, loop->variable) ? loop : mixed;
    }
}

void check_scan(const Site *site) {
    const Stage *stage = site->stage;
    if (!stage->scan)
        return;
    const Variable *along = stage->variables[stage->scan->dimension];
    if (stage->mapping->has_ring || on_matrix_unit(stage->mapping))
        fail_at(site, "a scan cannot be stored in a ring or on a matrix unit");
    if (axes_cover(stage->mapping, along) > stage->scan->nearest)
        fail_at(site, "it reads itself %d back, so '%s' can be vectorized by no more",
                (int)stage->scan->nearest, along->name);
    check_loops(site);
}
