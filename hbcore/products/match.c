/* Decides whether a sum is a matrix product or a convolution, and which variable plays each part.
 *
 * It is a product if its factors fall into two sides, each with a coordinate that the other lacks.
 * Those become the row and the column. It is a convolution if one side slides along the sum with a
 * coordinate that the other lacks, which becomes the row:
 *
 *   sum(k < n: a(i, k) * b(k, j))         a product, with row i and column j
 *   sum(r < n: w(r) * in(2 * y + r, x))   a convolution, with row y and column x
 *
 * If it is neither, one thing is rewritten and the match is tried again. A factor that is a sum or
 * a stage is opened. A coordinate that is read only as p / d and p % d is split into those two. The
 * coordinate of a dilated convolution is split into phases: with y = 3 * q + phase, in(y + 3 * r)
 * is in(3 * (q + r) + phase), which is a plain convolution along q for each phase. */
#include "ir/bounds.h"
#include "ir/known.h"
#include "products/products.h"

#include <string.h>

enum { SHORTEST_SIDE = 8, FOLDED_LENGTH = 64, MOST_REWRITES = 16, LONGEST_SUM_AROUND = 64 };
enum { LONGEST_STRIDE_IN_VECTORS = 4 };

/* Whether a variable is known to take too few values to fill a side of a tile, as channels do. */
static bool is_short(const Finder *finder, const Variable *variable) {
    const Range too_few = {0, SHORTEST_SIDE - 2};
    const Stage *stage = finder->site.stage;
    Demand demand = largest_demand(finder->site.arena, finder->site.algorithm);
    const Box *needed = demand_on(finder->site.arena, &demand, stage->buffer);
    for (int d = 0; d < stage->buffer->rank; d++)
        if (stage->variables[d] == variable)
            return range_within(
                (Range){needed->sides[d].first->range.low, needed->sides[d].last->range.high},
                too_few);
    return range_within(variable->range, too_few);
}

typedef LIST(const Variable *) Variables;

/* Ranks the coordinates as choices for the columns. The last lies along memory, so it is best. */
static Variables best_first(const Finder *finder, const Contraction *sum) {
    Variables order = {0}, short_ones = {0};
    for (int i = sum->coordinates.count - 1; i >= 0; i--) {
        const Variable *variable = sum->coordinates.items[i].variable;
        Variables *list = is_short(finder, variable) ? &short_ones : &order;
        APPEND(sum->arena, *list, variable);
    }
    for (int i = 0; i < short_ones.count; i++)
        APPEND(sum->arena, order, short_ones.items[i]);
    return order;
}

/* The first variable in `order` that only this side has; NULL if there is none. */
static const Variable *own_variable(const Contraction *sum, Variables order, Side side,
                                    const Variable *other_than) {
    for (int i = 0; i < order.count; i++)
        if (order.items[i] != other_than && side_has(sum, side, order.items[i]) &&
            !side_has(sum, side == LEFT ? RIGHT : LEFT, order.items[i]))
            return order.items[i];
    return NULL;
}

/* One variable that counts through those from `first` up to `end`, the last fastest. */
static const Variable *merged(Contraction *sum, int first, int end, const char *name) {
    Arena *arena = sum->arena;
    if (first == end)
        return NULL;
    Expr *extent = index_constant(arena, 1);
    for (int i = first; i < end; i++)
        extent = expr_binary(arena, OP_MUL, extent, sum->sums.items[i]->extent);
    const Variable *whole = variable_counting(arena, VARIABLE_SUM, name, extent);
    Expr *rest = expr_variable(arena, whole);
    for (int i = end - 1; i >= first; i--) {
        const Variable *part = sum->sums.items[i];
        substitute_in_summed_factors(
            sum, part, i == first ? rest : expr_binary(arena, OP_MOD, rest, part->extent));
        rest = expr_binary(arena, OP_DIV, rest, part->extent);
    }
    return whole;
}

static void merge_sums(Contraction *sum, int first_of_k) {
    sum->k = merged(sum, first_of_k, sum->sums.count, "k");
    sum->h = merged(sum, 0, first_of_k, "h");
}

