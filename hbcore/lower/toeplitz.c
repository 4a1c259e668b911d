/* The rule that makes a matrix product of a convolution.
 *
 * Take sum(r < 3: taps(r) * data(i + r)) in a tile of 4 along i. Let p be the place of i in the
 * tile, and j = p + r. The data then depends on j alone, and the taps become a new stage that holds
 * taps(j - p). That is a Toeplitz matrix, with zeros beside its band:
 *
 *   out(0)     t0 t1 t2 0  0  0      data(0)
 *   out(1)  =  0  t0 t1 t2 0  0   *    ...
 *   out(2)     0  0  t0 t1 t2 0
 *   out(3)     0  0  0  t0 t1 t2     data(5)
 *
 * A stride moves each row further along, and reversed taps move it the other way. The rows of a
 * polyphase filter take turns among its phases. Dilated data, like interleaved channels, needs an
 * axis whose step is the dilation, so that all its rows read the same samples. */
#include "lower/program.h"
#include "products/contraction.h"

enum { NARROWEST_BLOCK = 8, LONGEST_PERIOD = 16 };

typedef struct {
    Expr *taps, *data;
} Operands;

/* Adding `period` to i while taking `shift` from r leaves the data as it is. The taps repeat with
 * that period. Within a period, each step along the axis must be worth a whole number of taps too.
 */
typedef struct {
    Site site;
    const Variable *r, *i;
    int64_t stride, span; /* of the axis, in values of i */
    LIST(Operands) terms; /* of the sums over r; lowering the precision makes several of one */
    Slide slide;
    int64_t period, shift;
    int64_t phase_shifts[LONGEST_PERIOD]; /* by steps into the period */
    Range shifts;                         /* over the whole axis */
    const Variable *j;
    Table matrices; /* by the taps that each holds */
} Convolution;

static Expr *value_at(const Convolution *found, Expr *e, Expr *i, Expr *r) {
    return expr_substitute(found->site.arena, e, 2, (const Variable *[]){found->i, found->r},
                           (Expr *[]){i, r});
}

static bool repeats_after(const Convolution *found, Expr *e, int64_t period) {
    Arena *arena = found->site.arena;
    return e == value_at(found, e, index_offset(arena, expr_variable(arena, found->i), period),
                         expr_variable(arena, found->r));
}

static bool picks_matrix(const Convolution *found, const Variable *variable) {
    return variable->kind != VARIABLE_ARGUMENT && variable != found->i && variable != found->r;
}

/* The matrix is computed before all loops. It has two variables, and any others of the taps. */
static bool can_be_matrix(const Convolution *found, Expr *taps) {
    Arena *arena = found->site.arena;
    Exprs loads = expr_find(arena, taps, OP_LOAD);
    int rank = 2;
    for (int i = 0; i < taps->free.count; i++)
        rank += picks_matrix(found, taps->free.items[i]);
    for (int i = 0; i < loads.count; i++)
        if (loads.items[i]->buffer->stage && loads.items[i]->buffer->stage->mapping->compute.owner)
            return false;
    return rank <= HBC_MAX_RANK && expr_find(arena, taps, OP_SUM).count == 0;
}

/* A bank of filters is a matrix as it stands. */
static bool is_bank(const Convolution *found, Expr *taps, Expr *data) {
    Loops axes = found->site.stage->mapping->axes;
    for (const Loop *axis = axes.items; axis < axes.items + axes.count; axis++)
        if (axis->extent % NARROWEST_BLOCK == 0 && set_has(taps->free, axis->variable) &&
            !set_has(data->free, axis->variable))
            return true;
    return false;
}

/* Off a matrix unit, the zeros beside the band pay for themselves where they let rows share the
 * conversion of integers. Those are also sure to be finite. */
static bool is_converted(Arena *arena, Expr *data) {
    Exprs loads = expr_find(arena, data, OP_LOAD), quotients = expr_find(arena, data, OP_DIV);
    bool from_integers = data->type == HBC_F32;
    for (int i = 0; i < loads.count; i++)
        from_integers &= !type_is_float(loads.items[i]->type);
    for (int i = 0; i < quotients.count; i++)
        from_integers &= !type_is_float(quotients.items[i]->type);
    return from_integers;
}

