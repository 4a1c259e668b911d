/* Float sums along an axis whose weights are constants, such as a cosine transform.
 *
 * The registers of the result that read the same data make a line. Their weights are a matrix,
 * which flow_graph.c factors. Each node of the graph is then held as a value and a scale that is
 * still to be applied. Since a x + b y is a (x + b / a y), a sum of two takes one instruction, and
 * only the results are multiplied by their scales. */
#include "vector/flow_graph.h"
#include "vector/tile.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Point *lanes; /* of its first register */
    Matrix matrix;      /* has each distinct row once, and none of zeros */
    FlowGraph graph;
    Value *results[LONGEST_ROW];
} Line;

typedef struct {
    Tiler *tiler;
    Expr *weight, *data;
    const Variable *axis;
    int lanes;
    LIST(Line *) lines;
} Transform;

/* Where a register of the result comes from. */
typedef struct {
    Line *line; /* NULL if all its weights are 0 */
    int row;
} Source;

typedef struct {
    Value *value; /* NULL stands for 0 */
    double scale;
} Scaled;

/* False unless each weight is a constant that all the register's lanes share. */
static bool find_weights(const Transform *transform, Point *lanes, Row *row) {
    Points points =
        points_along(transform->tiler, (Points){lanes, transform->lanes}, transform->axis);
    int count = (int)transform->axis->extent->value;
    for (int i = 0; i < points.count; i++) {
        if (points.items[i].unused)
            continue;
        Expr *constant = expr_at(transform->tiler, transform->weight, &points.items[i]);
        if (constant->op != OP_CONSTANT)
            return false;
        double weight = number_of(HBC_F32, constant->value);
        if (!isfinite(weight) || (i >= count && weight != row->weights[i % count]))
            return false;
        row->weights[i % count] = weight;
    }
    return true;
}

static bool read_alike(const Transform *transform, const Point *a, const Point *b) {
    bool alike = true;
    for (int i = 0; alike && i < transform->lanes; i++) {
        Point one = point_seen_by(transform->tiler, transform->data, a[i]);
        Point other = point_seen_by(transform->tiler, transform->data, b[i]);
        alike = one.unused == other.unused && !memcmp(one.at, other.at, sizeof one.at);
    }
    return alike;
}

static Line *line_of(Transform *transform, const Point *lanes) {
    for (int i = 0; i < transform->lines.count; i++)
        if (read_alike(transform, transform->lines.items[i]->lanes, lanes))
            return transform->lines.items[i];
    Arena *arena = transform->tiler->machine->arena;
    Line *line = NEW(arena, Line);
    *line = (Line){lanes, {.columns = (int)transform->axis->extent->value}};
    APPEND(arena, transform->lines, line);
    return line;
}

static bool are_equal(const Row *a, const Row *b) {
    bool are = true;
    for (int i = 0; i < LONGEST_ROW; i++)
        are &= a->weights[i] == b->weights[i];
    return are;
}

static bool find_source(Transform *transform, Point *lanes, Source *source) {
    Row row = {0};
    if (!find_weights(transform, lanes, &row))
        return false;
    if (are_equal(&row, &(Row){0}))
        return true;
    *source = (Source){line_of(transform, lanes)};
    Matrix *matrix = &source->line->matrix;
    while (source->row < matrix->rows.count && !are_equal(&matrix->rows.items[source->row], &row))
        source->row++;
    if (source->row == matrix->rows.count)
        APPEND(transform->tiler->machine->arena, matrix->rows, row);
    return source->row < LONGEST_ROW;
}

static Value *times(Machine *machine, Value *value, double factor) {
    if (are_close(factor, 1))
        return value;
    Value *constant = value_constant(machine, HBC_F32, float_bits((float)factor));
    return value_float(machine, OP_MUL, value_repeat(machine, constant, value->shape.lanes), value);
}

