/* Keeps a tile in vectors where a clamp takes effect in some of its lanes.
 *
 * A load at max(a, b) is a choice between the loads at a and at b, and each of those is a vector or
 * a broadcast again. With i = x + lane - 1, in(clamp(i, 0, n - 1)) becomes
 *
 *   select(0 <= i, select(i <= n - 1, in(i), in(n - 1)), in(0))
 *
 * A mirror gives a reversed load in the same way. Each of these loads strays from what the pipeline
 * reads, in the lanes that are not chosen, so flatten.c guards them all. A condition is worked out
 * in the width of the data: 0 <= x + lane - 1 is clamp(1 - x, 0, 16) <= lane, for 16 lanes. */
#include "lower/edges.h"

enum {
    MOST_LOADS = 12,  /* that one load may become, as a mirror at both ends within a clamp does */
    FEWEST_LANES = 8, /* that are worth calling a vector */
};

VariableSet axes_in_lanes(Arena *arena, const Statement *tile) {
    Expr *target = tile->stores.items[0].target;
    Layout layout = target->buffer->layout;
    VariableSet axes = {0};
    int64_t lanes = 1;
    for (int level = layout.count - 1; level >= 0 && lanes < FEWEST_LANES; level--) {
        VariableSet free = target->operands[layout.items[level].dimension]->free;
        for (int i = 0; i < free.count; i++)
            if (free.items[i]->kind == VARIABLE_AXIS && !set_has(axes, free.items[i])) {
                axes = set_union(arena, axes, set_of(arena, free.items[i]));
                lanes *= free.items[i]->extent->value;
            }
    }
    return axes;
}

typedef struct {
    VariableSet lanes;
    int loads; /* how many the load in hand has become */
    bool failed;
} Blender;

static bool moves_along(Expr *e, VariableSet axes) {
    for (int i = 0; i < axes.count; i++)
        if (set_has(e->free, axes.items[i]))
            return true;
    return false;
}

/* What the axes add to an index, if that is the same in every tile; else NULL. */
static Expr *steps_within(Arena *arena, Expr *index) {
    Expr *corner = index, *zero = index_constant(arena, 0);
    for (int i = 0; i < index->free.count; i++)
        if (index->free.items[i]->kind == VARIABLE_AXIS)
            corner = expr_substitute(arena, corner, 1, &index->free.items[i], &zero);
    Expr *steps = index_sub(arena, index, corner);
    for (int i = 0; i < steps->free.count; i++)
        if (steps->free.items[i]->kind != VARIABLE_AXIS)
            return NULL;
    return range_within(steps->range, (Range){INT32_MIN, INT32_MAX - 1}) ? steps : NULL;
}

/* A mask of the lanes where `slack` is not negative, to choose among values of `type`. */
static Expr *lanes_with_slack(Arena *arena, Expr *slack, hbc_type type) {
    Expr *steps = steps_within(arena, slack);
    if (!steps)
        return NULL;
    Range range = {steps->range.low, steps->range.high + 1};
    Expr *least = index_sub(arena, steps, slack);
    least = expr_binary(arena, OP_MAX, least, index_constant(arena, range.low));
    least = expr_binary(arena, OP_MIN, least, index_constant(arena, range.high));
    hbc_type narrow = range_within(range, type_range(mask_type(type))) ? mask_type(type) : HBC_I32;
    return expr_binary(arena, OP_LE, expr_cast(arena, narrow, least),
                       expr_cast(arena, narrow, steps));
}

/* Finds a clamp that holds no other, so that its condition has no clamp in it. */
static Expr *innermost_clamp(Arena *arena, Expr *e, VariableSet lanes) {
    if (!moves_along(e, lanes))
        return NULL;
    for (int i = 0; i < e->count; i++) {
        Expr *found = innermost_clamp(arena, e->operands[i], lanes);
        if (found)
            return found;
    }
    return is_clamp(e) ? e : NULL;
}

static Expr *blended(Arena *arena, Expr *load, Blender *blender) {
    Expr *clamp = innermost_clamp(arena, load, blender->lanes);
    if (!clamp) {
        blender->failed |= ++blender->loads > MOST_LOADS;
        for (int d = 0; d < load->count; d++)
            blender->failed |= moves_along(load->operands[d], blender->lanes) &&
                               !steps_within(arena, load->operands[d]);
        return straying(arena, load);
    }
    Expr *mask = lanes_with_slack(arena, slack_of(arena, clamp, 0), load->type);
    blender->failed |= !mask;
    if (blender->failed)
        return load;
    Expr *first = blended(arena, expr_replace(arena, load, clamp, clamp->operands[0]), blender);
    Expr *second = blended(arena, expr_replace(arena, load, clamp, clamp->operands[1]), blender);
    return expr_select(arena, mask, first, second);
}

static bool has_clamp(Arena *arena, Expr *load, VariableSet lanes) {
    for (int i = 0; i < 2; i++) {
        Exprs found = expr_find(arena, load, i ? OP_MAX : OP_MIN);
        for (int j = 0; j < found.count; j++)
            if (is_clamp(found.items[j]) && moves_along(found.items[j], lanes))
                return true;
    }
    return false;
}

static bool holds_a_blend(Arena *arena, Expr *e) {
    Exprs loads = expr_find(arena, e, OP_LOAD);
    for (int i = 0; i < loads.count; i++)
        if (loads.items[i]->value == LOAD_MAY_STRAY)
            return true;
    return false;
}

/* A gather takes its lanes one by one anyway, so blending it or its index would only add code. */
static Expr *blend_load(Arena *arena, Expr *e, void *context) {
    Blender *blender = context;
    if (e->op != OP_LOAD)
        return e;
    blender->failed |= holds_a_blend(arena, e);
    if (buffer_is_table(e->buffer) || !has_clamp(arena, e, blender->lanes))
        return e;
    for (int d = 0; d < e->count; d++)
        blender->failed |= e->operands[d]->needs_data;
    blender->loads = 0;
    return blender->failed ? e : blended(arena, e, blender);
}

bool blend_clamps(Arena *arena, Statement *tile, VariableSet lanes) {
    Blender blender = {.lanes = lanes};
    for (int i = 0; i < tile->stores.count; i++)
        tile->stores.items[i].value =
            expr_rewrite(arena, tile->stores.items[i].value, blend_load, &blender);
    return !blender.failed;
}
