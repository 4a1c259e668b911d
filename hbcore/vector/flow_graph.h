/* A constant matrix as a signal flow graph, in which each node is a weighted sum of earlier ones.
 */
#ifndef HBC_FLOW_GRAPH_H
#define HBC_FLOW_GRAPH_H

#include "base/arena.h"

enum { LONGEST_ROW = 32 };

typedef struct {
    double weights[LONGEST_ROW];
} Row;

typedef struct {
    LIST(Row) rows;
    int columns;
} Matrix;

typedef struct {
    int from, to;
    double weight;
} Flow;

typedef struct {
    LIST(Flow) flows; /* all those into a node come before any out of it */
    int node_count;
    int first_input, first_output; /* a node for each column, and one for each row, in order */
} FlowGraph;

/* False unless the symmetries of the matrix, or of its transpose, save additions. The weights must
 * be finite, and no row may be all zeros. */
bool find_flow_graph(Arena *arena, const Matrix *matrix, FlowGraph *graph);
/* Whether they differ by no more than the rounding of a few f32 operations on numbers near 1. */
bool are_close(double a, double b);

#endif
