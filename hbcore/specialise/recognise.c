/* Describes a sum with known weights as a problem in numbers alone: what the weights are, how the
 * data slides, and what the stage's schedule leaves open. For
 *
 *   out(p, y, x) = sum(v < 3, r < 5: w(p, v, r) * in(2 * y + v, x - r))
 *
 * that is a table of 3 by 5 weights for each value of p, and strides of 2 and 1. The direction and
 * the dilation change no plan's cost, so only the code that is finally written needs them. */
#include "ir/known.h"
#include "products/products.h"
#include "specialise/sum.h"

#include <math.h>

enum { MOST_WEIGHTS = 1 << 16, MOST_RESULTS = 256 };

static Expr *before_exact_casts(Expr *e) {
    const int64_t exact_in_f32 = 1 << 24;
    while (e->op == OP_CAST && !type_is_float(e->operands[0]->type) &&
           e->operands[0]->type != HBC_I64 &&
           range_within(e->operands[0]->range, e->type == HBC_F32
                                                   ? (Range){-exact_in_f32, exact_in_f32}
                                                   : type_range(e->type)))
        e = e->operands[0];
    return e;
}

/* A size that a run brings is known too, if it must equal that of a bound input. 0 if it is not. */
static int64_t known_size(const Algorithm *algorithm, Expr *size) {
    for (int i = 0; size->op != OP_CONSTANT && i < algorithm->inputs.count; i++) {
        const Buffer *input = algorithm->inputs.items[i];
        for (int d = 0; input->values && d < input->rank; d++)
            if (input->dimensions[d].size == size)
                return input->values->dims[d].size;
    }
    return size->op == OP_CONSTANT ? size->value : 0;
}

/* How many values of a variable can give weights other than 0; 0 if that cannot be seen. */
static int64_t reach_of(Arena *arena, Expr *weight, const Variable *variable) {
    while (weight->op == OP_CAST)
        weight = weight->operands[0];
    if (weight->op != OP_LOAD)
        return 0;
    if (weight->buffer->stage)
        return reach_of(arena, inlined_load(arena, weight), variable);
    for (int d = 0; d < weight->count; d++)
        if (weight->operands[d] == expr_variable(arena, variable))
            return weight->buffer->values->dims[d].size;
    return 0;
}

static const char *find_result_indices(KnownSum *sum, Expr *weight) {
    Arena *arena = sum->site.arena;
    int64_t results = 1;
    for (int i = 0; i < weight->free.count; i++) {
        const Variable *variable = weight->free.items[i];
        if (variable->kind == VARIABLE_SUM)
            continue;
        int64_t count = reach_of(arena, weight, variable);
        if (count == 0)
            return formatted(arena, "'%s' must be a whole index of the weights", variable->name);
        if (set_has(sum->data->free, variable))
            return formatted(arena, "both its weights and its data depend on '%s'", variable->name);
        if ((results *= count) > MOST_RESULTS)
            return formatted(arena, "it has over %d sets of weights", MOST_RESULTS);
        APPEND(arena, sum->result_indices, (ResultIndex){variable, (int)count});
    }
    sum->problem.weights.results = (int)results;
    return NULL;
}

static bool read_weights(KnownSum *sum, Expr *weight) {
    Arena *arena = sum->site.arena;
    Weights *weights = &sum->problem.weights;
    *weights = weights_like(arena, weights);
    int64_t *variables = NEW_ARRAY(arena, int64_t, arena->variable_count);
    bool is_finite = true;
    for (int i = 0; i < weights->results * area_of(weights); i++) {
        int rest = i;
        for (int side = INNER; side >= OUTER; rest /= weights->sizes[side--])
            if (sum->variables[side])
                variables[sum->variables[side]->id] = rest % weights->sizes[side];
        for (int j = sum->result_indices.count - 1; j >= 0;
             rest /= sum->result_indices.items[j--].count)
            variables[sum->result_indices.items[j].variable->id] =
                rest % sum->result_indices.items[j].count;
        weights->values[i] = number_of(weight->type, known_value(weight, variables));
        is_finite &= isfinite(weights->values[i]) != 0;
    }
    return is_finite;
}

