#include "specialise/network.h"

#include <math.h>
#include <stdlib.h>

Network network_new(const Problem *problem) {
    Network network = {.results = NEW_ARRAY(problem->arena, int, problem->weights.results)};
    network_add(problem->arena, &network, (Taps){0});
    return network;
}

int network_add(Arena *arena, Network *network, Taps taps) {
    APPEND(arena, network->nodes, (Node){taps});
    return network->nodes.count - 1;
}

Network network_plain(const Problem *problem, const Weights *weights) {
    Network network = network_new(problem);
    int length = weights->sizes[INNER];
    for (int result = 0; result < weights->results; result++) {
        const double *values = weights_of(weights, result);
        Taps taps = {0};
        for (int i = 0; i < area_of(weights); i++)
            if (values[i] != 0)
                APPEND(problem->arena, taps, (Tap){DATA, {i / length, i % length}, values[i]});
        network.results[result] = network_add(problem->arena, &network, taps);
    }
    return network;
}

int group_end(Taps taps, int first) {
    int end = first;
    while (end < taps.count && fabs(taps.items[end].weight) == fabs(taps.items[first].weight))
        end++;
    return end;
}

static hbc_type integers_up_to(double largest) {
    if (largest <= INT16_MAX)
        return HBC_I16;
    return largest <= INT32_MAX ? HBC_I32 : HBC_F32;
}

hbc_type group_type(const Network *network, const Node *node, int first, int end) {
    if (node->type != HBC_F32)
        return node->type;
    double largest = 0;
    for (int i = first; i < end; i++) {
        const Node *source = &network->nodes.items[node->taps.items[i].source];
        largest += source->type == HBC_F32 ? INFINITY : source->largest;
    }
    /* Going through i16 takes one more widening. */
    hbc_type type = integers_up_to(largest);
    return type == HBC_I16 && end - first < 3 ? HBC_I32 : type;
}

static int by_group(const void *left, const void *right) {
    const Tap *a = left, *b = right;
    const double differences[] = {fabs(a->weight) - fabs(b->weight), a->source - b->source,
                                  a->at[OUTER] - b->at[OUTER], a->at[INNER] - b->at[INNER],
                                  a->weight - b->weight};
    for (size_t i = 0; i < HBC_COUNT(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static void choose_type(const Network *network, Node *node) {
    bool is_whole = true;
    for (const Tap *tap = node->taps.items; tap < node->taps.items + node->taps.count; tap++) {
        const Node *source = &network->nodes.items[tap->source];
        node->largest += fabs(tap->weight) * source->largest;
        is_whole &= source->type != HBC_F32 && tap->weight == round(tap->weight);
    }
    node->type = is_whole ? integers_up_to(node->largest) : HBC_F32;
}

/* `numbers` has the new number of each node that is done. */
static int copy_node(Arena *arena, const Network *from, int index, Network *to, int *numbers) {
    if (index == DATA || numbers[index])
        return numbers[index];
    Taps old = from->nodes.items[index].taps, taps = {0};
    for (int i = 0; i < old.count; i++) {
        Tap tap = old.items[i];
        tap.source = copy_node(arena, from, tap.source, to, numbers);
        APPEND(arena, taps, tap);
    }
    if (taps.count > 0)
        qsort(taps.items, taps.count, sizeof(Tap), by_group);
    numbers[index] = network_add(arena, to, taps);
    choose_type(to, &to->nodes.items[numbers[index]]);
    return numbers[index];
}

static void note_reads(Network *network, const Node *reader) {
    for (const Tap *tap = reader->taps.items; tap < reader->taps.items + reader->taps.count; tap++)
        for (int side = 0; side < SIDES; side++) {
            Node *source = &network->nodes.items[tap->source];
            source->is_stage |= tap->at[side] != 0;
            source->is_fine[side] |= tap->at[side] != 0 || reader->is_fine[side];
        }
}

Network network_settle(const Problem *problem, const Network *network) {
    Network settled = network_new(problem);
    Node *data = &settled.nodes.items[DATA];
    data->largest = largest_sample(problem);
    data->type = problem->has_integers ? integers_up_to(data->largest) : HBC_F32;
    data->is_stage = true;
    int *numbers = NEW_ARRAY(problem->arena, int, network->nodes.count);
    for (int result = 0; result < problem->weights.results; result++)
        settled.results[result] =
            copy_node(problem->arena, network, network->results[result], &settled, numbers);
    for (int i = settled.nodes.count - 1; i > DATA; i--)
        note_reads(&settled, &settled.nodes.items[i]);
    return settled;
}
