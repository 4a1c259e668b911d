/* Decides whether a sum is a matrix product or a convolution, and which variable plays each part.
 */
#include "ir/bounds.h"
#include "ir/known.h"
#include "products/products.h"

enum { LONGEST_STRIDE = 4, SHORTEST_SIDE = 8, FOLDED_LENGTH = 64, MOST_OPENINGS = 16 };
enum { LONGEST_SUM_AROUND = 64 };

static bool is_summed(const Contraction *sum, Expr *e) {
    for (int i = 0; i < sum->sums.count; i++)
        if (set_has(e->free, sum->sums.items[i]))
            return true;
    return false;
}

static bool side_has(const Contraction *sum, Side side, const Variable *variable) {
    for (int i = 0; i < sum->factors.count; i++)
        if (sum->factors.items[i].side == side &&
            set_has(sum->factors.items[i].value->free, variable))
            return true;
    return false;
}

/* Summed factors go to the right if they have the variable, and else to the left. Returns whether
 * each side got some. */
static bool divide_by(Contraction *sum, const Variable *variable) {
    bool has[RIGHT + 1] = {false};
    for (Factor *factor = sum->factors.items; factor < sum->factors.items + sum->factors.count;
         factor++) {
        factor->side = !is_summed(sum, factor->value)           ? SCALE
                       : set_has(factor->value->free, variable) ? RIGHT
                                                                : LEFT;
        has[factor->side] = true;
    }
    return has[LEFT] && has[RIGHT];
}

/* Known to take too few values to fill a side of a tile, as channels are. */
static bool is_short(const Finder *finder, const Variable *variable) {
    const Stage *stage = finder->step.stage;
    Demand demand = largest_demand(finder->step.unit, finder->step.algorithm);
    const Box *needed = demand_on(finder->step.unit, &demand, stage->buffer);
    for (int d = 0; d < stage->buffer->rank; d++)
        if (stage->variables[d] == variable)
            return range_within(
                (Range){needed->sides[d].first->range.low, needed->sides[d].last->range.high},
                (Range){0, SHORTEST_SIDE - 2});
    return false;
}

typedef LIST(const Variable *) Variables;

/* The last lie along memory, so they are the first choice for the columns. */
static Variables best_first(const Finder *finder, const Contraction *sum) {
    Variables order = {0}, short_ones = {0};
    for (int i = sum->coordinates.count - 1; i >= 0; i--) {
        const Variable *variable = sum->coordinates.items[i].variable;
        Variables *list = is_short(finder, variable) ? &short_ones : &order;
        APPEND(sum->unit, *list, variable);
    }
    for (int i = 0; i < short_ones.count; i++)
        APPEND(sum->unit, order, short_ones.items[i]);
    return order;
}

