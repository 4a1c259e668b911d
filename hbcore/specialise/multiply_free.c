/* Writes a correlation as a program for a focal-plane sensor such as SCAMP-5. Its pixels have seven
 * registers, and can only take a neighbour's value, add, subtract and halve.
 *
 * Each weight is rounded to a signed binary number, and a node of the network is summed by Horner's
 * rule: the taps that have the lowest digit are added, the total is halved, the taps with the next
 * digit are added, and so on. So the weights 1/4, 1/2, 1/4 become ((west + east) / 2 + centre) / 2.
 * One register, the cursor, carries the data from tap to tap, a pixel at a time.
 *
 * Each network is tried with the fewest digits that meet the tolerance, and the shortest program
 * wins. */
#include "language/bindings.h"
#include "specialise/plans.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { REGISTERS = 7, MOST_DIGITS = 40, NONE = -1 };

typedef struct {
    const Problem *problem;
    const Network *network;
    Text text;
    int additions, shifts, halvings, moves;
    int *holders; /* the register of each node */
    bool is_taken[REGISTERS], overflows;
    int cursor; /* the register that holds `carried`: a node, moved */
    Tap carried;
} Coder;

static int take_register(Coder *coder) {
    int free = 0;
    while (free < REGISTERS - 1 && coder->is_taken[free])
        free++;
    coder->overflows |= coder->is_taken[free];
    coder->is_taken[free] = true;
    return free;
}

static void write_instruction(Coder *coder, int to, const char *operation, int from, int *count) {
    text_add(coder->problem->arena, &coder->text, "%c = %s%c\n", 'A' + to, operation, 'A' + from);
    ++*count;
}

static int distance(const int *from, const int *to) {
    return abs(to[OUTER] - from[OUTER]) + abs(to[INNER] - from[INNER]);
}

/* Returns the register that has the tap's source, moved to its place. */
static int fetch(Coder *coder, Tap tap) {
    static const char *const directions[SIDES][2] = {{"north ", "south "}, {"west ", "east "}};
    const int origin[SIDES] = {0};
    int from = coder->holders[tap.source];
    if (distance(origin, tap.at) == 0)
        return from;
    if (coder->carried.source == tap.source &&
        distance(coder->carried.at, tap.at) < distance(origin, tap.at))
        from = coder->cursor;
    else
        coder->carried = (Tap){tap.source};
    for (int side = 0; side < SIDES; side++)
        for (int *at = &coder->carried.at[side]; *at != tap.at[side]; from = coder->cursor) {
            write_instruction(coder, coder->cursor, directions[side][*at < tap.at[side]], from,
                              &coder->shifts);
            *at += *at < tap.at[side] ? 1 : -1;
        }
    return coder->cursor;
}

/* In the signed binary form that has the fewest digits other than 0. */
static int digit_of(double number, int place) {
    int64_t size = (int64_t)fabs(number);
    int digit = (int)((3 * size >> (place + 1) & 1) - (size >> (place + 1) & 1));
    return number < 0 ? -digit : digit;
}

static void add_plane(Coder *coder, Taps taps, int fraction, int place, int total,
                      bool *has_started) {
    for (const Tap *tap = taps.items; tap < taps.items + taps.count; tap++) {
        int digit = digit_of(ldexp(tap->weight, fraction), place);
        if (digit == 0)
            continue;
        const char *operation = *has_started ? formatted(coder->problem->arena, "%c %c ",
                                                         'A' + total, digit > 0 ? '+' : '-')
                                : digit > 0  ? ""
                                             : "-";
        write_instruction(coder, total, operation, fetch(coder, *tap),
                          *has_started ? &coder->additions : &coder->moves);
        *has_started = true;
    }
}

static int fraction_bits(Taps taps) {
    int bits = 0;
    for (int i = 0; i < taps.count; i++)
        while (ldexp(taps.items[i].weight, bits) != round(ldexp(taps.items[i].weight, bits)))
            bits++;
    return bits;
}

