/* Directives that shape one stage's loops. */
#include "schedule/schedule.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_STEP = 1 << 24, MOST_UNROLLED = 256, MOST_UNROLLED_IN_A_STAGE = 1024 };

void mapping_start(Arena *arena, Stage *stage) {
    Mapping *mapping = stage->mapping = NEW(arena, Mapping);
    mapping->preloads = HBC_PRELOAD_LEFT | HBC_PRELOAD_RIGHT;
    for (int d = 0; d < stage->buffer->rank; d++) {
        const Variable *variable = stage->variables[d];
        APPEND(arena, mapping->loops,
               (Loop){.name = variable->name, .variable = variable, .step = 1});
    }
    if (stage->scan)
        put_mixed_loops_last(arena, stage);
    Exprs sums = expr_find(arena, stage->body, OP_SUM);
    Table seen = {0};
    for (int i = 0; i < sums.count; i++) {
        const Variable *variable = sums.items[i]->variable;
        if (!table_cell_for(arena, &seen, variable)->number++)
            APPEND(arena, mapping->sums,
                   (Loop){.name = variable->name, .variable = variable, .step = 1});
    }
}

static int index_in(Loops loops, const char *name) {
    for (int i = 0; i < loops.count; i++)
        if (!loops.items[i].fused_with_next && !strcmp(loops.items[i].name, name))
            return i;
    return -1;
}

Loop *find_loop(const Site *site, const Stage *stage, const char *name) {
    Loops lists[] = {stage->mapping->loops, stage->mapping->sums};
    Text names = {0};
    for (size_t i = 0; i < HBC_COUNT(lists); i++) {
        if (index_in(lists[i], name) >= 0)
            return &lists[i].items[index_in(lists[i], name)];
        for (int j = 0; j < lists[i].count; j++)
            if (!lists[i].items[j].fused_with_next)
                text_join(site->arena, &names, ", ", lists[i].items[j].name);
    }
    fail_at(site, "'%s' has no loop '%s' (it has %s)", stage->buffer->name, name,
            text_string(&names));
}

int loop_around_tile(const Site *site, const Stage *stage, const char *name) {
    if (find_loop(site, stage, name)->variable->kind == VARIABLE_SUM)
        fail_at(site, "'%s' belongs to a sum, which always runs innermost and in order", name);
    return index_in(stage->mapping->loops, name);
}

static void require_unfused(const Site *site, const char *name) {
    Loops loops = site->stage->mapping->loops;
    int index = index_in(loops, name);
    if (start_of_fusion(loops, index) != index)
        fail_at(site, "'%s' is a fused loop; do this before hbc_fuse", name);
}

static void require_serial(const Site *site, const Loop *loop) {
    if (loop->kind != LOOP_SERIAL)
        fail_at(site, "'%s' is already marked '%s'", loop->name, loop_kind_name(loop->kind));
}

static void require_free_name(const Site *site, const char *name) {
    check_new_name(site, name);
    if (index_in(site->stage->mapping->loops, name) >= 0 ||
        index_in(site->stage->mapping->sums, name) >= 0)
        fail_at(site, "the stage already has a loop '%s'", name);
}

/* Makes the loop take longer steps, and returns a loop that covers one of them. */
static Loop coarsen(const Site *site, Loop *loop, int factor) {
    if (factor < 1 || loop->step * factor > LARGEST_STEP)
        fail_at(site, "the factor must be from 1 to %" PRId64, LARGEST_STEP / loop->step);
    if (loop->extent % factor != 0)
        fail_at(site, "'%s' has %" PRId64 " steps, which %d does not divide", loop->name,
                loop->extent, factor);
    Loop inner = {
        .name = loop->name, .variable = loop->variable, .step = loop->step, .extent = factor};
    loop->step *= factor;
    loop->extent /= factor;
    return inner;
}

void apply_split(const Site *site) {
    const char *const *words = site->directive->words;
    Mapping *mapping = site->stage->mapping;
    Loop *outer = find_loop(site, site->stage, words[0]);
    require_unfused(site, words[0]);
    require_serial(site, outer);
    Loop inner = coarsen(site, outer, site->directive->number);
    outer->name = "";
    require_free_name(site, words[1]);
    outer->name = words[1];
    require_free_name(site, words[2]);
    inner.name = words[2];

    Loops *loops = inner.variable->kind == VARIABLE_SUM ? &mapping->sums : &mapping->loops;
    int position = index_in(*loops, words[1]) + 1;
    APPEND(site->arena, *loops, inner);
    for (int i = loops->count - 1; i > position; i--)
        loops->items[i] = loops->items[i - 1];
    loops->items[position] = inner;
}

/* An inner loop's bounds come from the outer loops of its variable. */
static void check_nesting(const Site *site, Loops loops) {
    for (const Loop *outer = loops.items; outer < loops.items + loops.count; outer++)
        for (const Loop *inner = outer + 1; inner < loops.items + loops.count; inner++)
            if (inner->variable == outer->variable &&
                (inner->extent == 0 || inner->step * inner->extent > outer->step))
                fail_at(site, "'%s' was split from within '%s', and must stay inside it",
                        outer->name, inner->name);
}

