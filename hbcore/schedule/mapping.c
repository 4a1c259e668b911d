/* What the directives and the later passes ask of a stage's mapping, and how they refuse one. */
#include "language/parser.h"
#include "schedule/schedule.h"

const char *loop_kind_name(LoopKind kind) {
    static const char *const names[] = {"for",    "unrolled", "parallel",
                                        "blocks", "warps",    "threads"};
    return names[kind];
}

int64_t axes_cover(const Mapping *mapping, const Variable *variable) {
    int64_t covered = 1;
    for (int i = 0; i < mapping->axes.count; i++)
        if (mapping->axes.items[i].variable == variable)
            covered *= mapping->axes.items[i].extent;
    return covered;
}

/* All threads of a block take part, so their loops run to the end, as unrolled ones do. */
static bool always_runs_whole(Loops loops, int index) {
    int last = index;
    while (loops.items[last].fused_with_next)
        last++;
    LoopKind kind = loops.items[last].kind;
    return loops.items[index].extent > 0 &&
           (kind == LOOP_UNROLLED || kind == LOOP_WARPS || kind == LOOP_THREADS);
}

int64_t tile_alignment(const Mapping *mapping, const Variable *variable) {
    for (int i = 0; i < mapping->loops.count; i++) {
        const Loop *loop = &mapping->loops.items[i];
        if (loop->variable == variable && always_runs_whole(mapping->loops, i))
            return loop->step * loop->extent;
    }
    return axes_cover(mapping, variable);
}

int start_of_fusion(Loops loops, int index) {
    while (index > 0 && loops.items[index - 1].fused_with_next)
        index--;
    return index;
}

bool on_matrix_unit(const Mapping *mapping) {
    return mapping->place == PLACE_AMX_TILES || mapping->place == PLACE_FRAGMENTS;
}

static const char *stage_name(const Stage *stage) {
    return stage ? stage->buffer->name : "";
}

void fail_at(const Site *site, const char *format, ...) {
    Text reason = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(site->arena, &reason, format, arguments);
    va_end(arguments);
    Arena *arena = site->arena;
    const char *call =
        site->directive ? formatted(arena, "%s: ", directive_text(arena, site->directive)) : "";
    arena_raise(arena, HBC_ERROR_SCHEDULE, "schedule '%s', stage '%s': %s%s", site->schedule->name,
                site->stage || !site->directive ? stage_name(site->stage) : site->directive->stage,
                call, reason.bytes);
}

void check_new_name(const Site *site, const char *name) {
    if (!is_name(name))
        fail_at(site, "'%s' is not a name: use letters, digits and underscores", name);
}