/* Subtracting in place of a negative factor leaves fewer constants to hold. */
static Scaled added(Machine *machine, Scaled a, Scaled b) {
    if (!a.value || !b.value)
        return a.value ? a : b;
    double factor = b.scale / a.scale;
    Value *term = times(machine, b.value, fabs(factor));
    return (Scaled){value_float(machine, factor < 0 ? OP_SUB : OP_ADD, a.value, term), a.scale};
}

/* The same value, but the emitter writes all of `earlier` first. Left to go result by result, it
 * would keep each stage of the graph alive until the last, which takes too many registers. */
static Value *after(Machine *machine, Values earlier, Value *value) {
    const char *text = formatted(machine->arena, "$%d", earlier.count);
    APPEND(machine->arena, earlier, value);
    return value_of(machine, value->shape, text, earlier.count, earlier.items);
}

/* The line's terms are `stride` apart. */
static void work_out(Machine *machine, Line *line, Value **terms, int stride) {
    const FlowGraph *graph = &line->graph;
    Scaled *nodes = NEW_ARRAY(machine->arena, Scaled, graph->node_count);
    Values sums = {0};
    for (int i = 0; i < line->matrix.columns; i++)
        nodes[graph->first_input + i] = (Scaled){terms[i * stride], 1};
    for (int i = 0; i < graph->flows.count; i++) {
        Flow flow = graph->flows.items[i];
        Scaled term = {nodes[flow.from].value, nodes[flow.from].scale * flow.weight};
        bool adds = nodes[flow.to].value && term.value;
        nodes[flow.to] = added(machine, nodes[flow.to], term);
        if (adds)
            APPEND(machine->arena, sums, nodes[flow.to].value);
    }
    for (int i = 0; i < line->matrix.rows.count; i++) {
        Scaled node = nodes[graph->first_output + i];
        line->results[i] = times(machine, node.value, node.scale);
    }
    line->results[0] = after(machine, sums, line->results[0]);
}

/* All the lines ask for their data together, so that it can be transposed. */
static void work_out_lines(const Transform *transform) {
    Tiler *tiler = transform->tiler;
    int count = transform->lines.count, lanes = transform->lanes;
    Points points = points_new(tiler, count * lanes);
    for (int i = 0; i < points.count; i++)
        points.items[i] = transform->lines.items[i / lanes]->lanes[i % lanes];
    Value **terms =
        generate(tiler, transform->data, points_in_turn(tiler, points, transform->axis), lanes);
    for (int i = 0; i < count; i++)
        work_out(tiler->machine, transform->lines.items[i], terms + i, count);
}

Value **generate_by_symmetries(Tiler *tiler, Expr *sum, Points points, int lanes) {
    Arena *arena = tiler->machine->arena;
    Expr *product = sum->operands[0];
    if (!tiler->machine->fuses || sum->type != HBC_F32 || product->op != OP_MUL ||
        sum->variable->extent->value > LONGEST_ROW)
        return NULL;
    int side = product->operands[0]->needs_data, count = points.count / lanes;
    Transform transform = {tiler, product->operands[side], product->operands[!side], sum->variable,
                           lanes};
    Source *sources = NEW_ARRAY(arena, Source, count);
    for (int i = 0; i < count; i++)
        if (!find_source(&transform, points.items + i * lanes, &sources[i]))
            return NULL;
    bool pays = transform.lines.count > 0;
    for (int i = 0; pays && i < transform.lines.count; i++) {
        Line *line = transform.lines.items[i];
        pays = find_flow_graph(arena, &line->matrix, &line->graph);
    }
    if (!pays)
        return NULL;
    work_out_lines(&transform);
    Value **totals = NEW_ARRAY(arena, Value *, count);
    for (int i = 0; i < count; i++)
        totals[i] = sources[i].line ? sources[i].line->results[sources[i].row]
                                    : value_zero(tiler->machine, (Shape){HBC_F32, lanes});
    return totals;
}
