/* Removes the passes over memory around a product. An operand's stage packs, and takes in the
 * elementwise work before it. A product's tiles reach through the elementwise stages after it, so
 * that its result is unpacked only by the last of them, or not at all if that is the next
 * product's operand. */
#include "products/products.h"

/* Keeping a result in tiles saves two passes, a store and a load. Any other matrix that
 * is read beside it must then come in tiles too, which costs about as much as one of those. */
enum { PASSES_SAVED = 2 };

static bool has_sum(Arena *arena, Expr *e) {
    return expr_find(arena, e, OP_SUM).count > 0;
}

/* Whether each of the reader's points loads a different one, so that none is computed twice. */
static bool is_point_for_point(const Stage *reader, Expr *load) {
    int matched = 0;
    for (int d = 0; d < reader->buffer->rank; d++)
        for (int i = 0; i < load->count; i++)
            if (load->operands[i]->op == OP_VARIABLE &&
                load->operands[i]->variable == reader->variables[d]) {
                matched++;
                break;
            }
    return matched == reader->buffer->rank;
}

static bool can_take_in(const Finder *finder, Expr *load) {
    const Stage *source = load->buffer->stage;
    return source && !source->scan && is_point_for_point(finder->site.stage, load) &&
           is_read_once(finder, source);
}

static bool is_copy(const Stage *stage) {
    Expr *e = stage->body;
    while (e->op == OP_CAST)
        e = e->operands[0];
    return e->op == OP_LOAD;
}

static Expr *take_in_elementwise(Arena *arena, Expr *e, void *context) {
    const Finder *finder = context;
    const Stage *source = e->op == OP_LOAD ? e->buffer->stage : NULL;
    if (!source || has_sum(arena, source->body))
        return e;
    bool is_free = finder->site.stage->is_operand && is_copy(source);
    return is_free || can_take_in(finder, e)
               ? expr_rewrite(arena, inlined_load(arena, e), take_in_elementwise, context)
               : e;
}

static int other_matrices(const Finder *finder, Expr *body, Expr *result) {
    Exprs loads = expr_find(finder->site.arena, body, OP_LOAD);
    int count = 0;
    for (int i = 0; i < loads.count; i++) {
        int variables = 0;
        for (int j = 0; j < loads.items[i]->free.count; j++)
            variables += loads.items[i]->free.items[j]->kind == VARIABLE_PURE;
        count += loads.items[i] != result && variables > 1;
    }
    return count;
}

/* Whether the stage in hand could be the result of the one sum that `e` has. */
static bool is_product(const Finder *finder, Expr *e) {
    Exprs sums = outermost_sums(finder->site.arena, e);
    Contraction sum;
    return sums.count == 1 && !match_sum(finder, sums.items[0], &sum) &&
           can_be_result(finder, &sum);
}

static bool pays_to_propagate(const Finder *finder, Expr *body, Expr *load) {
    int others = other_matrices(finder, body, load);
    text_add(finder->site.arena, finder->explanation,
             others <= PASSES_SAVED
                 ? "\nstage %s: takes in %s, which is never unpacked; %d other matrices come in "
                   "tiles\n  rule " PROPAGATION_RULE " x 1\n"
                 : "\nstage %s: %s is unpacked first, since %d other matrices would have to come "
                   "in tiles\n",
             finder->site.stage->buffer->name, load->buffer->name, others);
    return others <= PASSES_SAVED;
}

Expr *fused_with_producers(Finder *finder) {
    Arena *arena = finder->site.arena;
    Stage *stage = finder->site.stage;
    if (!finder->may_propagate || has_sum(arena, stage->body))
        return stage->body;
    Expr *body = expr_rewrite(arena, stage->body, take_in_elementwise, finder);
    Exprs loads = expr_find(arena, body, OP_LOAD);
    for (int i = 0; i < loads.count; i++) {
        Expr *load = loads.items[i];
        if (can_take_in(finder, load) && is_product(finder, inlined_load(arena, load)) &&
            pays_to_propagate(finder, body, load))
            return expr_replace(arena, body, load, inlined_load(arena, load));
    }
    return stage->is_operand ? body : stage->body;
}