/* Lanes along k must not divide by a size that only a run knows. Such sums are left to h. */
static bool match_product(Contraction *sum, Variables order) {
    for (int i = 0; i < order.count; i++) {
        sum->column = order.items[i];
        sum->row = divide_by(sum, sum->column) ? own_variable(sum, order, LEFT, NULL) : NULL;
        if (!sum->row)
            continue;
        int first = sum->sums.count - 1;
        while (first > 0 && sum->sums.items[first]->extent->op == OP_CONSTANT)
            first--;
        merge_sums(sum, first);
        return true;
    }
    return false;
}

/* Vectors read sparse data well enough where it lies. Only a matrix unit repays a copy into phases,
 * or the zeros of a band with a long stride. */
static bool has_matrix_unit(const Finder *finder) {
    return finder->site.schedule->target.features & (HBC_CPU_AMX | HBC_GPU_CUDA);
}

static int longest_stride(const Finder *finder) {
    return has_matrix_unit(finder) ? LONGEST_BAND_STRIDE : LONGEST_STRIDE_IN_VECTORS;
}

/* How the right side slides, if its stride is not too long. */
static Slide short_slide(const Finder *finder, const Contraction *sum, const Variable *position,
                         const Variable *tap) {
    Slide slide = slide_of(sum->arena, side_of(sum, RIGHT, NULL), position, tap);
    return slide.shift <= longest_stride(finder) ? slide : (Slide){0};
}

static const Variable *add_coordinate(Contraction *sum, Expr *value) {
    const Variable *variable = variable_new(sum->arena, VARIABLE_PURE, "part", COORDINATES);
    APPEND(sum->arena, sum->coordinates, (Coordinate){variable, value});
    return variable;
}

/* A signal with few channels or none is cut into pieces, which become the columns. */
static void fold_rows(Contraction *sum) {
    Arena *arena = sum->arena;
    const Variable *whole = sum->row;
    Expr *value = NULL;
    for (int i = 0; i < sum->coordinates.count; i++)
        if (sum->coordinates.items[i].variable == whole)
            value = sum->coordinates.items[i].value;
    sum->row = add_coordinate(sum, index_mod(arena, value, FOLDED_LENGTH));
    sum->column = add_coordinate(sum, index_div(arena, value, FOLDED_LENGTH));
    Expr *joined = index_combine(arena, expr_variable(arena, sum->row), FOLDED_LENGTH,
                                 expr_variable(arena, sum->column));
    for (Factor *factor = sum->factors.items; factor < sum->factors.items + sum->factors.count;
         factor++)
        if (factor->side == RIGHT)
            factor->value = expr_substitute(arena, factor->value, 1, &whole, &joined);
}

static bool slides_with_rows(const Finder *finder, Contraction *sum, Variables order, int depth) {
    const Variable **sums = sum->sums.items, *k = sums[depth];
    if (short_slide(finder, sum, sum->row, k).period != 1)
        return false;
    sum->column = own_variable(sum, order, RIGHT, sum->row);
    if (!sum->column || is_short(finder, sum->column))
        fold_rows(sum);
    sums[depth] = sums[sum->sums.count - 1];
    sums[sum->sums.count - 1] = k;
    merge_sums(sum, sum->sums.count - 1);
    sum->down = short_slide(finder, sum, sum->row, sum->k);
    sum->across = sum->h ? short_slide(finder, sum, sum->column, sum->h) : (Slide){0};
    return true;
}

/* The best variable is kept for the columns, if another will do for the rows. */
static bool match_convolution(const Finder *finder, Contraction *sum, Variables order) {
    for (int i = 1; i <= order.count; i++) {
        sum->row = order.items[i % order.count];
        for (int depth = 0; divide_by(sum, sum->row) && depth < sum->sums.count; depth++)
            if (slides_with_rows(finder, sum, order, depth))
                return true;
    }
    return false;
}

bool is_read_once(const Finder *finder, const Stage *stage) {
    return table_cell_for(finder->site.arena, finder->reads, stage->buffer)->number == 1;
}

/* Whether a sum, or a stage's, would have no more terms in all once it had joined this one. */
static bool is_never_reused(const Contraction *sum, Expr *e) {
    bool is_load = e->op == OP_LOAD, is_new = true;
    if (is_load && outermost_sums(sum->arena, e->buffer->stage->body).count == 0)
        return true;
    for (int i = 0; i < sum->sums.count; i++)
        is_new &= is_load ? dimension_along(sum->arena, e, sum->sums.items[i]) >= 0
                          : set_has(e->free, sum->sums.items[i]);
    for (int i = 0; is_load && i < e->count; i++) {
        int moving = 0;
        for (int j = 0; j < e->operands[i]->free.count; j++)
            moving += e->operands[i]->free.items[j]->kind != VARIABLE_ARGUMENT;
        is_new &= moving <= 1;
    }
    for (int i = 0; is_load && i < sum->coordinates.count; i++)
        is_new &= dimension_along(sum->arena, e, sum->coordinates.items[i].variable) >= 0;
    return is_new;
}

