/* Factors a matrix by its symmetries, which finds B. G. Lee's fast cosine transform.
 *
 * Each row is the sum of a part that is even about its middle and one that is odd. Even parts act
 * on the sums of mirrored terms, and odd parts on their differences:
 *
 *   a x0 + b x1 - b x2 - a x3  =  a (x0 - x3) + b (x1 - x2)
 *
 * If there are no more distinct parts than rows, that leaves two matrices of half the size, which
 * are factored in turn. If there are more, the rows are first multiplied by the top row, and the
 * terms divided by it. Neighbouring rows of cosines then share a part, because
 *
 *   2 cos(t) cos((2 k + 1) t)  =  cos(2 k t) + cos((2 k + 2) t)
 *
 * An inverse transform has its symmetries in its columns, and gets the graph of its transpose with
 * every flow reversed. Either way, 16 points take 77 additions where the matrix has 240. */
#include "vector/flow_graph.h"

#include <math.h>

enum {
    WIDEST_SPREAD = 32,  /* of a row that divides the terms, since that magnifies their rounding */
    WIDEST_RANGE = 1024, /* of all the weights, so that none is mistaken for rounding */
};

/* A multiple of a node. A weight of 0 stands for nothing. */
typedef struct {
    int node;
    double weight;
} Term;

/* The distinct even and odd parts of some rows. */
typedef struct {
    Matrix halves[2];
    Term of_row[LONGEST_ROW][2]; /* here `node` counts the rows of a half */
} Parts;

bool are_close(double a, double b) {
    return fabs(a - b) <= 4e-6;
}

static int largest_in(const Row *row, int count) {
    int largest = 0;
    for (int i = 1; i < count; i++)
        largest = fabs(row->weights[i]) > fabs(row->weights[largest]) ? i : largest;
    return largest;
}

/* Finds the part as a multiple of one in `half`, or adds it. Its row's weights reach `size`. */
static Term shared_part(Arena *arena, Matrix *half, const Row *part, double size) {
    int at = largest_in(part, half->columns);
    if (are_close(part->weights[at] / size, 0))
        return (Term){0};
    for (int i = 0; i < half->rows.count; i++) {
        const double *known = half->rows.items[i].weights;
        bool is_multiple = known[at] != 0;
        double factor = is_multiple ? part->weights[at] / known[at] : 0;
        for (int j = 0; is_multiple && j < half->columns; j++)
            is_multiple = are_close(part->weights[j] / size, factor * known[j] / size);
        if (is_multiple)
            return (Term){i, factor};
    }
    APPEND(arena, half->rows, *part);
    return (Term){half->rows.count - 1, 1};
}

/* Splits the rows, each multiplied by `scales`. False if that would not pay. */
static bool split(Arena *arena, const Matrix *matrix, const Row *scales, Parts *parts) {
    int count = matrix->columns;
    *parts = (Parts){.halves = {{.columns = count / 2}, {.columns = count / 2}}};
    for (int i = 0; i < matrix->rows.count; i++) {
        Row row = matrix->rows.items[i], halves[2] = {0};
        for (int j = 0; j < count; j++)
            row.weights[j] *= scales->weights[j];
        for (int j = 0; j < count / 2; j++) {
            halves[0].weights[j] = (row.weights[j] + row.weights[count - 1 - j]) / 2;
            halves[1].weights[j] = (row.weights[j] - row.weights[count - 1 - j]) / 2;
        }
        double size = fabs(row.weights[largest_in(&row, count)]);
        for (int odd = 0; size > 0 && odd < 2; odd++)
            parts->of_row[i][odd] = shared_part(arena, &parts->halves[odd], &halves[odd], size);
    }
    return parts->halves[0].rows.count + parts->halves[1].rows.count <= matrix->rows.count;
}

static bool can_divide_by(const Row *row, int count) {
    double least = fabs(row->weights[largest_in(row, count)]) / WIDEST_SPREAD;
    bool can = true;
    for (int i = 0; i < count; i++)
        can &= fabs(row->weights[i]) > least;
    return can;
}

static bool find_parts(Arena *arena, const Matrix *matrix, Row *scales, Parts *parts) {
    if (matrix->columns <= 2 || matrix->columns % 2 != 0)
        return false;
    for (int i = 0; i < matrix->columns; i++)
        scales->weights[i] = 1;
    if (split(arena, matrix, scales, parts))
        return true;
    *scales = matrix->rows.items[0];
    return can_divide_by(scales, matrix->columns) && split(arena, matrix, scales, parts);
}

static Term add_node(Arena *arena, FlowGraph *graph, const Term *terms, const double *weights,
                     int count) {
    int node = graph->node_count++;
    for (int i = 0; i < count; i++)
        if (terms[i].weight * weights[i] != 0)
            APPEND(arena, graph->flows, (Flow){terms[i].node, node, terms[i].weight * weights[i]});
    return (Term){node, 1};
}

