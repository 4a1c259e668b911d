/* An e-graph: classes of expressions that are known to be equal. Indices and loads are leaves. */
#ifndef HBC_EGRAPH_H
#define HBC_EGRAPH_H

#include "select/rules.h"

enum { MOST_CHILDREN = 3 };

typedef struct {
    Expr *head; /* gives the operation; its own operands are just one choice of children */
    int child_count;
    int children[MOST_CHILDREN];
    int class;
    bool duplicate; /* of an earlier node, since their children merged */
} ENode;

typedef struct {
    int parent; /* in the union-find; itself for a root */
    /* Its oldest member. Its type, shape and range are the analyses of the whole class. */
    Expr *representative;
    LIST(int) nodes; /* of a root, as of the last rebuild */
} EClass;

typedef struct {
    Arena *arena;
    LIST(ENode) nodes;
    LIST(EClass) classes;
    Table by_node, by_expr; /* to a class, plus one */
} Graph;

/* egraph.c */
bool graph_is_leaf(Expr *e);
int graph_add(Graph *graph, Expr *e);
/* Returns whether they were apart. What follows from it waits for graph_rebuild. */
bool graph_merge(Graph *graph, int a, int b);
void graph_rebuild(Graph *graph);

/* saturate.c */
typedef struct {
    int rounds;
    const char *why_stopped;
    int *fired; /* for each rule, how many equalities it added */
} Report;

Report saturate(Graph *graph, const ParsedRule *rules, int rule_count);

/* extract.c. Returns the cheapest expression of each root class. */
Expr **extract(Graph *graph, Target target);

#endif
