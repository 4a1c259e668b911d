/* Each result is a vertex, and an edge costs the taps that turn one result into another. The
 * minimum spanning tree is the plan. */
#include "specialise/network.h"

enum { FROM_NOTHING = -1 };

typedef struct {
    int from, cost;
    double factor;
} Edge;

/* Of the factors that cancel some weight, only the first that is shared, and 1 and -1, are tried.
 */
static Edge edge_between(const Weights *weights, int from, int to) {
    const double *a = weights_of(weights, from), *b = weights_of(weights, to);
    double factors[] = {1, -1, 0};
    for (int i = area_of(weights) - 1; i >= 0; i--)
        factors[2] = a[i] != 0 && b[i] != 0 ? b[i] / a[i] : factors[2];
    Edge best = {from, INT32_MAX};
    for (size_t k = 0; k < HBC_COUNT(factors); k++) {
        int cost = 1;
        for (int i = 0; i < area_of(weights); i++)
            cost += b[i] != factors[k] * a[i];
        if (cost < best.cost)
            best = (Edge){from, cost, factors[k]};
    }
    return best;
}

/* Prim's algorithm. */
static Edge *spanning_tree(Arena *arena, const Weights *weights) {
    Edge *edges = NEW_ARRAY(arena, Edge, weights->results);
    bool *is_reached = NEW_ARRAY(arena, bool, weights->results);
    for (int i = 0; i < weights->results; i++)
        edges[i] = (Edge){FROM_NOTHING, nonzero_count(weights_of(weights, i), area_of(weights))};
    for (int step = 0; step < weights->results; step++) {
        int next = -1;
        for (int i = 0; i < weights->results; i++)
            if (!is_reached[i] && (next < 0 || edges[i].cost < edges[next].cost))
                next = i;
        is_reached[next] = true;
        for (int i = 0; i < weights->results; i++) {
            Edge edge = is_reached[i] ? edges[i] : edge_between(weights, next, i);
            edges[i] = edge.cost < edges[i].cost ? edge : edges[i];
        }
    }
    return edges;
}

Network along_spanning_tree(const Problem *problem, const Weights *weights) {
    const Edge *edges = spanning_tree(problem->arena, weights);
    Weights differences = weights_like(problem->arena, weights);
    for (int to = 0; to < weights->results; to++)
        for (int i = 0; i < area_of(weights); i++)
            weights_of(&differences, to)[i] =
                weights_of(weights, to)[i] -
                (edges[to].from == FROM_NOTHING
                     ? 0
                     : edges[to].factor * weights_of(weights, edges[to].from)[i]);
    Network network = network_plain(problem, &differences);
    for (int to = 0; to < weights->results; to++)
        if (edges[to].from != FROM_NOTHING)
            APPEND(problem->arena, network.nodes.items[network.results[to]].taps,
                   (Tap){network.results[edges[to].from], {0}, edges[to].factor});
    return network;
}
