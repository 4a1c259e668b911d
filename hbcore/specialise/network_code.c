/* Writes a network out as expressions. Weights become constants of the code, so that each distinct
 * one can stay in a register.
 *
 * A node that is read at other places becomes a stage, scheduled like the sum's own. Along a side
 * where it is read so, that stage is "fine": its variable counts the samples of the data, and not
 * the results. With a stride of 2, the second pass of a separable filter reads it at 2 * y + tap.
 */
#include "specialise/sum.h"

#include <math.h>

/* A long sum is added up in several chains, which hide each other's latency. */
enum { CHAINS = 4, GROUPS_FOR_A_CHAIN = 6 };

typedef struct {
    const KnownSum *sum;
    const Network *network;
    Stage **stages; /* by node */
    Table values;
} NetworkWriter;

/* Whether the reader's variable counts places of the data, and not strides, along each side. */
typedef struct {
    bool is_fine[SIDES];
} Grid;

static Expr *node_value(NetworkWriter *writer, int node, Grid grid);

/* The place of the data that a tap reads, along a side that slides. */
static Expr *place_of(const KnownSum *sum, Tap tap, Grid grid, int side) {
    Arena *arena = sum->site.arena;
    Slide slide = sum->slides[side];
    Expr *position = expr_variable(arena, slide.position),
         *at = index_constant(arena, tap.at[side]);
    if (grid.is_fine[side])
        return index_add(arena, position, slide_place(arena, slide, index_constant(arena, 0), at));
    return slide_place(arena, slide, position, at);
}

static Expr *read_data(const KnownSum *sum, Tap tap, Grid grid) {
    Arena *arena = sum->site.arena;
    Expr *data = sum->data;
    for (int side = 0; side < SIDES; side++)
        if (grid.is_fine[side])
            data = data_at_place(arena, sum->slides[side], data, place_of(sum, tap, grid, side));
        else if (sum->variables[side])
            data = expr_substitute(arena, data, 1, &sum->variables[side],
                                   (Expr *[]){index_constant(arena, tap.at[side])});
    return data;
}

static bool is_result_index(const KnownSum *sum, const Variable *variable) {
    for (int i = 0; i < sum->result_indices.count; i++)
        if (sum->result_indices.items[i].variable == variable)
            return true;
    return false;
}

static Expr *read_stage(const NetworkWriter *writer, Tap tap, Grid grid) {
    const KnownSum *sum = writer->sum;
    Arena *arena = sum->site.arena;
    const Stage *stage = writer->stages[tap.source];
    Expr *at[HBC_MAX_RANK];
    for (int d = 0; d < stage->buffer->rank; d++) {
        const Variable *variable = stage->variables[d];
        at[d] = is_result_index(sum, variable) ? index_constant(arena, 0)
                                               : expr_variable(arena, variable);
        for (int side = 0; side < SIDES; side++)
            if (variable == sum->slides[side].position &&
                writer->network->nodes.items[tap.source].is_fine[side])
                at[d] = place_of(sum, tap, grid, side);
    }
    return expr_load(arena, stage->buffer, at);
}

static Expr *read_tap(NetworkWriter *writer, Tap tap, Grid grid) {
    if (tap.source == DATA)
        return read_data(writer->sum, tap, grid);
    return writer->stages[tap.source] ? read_stage(writer, tap, grid)
                                      : node_value(writer, tap.source, grid);
}

/* Bytes reach f32 by way of i32, for which there are instructions. */
static Expr *converted(Arena *arena, hbc_type type, Expr *e) {
    bool is_narrow = hbc_type_size(e->type) < 4;
    return expr_cast(arena, type, type == HBC_F32 && is_narrow ? expr_cast(arena, HBC_I32, e) : e);
}

/* Taps whose weights have one size, added up with the signs that they have beside the first. */
static Expr *group_value(NetworkWriter *writer, const Node *node, int first, int end, Grid grid) {
    Arena *arena = writer->sum->site.arena;
    hbc_type type = group_type(writer->network, node, first, end);
    const Tap *taps = node->taps.items;
    Expr *total = converted(arena, type, read_tap(writer, taps[first], grid));
    for (int i = first + 1; i < end; i++) {
        Expr *term = converted(arena, type, read_tap(writer, taps[i], grid));
        total =
            expr_binary(arena, taps[i].weight == taps[first].weight ? OP_ADD : OP_SUB, total, term);
    }
    return converted(arena, node->type, total);
}

static Expr *number(Arena *arena, hbc_type type, double value) {
    return type == HBC_F32 ? float_constant(arena, value)
                           : expr_constant(arena, type, (int64_t)value);
}

/* `total` may be NULL. */
static Expr *plus_product(Arena *arena, Expr *total, Expr *term, double weight) {
    if (total && fabs(weight) == 1)
        return expr_binary(arena, weight > 0 ? OP_ADD : OP_SUB, total, term);
    Expr *product =
        weight == 1 ? term : expr_binary(arena, OP_MUL, term, number(arena, term->type, weight));
    return total ? expr_binary(arena, OP_ADD, total, product) : product;
}