/* What the factor is a conversion of, if that can be taken apart; else NULL. */
static Expr *inside_of(const Contraction *sum, const Finder *finder, Factor factor) {
    Expr *e = unconverted(sum, factor.value);
    const Stage *stage = e->op == OP_LOAD ? e->buffer->stage : NULL;
    bool can_open = e->op == OP_SUM || (stage && !stage->scan && is_read_once(finder, stage));
    return can_open && !factor.divides && is_never_reused(sum, e) ? e : NULL;
}

/* Takes one more factor apart: a sum, or a stage that nothing else reads. The one with the most
 * variables goes first, being the likeliest to hide a product. Returns false if none is left. */
static bool open_a_factor(Contraction *sum, const Finder *finder) {
    Factor *chosen = NULL;
    for (Factor *factor = sum->factors.items; factor < sum->factors.items + sum->factors.count;
         factor++)
        if (inside_of(sum, finder, *factor) &&
            (!chosen || factor->value->free.count > chosen->value->free.count))
            chosen = factor;
    if (!chosen)
        return false;
    Expr *inside = inside_of(sum, finder, *chosen);
    *chosen = sum->factors.items[--sum->factors.count];
    if (inside->op == OP_SUM)
        contraction_add_sum(sum, inside);
    else
        contraction_add_term(sum, inlined_load(sum->arena, inside));
    return true;
}

static Expr *term_of(const Contraction *sum) {
    Contraction whole = *sum;
    divide_by(&whole, NULL);
    return side_of(&whole, LEFT, expr_constant(sum->arena, sum->type, 0));
}

/* A flattened index that is read only as n / d and n % d is two coordinates. The remainder has
 * bounds only if d is positive. */
static bool split_by(Contraction *sum, int number, Expr *quotient) {
    Arena *arena = sum->arena;
    Coordinate whole = sum->coordinates.items[number];
    Expr *n = expr_variable(arena, whole.variable), *divisor = quotient->operands[1];
    if (quotient->operands[0] != n || divisor->needs_data || divisor->range.low < 1 ||
        set_has_kind(divisor->free, VARIABLE_PURE) || set_has_kind(divisor->free, VARIABLE_SUM))
        return false;
    Expr *digits[] = {quotient, expr_binary(arena, OP_MOD, n, divisor)}, *rest = term_of(sum);
    for (int i = 0; i < 2; i++)
        rest = expr_replace(arena, rest, digits[i], divisor);
    if (set_has(rest->free, whole.variable))
        return false;
    for (int i = 0; i < 2; i++) {
        Expr *part = expr_variable(
            arena, add_coordinate(
                       sum, expr_substitute(arena, digits[i], 1, &whole.variable, &whole.value)));
        for (Factor *factor = sum->factors.items; factor < sum->factors.items + sum->factors.count;
             factor++)
            if (is_summed(sum, factor->value))
                factor->value = expr_replace(arena, factor->value, digits[i], part);
    }
    return true;
}

static bool split_a_coordinate(Contraction *sum) {
    Exprs quotients = expr_find(sum->arena, term_of(sum), OP_DIV);
    for (int i = 0; i < quotients.count; i++)
        for (int j = 0; j < sum->coordinates.count; j++)
            if (split_by(sum, j, quotients.items[i]))
                return true;
    return false;
}

/* The slide of the first factor that has one along this coordinate. */
static Slide slide_of_a_factor(const Contraction *sum, const Variable *position) {
    Slide slide = {0};
    for (int i = 0; !slide.period && i < sum->factors.count * sum->sums.count; i++)
        slide = slide_of(sum->arena, sum->factors.items[i / sum->sums.count].value, position,
                         sum->sums.items[i % sum->sums.count]);
    return slide;
}