/* Each side takes a different variable of the stage: the last of those that move the data least. */
static void find_slide(KnownSum *sum, int side) {
    const Stage *stage = sum->site.stage;
    Slide *best = &sum->slides[side];
    for (int d = 0; sum->variables[side] && d < stage->buffer->rank; d++) {
        Slide slide =
            slide_of(sum->site.arena, sum->data, stage->variables[d], sum->variables[side]);
        if (slide_has_places(slide) && slide.position != sum->slides[!side].position &&
            (!best->period || slide.period * slide.shift <= best->period * best->shift))
            *best = slide;
    }
    sum->problem.strides[side] = (int)best->shift;
}

/* Whether the stage's tile can be widened along a variable, to cover all the results. */
static bool can_widen(const Mapping *mapping, const Variable *variable) {
    int loops = 0, axes = 0;
    for (int i = 0; i < mapping->loops.count; i++)
        loops += mapping->loops.items[i].variable == variable;
    for (int i = 0; i < mapping->axes.count; i++)
        axes += mapping->axes.items[i].variable == variable;
    return loops == 1 && axes <= 1;
}

static void offer_matrix_unit(const KnownSum *sum, Problem *problem) {
    static const double errors_by_terms[] = {0, 0x1p-7, 0x1p-14, 0x1p-21};
    const Mapping *mapping = sum->site.stage->mapping;
    int terms = mapping->precision.terms;
    problem->float_depth = (int)axes_cover(mapping, sum->variables[INNER]);
    problem->can_loop &= problem->float_depth > 1 && mapping->has_half_operands;
    problem->float_cost = terms * (terms + 1) / 2.0;
    problem->float_error = errors_by_terms[terms];
    problem->digit_bits = 8;
    problem->digit_depth = 2 * problem->float_depth;
    problem->digit_cost = 1;
}

static void offer_vectors(const KnownSum *sum, Problem *problem, int64_t rows) {
    Target target = sum->site.schedule->target;
    const Stage *stage = sum->site.stage;
    problem->can_unroll = true;
    for (int i = 0; i < sum->result_indices.count; i++)
        problem->can_unroll &= can_widen(stage->mapping, sum->result_indices.items[i].variable) &&
                               !runs_along_memory(stage, sum->result_indices.items[i].variable);
    problem->can_loop &= !stage->mapping->has_half_operands;
    problem->stage_cost = target.is_gpu ? 16 : 0.5; /* a trip through memory, or to the cache */
    problem->float_depth = 1;
    problem->float_cost = 1.5;
    bool has_vnni = target.features & HBC_CPU_AVX512_VNNI;
    problem->digit_depth = has_vnni ? 4 : 2;
    problem->digit_cost = has_vnni ? 1 : 2;
    if (target.features & HBC_CPU_AVX2 && rows % problem->digit_depth == 0 && rows < 8 &&
        sum->slides[INNER].period == 1 && !runs_along_memory(stage, sum->slides[INNER].position))
        problem->digit_bits = has_vnni ? 8 : 16;
}

static void describe_target(KnownSum *sum) {
    Problem *problem = &sum->problem;
    const Mapping *mapping = sum->site.stage->mapping;
    Slide slide = sum->slides[INNER];
    int64_t rows = slide.period ? axes_cover(mapping, slide.position) : 1;
    problem->can_loop = problem->strides[INNER] && sum->whole->type == HBC_F32;
    if (on_matrix_unit(mapping))
        offer_matrix_unit(sum, problem);
    else
        offer_vectors(sum, problem, rows);
    if (sum->data->type != HBC_U8)
        problem->digit_bits = 0;
    if (slide.period && (on_matrix_unit(mapping) ||
                         (problem->has_integers && rows < 8 && !sum->site.schedule->target.is_gpu)))
        problem->band_margin = (int)((rows - 1) / slide.period * slide.shift);
}

static void describe_data(KnownSum *sum, Expr *factor) {
    Problem *problem = &sum->problem;
    sum->data = before_exact_casts(factor);
    problem->has_integers = !type_is_float(sum->data->type);
    problem->is_narrow = hbc_type_size(sum->data->type) == 1;
    problem->low = problem->has_integers ? (double)sum->data->range.low : -1;
    problem->high = problem->has_integers ? (double)sum->data->range.high : 1;
}