/* The zeros also pay where they let a dot product take its rows in fixed groups. */
static bool is_worth_zeros(const Convolution *found, Expr *data) {
    const Mapping *mapping = found->site.stage->mapping;
    if (on_matrix_unit(mapping))
        return true;
    return axes_cover(mapping, found->r) > 1
               ? !type_is_float(data->type) || mapping->has_half_operands
               : is_converted(found->site.arena, data);
}

/* The taps are the operand that is the same in every tile, or else the one that does not slide. */
static Operands operands_of(const Convolution *found, Expr *term) {
    Expr *a = term->operands[0], *b = term->operands[1];
    bool is_swapped = !repeats_after(found, a, found->span) &&
                      (repeats_after(found, b, found->span) ||
                       !slide_of(found->site.arena, b, found->i, found->r).period);
    return is_swapped ? (Operands){b, a} : (Operands){a, b};
}

/* Fails unless each sum over r is of a product whose data slides, and would gain by a band. */
static bool find_terms(Convolution *found) {
    Arena *arena = found->site.arena;
    Exprs sums = expr_find(arena, found->site.stage->body, OP_SUM);
    found->terms.count = 0;
    for (int k = 0; k < sums.count; k++) {
        if (sums.items[k]->variable != found->r)
            continue;
        if (sums.items[k]->operands[0]->op != OP_MUL)
            return false;
        Operands term = operands_of(found, sums.items[k]->operands[0]);
        found->slide = slide_of(arena, term.data, found->i, found->r);
        if (!found->slide.period || !is_worth_zeros(found, term.data) ||
            is_bank(found, term.taps, term.data))
            return false;
        APPEND(arena, found->terms, term);
    }
    return found->terms.count > 0;
}

/* i, moved back along the axis to a multiple of `span`. */
static Expr *start_of(const Convolution *found, int64_t span) {
    Arena *arena = found->site.arena;
    Expr *i = expr_variable(arena, found->i);
    return index_combine(arena, index_mod(arena, i, found->stride), span,
                         index_div(arena, i, span));
}

static bool is_shift_of_phase(const Convolution *found, int64_t phase, int64_t shift) {
    Arena *arena = found->site.arena;
    Expr *i = start_of(found, found->period), *r = expr_variable(arena, found->r);
    for (int k = 0; k < found->terms.count; k++) {
        Expr *data = found->terms.items[k].data;
        if (value_at(found, data, index_offset(arena, i, phase * found->stride), r) !=
            value_at(found, data, i, index_offset(arena, r, shift)))
            return false;
    }
    return true;
}

/* Fails if the phases read different data, as interleaved channels do. */
static bool find_phase_shifts(Convolution *found) {
    int64_t shift = 0;
    for (int64_t phase = 0; phase < found->period / found->stride; phase++) {
        for (; !is_shift_of_phase(found, phase, shift); shift += found->slide.direction)
            if (shift == found->shift)
                return false;
        found->phase_shifts[phase] = shift;
    }
    int64_t last = found->shift * (found->span / found->period - 1) + shift;
    found->shifts = last < 0 ? (Range){last, 0} : (Range){0, last};
    return true;
}

static bool can_be_block(const Stage *stage, const Loop *axis) {
    if (on_matrix_unit(stage->mapping))
        return axis->extent % NARROWEST_BLOCK == 0;
    return axis->extent < NARROWEST_BLOCK && !runs_along_memory(stage, axis->variable);
}

static bool has_period_of(Convolution *found, int64_t moves) {
    found->period = moves * found->slide.period;
    found->shift = moves * found->slide.direction * found->slide.shift;
    bool has = found->period % found->stride == 0 && found->span % found->period == 0;
    for (int k = 0; has && k < found->terms.count; k++)
        has = slides_by(found->site.arena, found->terms.items[k].data, found->slide, moves) &&
              repeats_after(found, found->terms.items[k].taps, found->period);
    return has && find_phase_shifts(found);
}

