/* Tells a plugin of the products that the pass will find. */
#include "ir/bounds.h"
#include "language/parser.h"
#include "products/products.h"

#include <string.h>

static int known_length(const Box *needed, const Stage *stage, const char *name) {
    for (int d = 0; d < stage->buffer->rank; d++) {
        Interval side = needed->sides[d];
        if (!strcmp(stage->variables[d]->name, name) && side.first->range.low == 0 &&
            side.last->range.high < UINT16_MAX)
            return (int)side.last->range.high + 1;
    }
    return 0;
}

/* Whether the first thing that it reads along both sides lies in memory along its rows. */
static bool is_transposed(Arena *arena, const Stage *stage) {
    int rank = stage->buffer->rank;
    Exprs loads = expr_find(arena, stage->body, OP_LOAD);
    for (int i = 0; i < loads.count; i++) {
        Expr *load = loads.items[i];
        if (load->count > 0 && set_has(load->free, stage->variables[rank - 1]) &&
            dimension_along(arena, load, stage->variables[rank - 2]) == load->count - 1)
            return dimension_along(arena, load, stage->variables[rank - 1]) != load->count - 1;
    }
    return false;
}

/* Whether it reads a matrix, with its rows and its columns in different indices. */
static bool reads_matrix(Arena *arena, const Stage *stage) {
    const Variable *const *sides = stage->variables + stage->buffer->rank - 2;
    Exprs loads = expr_find(arena, stage->body, OP_LOAD);
    for (int i = 0; i < loads.count; i++) {
        bool has_alone[2] = {false};
        for (int d = 0; d < loads.items[i]->count; d++)
            for (int side = 0; side < 2; side++)
                has_alone[side] |= set_has(loads.items[i]->operands[d]->free, sides[side]) &&
                                   !set_has(loads.items[i]->operands[d]->free, sides[!side]);
        if (has_alone[0] && has_alone[1])
            return true;
    }
    return false;
}

/* Whether the result reads the operand at one of its own outer variables. */
static bool is_batched(Arena *arena, const Stage *operand, const Stage *result) {
    Exprs loads = expr_find(arena, result->body, OP_LOAD);
    for (int i = 0; i < loads.count; i++)
        for (int d = 0; loads.items[i]->buffer == operand->buffer && d < operand->buffer->rank - 2;
             d++)
            if (set_has_kind(loads.items[i]->operands[d]->free, VARIABLE_PURE))
                return true;
    return false;
}

static hbc_matrix matrix_for(hbc_schedule *schedule, Demand *demand, const Stage *stage,
                             const Stage *result) {
    Arena *arena = schedule->arena;
    const Buffer *buffer = stage->buffer;
    Text outer = {0};
    for (int d = 0; d < buffer->rank; d++)
        if (*stage->variables[d]->name == 'b')
            text_add(arena, &outer, "%s, ", stage->variables[d]->name);
    return (hbc_matrix){.stage = hbc_stage_named(schedule, buffer->name),
                        .outer = text_string(&outer),
                        .type = buffer->type,
                        .low = buffer->range.low,
                        .high = buffer->range.high,
                        .columns = known_length(demand_on(arena, demand, buffer), stage, "column"),
                        .is_result = stage->product != NULL,
                        .is_batched = stage != result && is_batched(arena, stage, result),
                        .is_transposed = stage != result && is_transposed(arena, stage),
                        .is_expanded = stage != result && !reads_matrix(arena, stage)};
}

const hbc_product *hbc_find_products(hbc_schedule *schedule) {
    if (schedule->finds_products)
        return schedule->products;
    Arena *arena = schedule->arena;
    hbc_source source = schedule_source(schedule);
    Algorithm *algorithm = parse_algorithm(arena, &source);
    Finder finder = products_of(schedule, algorithm, &(Text){0});
    Demand demand = demand_of_output(arena, algorithm);
    schedule->finds_products = true;
    for (int i = 0; i < finder.products.count; i++) {
        const Product *found = finder.products.items[i];
        hbc_product product = {
            matrix_for(schedule, &demand, found->left, found->result),
            matrix_for(schedule, &demand, found->right, found->result),
            matrix_for(schedule, &demand, found->result, found->result),
            found->is_convolution,
            found->h != NULL,
            schedule->products,
            known_length(demand_on(arena, &demand, found->result->buffer), found->result, "row"),
            found->result->buffer->external};
        schedule->products = arena_copy(arena, &product, sizeof product);
    }
    return schedule->products;
}