static const char *find_sizes(KnownSum *sum) {
    const Site *site = &sum->site;
    double count = sum->problem.weights.results;
    for (int side = 0; side < SIDES; side++) {
        const Variable *variable = sum->variables[side];
        int64_t size = variable ? known_size(site->algorithm, variable->extent) : 1;
        if (size == 0 || (count *= (double)size) > MOST_WEIGHTS)
            return formatted(site->arena, "its extents are not known, or make over %d weights",
                             MOST_WEIGHTS);
        if (variable && level_in_sum(site->algorithm, site->stage, variable).owner)
            return "the schedule computes a stage within it";
        sum->problem.weights.sizes[side] = (int)size;
        sum->problem.names[side] = variable ? variable->name : "";
    }
    return NULL;
}

/* Finds the term's known weights and its data, and returns whether it has both. A term of just
 * those two is taken as it is written. Any other is taken apart, and constants join the weights. */
static bool find_operands(Arena *arena, Expr *term, Expr **weights, Expr **data) {
    for (int known = 1; term->op == OP_MUL && known >= 0; known--)
        if (is_known(arena, term->operands[known])) {
            *weights = term->operands[known];
            *data = term->operands[!known];
            return true;
        }
    Contraction parts = {arena, term->type};
    contraction_add_term(&parts, term);
    for (Factor *factor = parts.factors.items; factor < parts.factors.items + parts.factors.count;
         factor++)
        factor->side =
            factor->value->op == OP_CONSTANT || is_known(arena, factor->value) ? LEFT : RIGHT;
    *weights = side_of(&parts, LEFT, NULL);
    *data = side_of(&parts, RIGHT, NULL);
    return *weights && *data && is_known(arena, *weights);
}

const char *recognise(const Site *site, Expr *e, KnownSum *sum) {
    Arena *arena = site->arena;
    bool is_double = e->operands[0]->op == OP_SUM;
    Expr *inner = is_double ? e->operands[0] : e, *term = inner->operands[0];
    *sum =
        (KnownSum){*site, e, {is_double ? e->variable : NULL, inner->variable}, .problem = {arena}};
    sum->problem.tolerance = site->schedule->request->source.tolerance;
    Expr *weights, *data;
    if (!find_operands(arena, term, &weights, &data))
        return "";
    if (site->stage->scan || expr_find(arena, term, OP_SUM).count > 0)
        return "it is in a scan, or its term holds another sum";
    if (e->type == HBC_F64)
        return "it is summed in f64, and plans are made for f32 and integers";
    if (site->stage->mapping->calls_blas)
        return "the schedule hands it to CBLAS";
    describe_data(sum, data);
    const char *obstacle = find_result_indices(sum, weights);
    if (obstacle || (obstacle = find_sizes(sum)))
        return obstacle;
    if (!read_weights(sum, weights))
        return "some weight is not finite";
    find_slide(sum, INNER);
    find_slide(sum, OUTER);
    /* A product hides a slide across, if each of those taps has a plane of the data to itself. */
    sum->problem.can_factor = (sum->slides[OUTER].period && sum->slides[INNER].period) ||
                              (site->stage->product && site->stage->product->is_convolution);
    describe_target(sum);
    return NULL;
}

Expr *float_constant(Arena *arena, double number) {
    return expr_constant(arena, HBC_F32, float_bits((float)number));
}

Expr *result_number(const KnownSum *sum) {
    Arena *arena = sum->site.arena;
    Expr *number = index_constant(arena, 0);
    for (const ResultIndex *index = sum->result_indices.items;
         index < sum->result_indices.items + sum->result_indices.count; index++)
        number = index_combine(
            arena, index_mod(arena, expr_variable(arena, index->variable), index->count),
            index->count, number);
    return number;
}

Stage *add_helper(const KnownSum *sum, const char *kind, int rank, const Variable *const *variables,
                  Expr *body) {
    const Site *site = &sum->site;
    const char *name = formatted(site->arena, "%s__%s%d", site->stage->buffer->name, kind,
                                 site->algorithm->stages.count);
    Stage *helper = stage_new(site->arena, name, rank, variables, body);
    insert_before(site, helper);
    return helper;
}

const Variable *add_variable(const KnownSum *sum, int side, int count, int depth) {
    Arena *arena = sum->site.arena;
    Mapping *mapping = sum->site.stage->mapping;
    const char *name = formatted(arena, "%s__%d", sum->problem.names[side], mapping->sums.count);
    const Variable *variable =
        variable_counting(arena, VARIABLE_SUM, name, index_constant(arena, count));
    APPEND(arena, mapping->sums, (Loop){name, variable, depth});
    if (depth > 1)
        APPEND(arena, mapping->axes, (Loop){name, variable, 1, depth, LOOP_VECTOR});
    return variable;
}