/* Finds the band's period. Returns why there can be no band, or else NULL. */
static const char *find_band(Convolution *found) {
    Arena *arena = found->site.arena;
    Slide slide = found->slide;
    for (int k = 0; k < found->terms.count; k++)
        if (!can_be_matrix(found, found->terms.items[k].taps))
            return "its taps hold a sum, have too many variables, or are computed in a loop";
    for (int64_t moves = 1;
         moves * slide.period <= LONGEST_PERIOD && moves * slide.shift <= LONGEST_BAND_STRIDE;
         moves++)
        if (has_period_of(found, moves))
            return NULL;
    if (slide.shift > LONGEST_BAND_STRIDE || slide.period > LONGEST_PERIOD)
        return formatted(arena, "a band's stride is at most %d, and its dilation at most %d",
                         LONGEST_BAND_STRIDE, LONGEST_PERIOD);
    if (slide.dilation > 1 && found->stride % slide.period != 0)
        return formatted(arena, "that variable must first be vectorized by %d", (int)slide.period);
    return "its terms do not all repeat with a short period that divides the tile's side";
}

/* If there is no band, the mapping keeps the reason for any later error. */
static bool has_band_along(Convolution *found, const Loop *axis) {
    Arena *arena = found->site.arena;
    found->i = axis->variable;
    found->stride = axis->step;
    found->span = axis->step * axis->extent;
    if (axis->variable->kind != VARIABLE_PURE || !can_be_block(found->site.stage, axis) ||
        !find_terms(found))
        return false;
    const char *obstacle = find_band(found);
    found->site.stage->mapping->why_no_band =
        obstacle ? formatted(arena, "%s, but %s", slide_text(arena, found->slide), obstacle) : NULL;
    return !obstacle;
}

/* Without phases, the matrix needs only one row for each period. */
static bool has_phases(const Convolution *found, Expr *taps) {
    return set_has(taps->free, found->i) ||
           found->phase_shifts[found->period / found->stride - 1] != 0;
}

/* How many taps the data has moved by, at a place along the axis. */
static Expr *shift_at(const Convolution *found, Expr *p) {
    Arena *arena = found->site.arena;
    Expr *shift = index_scale(arena, index_div(arena, p, found->period), found->shift);
    for (int64_t phase = 1; phase < found->period / found->stride; phase++) {
        Expr *is_reached = index_div(arena,
                                     index_offset(arena, index_mod(arena, p, found->period),
                                                  found->period - phase * found->stride),
                                     found->period);
        shift = index_combine(
            arena, shift, found->phase_shifts[phase] - found->phase_shifts[phase - 1], is_reached);
    }
    return shift;
}

static Expr *band_of(const Convolution *found, Expr *taps, Expr *p, Expr *j) {
    Arena *arena = found->site.arena;
    Expr *place = has_phases(found, taps) ? p : index_scale(arena, p, found->period);
    Expr *r = index_sub(arena, index_offset(arena, j, found->shifts.low), shift_at(found, place));
    Expr *zero = index_constant(arena, 0);
    Expr *last = index_offset(arena, found->r->extent, -1);
    Expr *nearest = expr_binary(arena, OP_MIN, expr_binary(arena, OP_MAX, r, zero), last);
    return expr_select(arena, expr_binary(arena, OP_EQ, r, nearest),
                       value_at(found, taps, place, nearest), expr_constant(arena, taps->type, 0));
}

/* AMX wants the matrix that gives the columns of the result to lie along them. */
static bool gives_columns(const Convolution *found) {
    const Stage *stage = found->site.stage;
    return stage->mapping->place == PLACE_AMX_TILES && runs_along_memory(stage, found->i);
}

