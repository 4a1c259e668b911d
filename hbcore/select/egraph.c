/* An e-graph is a union-find over classes, and a table from each node to its class. A node is an
 * operation whose children are classes, so one node stands for many expressions.
 *
 * Merging two classes can make other nodes equal: once a and b are one class, so are f(a) and f(b).
 * As in egg, merges are cheap and leave that undone, and graph_rebuild does it all at once. */
#include "select/egraph.h"

bool graph_is_leaf(Expr *e) {
    return e->type == HBC_I64 || e->op == OP_LOAD || e->op == OP_AHEAD || e->count == 0;
}

static int graph_find(Graph *graph, int class) {
    EClass *classes = graph->classes.items;
    while (classes[class].parent != class)
        class = classes[class].parent = classes[classes[class].parent].parent;
    return class;
}

/* Brings the node's children up to date, and returns the cell for its class. */
static Cell *look_up(Graph *graph, ENode *node) {
    Expr *head = node->head;
    int64_t key[3 + MOST_CHILDREN] = {head->op * TYPE_COUNT + head->type, (intptr_t)head->variable,
                                      graph_is_leaf(head) ? (intptr_t)head
                                                          : (intptr_t)head->instruction};
    for (int i = 0; i < node->child_count; i++)
        key[3 + i] = node->children[i] = graph_find(graph, node->children[i]);
    return table_cell(graph->arena, &graph->by_node, key, sizeof key);
}

int graph_add(Graph *graph, Expr *e) {
    Cell *seen = table_cell_for(graph->arena, &graph->by_expr, e);
    if (!seen->number) {
        ENode node = {.head = e, .child_count = graph_is_leaf(e) ? 0 : e->count};
        for (int i = 0; i < node.child_count; i++)
            node.children[i] = graph_add(graph, e->operands[i]);
        Cell *cell = look_up(graph, &node);
        if (!cell->number) {
            node.class = graph->classes.count;
            cell->number = node.class + 1;
            APPEND(graph->arena, graph->classes,
                   (EClass){.parent = node.class, .representative = e});
            APPEND(graph->arena, graph->nodes, node);
        }
        seen->number = cell->number;
    }
    return graph_find(graph, (int)seen->number - 1);
}

bool graph_merge(Graph *graph, int a, int b) {
    a = graph_find(graph, a);
    b = graph_find(graph, b);
    graph->classes.items[a > b ? a : b].parent = a > b ? b : a;
    return a != b;
}

/* Nodes with equal operations and equal children are equal. Returns whether that was news. */
static bool merge_congruent(Graph *graph) {
    bool merged = false;
    graph->by_node = (Table){0};
    for (int i = 0; i < graph->nodes.count; i++) {
        ENode *node = &graph->nodes.items[i];
        Cell *cell = look_up(graph, node);
        node->duplicate = cell->number != 0;
        if (node->duplicate)
            merged |= graph_merge(graph, node->class, (int)cell->number - 1);
        else
            cell->number = node->class + 1;
    }
    return merged;
}

void graph_rebuild(Graph *graph) {
    while (merge_congruent(graph)) {
    }
    for (int i = 0; i < graph->classes.count; i++)
        graph->classes.items[i].nodes.count = 0;
    for (int i = 0; i < graph->nodes.count; i++) {
        ENode *node = &graph->nodes.items[i];
        node->class = graph_find(graph, node->class);
        if (!node->duplicate)
            APPEND(graph->arena, graph->classes.items[node->class].nodes, i);
    }
}