static const char *slides_text(const Contraction *sum) {
    Text text = {0};
    for (int i = 0; i < sum->coordinates.count; i++) {
        Slide slide = slide_of_a_factor(sum, sum->coordinates.items[i].variable);
        if (slide.period)
            text_add(sum->arena, &text, "  %s\n", slide_text(sum->arena, slide));
    }
    return text_string(&text);
}

/* The two parts take the coordinate's place in the list, and so its rank among the choices. */
static void split_into_phases(Contraction *sum, Slide slide) {
    Arena *arena = sum->arena;
    const Variable *lap = variable_new(arena, VARIABLE_PURE, slide.position->name, COORDINATES);
    const Variable *phase =
        variable_new(arena, VARIABLE_PURE, "phase", (Range){0, slide.period - 1});
    Contraction before = *sum;
    memset(&sum->coordinates, 0, sizeof sum->coordinates);
    for (int i = 0; i < before.coordinates.count; i++) {
        Coordinate coordinate = before.coordinates.items[i];
        if (coordinate.variable == slide.position) {
            APPEND(arena, sum->coordinates,
                   (Coordinate){lap, index_div(arena, coordinate.value, slide.period)});
            coordinate = (Coordinate){phase, index_mod(arena, coordinate.value, slide.period)};
        }
        APPEND(arena, sum->coordinates, coordinate);
    }
    substitute_in_summed_factors(
        sum, slide.position,
        index_combine(arena, expr_variable(arena, phase), slide.period, expr_variable(arena, lap)));
}

/* The coordinates are tried in the order that match_convolution tries them as rows. */
static bool split_a_dilation(const Finder *finder, Contraction *sum, Variables order) {
    for (int i = 1; has_matrix_unit(finder) && i <= order.count; i++) {
        Slide slide = slide_of_a_factor(sum, order.items[i % order.count]);
        if (slide.period > 1 && slide.shift <= LONGEST_BAND_STRIDE &&
            slide.position->range.high >= slide.period) {
            split_into_phases(sum, slide);
            return true;
        }
    }
    return false;
}

static int summed_factors(const Contraction *sum) {
    int count = 0;
    for (int i = 0; i < sum->factors.count; i++)
        count += is_summed(sum, sum->factors.items[i].value);
    return count;
}

/* Why a factor that slides along this coordinate, or seems to, makes no convolution; or NULL. */
static const char *obstacle_along(const Finder *finder, Contraction *sum,
                                  const Variable *position) {
    Arena *arena = sum->arena;
    Slide slide = slide_of_a_factor(sum, position);
    for (int i = 0; !slide.period && i < sum->sums.count; i++)
        if (shares_an_index(arena, term_of(sum), position, sum->sums.items[i]))
            return formatted(arena,
                             "an index has both '%s' and '%s', but its data does not slide by a "
                             "constant stride and dilation of up to %d",
                             position->name, sum->sums.items[i]->name, LONGEST_SLIDE);
    if (!slide.period)
        return NULL;
    const char *how = slide_text(arena, slide);
    if (slide.shift > LONGEST_BAND_STRIDE && slide.period > 1)
        return formatted(
            arena,
            "%s, so each of %d phases has a stride of %d, and beyond %d a band is nearly all zeros",
            how, (int)slide.period, (int)slide.shift, LONGEST_BAND_STRIDE);
    if (slide.shift > LONGEST_BAND_STRIDE)
        return formatted(arena, "%s, and beyond a stride of %d a band is nearly all zeros", how,
                         LONGEST_BAND_STRIDE);
    if (!has_matrix_unit(finder) && (slide.period > 1 || slide.shift > longest_stride(finder)))
        return formatted(arena, "%s, and phases or a stride above %d pay only on a matrix unit",
                         how, longest_stride(finder));
    return formatted(arena, "%s, but its taps vary with '%s' too", how, position->name);
}

/* Why the sum is not a convolution, if some index suggests that it is one; else NULL. */
static const char *obstacle_to_convolution(const Finder *finder, Contraction *sum) {
    const char *obstacle = NULL;
    for (int i = 0; summed_factors(sum) > 1 && !obstacle && i < sum->coordinates.count; i++)
        obstacle = obstacle_along(finder, sum, sum->coordinates.items[i].variable);
    return obstacle;
}