/* Adds the stage, and returns the load that takes the place of the taps. */
static Expr *add_matrix(const Convolution *found, Expr *taps) {
    Arena *arena = found->site.arena;
    const Variable *variables[HBC_MAX_RANK], *others[HBC_MAX_RANK];
    Expr *at[HBC_MAX_RANK], *own[HBC_MAX_RANK];
    int count = 0;
    for (int k = 0; k < taps->free.count; k++)
        if (picks_matrix(found, taps->free.items[k]))
            others[count++] = taps->free.items[k];
    int p = count + gives_columns(found), j = count + !gives_columns(found);
    for (int d = 0; d < count + 2; d++) {
        variables[d] = variable_new(arena, VARIABLE_PURE, formatted(arena, "t%d", d), COORDINATES);
        own[d] = expr_variable(arena, variables[d]);
        at[d] = expr_variable(arena, d < count ? others[d] : found->j);
    }
    at[p] = index_mod(arena, expr_variable(arena, found->i), found->span);
    at[p] = has_phases(found, taps) ? at[p] : index_div(arena, at[p], found->period);

    Site added = found->site;
    const char *name = formatted(arena, "%s__toeplitz%d", added.stage->buffer->name,
                                 added.algorithm->stages.count);
    added.stage =
        stage_new(arena, name, count + 2, variables,
                  expr_substitute(arena, band_of(found, taps, own[p], own[j]), count, others, own));
    insert_before(&found->site, added.stage);
    schedule_table(&added);
    return expr_load(arena, added.stage->buffer, at);
}

/* Conversions stay with the product, where the selector looks for them. */
static Expr *as_matrix(Convolution *found, Expr *taps) {
    Arena *arena = found->site.arena;
    if (taps->op == OP_CAST && taps->operands[0]->type != HBC_I64)
        return expr_cast(arena, taps->type, as_matrix(found, taps->operands[0]));
    Cell *known = table_cell_for(arena, &found->matrices, taps);
    if (!known->constant)
        known->constant = add_matrix(found, taps);
    return known->constant;
}

static Expr *rewrite_sum(Arena *arena, Expr *e, void *context) {
    Convolution *found = context;
    if (e->op != OP_SUM || e->variable != found->r)
        return e;
    Operands term = operands_of(found, e->operands[0]);
    Expr *data = value_at(found, term.data, start_of(found, found->span),
                          index_offset(arena, expr_variable(arena, found->j), found->shifts.low));
    return expr_sum(arena, found->j, expr_binary(arena, OP_MUL, as_matrix(found, term.taps), data));
}

static void convert(Program *program, Stage *stage, const Loop *sum) {
    Arena *arena = program->arena;
    Convolution found = {{arena, program->schedule, program->algorithm, NULL, stage},
                         sum->variable};
    const Loop *axis = stage->mapping->axes.items, *end = axis + stage->mapping->axes.count;
    while (axis < end && !has_band_along(&found, axis))
        axis++;
    if (axis == end)
        return;
    Expr *samples = index_offset(arena, found.r->extent, found.shifts.high - found.shifts.low);
    Expr *steps = index_div(arena, index_offset(arena, samples, sum->step - 1), sum->step);
    found.j =
        variable_counting(arena, VARIABLE_SUM, found.r->name, index_scale(arena, steps, sum->step));
    stage->body = expr_rewrite(arena, stage->body, rewrite_sum, &found);
    hand_over_loops(stage->mapping, found.r, found.j);
    text_add(arena, &program->explanation,
             "\nstage %s: a convolution along %s\n  rule " TOEPLITZ_RULE " x 1\n",
             stage->buffer->name, found.i->name);
}

static bool may_convert(const Program *program, const Mapping *mapping, const Loop *sum) {
    if (on_matrix_unit(mapping))
        return sum->extent == 0 && axes_cover(mapping, sum->variable) > 1;
    return sum->extent == 0 && sum->step == axes_cover(mapping, sum->variable) &&
           mapping->inexact && !program->schedule->target.is_gpu;
}

void find_convolutions(Program *program) {
    Algorithm *algorithm = program->algorithm;
    if (is_rule_disabled(program, TOEPLITZ_RULE))
        return;
    /* Backwards, since a new stage goes before its reader. */
    for (int i = algorithm->stages.count - 1; i >= 0; i--) {
        Stage *stage = algorithm->stages.items[i];
        for (int j = 0; j < stage->mapping->sums.count; j++)
            if (may_convert(program, stage->mapping, &stage->mapping->sums.items[j]))
                convert(program, stage, &stage->mapping->sums.items[j]);
    }
}
