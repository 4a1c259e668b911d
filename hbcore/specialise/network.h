/* A plan with no loops: each node adds up the data or earlier nodes, moved and weighted. Sparse,
 * symmetric, factored and shared sums are all such networks. */
#ifndef HBC_NETWORK_H
#define HBC_NETWORK_H

#include "specialise/weights.h"

enum { DATA }; /* the first node, which has no taps */

typedef struct {
    int source, at[SIDES];
    double weight;
} Tap;

typedef LIST(Tap) Taps;

typedef struct {
    Taps taps;

    /* Set by network_settle. */
    hbc_type type;       /* i16, i32 or f32; of the data, whichever holds it */
    double largest;      /* in size */
    bool is_stage;       /* it is read away from its own place, so it is stored */
    bool is_fine[SIDES]; /* it is needed at each place of the data, not just at each stride */
} Node;

typedef struct {
    LIST(Node) nodes;
    int *results; /* the node of each */
} Network;

/* network.c */
/* A network with no nodes but the data. */
Network network_new(const Problem *problem);
int network_add(Arena *arena, Network *network, Taps taps);
/* A node for each result, with a tap for each weight that is not zero. */
Network network_plain(const Problem *problem, const Weights *weights);
/* A copy with each node after its sources, and its taps in groups of one size of weight. */
Network network_settle(const Problem *problem, const Network *network);
/* The index after the group that starts at `first`. */
int group_end(Taps taps, int first);
/* The type in which a group is added up, before it is weighted. */
hbc_type group_type(const Network *network, const Node *node, int first, int end);

/* network_costs.c. These take a settled network. */
Work network_work(const Problem *problem, const Network *network);
Weights network_weights(const Problem *problem, const Network *network);
double network_rounding(const Problem *problem, const Network *network);

/* sharing.c. Gives pairs of taps that occur several times a node of their own, while that pays. */
Network with_shared_pairs(const Problem *problem, Network network);
/* spanning_tree.c. Gets each result from the one that it differs least from. */
Network along_spanning_tree(const Problem *problem, const Weights *weights);

/* factoring.c */
typedef struct {
    int rank;
    double *vectors[SIDES]; /* by result, term and place */
} Factors;

/* The factors of the least rank that meets the tolerance; rank 0 if that is too high to be of use.
 */
Factors factors_of(const Problem *problem);
/* Filters along `first`, and then along the other side. */
Network network_of_factors(const Problem *problem, Factors factors, int first);

#endif
