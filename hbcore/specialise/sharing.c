/* Finds common subexpressions among the taps of a network.
 *
 * Two taps of one node make a pair if their weights have the same size. The pair that recurs most
 * often gets a node of its own, and this is repeated for as long as the cost falls. In a
 * convolution a pair may recur at any place, since its node can be stored and read there. So the
 * box
 *
 *   d(0) + d(1) + d(2) + d(3)   becomes   p(0) + p(2),  where p(x) = d(x) + d(x + 1)
 *
 * and takes two additions for each result in place of three. */
#include "specialise/network.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PAIRS = 1 << 16 };

/* Two taps but for their weight's size and, where the data slides, their place. */
typedef struct {
    int sources[2], at[2][SIDES], subtracts;
} PairShape;

typedef struct {
    PairShape shape;
    int node, taps[2], place[SIDES];
} Pair;

typedef LIST(Pair) Pairs;

static Pair pair_of(const Problem *problem, const Network *network, int node, int first,
                    int second) {
    const Tap *taps = network->nodes.items[node].taps.items, a = taps[first], b = taps[second];
    Pair pair = {{{a.source, b.source}, .subtracts = a.weight != b.weight}, node, {first, second}};
    for (int side = 0; side < SIDES; side++) {
        if (problem->strides[side])
            pair.place[side] = a.at[side] < b.at[side] ? a.at[side] : b.at[side];
        pair.shape.at[0][side] = a.at[side] - pair.place[side];
        pair.shape.at[1][side] = b.at[side] - pair.place[side];
    }
    return pair;
}

/* The fields are all ints, so any order of their bytes groups equal patterns. */
static int by_shape(const void *left, const void *right) {
    return memcmp(left, right, sizeof(Pair));
}

static void list_pairs(const Problem *problem, const Network *network, Pairs *pairs) {
    pairs->count = 0;
    for (int node = DATA + 1; node < network->nodes.count; node++) {
        Taps taps = network->nodes.items[node].taps;
        for (int first = 0; first < taps.count; first++)
            for (int second = first + 1, end = group_end(taps, first);
                 second < end && pairs->count < MOST_PAIRS; second++)
                APPEND(problem->arena, *pairs, pair_of(problem, network, node, first, second));
    }
    if (pairs->count > 0)
        qsort(pairs->items, pairs->count, sizeof(Pair), by_shape);
}

static bool overlap(const Pair *a, const Pair *b) {
    return a->node == b->node && (a->taps[0] == b->taps[1] || a->taps[1] == b->taps[0] ||
                                  a->taps[0] == b->taps[0] || a->taps[1] == b->taps[1]);
}

/* Moves those that share no tap to the front of a run of one pattern, and counts them. */
static int keep_disjoint(Pair *run, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        int earlier = 0;
        while (earlier < kept && !overlap(&run[earlier], &run[i]))
            earlier++;
        if (earlier == kept)
            run[kept++] = run[i];
    }
    return kept;
}

static Pairs commonest(Pairs pairs) {
    Pairs best = {0};
    for (int first = 0, end = 0; first < pairs.count; first = end) {
        while (end < pairs.count &&
               !memcmp(&pairs.items[end].shape, &pairs.items[first].shape, sizeof(PairShape)))
            end++;
        int count = end - first > best.count ? keep_disjoint(pairs.items + first, end - first) : 0;
        if (count > best.count)
            best = (Pairs){pairs.items + first, count};
    }
    return best;
}

static void drop_zeros(Taps *taps) {
    int kept = 0;
    for (int i = 0; i < taps->count; i++)
        if (taps->items[i].weight != 0)
            taps->items[kept++] = taps->items[i];
    taps->count = kept;
}

static Network with_node_for(const Problem *problem, const Network *network, Pairs uses) {
    Arena *arena = problem->arena;
    Network next = *network;
    next.nodes.items =
        arena_copy(arena, network->nodes.items, network->nodes.capacity * sizeof(Node));
    for (Node *node = next.nodes.items; node < next.nodes.items + next.nodes.count; node++)
        node->taps.items = arena_copy(arena, node->taps.items, node->taps.count * sizeof(Tap));
    PairShape shape = uses.items[0].shape;
    Taps taps = {0};
    for (int i = 0; i < 2; i++)
        APPEND(arena, taps,
               (Tap){shape.sources[i],
                     {shape.at[i][OUTER], shape.at[i][INNER]},
                     i && shape.subtracts ? -1 : 1});
    int shared = network_add(arena, &next, taps);
    for (const Pair *use = uses.items; use < uses.items + uses.count; use++) {
        Tap *own = next.nodes.items[use->node].taps.items;
        own[use->taps[0]] =
            (Tap){shared, {use->place[OUTER], use->place[INNER]}, own[use->taps[0]].weight};
        own[use->taps[1]].weight = 0;
    }
    for (int i = 0; i < uses.count; i++)
        drop_zeros(&next.nodes.items[uses.items[i].node].taps);
    return network_settle(problem, &next);
}

Network with_shared_pairs(const Problem *problem, Network network) {
    Pairs pairs = {0};
    for (;;) {
        list_pairs(problem, &network, &pairs);
        Pairs uses = commonest(pairs);
        if (uses.count < 2)
            return network;
        Network next = with_node_for(problem, &network, uses);
        if (network_work(problem, &next).cost >= network_work(problem, &network).cost)
            return network;
        network = next;
    }
}
