/* The pass that goes through the stages, readers first, and puts each product in its one form. */
#include "products/products.h"

/* The same sums as `e`, of another term. */
static Expr *summed_like(Arena *arena, Expr *e, Expr *term) {
    return e->op == OP_SUM ? expr_sum(arena, e->variable, summed_like(arena, e->operands[0], term))
                           : term;
}

static Expr *term_of(Expr *e) {
    return e->op == OP_SUM ? term_of(e->operands[0]) : e;
}

/* A sum of a + b is two sums, if that shows a product. */
static Expr *distributed(const Finder *finder, Expr *e, bool *has_product) {
    Arena *arena = finder->site.arena;
    Expr *term = term_of(e), *parts[2];
    Contraction sum;
    *has_product = !match_sum(finder, e, &sum);
    if (*has_product || (term->op != OP_ADD && term->op != OP_SUB))
        return e;
    for (int i = 0; i < 2; i++) {
        bool is_found;
        parts[i] = distributed(finder, summed_like(arena, e, term->operands[i]), &is_found);
        *has_product |= is_found;
    }
    return *has_product ? expr_binary(arena, term->op, parts[0], parts[1]) : e;
}

static void describe(const Finder *finder, const Contraction *sum, const Product *product) {
    Arena *arena = finder->site.arena;
    const Stage *const stages[] = {product->left, product->right};
    text_add(arena, finder->explanation, " is a %s, kept in %s\n  rule " PRODUCTS_RULE " x 1\n",
             product->is_convolution ? "convolution" : "matrix product",
             product->result->buffer->name);
    if (product->is_convolution)
        text_add(arena, finder->explanation, "%s", sum->slides_as_written);
    for (size_t i = 0; i < HBC_COUNT(stages); i++)
        text_add(arena, finder->explanation, "  %s = %s\n",
                 expr_text(arena, stage_load(arena, stages[i], stages[i]->buffer)),
                 expr_text(arena, stages[i]->body));
}

/* The selector does not look inside an index, or anything else in i64. */
static bool has_sum_in_i64(Arena *arena, Expr *e) {
    Exprs casts = expr_find(arena, e, OP_CAST);
    for (int i = 0; i < casts.count; i++)
        if (casts.items[i]->type == HBC_I64 && outermost_sums(arena, casts.items[i]).count > 0)
            return true;
    return false;
}

static Expr *with_products(Finder *finder, Expr *e, bool may_be_in_place);

static Expr *replacement_for(Finder *finder, Expr *e, bool may_be_in_place) {
    Arena *arena = finder->site.arena;
    Contraction sum;
    const char *obstacle = match_sum(finder, e, &sum);
    text_add(arena, finder->explanation, "\nstage %s: the sum over %s",
             finder->site.stage->buffer->name, e->variable->name);
    if (obstacle) {
        text_add(arena, finder->explanation, " is no product, since %s\n", obstacle);
        return expr_sum(arena, e->variable, with_products(finder, e->operands[0], false));
    }
    Expr *value = add_product(finder, &sum, may_be_in_place && can_be_result(finder, &sum));
    describe(finder, &sum, finder->products.items[finder->products.count - 1]);
    return value;
}

static Expr *with_products(Finder *finder, Expr *e, bool may_be_in_place) {
    Arena *arena = finder->site.arena;
    Exprs sums = outermost_sums(arena, e);
    for (int i = 0; i < sums.count; i++)
        e = expr_replace(arena, e, sums.items[i],
                         distributed(finder, sums.items[i], &(bool){false}));
    sums = outermost_sums(arena, e);
    may_be_in_place &= sums.count == 1 && !has_sum_in_i64(arena, e);
    for (int i = 0; i < sums.count; i++)
        e = expr_replace(arena, e, sums.items[i],
                         replacement_for(finder, sums.items[i], may_be_in_place));
    return e;
}

static Table *count_reads(Arena *arena, const Algorithm *algorithm) {
    Table *reads = NEW(arena, Table);
    for (int i = 0; i < algorithm->stages.count; i++) {
        Exprs loads = expr_find(arena, algorithm->stages.items[i]->body, OP_LOAD);
        for (int j = 0; j < loads.count; j++)
            table_cell_for(arena, reads, loads.items[j]->buffer)->number++;
    }
    return reads;
}

static void take_stock(Finder *finder) {
    drop_unread_stages(finder->site.arena, finder->site.algorithm);
    finder->reads = count_reads(finder->site.arena, finder->site.algorithm);
}

static void set_body(Finder *finder, Expr *body) {
    if (body == finder->site.stage->body)
        return;
    finder->site.stage->body = body;
    take_stock(finder);
}

static void visit(Finder *finder, bool keeps_results_bare) {
    Arena *arena = finder->site.arena;
    Stage *stage = finder->site.stage;
    if (stage->scan && outermost_sums(arena, stage->body).count > 0)
        text_add(arena, finder->explanation,
                 "\nstage %s: the sums of a scan are left as they are\n", stage->buffer->name);
    if (stage->scan || stage->product)
        return;
    set_body(finder, fused_with_producers(finder));
    set_body(finder, with_products(finder, stage->body, !keeps_results_bare));
}

Finder products_of(const hbc_schedule *schedule, Algorithm *algorithm, Text *explanation) {
    Arena *arena = schedule->arena;
    Names disabled = names_in(arena, schedule->request->disabled_rules);
    bool calls_library = schedule->target.features & HBC_LIBRARY_CBLAS;
    Finder finder = {{arena, schedule, algorithm},
                     explanation,
                     !calls_library && !names_have(disabled, PROPAGATION_RULE)};
    if (names_have(disabled, PRODUCTS_RULE))
        return finder;
    take_stock(&finder);
    for (int i = algorithm->stages.count - 1; i >= 0;
         i = position_of(algorithm, finder.site.stage) - 1) {
        finder.site.stage = algorithm->stages.items[i];
        visit(&finder, calls_library);
    }
    return finder;
}

void find_products(Program *program) {
    if (program->schedule->finds_products)
        products_of(program->schedule, program->algorithm, &program->explanation);
}