/* Horner's rule from the lowest digit, halving after each, and doubling at the end if that went too
 * far. */
static void write_node(Coder *coder, Taps taps, int total) {
    int fraction = fraction_bits(taps), top = fraction;
    for (int i = 0; i < taps.count; i++)
        for (int place = top; ldexp(1, place) < ldexp(fabs(taps.items[i].weight), fraction + 1);
             place++)
            top = digit_of(ldexp(taps.items[i].weight, fraction), place) ? place : top;
    bool has_started = false;
    for (int place = 0; place <= top; place++) {
        if (has_started)
            write_instruction(coder, total, "half ", total, &coder->halvings);
        add_plane(coder, taps, fraction, place, total, &has_started);
    }
    if (!has_started)
        write_instruction(coder, total, "A - ", 0, &coder->additions);
    for (int place = fraction; place < top; place++)
        write_instruction(coder, total, formatted(coder->problem->arena, "%c + ", 'A' + total),
                          total, &coder->additions);
}

static bool is_read_after(const Network *network, int source, int node) {
    for (const Node *reader = network->nodes.items + node + 1;
         reader < network->nodes.items + network->nodes.count; reader++)
        for (int i = 0; i < reader->taps.count; i++)
            if (reader->taps.items[i].source == source)
                return true;
    return false;
}

/* Row by row, back and forth, so that the cursor has little way to go. */
static int by_path(const void *left, const void *right) {
    const Tap *a = left, *b = right;
    if (a->source != b->source || a->at[OUTER] != b->at[OUTER])
        return a->source != b->source ? a->source - b->source : a->at[OUTER] - b->at[OUTER];
    return (a->at[INNER] - b->at[INNER]) * (a->at[OUTER] % 2 ? -1 : 1);
}

/* Every path to the result leaves the data by one tap, so those take the kernel's centre. */
static Taps centred(const Problem *problem, Taps taps) {
    taps.items = arena_copy(problem->arena, taps.items, taps.count * sizeof(Tap));
    for (int i = 0; i < taps.count; i++)
        for (int side = 0; taps.items[i].source == DATA && side < SIDES; side++)
            taps.items[i].at[side] -= problem->weights.sizes[side] / 2;
    qsort(taps.items, taps.count, sizeof(Tap), by_path);
    return taps;
}

static Coder write_program(const Problem *problem, const Network *network) {
    Coder coder = {problem, network,
                   .holders = NEW_ARRAY(problem->arena, int, network->nodes.count),
                   .carried.source = NONE};
    coder.holders[DATA] = take_register(&coder);
    coder.cursor = take_register(&coder);
    for (int node = DATA + 1; node < network->nodes.count; node++) {
        Taps taps = centred(problem, network->nodes.items[node].taps);
        write_node(&coder, taps, coder.holders[node] = take_register(&coder));
        for (int i = 0; i < taps.count; i++)
            coder.is_taken[coder.holders[taps.items[i].source]] =
                is_read_after(network, taps.items[i].source, node);
    }
    return coder;
}

/* Weights of one size are better applied once, to their sum. */
static Network with_factors_apart(const Problem *problem, const Network *network) {
    Network next = network_settle(problem, network);
    for (int i = DATA + 1, count = next.nodes.count; i < count; i++) {
        Taps taps = next.nodes.items[i].taps, scaled = {0};
        double size =
            taps.count > 1 && group_end(taps, 0) == taps.count ? fabs(taps.items[0].weight) : 1;
        if (size == 1)
            continue;
        for (int j = 0; j < taps.count; j++)
            taps.items[j].weight /= size;
        Tap tap = {network_add(problem->arena, &next, taps), .weight = size};
        APPEND(problem->arena, scaled, tap);
        next.nodes.items[i].taps = scaled;
    }
    return network_settle(problem, &next);
}