static Expr *add_up(NetworkWriter *writer, const Node *node, Grid grid) {
    Arena *arena = writer->sum->site.arena;
    Expr *chains[CHAINS] = {0};
    for (int first = 0, group = 0; first < node->taps.count; first = group_end(node->taps, first)) {
        Expr **chain = &chains[group++ / GROUPS_FOR_A_CHAIN % CHAINS];
        *chain = plus_product(arena, *chain,
                              group_value(writer, node, first, group_end(node->taps, first), grid),
                              node->taps.items[first].weight);
    }
    for (int i = 1; i < CHAINS && chains[i]; i++)
        chains[0] = expr_binary(arena, OP_ADD, chains[0], chains[i]);
    return chains[0] ? chains[0] : number(arena, node->type, 0);
}

static Expr *node_value(NetworkWriter *writer, int node, Grid grid) {
    int key[] = {node, grid.is_fine[OUTER], grid.is_fine[INNER]};
    Cell *cell = table_cell(writer->sum->site.arena, &writer->values, key, sizeof key);
    if (!cell->constant)
        cell->constant = add_up(writer, &writer->network->nodes.items[node], grid);
    return cell->constant;
}

/* A helper goes where the data is made, if that is within the sum's level, so they share a cache.
 */
static void place_helper(const KnownSum *sum, Mapping *mapping) {
    Exprs loads = expr_find(sum->site.arena, sum->data, OP_LOAD);
    mapping->has_ring = false;
    for (int i = 0; i < loads.count; i++) {
        const Mapping *source =
            loads.items[i]->buffer->stage ? loads.items[i]->buffer->stage->mapping : NULL;
        if (source && source->compute.owner && level_within(source->compute, mapping->compute)) {
            mapping->compute = source->compute;
            mapping->store = source->store;
            mapping->has_ring = source->has_ring;
        }
    }
}

/* A result index is always 0 in a helper, so it takes no axis. */
static void schedule_helper(const KnownSum *sum, Stage *helper) {
    Arena *arena = sum->site.arena;
    const Mapping *model = sum->site.stage->mapping;
    Mapping *mapping = helper->mapping = NEW(arena, Mapping);
    *mapping = (Mapping){
        .inexact = true, .compute = model->compute, .in_shared_memory = model->in_shared_memory};
    place_helper(sum, mapping);
    for (int i = 0; i < model->loops.count; i++) {
        Loop loop = model->loops.items[i];
        loop.kind = loop.kind == LOOP_PARALLEL && mapping->compute.owner ? LOOP_SERIAL : loop.kind;
        loop.step = is_result_index(sum, loop.variable) ? 1 : loop.step;
        APPEND(arena, mapping->loops, loop);
    }
    for (int i = 0; i < model->axes.count; i++)
        if (model->axes.items[i].variable->kind == VARIABLE_PURE &&
            !is_result_index(sum, model->axes.items[i].variable))
            APPEND(arena, mapping->axes, model->axes.items[i]);
}

static void add_stages(NetworkWriter *writer) {
    const Stage *own = writer->sum->site.stage;
    for (int i = DATA + 1; i < writer->network->nodes.count; i++) {
        const Node *node = &writer->network->nodes.items[i];
        if (!node->is_stage)
            continue;
        Expr *body = node_value(writer, i, (Grid){{node->is_fine[OUTER], node->is_fine[INNER]}});
        writer->stages[i] =
            add_helper(writer->sum, "part", own->buffer->rank, own->variables, body);
        schedule_helper(writer->sum, writer->stages[i]);
    }
}

/* In a tile that covers all results, each register has one, and choosing among them is free. */
static void cover_with_tile(Arena *arena, Mapping *mapping, ResultIndex index) {
    int kept = 0;
    for (int i = 0; i < mapping->axes.count; i++)
        if (mapping->axes.items[i].variable != index.variable)
            mapping->axes.items[kept++] = mapping->axes.items[i];
    mapping->axes.count = kept;
    for (Loop *loop = mapping->loops.items; loop < mapping->loops.items + mapping->loops.count;
         loop++)
        if (loop->variable == index.variable)
            loop->step = index.count;
    if (index.count > 1)
        APPEND(arena, mapping->axes,
               (Loop){index.variable->name, index.variable, 1, index.count, LOOP_VECTOR});
}

static Expr *result_value(NetworkWriter *writer, const Plan *plan, int result) {
    Arena *arena = writer->sum->site.arena;
    Expr *value = converted(arena, writer->sum->whole->type,
                            node_value(writer, plan->network->results[result], (Grid){0}));
    return plan->biases[result] == 0
               ? value
               : expr_binary(arena, OP_ADD, value, float_constant(arena, plan->biases[result]));
}

static Expr *choose_result(NetworkWriter *writer, const Plan *plan, int first, int end) {
    Arena *arena = writer->sum->site.arena;
    int middle = (first + end) / 2;
    if (middle == first)
        return result_value(writer, plan, first);
    return expr_select(
        arena, expr_binary(arena, OP_LT, result_number(writer->sum), index_constant(arena, middle)),
        choose_result(writer, plan, first, middle), choose_result(writer, plan, middle, end));
}

Expr *network_code(const KnownSum *sum, const Plan *plan) {
    Arena *arena = sum->site.arena;
    NetworkWriter writer = {sum, plan->network,
                            NEW_ARRAY(arena, Stage *, plan->network->nodes.count)};
    add_stages(&writer);
    for (int i = 0; i < sum->result_indices.count; i++)
        cover_with_tile(arena, sum->site.stage->mapping, sum->result_indices.items[i]);
    return choose_result(&writer, plan, 0, sum->problem.weights.results);
}
