/* What a network costs, and what it really computes. */
#include "specialise/network.h"

#include <math.h>

static const double load_cost = 0.5;

/* A vector holds twice as many of i16. */
static double width_of(hbc_type type) {
    return type == HBC_I16 ? 0.5 : 1;
}

static double cost_of_reading(const Problem *problem, const Network *network, Tap tap,
                              hbc_type as) {
    const Node *source = &network->nodes.items[tap.source];
    bool is_widened =
        tap.source == DATA ? problem->is_narrow : width_of(source->type) < width_of(as);
    bool is_converted = as == HBC_F32 && source->type != HBC_F32;
    return (source->is_stage * load_cost + is_widened + is_converted) * width_of(as);
}

static void add_group(const Problem *problem, const Network *network, const Node *node, int first,
                      int end, Work *work) {
    hbc_type type = group_type(network, node, first, end);
    for (int i = first; i < end; i++)
        work->cost += cost_of_reading(problem, network, node->taps.items[i], type);
    work->cost += (end - first - 1) * width_of(type);
    if (type != node->type)
        work->cost += type == HBC_I16 ? 2 : 1;
    bool multiplies = fabs(node->taps.items[first].weight) != 1, adds = first > 0;
    /* In f32 the two are one instruction. */
    work->cost +=
        width_of(node->type) * (node->type == HBC_F32 ? multiplies || adds : multiplies + adds);
    work->multiplies += multiplies;
    work->additions += end - first - 1 + adds;
}

Work network_work(const Problem *problem, const Network *network) {
    Work total = {0};
    for (const Node *node = network->nodes.items + 1;
         node < network->nodes.items + network->nodes.count; node++) {
        Work own = {.cost = node->is_stage * problem->stage_cost * width_of(node->type)};
        for (int first = 0; first < node->taps.count; first = group_end(node->taps, first))
            add_group(problem, network, node, first, group_end(node->taps, first), &own);
        double times = 1;
        for (int side = 0; side < SIDES; side++)
            times *= node->is_fine[side] ? problem->strides[side] : 1;
        total.multiplies += times * own.multiplies;
        total.additions += times * own.additions;
        total.cost += times * own.cost;
    }
    return total;
}

/* Pushes a result's weight back through the nodes, last first. `planes` has one for each node. */
static void pull_back(const Network *network, int node, Weights *planes) {
    int length = planes->sizes[INNER];
    const double *from = weights_of(planes, node);
    Taps taps = network->nodes.items[node].taps;
    for (int i = 0; i < area_of(planes); i++)
        for (int j = 0; from[i] != 0 && j < taps.count; j++) {
            Tap tap = taps.items[j];
            weights_of(planes, tap.source)[i + tap.at[OUTER] * length + tap.at[INNER]] +=
                from[i] * tap.weight;
        }
}

Weights network_weights(const Problem *problem, const Network *network) {
    Weights used = weights_like(problem->arena, &problem->weights), shape = used;
    shape.results = network->nodes.count;
    Weights planes = weights_like(problem->arena, &shape);
    for (int result = 0; result < used.results; result++) {
        for (int i = 0; i < planes.results * area_of(&planes); i++)
            planes.values[i] = 0;
        *weights_of(&planes, network->results[result]) = 1;
        for (int node = network->results[result]; node > DATA; node--)
            pull_back(network, node, &planes);
        for (int i = 0; i < area_of(&used); i++)
            weights_of(&used, result)[i] = planes.values[i];
    }
    return used;
}

/* A term is rounded as a weight, as a sample, as a product, and then in each addition. */
double network_rounding(const Problem *problem, const Network *network) {
    double *errors = NEW_ARRAY(problem->arena, double, network->nodes.count), worst = 0;
    for (int i = DATA + 1; i < network->nodes.count; i++) {
        const Node *node = &network->nodes.items[i];
        if (node->type == HBC_F32)
            errors[i] = (node->taps.count + 3) * F32_ROUNDING * node->largest;
        for (int j = 0; j < node->taps.count; j++)
            errors[i] += fabs(node->taps.items[j].weight) * errors[node->taps.items[j].source];
    }
    for (int result = 0; result < problem->weights.results; result++)
        worst = fmax(worst, errors[network->results[result]]);
    return worst;
}
