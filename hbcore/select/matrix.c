/* What makes a dot product a matrix product, and what to say when one falls short. */
#include "select/egraph.h"
#include "select/rules.h"

enum {
    BLOCK_ROWS = 16,
    AMX_COLUMNS = 16,
    WARP_COLUMNS = 8,
    AMX_DEPTH_BYTES = 64,
    WARP_DEPTH_BYTES = 32
};

bool is_matrix_product(Expr *e) {
    return e->instruction &&
           (e->instruction->form == LANES_TILES || e->instruction->form == LANES_WARP);
}

/* An axis in whole blocks that `own` has and `other` lacks, innermost if there is a choice. */
static const Variable *own_axis(Expr *own, Expr *other, const Variable *depth, int block) {
    const Variable *found = NULL;
    for (int i = 0; i < own->free.count; i++) {
        const Variable *axis = own->free.items[i];
        if (axis->kind == VARIABLE_AXIS && axis != depth && !set_has(other->free, axis) &&
            axis->extent->value % block == 0 && (!found || axis->innermost))
            found = axis;
    }
    return found;
}

MatrixAxes matrix_axes(Expr *product) {
    Expr *a = product->operands[0], *b = product->operands[1];
    int columns = product->instruction->form == LANES_TILES ? AMX_COLUMNS : WARP_COLUMNS;
    return (MatrixAxes){own_axis(a, b, product->variable, BLOCK_ROWS),
                        own_axis(b, a, product->variable, columns)};
}

static Expr *before_widening(Expr *e) {
    while (e->op == OP_CAST && hbc_type_size(e->operands[0]->type) < hbc_type_size(e->type))
        e = e->operands[0];
    return e;
}

static bool splits_into_bytes(Expr *e) {
    return hbc_type_size(e->type) == 1 || e->type == HBC_I16;
}

static const char *obstacle_in_types(Arena *arena, Expr *a, Expr *b) {
    if (hbc_type_size(a->type) > hbc_type_size(b->type))
        return obstacle_in_types(arena, b, a);
    if (type_is_float(b->type))
        return type_is_half(a->type) && a->type == b->type
                   ? NULL
                   : "its operands are f32; hbc_set_precision makes them bf16";
    if (splits_into_bytes(a) && splits_into_bytes(b))
        return NULL;
    if (a->type == HBC_U8 && b->type == HBC_I32)
        return range_within(b->range, (Range){-8388608, 8355711})
                   ? NULL
                   : "its i32 operand is not three signed bytes unless it is declared to lie in "
                     "-8388608..8355711";
    return formatted(arena, "its operands are %s and %s, and must be bytes or i16, or u8 and i32",
                     hbc_type_name(a->type), hbc_type_name(b->type));
}

static const char *obstacle_in(Arena *arena, Expr *sum, const Mapping *mapping) {
    bool on_amx = mapping->place == PLACE_AMX_TILES;
    Expr *term = sum->operands[0];
    if (term->op != OP_MUL || (term->type != HBC_I32 && term->type != HBC_F32))
        return "its term is not a product in i32 or f32";
    Expr *a = before_widening(term->operands[0]), *b = before_widening(term->operands[1]);
    const char *obstacle = obstacle_in_types(arena, a, b);
    if (obstacle)
        return obstacle;
    const Variable *k = sum->variable;
    int depth = (on_amx ? AMX_DEPTH_BYTES : WARP_DEPTH_BYTES) / (type_is_half(a->type) ? 2 : 1);
    if (!expr_is(k->extent, depth))
        return formatted(arena, "it is vectorized by %d, and must be by %d", (int)k->extent->value,
                         depth);
    int columns = on_amx ? AMX_COLUMNS : WARP_COLUMNS;
    if ((own_axis(a, b, k, BLOCK_ROWS) && own_axis(b, a, k, columns)) ||
        (own_axis(b, a, k, BLOCK_ROWS) && own_axis(a, b, k, columns)))
        return NULL;
    if (mapping->why_no_band)
        return mapping->why_no_band;
    return formatted(arena,
                     "the tile needs an axis of a multiple of %d that only one operand has, and of "
                     "%d that only the other has",
                     BLOCK_ROWS, columns);
}

static Exprs sums_along_axes(Arena *arena, Expr *e) {
    Exprs sums = expr_find(arena, e, OP_SUM), instructions = expr_find(arena, e, OP_INSTRUCTION),
          found = {0};
    for (int i = 0; i < sums.count; i++)
        if (sums.items[i]->variable->kind == VARIABLE_AXIS)
            APPEND(arena, found, sums.items[i]);
    for (int i = 0; i < instructions.count; i++)
        if (instructions.items[i]->instruction->form == LANES_DOT)
            APPEND(arena, found, instructions.items[i]);
    return found;
}

/* Rules do not look inside the leaves of the graph. */
static void check_within_reach(const Site *site, Expr *e, Op op, const char *where) {
    Exprs found = expr_find(site->arena, e, op);
    for (int i = 0; i < found.count; i++) {
        Exprs sums = sums_along_axes(site->arena, found.items[i]);
        if (graph_is_leaf(found.items[i]) && sums.count > 0)
            fail_at(site,
                    "the sum along '%s' is %s, where no product is recognised; give it a stage "
                    "of its own",
                    sums.items[0]->variable->whole->name, where);
    }
}

/* The eight tiles are taken while a product's operands are worked out. */
static void check_no_nesting(const Site *site, Expr *e) {
    Exprs outer = expr_find(site->arena, e, OP_INSTRUCTION);
    for (int i = 0; i < outer.count; i++) {
        Exprs inner = expr_find(site->arena, outer.items[i], OP_INSTRUCTION);
        for (int j = 0; is_matrix_product(outer.items[i]) && j < inner.count - 1; j++)
            if (is_matrix_product(inner.items[j]))
                fail_at(site,
                        "on AMX, a product that is another's operand needs a stage of its own");
    }
}

void check_matrix_products(const Site *site, Expr *before, Expr *after) {
    if (!on_matrix_unit(site->stage->mapping))
        return;
    bool on_amx = site->stage->mapping->place == PLACE_AMX_TILES;
    const char *home = on_amx ? "AMX tiles" : "fragments";
    Exprs wanted = sums_along_axes(site->arena, before);
    if (wanted.count == 0)
        fail_at(site, "it is stored in %s, but has no sum whose variable is vectorized", home);
    if (on_amx)
        check_no_nesting(site, after);
    if (sums_along_axes(site->arena, after).count == 0)
        return;
    for (int i = 0; i < wanted.count; i++) {
        const char *obstacle = obstacle_in(site->arena, wanted.items[i], site->stage->mapping);
        if (obstacle)
            fail_at(site, "the sum along '%s' cannot be stored in %s: %s",
                    wanted.items[i]->variable->whole->name, home, obstacle);
    }
    check_within_reach(site, before, OP_LOAD, "inside an index");
    check_within_reach(site, before, OP_CAST, "under a conversion to i64");
    fail_at(site, "it is stored in %s, but a rule that leads there is disabled or was not reached",
            home);
}
