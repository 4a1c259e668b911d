/* The pass that gives each sum with known weights the cheapest plan within the tolerance. */
#include "specialise/sum.h"

#include <math.h>

/* Whether no reader of the stage can ask for a value of the result index beyond its weights. */
static bool stays_within(const KnownSum *sum, ResultIndex index) {
    const Site *site = &sum->site;
    const Buffer *buffer = site->stage->buffer;
    int d = 0;
    while (site->stage->variables[d] != index.variable)
        d++;
    bool stays = !buffer->external || buffer->dimensions[d].size->range.high <= index.count;
    for (int i = 0; i < site->algorithm->stages.count; i++) {
        Exprs loads = expr_find(site->arena, site->algorithm->stages.items[i]->body, OP_LOAD);
        for (int j = 0; j < loads.count; j++)
            if (loads.items[j]->buffer == buffer)
                stays &=
                    range_within(loads.items[j]->operands[d]->range, (Range){0, index.count - 1});
    }
    return stays;
}

/* Beyond their table the weights are 0, which leaves any constant that `value` adds to the sum. */
static Expr *zero_beyond_table(const KnownSum *sum, Expr *value, Expr *constant) {
    Arena *arena = sum->site.arena;
    for (int i = 0; i < sum->result_indices.count; i++) {
        ResultIndex index = sum->result_indices.items[i];
        Expr *lap = index_div(arena, expr_variable(arena, index.variable), index.count);
        if (!stays_within(sum, index))
            value = expr_select(arena, expr_binary(arena, OP_EQ, lap, index_constant(arena, 0)),
                                value, constant ? constant : expr_constant(arena, value->type, 0));
    }
    return value;
}

static void describe_weights(const KnownSum *sum, Text *text) {
    const Weights *weights = &sum->problem.weights;
    int count = weights->results * area_of(weights);
    Table sizes = {0};
    for (int i = 0; i < count; i++)
        if (weights->values[i] != 0)
            table_cell(sum->site.arena, &sizes, &(double){fabs(weights->values[i])},
                       sizeof(double));
    text_add(sum->site.arena, text,
             "  %d result%s of %d terms; %d weights are not zero, of %zu distinct sizes\n",
             weights->results, weights->results == 1 ? "" : "s", area_of(weights),
             nonzero_count(weights->values, count), sizes.count);
}

/* The cost of loops in floats over every weight, zeros included. */
static double cost_as_written(const Problem *problem) {
    const Weights *weights = &problem->weights;
    double steps =
        ceil((double)(weights->sizes[INNER] + problem->band_margin) / problem->float_depth);
    return weights->results * weights->sizes[OUTER] * steps * problem->float_cost;
}

static void add_figures(hbc_figures *figures, const Problem *problem, const Plan *plan) {
    figures->cost += plan->work.cost;
    figures->cost_as_written += cost_as_written(problem);
    figures->unrolled_terms += plan->network ? plan->work.additions + 1 : 0;
    figures->error_bound = fmax(figures->error_bound, bound_of(plan));
    figures->multiplies += plan->work.multiplies;
    figures->additions += plan->work.additions;
}

/* NULL if the sum is best left as it is. */
static Expr *planned(Program *program, const KnownSum *sum) {
    Plans plans = plans_for(&sum->problem);
    const Plan *plan = best_plan(&sum->problem, plans, sum->whole->type != HBC_F32);
    describe_weights(sum, &program->plans);
    describe_plans(&sum->problem, plans, plan, &program->plans);
    if (!plan)
        return NULL;
    add_figures(&program->figures, &sum->problem, plan);
    sum->site.stage->mapping->inexact = true;
    return zero_beyond_table(sum, plan->network ? network_code(sum, plan) : looped_code(sum, plan),
                             NULL);
}

/* The sum with the constant that rounds it, if there is one; else the sum alone. */
static Expr *with_its_constant(Arena *arena, Expr *body, Expr *sum, Expr **constant) {
    Exprs additions = expr_find(arena, body, OP_ADD);
    for (int i = 0; i < 2 * additions.count; i++) {
        Expr *const *operands = additions.items[i / 2]->operands;
        if (operands[i % 2] == sum && operands[!(i % 2)]->op == OP_CONSTANT) {
            *constant = operands[!(i % 2)];
            return additions.items[i / 2];
        }
    }
    return sum;
}

static void write_in_butterflies(Program *program, const KnownSum *sum) {
    Arena *arena = program->arena;
    Stage *stage = sum->site.stage;
    Expr *constant = NULL, *old = with_its_constant(arena, stage->body, sum->whole, &constant);
    describe_weights(sum, &program->plans);
    text_add(arena, &program->plans, "  plan: butterflies of even and odd terms, in pairs\n");
    stage->body = expr_replace(arena, stage->body, old,
                               zero_beyond_table(sum, butterfly_code(sum, constant), constant));
}

static void specialise_sum(Program *program, Stage *stage, Expr *e) {
    Arena *arena = program->arena;
    KnownSum sum;
    const char *obstacle =
        recognise(&(Site){arena, program->schedule, program->algorithm, NULL, stage}, e, &sum);
    if (obstacle && !*obstacle)
        return;
    text_add(arena, &program->plans, "\nstage %s: the sum over %s has known weights\n",
             stage->buffer->name, e->variable->name);
    if (!obstacle && suits_butterflies(&sum)) {
        write_in_butterflies(program, &sum);
        return;
    }
    Expr *replacement = obstacle ? NULL : planned(program, &sum);
    if (!replacement)
        text_add(arena, &program->plans, "  plan: as written, since %s\n",
                 obstacle ? obstacle : "no other suits it");
    else
        stage->body = expr_replace(arena, stage->body, e, replacement);
}

static bool is_within_sum(Expr *e) {
    return set_has_kind(e->free, VARIABLE_SUM);
}

static void specialise_stage(Program *program, Stage *stage) {
    Exprs sums = expr_find(program->arena, stage->body, OP_SUM);
    for (int i = 0; i < sums.count; i++)
        if (!is_within_sum(sums.items[i]))
            specialise_sum(program, stage, sums.items[i]);
    stage->body = with_precision(program->arena, stage->body, stage->mapping->precision);
}

void specialise(Program *program) {
    Algorithm *algorithm = program->algorithm;
    if (program->schedule->request->source.binding_count == 0)
        return;
    /* Backwards, since a new stage goes before its reader. */
    for (int i = algorithm->stages.count - 1; i >= 0; i--)
        specialise_stage(program, algorithm->stages.items[i]);
    inline_stages(program->arena,
                  algorithm); /* drops the copies of tables that are no longer read */
}
