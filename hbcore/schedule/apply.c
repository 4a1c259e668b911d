/* Applies the directives that a plugin recorded, and then checks each stage against the target. */
#include "schedule/schedule.h"

/* Directives apply phase by phase, so a plugin may give them in any order that reads well. */
typedef enum { PHASE_STAGES, PHASE_LOOPS, PHASE_PLACEMENT, PHASE_CHECKS } Phase;

static const struct {
    DirectiveKind kind;
    Phase phase;
    void (*apply)(const Site *);
} actions[] = {
    {DIRECTIVE_COPY, PHASE_STAGES, apply_copy},
    {DIRECTIVE_WORK, PHASE_STAGES, apply_work},
    {DIRECTIVE_SPLIT, PHASE_LOOPS, apply_split},
    {DIRECTIVE_REORDER, PHASE_LOOPS, apply_reorder},
    {DIRECTIVE_FUSE, PHASE_LOOPS, apply_fuse},
    {DIRECTIVE_PARALLEL, PHASE_LOOPS, apply_sharing},
    {DIRECTIVE_BLOCKS, PHASE_LOOPS, apply_sharing},
    {DIRECTIVE_WARPS, PHASE_LOOPS, apply_sharing},
    {DIRECTIVE_THREADS, PHASE_LOOPS, apply_sharing},
    {DIRECTIVE_STORE_IN, PHASE_LOOPS, apply_store_in},
    {DIRECTIVE_PRELOAD, PHASE_CHECKS, apply_preload},
    {DIRECTIVE_BLAS, PHASE_CHECKS, apply_blas},
    {DIRECTIVE_PRECISION, PHASE_LOOPS, apply_precision},
    {DIRECTIVE_UNROLL, PHASE_LOOPS, apply_unroll},
    {DIRECTIVE_VECTORIZE, PHASE_LOOPS, apply_vectorize},
    {DIRECTIVE_PLAINLY, PHASE_LOOPS, apply_plainly},
    {DIRECTIVE_PACK, PHASE_LOOPS, apply_pack},
    {DIRECTIVE_INLINE, PHASE_LOOPS, apply_inline},
    {DIRECTIVE_COMPUTE_AT, PHASE_PLACEMENT, apply_compute_at},
    {DIRECTIVE_STORE_AT, PHASE_PLACEMENT, apply_store_at},
    {DIRECTIVE_PREFETCH, PHASE_PLACEMENT, apply_prefetch},
    {DIRECTIVE_COMPUTE_AT, PHASE_CHECKS, check_placement},
    {DIRECTIVE_STORE_AT, PHASE_CHECKS, check_placement},
};

static Stage *stage_of(const Site *site) {
    const Buffer *buffer = algorithm_buffer(site->algorithm, site->directive->stage);
    if (buffer && (buffer->stage || site->directive->kind == DIRECTIVE_COPY))
        return buffer->stage;
    if (buffer)
        fail_at(site, "that is an input; hbc_stage_copy makes a stage of it");
    Text names = {0};
    for (int i = 0; i < site->algorithm->stages.count; i++)
        text_join(site->arena, &names, ", ", site->algorithm->stages.items[i]->buffer->name);
    fail_at(site, "there is no such stage to compute (pipeline '%s' has %s)", site->algorithm->name,
            text_string(&names));
}

/* Its readers take over an inlined stage's sums. Any other directive would be lost in silence. */
static void check_not_inlined(const Site *site) {
    const Directive *directive = site->directive;
    DirectiveKind kind = directive->kind;
    if (!site->stage->mapping->inlined || kind == DIRECTIVE_INLINE || kind == DIRECTIVE_PRECISION)
        return;
    bool names_a_loop =
        kind == DIRECTIVE_SPLIT || kind == DIRECTIVE_VECTORIZE || kind == DIRECTIVE_UNROLL;
    const Mapping *mapping = site->stage->mapping;
    bool shapes_only_sums = mapping->loops.count == site->stage->buffer->rank;
    for (int i = 0; i < mapping->axes.count; i++)
        shapes_only_sums &= mapping->axes.items[i].variable->kind == VARIABLE_SUM;
    if (!names_a_loop || !shapes_only_sums)
        fail_at(site, "the stage is inlined, so it has no memory, and no loops but its sums");
}

static void run_phase(const hbc_schedule *schedule, Algorithm *algorithm, Phase phase,
                      void (*instead)(const Site *)) {
    for (int i = 0; i < schedule->directives.count; i++) {
        Site site = {schedule->arena, schedule, algorithm, &schedule->directives.items[i], NULL};
        for (size_t j = 0; j < HBC_COUNT(actions); j++)
            if (actions[j].kind == site.directive->kind && actions[j].phase == phase) {
                site.stage = stage_of(&site);
                (instead ? instead : actions[j].apply)(&site);
            }
    }
}

void schedule_apply(const hbc_schedule *schedule, Algorithm *algorithm) {
    run_phase(schedule, algorithm, PHASE_STAGES, NULL);
    for (int i = 0; i < algorithm->stages.count; i++)
        mapping_start(schedule->arena, algorithm->stages.items[i]);
    run_phase(schedule, algorithm, PHASE_LOOPS, NULL);
    run_phase(schedule, algorithm, PHASE_LOOPS, check_not_inlined);
    run_phase(schedule, algorithm, PHASE_PLACEMENT, check_not_inlined);
    inline_stages(schedule->arena, algorithm);
    run_phase(schedule, algorithm, PHASE_PLACEMENT, NULL);
    run_phase(schedule, algorithm, PHASE_CHECKS, NULL);
    for (int i = 0; i < algorithm->stages.count; i++)
        check_on_target(
            &(Site){schedule->arena, schedule, algorithm, NULL, algorithm->stages.items[i]});
}
