/* Walks over expressions. Each visits a shared node once. */
#include "ir/expr.h"

typedef struct {
    Arena *arena;
    Expr *(*replace)(Arena *, Expr *, void *);
    bool (*skip)(Expr *, void *); /* may be NULL */
    void *context;
    Table done;
} Rewriter;

static Expr *rewrite(Rewriter *rewriter, Expr *e) {
    Arena *arena = rewriter->arena;
    if (rewriter->skip && rewriter->skip(e, rewriter->context))
        return e;
    Cell *cell = table_cell_for(arena, &rewriter->done, e);
    if (cell->constant)
        return cell->constant;
    Expr **operands = NEW_ARRAY(arena, Expr *, e->count);
    bool changed = false;
    for (int i = 0; i < e->count; i++) {
        operands[i] = rewrite(rewriter, e->operands[i]);
        changed |= operands[i] != e->operands[i];
    }
    Expr *rebuilt = changed ? expr_like(arena, e, operands) : e;
    /* If the node was simplified away, what is left of it has been through `replace`. */
    bool survives = rebuilt->op == e->op;
    for (int i = 0; i < e->count; i++)
        survives &= rebuilt != operands[i];
    cell->constant = survives ? rewriter->replace(arena, rebuilt, rewriter->context) : rebuilt;
    return cell->constant;
}

Expr *expr_rewrite(Arena *arena, Expr *e, Expr *(*replace)(Arena *, Expr *, void *),
                   void *context) {
    return rewrite(&(Rewriter){.arena = arena, .replace = replace, .context = context}, e);
}

typedef struct {
    int count;
    const Variable *const *variables;
    Expr *const *values;
} Substitution;

static bool is_unaffected(Expr *e, void *context) {
    const Substitution *substitution = context;
    for (int i = 0; i < substitution->count; i++)
        if (set_has(e->free, substitution->variables[i]))
            return false;
    return true;
}

static Expr *substitute(Arena *arena, Expr *e, void *context) {
    (void)arena;
    const Substitution *substitution = context;
    for (int i = 0; e->op == OP_VARIABLE && i < substitution->count; i++)
        if (e->variable == substitution->variables[i])
            return substitution->values[i];
    return e;
}

Expr *expr_substitute(Arena *arena, Expr *e, int count, const Variable *const *variables,
                      Expr *const *values) {
    Substitution substitution = {count, variables, values};
    return rewrite(&(Rewriter){arena, substitute, is_unaffected, &substitution, {0}}, e);
}

static Expr *keep(Arena *arena, Expr *e, void *context) {
    (void)arena, (void)context;
    return e;
}

Expr *expr_replace(Arena *arena, Expr *e, Expr *old, Expr *new) {
    Rewriter rewriter = {.arena = arena, .replace = keep};
    table_cell_for(arena, &rewriter.done, old)->constant = new;
    return rewrite(&rewriter, e);
}

typedef struct {
    Op op;
    Exprs found;
} Search;

static Expr *collect(Arena *arena, Expr *e, void *context) {
    Search *search = context;
    if (e->op == search->op)
        APPEND(arena, search->found, e);
    return e;
}

Exprs expr_find(Arena *arena, Expr *e, Op op) {
    Search search = {.op = op};
    expr_rewrite(arena, e, collect, &search);
    return search.found;
}

static void add_outermost(Arena *arena, Expr *e, Table *seen, Exprs *sums) {
    if (table_cell_for(arena, seen, e)->number++)
        return;
    if (e->op == OP_SUM)
        APPEND(arena, *sums, e);
    for (int i = 0; e->op != OP_SUM && i < e->count; i++)
        add_outermost(arena, e->operands[i], seen, sums);
}

Exprs outermost_sums(Arena *arena, Expr *e) {
    Exprs sums = {0};
    add_outermost(arena, e, &(Table){0}, &sums);
    return sums;
}

bool chooses_by(Arena *arena, Expr *e, const Variable *variable) {
    Exprs selects = expr_find(arena, e, OP_SELECT);
    for (int i = 0; i < selects.count; i++) {
        Expr *condition = selects.items[i]->operands[0];
        if (!condition->needs_data && condition->free.count == 1 &&
            set_has(condition->free, variable))
            return true;
    }
    return false;
}
