/* Builds the three stages of a product that has been matched. */
#include "products/products.h"

/* The variables of a new stage, what they stand for in its body, and where its reader reads it. */
typedef struct {
    int rank;
    const Variable *variables[HBC_MAX_RANK], *replaced[HBC_MAX_RANK];
    Expr *values[HBC_MAX_RANK], *at[HBC_MAX_RANK];
} Frame;

static int add_dimension(Arena *arena, Frame *frame, const char *name, const Variable *replaced) {
    int d = frame->rank++;
    frame->variables[d] =
        variable_new(arena, VARIABLE_PURE, name ? name : formatted(arena, "b%d", d), COORDINATES);
    frame->replaced[d] = replaced ? replaced : frame->variables[d];
    frame->values[d] = expr_variable(arena, frame->variables[d]);
    frame->at[d] = replaced ? expr_variable(arena, replaced) : index_constant(arena, 0);
    return d;
}

static Frame outer_frame(const Contraction *sum, Expr *value) {
    Frame frame = {0};
    for (int i = 0; i < sum->coordinates.count; i++) {
        const Variable *variable = sum->coordinates.items[i].variable;
        if (variable != sum->row && variable != sum->column && set_has(value->free, variable))
            add_dimension(sum->arena, &frame, NULL, variable);
    }
    return frame;
}

static Stage *add_stage(const Finder *finder, const char *kind, const Frame *frame, Expr *value) {
    Arena *arena = finder->site.arena;
    const char *name = formatted(arena, "%s%d", kind, finder->products.count + 1);
    while (algorithm_buffer(finder->site.algorithm, name))
        name = formatted(arena, "%s_", name);
    Stage *stage =
        stage_new(arena, name, frame->rank, frame->variables,
                  expr_substitute(arena, value, frame->rank, frame->replaced, frame->values));
    insert_before(&finder->site, stage);
    return stage;
}

/* An integer takes the narrowest type that holds it, whatever conversions it was written with. */
static Expr *narrowed(Arena *arena, Expr *e) {
    static const hbc_type types[] = {HBC_U8, HBC_I8, HBC_I16};
    if (type_is_float(e->type))
        return e;
    e = before_lossless_casts(e);
    for (size_t i = 0; i < HBC_COUNT(types); i++)
        if (range_within(e->range, type_range(types[i])))
            return expr_cast(arena, types[i], e);
    return expr_cast(arena, HBC_I32, e);
}

/* Returns its load, in the type that the product is summed in. */
static Expr *add_operand(const Finder *finder, const char *kind, const Frame *frame, Expr *value,
                         Stage **stage) {
    Arena *arena = finder->site.arena;
    *stage = add_stage(finder, kind, frame, narrowed(arena, value));
    (*stage)->is_operand = true;
    Range *range = &(*stage)->buffer->range; /* it may be padded with zeros */
    *range = (Range){range->low < 0 ? range->low : 0, range->high > 0 ? range->high : 0};
    return expr_cast(arena, type_is_float(value->type) ? HBC_F32 : HBC_I32,
                     expr_load(arena, (*stage)->buffer, frame->at));
}

/* The taps of a convolution have a row for each value of h. */
static Expr *add_left(const Finder *finder, const Contraction *sum, Stage **stage) {
    Expr *value = side_of(sum, LEFT, NULL);
    Frame frame = outer_frame(sum, value);
    if (sum->h && !sum->down.period)
        add_dimension(sum->arena, &frame, NULL, sum->h);
    add_dimension(sum->arena, &frame, "row", sum->down.period ? sum->h : sum->row);
    add_dimension(sum->arena, &frame, "column", sum->k);
    return add_operand(finder, "left", &frame, value, stage);
}

/* Neighbouring lanes must read neighbouring columns. So data that moves across by several taps in
 * each period is dealt into that many planes, and h picks a plane and a distance along it. */
