/* Lowers the precision of the operands in a stage's sums of f32 products. */
#include "ir/known.h"
#include "schedule/schedule.h"

#include <string.h>

enum { MOST_TERMS = 3 };

typedef struct {
    Precision precision;
    bool takes_known,
        takes_others; /* the specialiser may find something better for known weights */
    int products;
} Lowering;

/* Each term is what the earlier ones left over, rounded. */
static void split_into_terms(Arena *arena, Expr *e, Precision precision, Expr **terms) {
    for (int i = 0; i < precision.terms; i++) {
        terms[i] = expr_cast(arena, HBC_F32, expr_cast(arena, precision.type, e));
        e = expr_binary(arena, OP_SUB, e, terms[i]);
    }
}

/* The products of two later terms are as small as what the terms leave out, so they are dropped.
 * The rest are added smallest first. */
static Expr *lower_product(Arena *arena, Expr *e, void *context) {
    Lowering *lowering = context;
    const Precision *precision = &lowering->precision;
    if (e->op != OP_SUM || e->type != HBC_F32 || e->operands[0]->op != OP_MUL)
        return e;
    lowering->products++;
    Expr *const *factors = e->operands[0]->operands;
    bool has_known = is_known(arena, factors[0]) || is_known(arena, factors[1]);
    if (!(has_known ? lowering->takes_known : lowering->takes_others))
        return e;
    Expr *a[MOST_TERMS] = {0}, *b[MOST_TERMS] = {0}, *total = NULL;
    split_into_terms(arena, factors[0], *precision, a);
    split_into_terms(arena, factors[1], *precision, b);
    for (int order = precision->terms - 1; order >= 0; order--)
        for (int i = 0; i <= order; i++) {
            Expr *sum =
                expr_sum(arena, e->variable, expr_binary(arena, OP_MUL, a[i], b[order - i]));
            total = total ? expr_binary(arena, OP_ADD, total, sum) : sum;
        }
    return total;
}

Expr *with_precision(Arena *arena, Expr *e, Precision precision) {
    return type_is_half(precision.type)
               ? expr_rewrite(arena, e, lower_product, &(Lowering){precision, .takes_known = true})
               : e;
}

static bool is_to_be_inlined(const Site *site) {
    for (int i = 0; i < site->schedule->directives.count; i++) {
        const Directive *directive = &site->schedule->directives.items[i];
        if (directive->kind == DIRECTIVE_INLINE &&
            !strcmp(directive->stage, site->directive->stage))
            return true;
    }
    return false;
}

void apply_precision(const Site *site) {
    Stage *stage = site->stage;
    Precision precision = {.terms = site->directive->number};
    if (!type_named(site->directive->words[0], &precision.type) ||
        (precision.type != HBC_F32 && !type_is_half(precision.type)))
        fail_at(site, "the operands can be f32, bf16 or f16");
    if (precision.terms < 1 || precision.terms > (type_is_half(precision.type) ? MOST_TERMS : 1))
        fail_at(site, "an operand is 1 to %d terms of bf16 or f16, or 1 of f32", MOST_TERMS);
    if (precision.type == HBC_F16 && !site->schedule->target.is_gpu)
        fail_at(site, "only a GPU has f16; use bf16");
    if (stage->mapping->has_half_operands)
        fail_at(site, "the stage's precision is lowered already");
    stage->mapping->has_half_operands = type_is_half(precision.type);
    stage->mapping->precision = precision;
    /* An inlined stage's mapping, and so its precision, is gone by the time of specialising. */
    Lowering lowering = {precision, .takes_known = is_to_be_inlined(site), .takes_others = true};
    stage->body = expr_rewrite(site->arena, stage->body, lower_product, &lowering);
    if (lowering.products == 0 && type_is_half(precision.type))
        fail_at(site, "the stage has no sum of f32 products");
    stage->mapping->inexact = true;
}