/* The first that only this side has; NULL if there is none. */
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
    Unit *unit = sum->unit;
    if (first == end)
        return NULL;
    Expr *extent = index_constant(unit, 1);
    for (int i = first; i < end; i++)
        extent = expr_binary(unit, OP_MUL, extent, sum->sums.items[i]->extent);
    const Variable *whole = variable_counting(unit, VARIABLE_SUM, name, extent);
    Expr *rest = expr_variable(unit, whole);
    for (int i = end - 1; i >= first; i--) {
        const Variable *part = sum->sums.items[i];
        substitute_in_factors(sum, part,
                              i == first ? rest : expr_binary(unit, OP_MOD, rest, part->extent));
        rest = expr_binary(unit, OP_DIV, rest, part->extent);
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

/* Its stride is 0 if the right side does not slide so. */
static Slide slide_of(const Contraction *sum, const Variable *with, const Variable *along) {
    Unit *unit = sum->unit;
    Expr *data = side_of(sum, RIGHT, NULL);
    for (int stride = 1; set_has(data->free, along) && stride <= LONGEST_STRIDE; stride++)
        for (int direction = 1; direction >= -1; direction -= 2) {
            Expr *moved[] = {index_offset(unit, expr_variable(unit, with), 1),
                             index_offset(unit, expr_variable(unit, along), -direction * stride)};
            if (expr_substitute(unit, data, 2, (const Variable *[]){with, along}, moved) == data)
                return (Slide){stride, direction};
        }
    return (Slide){0};
}

static const Variable *add_coordinate(Contraction *sum, Expr *value) {
    const Variable *variable = variable_new(sum->unit, VARIABLE_PURE, "part", COORDINATES);
    APPEND(sum->unit, sum->coordinates, (Coordinate){variable, value});
    return variable;
}

/* A signal with few channels or none is cut into pieces, which become the columns. */
static void fold_rows(Contraction *sum) {
    Unit *unit = sum->unit;
    const Variable *whole = sum->row;
    Expr *value = NULL;
    for (int i = 0; i < sum->coordinates.count; i++)
        if (sum->coordinates.items[i].variable == whole)
            value = sum->coordinates.items[i].value;
    sum->row = add_coordinate(sum, index_mod(unit, value, FOLDED_LENGTH));
    sum->column = add_coordinate(sum, index_div(unit, value, FOLDED_LENGTH));
    Expr *joined = index_combine(unit, expr_variable(unit, sum->row), FOLDED_LENGTH,
                                 expr_variable(unit, sum->column));
    for (Factor *factor = sum->factors.items; factor < sum->factors.items + sum->factors.count;
         factor++)
        if (factor->side == RIGHT)
            factor->value = expr_substitute(unit, factor->value, 1, &whole, &joined);
}

static bool slides_with_rows(const Finder *finder, Contraction *sum, Variables order, int depth) {
    const Variable **sums = sum->sums.items, *k = sums[depth];
    sum->down = slide_of(sum, sum->row, k);
    if (!sum->down.stride)
        return false;
    sum->column = own_variable(sum, order, RIGHT, sum->row);
    if (!sum->column || is_short(finder, sum->column))
        fold_rows(sum);
    sums[depth] = sums[sum->sums.count - 1];
    sums[sum->sums.count - 1] = k;
    merge_sums(sum, sum->sums.count - 1);
    Slide across = sum->h ? slide_of(sum, sum->column, sum->h) : (Slide){0};
    sum->across = across.stride == 1 ? across : (Slide){0}; /* lanes must be neighbours */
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

static Expr *term_of(const Contraction *sum) {
    Contraction whole = *sum;
    divide_by(&whole, NULL);
    return side_of(&whole, LEFT, expr_constant(sum->unit, sum->type, 0));
}

/* A flattened index that is read only as n / d and n % d is two coordinates. The remainder has
 * bounds only if d is positive. */
static bool split_by(Contraction *sum, int number, Expr *quotient) {
    Unit *unit = sum->unit;
    Coordinate whole = sum->coordinates.items[number];
    Expr *n = expr_variable(unit, whole.variable), *divisor = quotient->operands[1];
    if (quotient->operands[0] != n || divisor->needs_data || divisor->range.low < 1 ||
        set_has_kind(divisor->free, VARIABLE_PURE) || set_has_kind(divisor->free, VARIABLE_SUM))
        return false;
    Expr *digits[] = {quotient, expr_binary(unit, OP_MOD, n, divisor)}, *rest = term_of(sum);
    for (int i = 0; i < 2; i++)
        rest = expr_replace(unit, rest, digits[i], divisor);
    if (set_has(rest->free, whole.variable))
        return false;
    for (int i = 0; i < 2; i++) {
        Expr *part = expr_variable(
            unit, add_coordinate(
                      sum, expr_substitute(unit, digits[i], 1, &whole.variable, &whole.value)));
        for (Factor *factor = sum->factors.items; factor < sum->factors.items + sum->factors.count;
             factor++)
            if (is_summed(sum, factor->value))
                factor->value = expr_replace(unit, factor->value, digits[i], part);
    }
    return true;
}

static bool split_a_coordinate(Contraction *sum) {
    Exprs quotients = expr_find(sum->unit, term_of(sum), OP_DIV);
    for (int i = 0; i < quotients.count; i++)
        for (int j = 0; j < sum->coordinates.count; j++)
            if (split_by(sum, j, quotients.items[i]))
                return true;
    return false;
}

static const char *near_miss(Contraction *sum) {
    int summed = 0;
    for (int i = 0; i < sum->factors.count; i++)
        summed += is_summed(sum, sum->factors.items[i].value);
    if (summed < 2)
        return "its term is not a product of two factors that vary along it";
    for (int i = 0; i < sum->coordinates.count; i++) {
        const Variable *variable = sum->coordinates.items[i].variable;
        if (divide_by(sum, variable))
            return formatted(sum->unit,
                             "the factors with '%s' have every variable of the others too, and do "
                             "not slide along the sum",
                             variable->name);
    }
    return "its factors all depend on the same variables, so nothing is used twice";
}

/* Whether a quotient in `e`, or in a stage that leads to it, could be infinite. */
static bool divides_by_data(Unit *unit, Expr *e, Table *seen) {
    Exprs quotients = expr_find(unit, e, OP_DIV), loads = expr_find(unit, e, OP_LOAD);
    for (int i = 0; i < quotients.count; i++)
        if (type_is_float(quotients.items[i]->type) &&
            set_has_kind(quotients.items[i]->operands[1]->free, VARIABLE_PURE))
            return true;
    for (int i = 0; i < loads.count; i++) {
        Stage *stage = loads.items[i]->buffer->stage;
        if (stage && type_is_float(loads.items[i]->type) &&
            !table_cell_for(unit, seen, stage)->number++ &&
            divides_by_data(unit, stage->body, seen))
            return true;
    }
    return false;
}

/* A tolerance is for the sum as it is written, with its scale and the range of its data. */
static bool may_be_approximated(const Finder *finder, const Contraction *sum) {
    return finder->step.schedule->request->source.tolerance > 0 && type_is_float(sum->type) &&
           (is_known(sum->unit, side_of(sum, LEFT, NULL)) ||
            is_known(sum->unit, side_of(sum, RIGHT, NULL)));
}

/* Drops the coordinates that only scale factors have, or that were split. */
static const char *settle(const Finder *finder, Contraction *sum) {
    if (may_be_approximated(finder, sum))
        return "its weights are bound with a tolerance, and are planned as they are written";
    if (is_short(finder, sum->row) && is_short(finder, sum->column))
        return "its result is too small to fill a tile";
    if (sum->down.stride && divides_by_data(sum->unit, side_of(sum, RIGHT, NULL), &(Table){0}))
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
        return formatted(finder->step.unit, "it is summed in %s, which no matrix instruction does",
                         hbc_type_name(e->type));
    if (is_in_long_sum(e))
        return "it would have to be stored for every term of the sum around it; make it a stage to "
               "allow that";
    *sum = contraction_of(finder->step.unit, e);
    const char *first_reason = near_miss(sum);
    for (int i = 0; i < MOST_OPENINGS; i++) {
        Variables order = best_first(finder, sum);
        if (match_product(sum, order) || match_convolution(finder, sum, order))
            return settle(finder, sum);
        if (!open_a_factor(sum, finder) && !split_a_coordinate(sum))
            break;
    }
    return first_reason;
}