static Expr *add_planes(const Contraction *sum, Frame *frame, Expr *data) {
    Arena *arena = sum->arena;
    if (sum->across.shift == 1)
        return expr_substitute(arena, data, 1, &sum->h, (Expr *[]){index_constant(arena, 0)});
    int d = add_dimension(arena, frame, NULL, sum->h);
    if (sum->across.period)
        frame->at[d] = index_mod(arena, frame->at[d], sum->across.shift);
    return data;
}

/* The rows of a convolution's data count its samples, which the row and k both move through. */
static Expr *add_right(const Finder *finder, const Contraction *sum, Stage **stage) {
    Arena *arena = sum->arena;
    Expr *value = side_of(sum, RIGHT, NULL);
    Frame frame = outer_frame(sum, value);
    if (sum->h)
        value = add_planes(sum, &frame, value);
    int row = add_dimension(arena, &frame, "row", sum->k);
    int column = add_dimension(arena, &frame, "column", sum->column);
    if (sum->down.period) {
        value = data_at_place(arena, sum->down, value, frame.values[row]);
        frame.at[row] =
            slide_place(arena, sum->down, expr_variable(arena, sum->row), frame.at[row]);
    }
    if (sum->across.period)
        frame.at[column] =
            index_combine(arena, frame.at[column], sum->across.direction * sum->across.period,
                          index_div(arena, expr_variable(arena, sum->h), sum->across.shift));
    return add_operand(finder, "right", &frame, value, stage);
}

static int dimension_of(const Stage *stage, const Variable *variable) {
    int d = stage->buffer->rank - 1;
    while (d >= 0 && stage->variables[d] != variable)
        d--;
    return d;
}

bool can_be_result(const Finder *finder, const Contraction *sum) {
    const Stage *stage = finder->site.stage;
    int rank = stage->buffer->rank;
    bool can = !stage->product && sum->coordinates.count == rank &&
               dimension_of(stage, sum->column) == rank - 1 &&
               (!stage->is_operand || dimension_of(stage, sum->row) == rank - 2);
    for (int i = 0; i < sum->coordinates.count; i++)
        can &= dimension_of(stage, sum->coordinates.items[i].variable) >= 0;
    return can;
}

/* Returns the load of a new stage that holds just the sum. */
static Expr *add_result(const Finder *finder, const Contraction *sum, Expr *total, Stage **stage) {
    Arena *arena = sum->arena;
    Frame frame = outer_frame(sum, total);
    add_dimension(arena, &frame, "row", sum->row);
    add_dimension(arena, &frame, "column", sum->column);
    *stage = add_stage(finder, "product", &frame, total);
    Expr *load = expr_load(arena, (*stage)->buffer, frame.at);
    for (const Coordinate *coordinate = sum->coordinates.items;
         coordinate < sum->coordinates.items + sum->coordinates.count; coordinate++)
        load = expr_substitute(arena, load, 1, &coordinate->variable, &coordinate->value);
    return load;
}

/* Only the names change, so the variables stay the same objects. */
static void name_variables(const Contraction *sum, const Stage *stage) {
    int row = dimension_of(stage, sum->row), column = dimension_of(stage, sum->column);
    for (int d = 0; d < stage->buffer->rank; d++)
        ((Variable *)stage->variables[d])->name = d == row      ? "row"
                                                  : d == column ? "column"
                                                                : formatted(sum->arena, "b%d", d);
}

Expr *add_product(Finder *finder, const Contraction *sum, bool is_in_place) {
    Arena *arena = sum->arena;
    Product *product = NEW(arena, Product);
    *product = (Product){.result = finder->site.stage,
                         .k = sum->k,
                         .h = sum->h,
                         .is_convolution = sum->down.period != 0};
    Expr *left = add_left(finder, sum, &product->left);
    Expr *right = add_right(finder, sum, &product->right);
    Expr *total = expr_sum(arena, sum->k, expr_binary(arena, OP_MUL, left, right));
    total = sum->h ? expr_sum(arena, sum->h, total) : total;
    if (is_in_place)
        name_variables(sum, product->result);
    else
        total = add_result(finder, sum, total, &product->result);
    product->result->product = product;
    APPEND(arena, finder->products, product);
    return side_of(sum, SCALE, expr_cast(arena, sum->type, total));
}