static const char *obstacle_to_product(Contraction *sum) {
    if (summed_factors(sum) < 2)
        return "its term is not a product of two factors that vary along it";
    for (int i = 0; i < sum->coordinates.count; i++) {
        const Variable *variable = sum->coordinates.items[i].variable;
        if (divide_by(sum, variable))
            return formatted(sum->arena,
                             "the factors with '%s' have every variable of the others too, and do "
                             "not slide along the sum",
                             variable->name);
    }
    return "its factors all depend on the same variables, so nothing is used twice";
}

/* Whether a quotient in `e`, or in a stage that leads to it, could be infinite. */
static bool divides_by_data(Arena *arena, Expr *e, Table *seen) {
    Exprs quotients = expr_find(arena, e, OP_DIV), loads = expr_find(arena, e, OP_LOAD);
    for (int i = 0; i < quotients.count; i++)
        if (type_is_float(quotients.items[i]->type) &&
            set_has_kind(quotients.items[i]->operands[1]->free, VARIABLE_PURE))
            return true;
    for (int i = 0; i < loads.count; i++) {
        Stage *stage = loads.items[i]->buffer->stage;
        if (stage && type_is_float(loads.items[i]->type) &&
            !table_cell_for(arena, seen, stage)->number++ &&
            divides_by_data(arena, stage->body, seen))
            return true;
    }
    return false;
}

/* A tolerance is for the sum as it is written, with its scale and the range of its data. */
static bool may_be_approximated(const Finder *finder, const Contraction *sum) {
    return finder->site.schedule->request->source.tolerance > 0 && type_is_float(sum->type) &&
           (is_known(sum->arena, side_of(sum, LEFT, NULL)) ||
            is_known(sum->arena, side_of(sum, RIGHT, NULL)));
}

/* Drops the coordinates that only scale factors have, or that were split. */
static const char *settle(const Finder *finder, Contraction *sum) {
    if (may_be_approximated(finder, sum))
        return "its weights are bound with a tolerance, and are planned as they are written";
    if (is_short(finder, sum->row) && is_short(finder, sum->column))
        return "its result is too small to fill a tile";
    if (sum->down.period && divides_by_data(sum->arena, side_of(sum, RIGHT, NULL), &(Table){0}))
        return "its data has a quotient, which may be infinite where it meets the zeros of a band";
    int kept = 0, left = 0, right = 0;
    for (int i = 0; i < sum->coordinates.count; i++) {
        Coordinate coordinate = sum->coordinates.items[i];
        left += side_has(sum, LEFT, coordinate.variable);
        right += side_has(sum, RIGHT, coordinate.variable);
        if (side_has(sum, LEFT, coordinate.variable) || side_has(sum, RIGHT, coordinate.variable))
            sum->coordinates.items[kept++] = coordinate;
    }
    sum->coordinates.count = kept;
    int most = (left > right ? left : right) + 1 + (sum->h != NULL);
    return kept > HBC_MAX_RANK || most > HBC_MAX_RANK
               ? "its operands would have too many dimensions"
               : NULL;
}

/* A result is stored whole, so each sum around it would add a dimension to the memory needed. */
static bool is_in_long_sum(Expr *e) {
    double copies = 1;
    for (int i = 0; i < e->free.count; i++)
        if (e->free.items[i]->kind == VARIABLE_SUM)
            copies *= (double)e->free.items[i]->extent->range.high;
    return copies > LONGEST_SUM_AROUND;
}

const char *match_sum(const Finder *finder, Expr *e, Contraction *sum) {
    if (e->type == HBC_I64 || e->type == HBC_F64)
        return formatted(finder->site.arena, "it is summed in %s, which no matrix instruction does",
                         hbc_type_name(e->type));
    if (is_in_long_sum(e))
        return "it would have to be stored for every term of the sum around it; make it a stage to "
               "allow that";
    *sum = contraction_of(finder->site.arena, e);
    const char *no_product = obstacle_to_product(sum), *no_convolution = NULL;
    bool has_phases = false;
    for (int i = 0; i < MOST_REWRITES; i++) {
        if (!has_phases)
            sum->slides_as_written = slides_text(sum);
        Variables order = best_first(finder, sum);
        if (match_product(sum, order) || match_convolution(finder, sum, order))
            return settle(finder, sum);
        no_convolution = no_convolution ? no_convolution : obstacle_to_convolution(finder, sum);
        if (open_a_factor(sum, finder) || split_a_coordinate(sum))
            continue;
        if (!split_a_dilation(finder, sum, order))
            break;
        has_phases = true;
    }
    return no_convolution ? no_convolution : no_product;
}
