/* The schedule for a pipeline that a plugin knows nothing about. */
#include "ir/bounds.h"
#include "schedule/schedule.h"

#include <string.h>

enum { BLOCK_THREADS = 128 };

static void give(const Site *site, void (*apply)(const Site *), Directive directive) {
    Site given = *site;
    directive.stage = site->stage->buffer->name;
    for (size_t i = 0; i < HBC_COUNT(directive.words); i++)
        directive.words[i] = directive.words[i] ? directive.words[i] : "";
    given.directive = &directive;
    apply(&given);
}

static void vectorize(const Site *site, int dimension, int lanes) {
    const char *name = site->stage->variables[dimension]->name;
    give(site, apply_vectorize, (Directive){DIRECTIVE_VECTORIZE, .words = {name}, .number = lanes});
}

/* Few enough to be channels, say, which go into the tile whole. */
static bool is_short(Interval side) {
    return expr_is(side.first, 0) && side.last->op == OP_CONSTANT && side.last->value < 4;
}

/* Whether the stage does different things for each of a few values of its first variable. In a
 * tile that has them all, each register computes only its own. */
static bool has_cases(const Site *site, Interval side) {
    if (site->stage->scan || side.first->range.low != 0 || side.last->range.high >= MOST_CASES)
        return false;
    return chooses_by(site->arena, site->stage->body, site->stage->variables[0]);
}

/* A block has 128 steps of the last of these variables, and one of each other. */
static void spread_over_gpu(const Site *site, Names variables) {
    const char *name = variables.items[variables.count - 1], *blocks = variables.items[0];
    const char *threads = formatted(site->arena, "%s__threads", name);
    give(site, apply_split,
         (Directive){DIRECTIVE_SPLIT, .words = {name, name, threads}, .number = BLOCK_THREADS});
    for (int d = 1; d < variables.count; d++)
        give(site, apply_fuse,
             (Directive){DIRECTIVE_FUSE, .words = {blocks, variables.items[d], blocks}});
    give(site, apply_sharing, (Directive){DIRECTIVE_BLOCKS, .words = {blocks}});
    give(site, apply_sharing, (Directive){DIRECTIVE_THREADS, .words = {threads}});
}

/* The variables from `first` to `last` whose values can be computed in any order. Their loops go
 * first. */
static Names independent_variables(const Site *site, int first, int last) {
    const Stage *stage = site->stage;
    Names independent = {0};
    Text order = {0};
    for (int d = first; d <= last; d++)
        if (!runs_in_order(stage, stage->variables[d])) {
            APPEND(site->arena, independent, stage->variables[d]->name);
            text_join(site->arena, &order, ",", stage->variables[d]->name);
        }
    if (stage->scan) {
        text_join(site->arena, &order, ",", stage->variables[stage->scan->dimension]->name);
        give(site, apply_reorder, (Directive){DIRECTIVE_REORDER, .words = {order.bytes}});
    }
    return independent;
}

static void share_out(const Site *site, int first, int last) {
    Names variables = independent_variables(site, first, last);
    if (site->schedule->target.is_gpu && variables.count == 0)
        fail_at(site, "on a GPU, a scan needs a variable whose values are independent");
    if (site->schedule->target.is_gpu)
        spread_over_gpu(site, variables);
    else if (variables.count > 0)
        give(site, apply_sharing, (Directive){DIRECTIVE_PARALLEL, .words = {variables.items[0]}});
}

static void schedule_plainly(const Site *site, const Box *needed) {
    const Stage *stage = site->stage;
    const Buffer *buffer = stage->buffer;
    Target target = site->schedule->target;
    if (stage->mapping->loops.count != buffer->rank || stage->mapping->axes.count > 0)
        fail_at(site, "the stage has been split or vectorized already");
    int d = buffer->rank - 1;
    for (; !stage->scan && d > 0 && d > buffer->rank - 3 && is_short(needed->sides[d]); d--)
        vectorize(site, d, (int)needed->sides[d].last->value + 1);
    int size = hbc_type_size(buffer->type), bytes = target.is_gpu ? 4 : target.vector_bytes;
    if (!runs_in_order(stage, stage->variables[d]))
        vectorize(site, d, bytes > size ? bytes / size : 1);
    bool takes_cases = !target.is_gpu && d > 0 && has_cases(site, needed->sides[0]);
    if (takes_cases)
        vectorize(site, 0, (int)needed->sides[0].last->range.high + 1);
    share_out(site, takes_cases ? 1 : 0, d);
}

void schedule_table(const Site *site) {
    int last = site->stage->buffer->rank - 1;
    mapping_start(site->arena, site->stage);
    vectorize(site, last - 1, 4);
    vectorize(site, last, 4);
    if (site->schedule->target.is_gpu)
        share_out(site, 0, last);
}

static bool is_scheduled_product(const Site *site) {
    const Stage *stage = site->stage;
    for (const Directive *earlier = site->schedule->directives.items; earlier < site->directive;
         earlier++)
        if ((stage->product || stage->is_operand) && !strcmp(earlier->stage, stage->buffer->name))
            return true;
    return false;
}

void apply_plainly(const Site *site) {
    Demand demand = demand_of_output(site->arena, site->algorithm);
    for (int i = 0; i < site->algorithm->stages.count; i++) {
        Site each = *site;
        each.stage = site->algorithm->stages.items[i];
        const Box *needed = demand_on(site->arena, &demand, each.stage->buffer);
        if (needed && !each.stage->mapping->inlined && !is_scheduled_product(&each))
            schedule_plainly(&each, needed);
    }
}
