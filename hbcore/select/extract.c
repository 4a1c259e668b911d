/* Chooses the cheapest member of each class of an e-graph.
 *
 * A node is a candidate once each of its children's classes has a best member. The nodes are swept
 * again and again, until no class improves. A candidate's cost is summed over its distinct
 * subexpressions, so in a * b + a * b the product is paid for once.
 *
 * An operation costs about as many instructions as it fills registers, times 16 for each sum that
 * it is inside. That is why rounding an operand to bf16 inside a sum loses to loading one that its
 * producer has already rounded. The choice is greedy, class by class, and need not be the optimum.
 */
#include "select/egraph.h"

#include <math.h>

enum { STEPS_OF_A_SUM = 16 }; /* a guess; it only has to make inner work count most */

/* How many registers an expression fills, times how often it is worked out. */
static double volume(Expr *e, Target target) {
    double bytes = hbc_type_size(e->type), times = 1;
    for (int i = 0; i < e->free.count; i++) {
        const Variable *variable = e->free.items[i];
        if (variable->kind == VARIABLE_AXIS)
            bytes *= (double)variable->extent->value;
        if (variable->kind == VARIABLE_SUM)
            times *= STEPS_OF_A_SUM;
    }
    return ceil(bytes / target.vector_bytes) * times;
}

static double instruction_cost(Expr *e, double registers, Target target) {
    if (is_matrix_product(e)) /* its result is best read along the rows */
        return matrix_axes(e).columns->innermost ? registers / 2 : 8 * registers;
    if (!target.is_gpu && !set_has_kind(e->free, VARIABLE_AXIS) && !e->variable)
        return 10 * registers; /* a scalar would have to go to a vector register and back */
    return e->instruction->accumulates ? registers / 2 : registers;
}

/* Roughly, in instructions. */
static double own_cost(Expr *e, Target target) {
    double own = volume(e, target), first = e->count ? volume(e->operands[0], target) : 0;

    switch (e->op) {
    case OP_CONSTANT: return 0;
    case OP_DOT: return INFINITY; /* only an instruction can do it */
    case OP_CAST: return 3 * fmax(own, first);
    case OP_MUL:
    case OP_MIN:
    case OP_MAX: return 2 * own;
    case OP_INTERLEAVE:
    case OP_IN_WORDS: return 3 * own;
    case OP_AHEAD: return 1.01 * own; /* a load; but a plain one is better still */
    case OP_SUM:                      /* along an axis, its operand has to be taken apart */
        return e->variable->kind == VARIABLE_AXIS ? 4 * fmax(own, first)
                                                  : fmax(own * STEPS_OF_A_SUM, first);
    case OP_INSTRUCTION: return instruction_cost(e, own, target);
    default: return own;
    }
}

typedef struct {
    Graph *graph;
    Target target;
    Table last_visits; /* by expression */
    int visit;
} Extractor;

static double add_costs(Extractor *extractor, Expr *e) {
    Cell *last_visit = table_cell_for(extractor->graph->arena, &extractor->last_visits, e);
    if (last_visit->number == extractor->visit)
        return 0;
    last_visit->number = extractor->visit;
    double cost = own_cost(e, extractor->target);
    for (int i = 0; !graph_is_leaf(e) && i < e->count; i++)
        cost += add_costs(extractor, e->operands[i]);
    return cost;
}

/* The node on the best members of its children; NULL until they all have one. */
static Expr *candidate(Arena *arena, const ENode *node, Expr *const *best) {
    Expr *operands[MOST_CHILDREN];
    for (int i = 0; i < node->child_count; i++) {
        operands[i] = best[node->children[i]];
        if (!operands[i])
            return NULL;
    }
    return node->child_count ? expr_like(arena, node->head, operands) : node->head;
}

Expr **extract(Graph *graph, Target target) {
    Arena *arena = graph->arena;
    Extractor extractor = {.graph = graph, .target = target};
    Expr **best = NEW_ARRAY(arena, Expr *, graph->classes.count);
    double *least = NEW_ARRAY(arena, double, graph->classes.count);
    Expr **tried = NEW_ARRAY(arena, Expr *, graph->nodes.count);
    for (bool improved = true; improved;) {
        improved = false;
        for (int i = 0; i < graph->nodes.count; i++) {
            const ENode *node = &graph->nodes.items[i];
            Expr *e = node->duplicate ? NULL : candidate(arena, node, best);
            if (!e || e == tried[i])
                continue;
            tried[i] = e;
            extractor.visit++;
            double cost = add_costs(&extractor, e);
            if (isfinite(cost) && (!best[node->class] || cost < least[node->class])) {
                best[node->class] = e;
                least[node->class] = cost;
                improved = true;
            }
        }
    }
    return best;
}
