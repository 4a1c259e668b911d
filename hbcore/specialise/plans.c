#include "specialise/plans.h"

/* Beyond these, the code outgrows its cache and the C compiler's patience. */
enum { MOST_TAPS = 640, MOST_STAGES = 24, MOST_DIGITS = 3 };

static bool is_small(const Network *network) {
    int taps = 0, stages = 0;
    for (int i = DATA + 1; i < network->nodes.count; i++) {
        taps += network->nodes.items[i].taps.count;
        stages += network->nodes.items[i].is_stage;
    }
    return taps <= MOST_TAPS && stages <= MOST_STAGES;
}

static Plan *add_plan(const Problem *problem, Plans *plans, Plan plan, Weights used) {
    plan.biases = NEW_ARRAY(problem->arena, double, used.results);
    plan.error.of_weights = error_of_weights(problem, &used, plan.biases);
    int biased = nonzero_count(plan.biases, used.results);
    plan.work.additions += biased;
    APPEND(problem->arena, *plans, plan);
    return &plans->items[plans->count - 1];
}

static void add_settled(const Problem *problem, Plans *plans, const char *name, Network network) {
    Plan plan = {name, arena_copy(problem->arena, &network, sizeof network),
                 .error.of_rounding = network_rounding(problem, &network),
                 .work = network_work(problem, &network)};
    if (is_small(&network))
        add_plan(problem, plans, plan, network_weights(problem, &network));
}

static void add_network(const Problem *problem, Plans *plans, const char *name, Network network) {
    network = network_settle(problem, &network);
    if (!is_small(&network))
        return;
    add_settled(problem, plans, name, network);
    Network shared = with_shared_pairs(problem, network);
    if (shared.nodes.count > network.nodes.count)
        add_settled(problem, plans, formatted(problem->arena, "%s, with shared terms", name),
                    shared);
}

/* The second pass reads the first at other places, so the data must slide along its side. */
static void add_factored(const Problem *problem, Plans *plans) {
    Factors factors = factors_of(problem);
    const char *name =
        factors.rank == 1 ? "separable" : formatted(problem->arena, "rank %d", factors.rank);
    for (int first = INNER; factors.rank > 0 && first >= OUTER; first--)
        if (problem->strides[!first])
            add_network(problem, plans,
                        formatted(problem->arena, "%s, %s first", name, problem->names[first]),
                        network_of_factors(problem, factors, first));
}

static void add_networks(const Problem *problem, Plans *plans) {
    Weights snapped = problem->weights;
    int count = snapped.results * area_of(&snapped);
    snapped.values = arena_copy(problem->arena, snapped.values, count * sizeof(double));
    snap(problem->arena, snapped.values, count);
    add_network(problem, plans, "unrolled", network_plain(problem, &snapped));
    if (snapped.results > 1 && snapped.results <= MOST_TAPS / 4)
        add_network(problem, plans, "spanning tree", along_spanning_tree(problem, &snapped));
    if (problem->can_factor)
        add_factored(problem, plans);
}

static const Plan *add_looped(const Problem *problem, Plans *plans, const char *name,
                              Looped looped) {
    Plan plan = {name, .looped = arena_copy(problem->arena, &looped, sizeof looped),
                 .error.of_rounding = looped_rounding(problem, &looped),
                 .work = looped_work(problem, &looped)};
    return add_plan(problem, plans, plan, looped_weights(problem, &looped));
}

Plans plans_for(const Problem *problem) {
    Plans plans = {0};
    if (problem->can_unroll)
        add_networks(problem, &plans);
    if (problem->can_loop)
        add_looped(problem, &plans, "loops in floats", looped_in_floats(problem));
    for (int digits = 1; problem->can_loop && problem->digit_bits && digits <= MOST_DIGITS;
         digits++) {
        const char *name = formatted(problem->arena, "loops in %d digit%s of i%d", digits,
                                     digits == 1 ? "" : "s", problem->digit_bits);
        const Plan *added = add_looped(problem, &plans, name, looped_in_digits(problem, digits));
        if (bound_of(added) <= problem->tolerance ||
            is_negligible(problem, added->error.of_weights))
            break;
    }
    return plans;
}

typedef enum { MEETS_TOLERANCE, AS_EXACT_AS_F32, TOO_COARSE } Standing;

static Standing standing_of(const Problem *problem, const Plan *plan) {
    if (bound_of(plan) <= problem->tolerance)
        return MEETS_TOLERANCE;
    return is_negligible(problem, plan->error.of_weights) ? AS_EXACT_AS_F32 : TOO_COARSE;
}

const Plan *best_plan(const Problem *problem, Plans plans, bool must_be_exact) {
    const Plan *best = NULL;
    for (const Plan *plan = plans.items; plan < plans.items + plans.count; plan++) {
        Standing standing = standing_of(problem, plan);
        if (standing == TOO_COARSE || (must_be_exact && bound_of(plan) > 0))
            continue;
        if (!best || standing < standing_of(problem, best) ||
            (standing == standing_of(problem, best) && plan->work.cost < best->work.cost))
            best = plan;
    }
    return best;
}

void describe_plans(const Problem *problem, Plans plans, const Plan *chosen, Text *text) {
    Arena *arena = problem->arena;
    text_add(arena, text, "    %-42s %10s %10s %8s %12s\n", "method", "multiplies", "additions",
             "cost", "error bound");
    for (const Plan *plan = plans.items; plan < plans.items + plans.count; plan++)
        text_add(arena, text, "  %c %-42s %10g %10g %8.1f %12.3g\n", plan == chosen ? '*' : ' ',
                 plan->name, plan->work.multiplies, plan->work.additions, plan->work.cost,
                 bound_of(plan));
    if (chosen)
        text_add(arena, text, "  plan: %s; %g multiplies, %g additions, error at most %.3g%s\n",
                 chosen->name, chosen->work.multiplies, chosen->work.additions, bound_of(chosen),
                 problem->has_integers ? "" : " times the largest sample");
}