/* Adds the nodes that multiply the terms by the matrix, and gives a result for each row. */
static void factor(Arena *arena, FlowGraph *graph, const Matrix *matrix, const Term *terms,
                   Term *results) {
    int count = matrix->columns;
    Row scales = {0};
    Parts parts;
    if (matrix->rows.count == 0 || !find_parts(arena, matrix, &scales, &parts)) {
        for (int i = 0; i < matrix->rows.count; i++)
            results[i] = add_node(arena, graph, terms, matrix->rows.items[i].weights, count);
        return;
    }
    Term folded[2][LONGEST_ROW] = {0}, halves[2][LONGEST_ROW] = {0};
    for (int i = 0, j = count - 1; i < j; i++, j--)
        for (int odd = 0; odd < 2; odd++) {
            double weights[] = {1 / scales.weights[i], (odd ? -1 : 1) / scales.weights[j]};
            if (parts.halves[odd].rows.count > 0)
                folded[odd][i] = add_node(arena, graph, (Term[]){terms[i], terms[j]}, weights, 2);
        }
    for (int odd = 0; odd < 2; odd++)
        factor(arena, graph, &parts.halves[odd], folded[odd], halves[odd]);
    for (int i = 0; i < matrix->rows.count; i++) {
        const Term *own = parts.of_row[i];
        results[i] =
            add_node(arena, graph, (Term[]){halves[0][own[0].node], halves[1][own[1].node]},
                     (double[]){own[0].weight, own[1].weight}, 2);
    }
}

static FlowGraph graph_by_rows(Arena *arena, const Matrix *matrix) {
    FlowGraph graph = {0};
    Term inputs[LONGEST_ROW] = {0}, results[LONGEST_ROW] = {0};
    for (int i = 0; i < matrix->columns; i++)
        inputs[i] = (Term){graph.node_count++, 1};
    factor(arena, &graph, matrix, inputs, results);
    graph.first_output = graph.node_count;
    for (int i = 0; i < matrix->rows.count; i++)
        add_node(arena, &graph, &results[i], (double[]){1}, 1);
    return graph;
}

static FlowGraph graph_by_columns(Arena *arena, const Matrix *matrix) {
    Matrix transpose = {.columns = matrix->rows.count};
    for (int j = 0; j < matrix->columns; j++) {
        Row column = {0};
        for (int i = 0; i < matrix->rows.count; i++)
            column.weights[i] = matrix->rows.items[i].weights[j];
        APPEND(arena, transpose.rows, column);
    }
    FlowGraph forward = graph_by_rows(arena, &transpose);
    FlowGraph graph = {.node_count = forward.node_count, .first_input = forward.first_output};
    for (int i = forward.flows.count - 1; i >= 0; i--) {
        Flow flow = forward.flows.items[i];
        APPEND(arena, graph.flows, (Flow){flow.to, flow.from, flow.weight});
    }
    return graph;
}

static int additions_in(Arena *arena, const FlowGraph *graph) {
    int *inflows = NEW_ARRAY(arena, int, graph->node_count), additions = 0;
    for (int i = 0; i < graph->flows.count; i++)
        additions += inflows[graph->flows.items[i].to]++ > 0;
    return additions;
}

/* Parts were matched one level at a time, and their small differences might add up. */
static bool gives_column(Arena *arena, const FlowGraph *graph, const Matrix *matrix, int column,
                         double largest) {
    double *nodes = NEW_ARRAY(arena, double, graph->node_count);
    nodes[graph->first_input + column] = 1;
    for (int i = 0; i < graph->flows.count; i++) {
        Flow flow = graph->flows.items[i];
        nodes[flow.to] += flow.weight * nodes[flow.from];
    }
    bool gives = true;
    for (int i = 0; i < matrix->rows.count; i++)
        gives &= are_close(nodes[graph->first_output + i] / largest,
                           matrix->rows.items[i].weights[column] / largest);
    return gives;
}

bool find_flow_graph(Arena *arena, const Matrix *matrix, FlowGraph *graph) {
    double least = INFINITY, largest = 0;
    int additions = -matrix->rows.count;
    for (int i = 0; i < matrix->rows.count * matrix->columns; i++) {
        double size = fabs(matrix->rows.items[i / matrix->columns].weights[i % matrix->columns]);
        least = size > 0 ? fmin(least, size) : least;
        largest = fmax(largest, size);
        additions += size > 0;
    }
    if (largest > WIDEST_RANGE * least)
        return false;
    FlowGraph by_rows = graph_by_rows(arena, matrix), by_columns = graph_by_columns(arena, matrix);
    *graph =
        additions_in(arena, &by_rows) <= additions_in(arena, &by_columns) ? by_rows : by_columns;
    bool found = additions_in(arena, graph) < additions;
    for (int j = 0; found && j < matrix->columns; j++)
        found = gives_column(arena, graph, matrix, j, largest);
    return found;
}