static Network rounded_to(const Problem *problem, const Network *network, int digits) {
    Network next = network_settle(problem, network);
    for (Node *node = next.nodes.items; node < next.nodes.items + next.nodes.count; node++)
        for (int i = 0; i < node->taps.count; i++)
            node->taps.items[i].weight =
                ldexp(round(ldexp(node->taps.items[i].weight, digits)), -digits);
    return next;
}

/* There is no constant to add, so the error cannot be centred. */
static double error_of(const Problem *problem, const Network *network) {
    Weights used = network_weights(problem, network);
    double over = 0, under = 0;
    for (int i = 0; i < area_of(&used); i++) {
        over += fmax(used.values[i] - problem->weights.values[i], 0);
        under += fmax(problem->weights.values[i] - used.values[i], 0);
    }
    return fmax(over, under) * problem->high;
}

static int length_of(const Coder *coder) {
    return coder->additions + coder->shifts + coder->halvings + coder->moves;
}

typedef struct {
    const hbc_array *weights;
    double largest, tolerance;
    int shortest;
    const char *best;
    char *result; /* from malloc */
} Search;

static void try_network(const Problem *problem, const Network *network, Search *search) {
    Network exact = with_factors_apart(problem, network);
    for (int digits = 0; digits <= MOST_DIGITS; digits++) {
        Network rounded = rounded_to(problem, &exact, digits);
        double error = error_of(problem, &rounded);
        if (error > problem->tolerance)
            continue;
        Coder coder = write_program(problem, &rounded);
        if (coder.overflows || length_of(&coder) >= search->shortest)
            return;
        search->shortest = length_of(&coder);
        search->best =
            formatted(problem->arena,
                      "# The picture starts in A, and the result ends in %c.\n# %d additions, %d "
                      "shifts, %d halvings and %d moves; error at most %.3g\n%s",
                      'A' + coder.holders[*rounded.results], coder.additions, coder.shifts,
                      coder.halvings, coder.moves, error, text_string(&coder.text));
        return;
    }
}

static Problem problem_of(Arena *arena, const Search *search) {
    const hbc_array *given = dense_copy(arena, search->weights, "the weights");
    if (given->rank != 2 || given->type != HBC_F32)
        arena_raise(arena, HBC_ERROR_ARGUMENT, "the weights must be f32 in two dimensions");
    Problem problem = {arena,
                       {1, {(int)given->dims[0].size, (int)given->dims[1].size}},
                       {"rows", "columns"},
                       {1, 1},
                       .can_factor = true,
                       .high = search->largest,
                       .has_integers = true,
                       .tolerance = search->tolerance,
                       .can_unroll = true};
    problem.weights = weights_like(arena, &problem.weights);
    for (int i = 0; i < area_of(&problem.weights); i++) {
        problem.weights.values[i] = ((const float *)given->data)[i];
        if (!(fabs(problem.weights.values[i]) < 0x1p20))
            arena_raise(arena, HBC_ERROR_ARGUMENT, "each weight must be below 2^20 in size");
    }
    return problem;
}

static void search_programs(Arena *arena, void *context) {
    Search *search = context;
    Problem problem = problem_of(arena, search);
    Network plain = network_plain(&problem, &problem.weights);
    try_network(&problem, &plain, search);
    Plans plans = plans_for(&problem);
    for (int i = 0; i < plans.count; i++)
        try_network(&problem, plans.items[i].network, search);
    if (!search->best)
        arena_raise(arena, HBC_ERROR_ARGUMENT,
                    "%d binary digits cannot bring the weights within %g", MOST_DIGITS,
                    search->tolerance);
    search->result = strdup(search->best);
    if (!search->result)
        arena_raise(arena, HBC_ERROR_SYSTEM, "out of memory");
}

char *hbc_multiply_free(const hbc_array *weights, double largest, double tolerance,
                        hbc_error *error) {
    Search search = {weights, largest, tolerance, INT32_MAX};
    Arena arena = {0};
    arena_run(&arena, error, search_programs, &search);
    arena_release(&arena);
    return search.result;
}