void apply_reorder(const Site *site) {
    Loops *loops = &site->stage->mapping->loops;
    Names names = names_in(site->arena, site->directive->words[0]);
    bool *named = NEW_ARRAY(site->arena, bool, loops->count);
    Loop *order = NEW_ARRAY(site->arena, Loop, names.count);
    for (int i = 0; i < names.count; i++) {
        int index = loop_around_tile(site, site->stage, names.items[i]);
        require_unfused(site, names.items[i]);
        if (named[index])
            fail_at(site, "'%s' is named twice", names.items[i]);
        named[index] = true;
        order[i] = loops->items[index];
    }
    for (int i = 0; i < loops->count; i++)
        if (named[i])
            loops->items[i] = *order++;
    check_nesting(site, *loops);
}

void apply_fuse(const Site *site) {
    const char *const *words = site->directive->words;
    Loops loops = site->stage->mapping->loops;
    int outer = loop_around_tile(site, site->stage, words[0]);
    int inner = loop_around_tile(site, site->stage, words[1]);
    if (start_of_fusion(loops, inner) != outer + 1)
        fail_at(site, "'%s' must be directly outside '%s'", words[0], words[1]);
    require_serial(site, &loops.items[outer]);
    require_serial(site, &loops.items[inner]);
    for (int i = start_of_fusion(loops, outer); i <= outer; i++)
        for (int j = outer + 1; j <= inner; j++)
            if (loops.items[i].variable == loops.items[j].variable)
                fail_at(site, "both loops step through '%s'", loops.items[i].variable->name);
    loops.items[outer].fused_with_next = true;
    loops.items[inner].name = "";
    require_free_name(site, words[2]);
    loops.items[inner].name = words[2];
}

static LoopKind kind_of_sharing(DirectiveKind directive) {
    switch (directive) {
    case DIRECTIVE_BLOCKS: return LOOP_BLOCKS;
    case DIRECTIVE_WARPS: return LOOP_WARPS;
    case DIRECTIVE_THREADS: return LOOP_THREADS;
    default: return LOOP_PARALLEL;
    }
}

void apply_sharing(const Site *site) {
    Loops loops = site->stage->mapping->loops;
    LoopKind kind = kind_of_sharing(site->directive->kind);
    if (site->schedule->target.is_gpu == (kind == LOOP_PARALLEL))
        fail_at(site, kind == LOOP_PARALLEL ? "a GPU has blocks and threads instead"
                                            : "the entry's needs lack HBC_GPU_CUDA");
    Loop *loop = &loops.items[loop_around_tile(site, site->stage, site->directive->words[0])];
    require_serial(site, loop);
    for (int i = 0; i < loops.count; i++)
        if (loops.items[i].kind == kind ||
            (loops.items[i].kind >= LOOP_WARPS && kind >= LOOP_WARPS))
            fail_at(site, "'%s' is marked '%s' already; fuse the two instead", loops.items[i].name,
                    loop_kind_name(loops.items[i].kind));
    loop->kind = kind;
}

static int64_t unrolled_steps(Loops loops) {
    int64_t steps = 1;
    for (int i = 0; i < loops.count; i++)
        steps *= loops.items[i].kind == LOOP_UNROLLED ? loops.items[i].extent : 1;
    return steps;
}

void apply_unroll(const Site *site) {
    Loop *loop = find_loop(site, site->stage, site->directive->words[0]);
    require_unfused(site, loop->name);
    require_serial(site, loop);
    if (loop->extent == 0 || loop->extent > MOST_UNROLLED)
        fail_at(site, "only the inner loop of a split, of up to %d steps, can be unrolled",
                MOST_UNROLLED);
    loop->kind = LOOP_UNROLLED;
    const Mapping *mapping = site->stage->mapping;
    if (unrolled_steps(mapping->loops) * unrolled_steps(mapping->sums) > MOST_UNROLLED_IN_A_STAGE)
        fail_at(site, "a stage's unrolled loops have at most %d steps in all",
                MOST_UNROLLED_IN_A_STAGE);
}

/* A loop of one step may be left inside the one that is vectorized. Its step is the whole tile. */
static void widen_inner_loops(Mapping *mapping, const Loop *vectorized) {
    for (Loop *loop = mapping->loops.items; loop < mapping->loops.items + mapping->loops.count;
         loop++)
        if (loop->variable == vectorized->variable && loop->step < vectorized->step)
            loop->step = vectorized->step;
}

void apply_vectorize(const Site *site) {
    Mapping *mapping = site->stage->mapping;
    Loop *loop = find_loop(site, site->stage, site->directive->words[0]);
    if (loop->step !=
        (loop->variable->kind == VARIABLE_SUM ? 1 : axes_cover(mapping, loop->variable)))
        fail_at(site,
                "'%s' takes steps of %" PRId64
                "; only the innermost loop of a variable can be vectorized, and a sum's only once",
                loop->name, loop->step);
    Loop axis = coarsen(site, loop, site->directive->number);
    widen_inner_loops(mapping, loop);
    axis.kind = LOOP_VECTOR;
    if (axis.extent > 1)
        APPEND(site->arena, mapping->axes, axis);
}
