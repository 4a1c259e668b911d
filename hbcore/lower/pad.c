/* Lengthens sums to whole steps.
 *
 * A matrix unit cannot take the terms that are left over after the last whole step, and nor can a
 * sum that holds stages. In steps of 64, sum(k < n: a(i, k) * b(k, j)) may run on to the next
 * multiple of 64 if `a` has n columns, because an input reads as 0 beyond its end. This pass proves
 * that the extra terms are zero. Where it made the operands itself, it makes them zero there
 * instead. */
#include "products/products.h"

/* A float might be infinite, but a matrix unit's operands are promised not to be. */
static bool is_finite(Expr *e) {
    return !type_is_float(e->type) || (e->op == OP_CAST && type_is_half(e->operands[0]->type));
}

/* Whether `e` is zero, given that the variable has passed its extent. */
static bool vanishes(Arena *arena, Expr *e, const Variable *variable) {
    if (e->op == OP_CAST || e->op == OP_SUM)
        return vanishes(arena, e->operands[0], variable);
    if (e->op == OP_MUL && is_finite(e->operands[0]) && is_finite(e->operands[1]))
        return vanishes(arena, e->operands[0], variable) ||
               vanishes(arena, e->operands[1], variable);
    if (e->op == OP_MUL || e->op == OP_ADD || e->op == OP_SUB)
        return vanishes(arena, e->operands[0], variable) &&
               vanishes(arena, e->operands[1], variable);
    if (e->op != OP_LOAD || buffer_is_table(e->buffer))
        return e->op == OP_CONSTANT && e->value == 0;
    const Stage *stage = e->buffer->stage;
    if (stage)
        return !stage->scan && vanishes(arena, inlined_load(arena, e), variable);
    for (int d = 0; d < e->count; d++)
        if (e->operands[d] == expr_variable(arena, variable) &&
            e->buffer->dimensions[d].size == variable->extent)
            return true;
    return false;
}

/* Within the sum's own range, an index such as min(k, 19) would be simplified to k. */
static bool vanishes_past(Arena *arena, Expr *e, const Variable *variable, Expr *extent) {
    Variable *past = variable_counting(arena, VARIABLE_SUM, variable->name, extent);
    past->range = (Range){extent->range.low, UINT32_MAX};
    Expr *value = expr_variable(arena, past);
    return vanishes(arena, expr_substitute(arena, e, 1, &variable, &value), past);
}

static bool can_lengthen(Arena *arena, const Stage *stage, const Variable *variable) {
    Exprs sums = expr_find(arena, stage->body, OP_SUM);
    for (int i = 0; i < sums.count; i++)
        if (sums.items[i]->variable == variable &&
            !vanishes_past(arena, sums.items[i]->operands[0], variable, variable->extent))
            return false;
    return true;
}

typedef struct {
    const Variable *old, *longer;
    bool is_cut_off; /* its operands were made zero past the extent */
} Renaming;

/* Past the extent an operand meets only zeros, so it may repeat itself and need not be computed. */
static Expr *repeating(Arena *arena, Expr *operand, const Renaming *renaming) {
    Expr *extent = renaming->old->extent, *longer = expr_variable(arena, renaming->longer);
    if (extent->op != OP_CONSTANT || vanishes_past(arena, operand, renaming->longer, extent))
        return operand;
    return expr_substitute(arena, operand, 1, &renaming->longer,
                           (Expr *[]){index_mod(arena, longer, extent->value)});
}

static Expr *rename_sum(Arena *arena, Expr *e, void *context) {
    const Renaming *renaming = context;
    if (e->variable != renaming->old)
        return e;
    if (e->op != OP_SUM)
        return expr_variable(arena, renaming->longer);
    Expr *term = e->operands[0];
    if (term->op == OP_MUL && !renaming->is_cut_off)
        term = expr_binary(arena, OP_MUL, repeating(arena, term->operands[0], renaming),
                           repeating(arena, term->operands[1], renaming));
    return expr_sum(arena, renaming->longer, term);
}

void hand_over_loops(Mapping *mapping, const Variable *old, const Variable *new) {
    Loops lists[] = {mapping->sums, mapping->axes};
    for (size_t i = 0; i < HBC_COUNT(lists); i++)
        for (int j = 0; j < lists[i].count; j++)
            if (lists[i].items[j].variable == old)
                lists[i].items[j].variable = new;
}

static void lengthen(Arena *arena, Stage *stage, const Variable *variable, int64_t step,
                     bool is_cut_off) {
    Expr *steps = index_div(arena, index_offset(arena, variable->extent, step - 1), step);
    Renaming renaming = {
        variable,
        variable_counting(arena, VARIABLE_SUM, variable->name, index_scale(arena, steps, step)),
        is_cut_off};
    stage->body = expr_rewrite(arena, stage->body, rename_sum, &renaming);
    hand_over_loops(stage->mapping, variable, renaming.longer);
}

/* An operand that the compiler made can simply be set to zero past the extent. */
static void cut_off(Arena *arena, Stage *operand, int dimension, Expr *extent) {
    const Variable *variable = operand->variables[dimension];
    if (vanishes_past(arena, operand->body, variable, extent))
        return;
    Expr *k = expr_variable(arena, variable);
    Expr *is_inside =
        expr_binary(arena, OP_LT, expr_cast(arena, HBC_I32, k), expr_cast(arena, HBC_I32, extent));
    operand->body =
        expr_select(arena, is_inside, operand->body, expr_constant(arena, operand->body->type, 0));
}

/* No promise covers an operand's floats past the extent, where a quotient may be infinite. */
static void pad_product(Arena *arena, Stage *stage, int64_t step) {
    const Product *product = stage->product;
    bool is_cut_off = stage->mapping->has_half_operands || !can_lengthen(arena, stage, product->k);
    if (is_cut_off) {
        cut_off(arena, product->left, product->left->buffer->rank - 1, product->k->extent);
        cut_off(arena, product->right, product->right->buffer->rank - 2, product->k->extent);
    }
    lengthen(arena, stage, product->k, step, is_cut_off);
}

static bool has_own_operands(const Stage *stage, const Variable *variable) {
    const Product *product = stage->product;
    return product && !product->is_convolution && variable == product->k &&
           !product->left->mapping->inlined && !product->right->mapping->inlined;
}

static void pad_sum(Program *program, Stage *stage, const Loop *loop) {
    Arena *arena = program->arena;
    const Variable *variable = loop->variable;
    bool needs_whole_steps =
        on_matrix_unit(stage->mapping) || level_in_sum(program->algorithm, stage, variable).owner;
    if (expr_is(index_mod(arena, variable->extent, loop->step), 0))
        return;
    if (has_own_operands(stage, variable)) {
        pad_product(arena, stage, loop->step);
        return;
    }
    if (!needs_whole_steps)
        return;
    if (!can_lengthen(arena, stage, variable))
        fail_at(&(Site){arena, program->schedule, program->algorithm, NULL, stage},
                "the sum over '%s' must run in whole steps of %d: make its extent a multiple of "
                "that, or the size of an input that a factor of its term reads along it (each "
                "factor, if they are f32 with no lower precision)",
                variable->name, (int)loop->step);
    lengthen(arena, stage, variable, loop->step, false);
}

void pad_sums(Program *program) {
    for (int i = 0; i < program->algorithm->stages.count; i++) {
        Stage *stage = program->algorithm->stages.items[i];
        for (int j = 0; j < stage->mapping->sums.count; j++)
            if (stage->mapping->sums.items[j].extent == 0)
                pad_sum(program, stage, &stage->mapping->sums.items[j]);
    }
}
