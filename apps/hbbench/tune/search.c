/* Looks for the fastest way to compute one kernel, by hill climbing.
 *
 * Under each schedule it starts from the default parameters. Each parameter in turn is scaled up
 * and down for as long as that helps, by large steps first: 4 rows may become 8, 16 and then 24. A
 * step must gain 2% in a short comparison with the leader so far. The last leader then meets the
 * untuned `auto` afresh, in a longer one, and wins only if it is clearly faster. */
#include "timing.h"
#include "tune.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { STEP_ROUNDS = 5, FINAL_ROUNDS = 15, LEAST_FINAL_WINS = 12, LARGEST_VALUE = 1 << 20 };
static const double factors[] = {2, 0.5, 1.5, 0.75};
static const double least_for_step = 1.02, least_to_keep = 1.05, least_on_all_cores = 0.97;

typedef struct {
    hbi_choice wanted, found;
    void *instance;
} candidate;

typedef struct {
    const testbed *bed;
    search_result *result;
    const candidate *defaults;
    candidate leader; /* shares the instance of `defaults` until that is beaten */
    hbi_choice *tried;
    size_t tried_count;
    double deadline;
} climb;

typedef struct {
    double median;
    int wins;
} speedups;

static speedups compare_times(const testbed *bed, const candidate *holder,
                              const candidate *challenger, int rounds, core_choice cores) {
    void *const instances[2] = {holder->instance, challenger->instance};
    double seconds[2][FINAL_ROUNDS];
    int wins = 0;
    for (int round = 0; round < rounds; round++) {
        for (int turn = round; turn < round + 2; turn++)
            seconds[turn % 2][round] = bed->time(instances[turn % 2], cores);
        if (isinf(seconds[0][round]) || isinf(seconds[1][round]))
            return (speedups){0};
        wins += seconds[1][round] < seconds[0][round];
    }
    return (speedups){median_ratio(seconds[0], seconds[1], rounds), wins};
}

/* The best of many noisy times is partly luck, so none of the search's own is used here. One core
 * favours large tasks, which must not leave the others idle. */
static double confirmed_speedup(const testbed *bed, const candidate *usual,
                                const candidate *finalist) {
    speedups alone = compare_times(bed, usual, finalist, FINAL_ROUNDS, ON_ONE_CORE);
    bool is_clear = alone.median >= least_to_keep && alone.wins >= LEAST_FINAL_WINS &&
                    compare_times(bed, usual, finalist, FINAL_ROUNDS, ON_ALL_CORES).median >=
                        least_on_all_cores;
    return is_clear ? alone.median : 0;
}

static int place_of(const hbi_choice *choice, const char *name) {
    int place = 0;
    while (place < choice->parameter_count && strcmp(choice->parameters[place].name, name) != 0)
        place++;
    return place;
}

static bool has_setting(const hbi_choice *choice, const hbi_tuned_parameter *setting) {
    int place = place_of(choice, setting->name);
    return place < choice->parameter_count && choice->parameters[place].value == setting->value;
}

static hbi_choice with_setting(hbi_choice choice, hbi_tuned_parameter setting) {
    int place = place_of(&choice, setting.name);
    choice.parameters[place] = setting;
    choice.parameter_count += place == choice.parameter_count;
    return choice;
}

static bool was_tried(const climb *own, const hbi_choice *values) {
    for (size_t i = 0; i < own->tried_count; i++) {
        bool is_same = true;
        for (int j = 0; j < values->parameter_count; j++)
            is_same = is_same && has_setting(&own->tried[i], &values->parameters[j]);
        if (is_same)
            return true;
    }
    return false;
}

static void note_tried(climb *own, const hbi_choice *values) {
    own->tried = allocated(reallocarray(own->tried, own->tried_count + 1, sizeof *own->tried));
    own->tried[own->tried_count++] = *values;
}

static void release_leader(const climb *own) {
    if (own->leader.instance != own->defaults->instance)
        own->bed->release(own->leader.instance);
}

/* Returns whether the choice takes the lead. */
static bool challenge(climb *own, const hbi_choice *wanted) {
    const testbed *bed = own->bed;
    candidate next = {*wanted};
    next.instance =
        bed->prepare(bed->state, wanted, own->defaults->instance, &next.found, &(hbc_error){0});
    if (!next.instance) {
        own->result->passed_over++;
        return false;
    }
    own->result->timed++;
    note_tried(own, &next.found);
    if (compare_times(bed, &own->leader, &next, STEP_ROUNDS, ON_ONE_CORE).median < least_for_step) {
        bed->release(next.instance);
        return false;
    }
    release_leader(own);
    own->leader = next;
    return true;
}

/* A value of 0 is a switch that is off, and no factor moves it. */
static bool step(climb *own, int place, double factor) {
    if (place >= own->leader.found.parameter_count || own->bed->now() >= own->deadline)
        return false;
    hbi_tuned_parameter setting = own->leader.found.parameters[place];
    double value = round(setting.value * factor);
    if (value < 1 || value > LARGEST_VALUE)
        return false;
    setting.value = (int)value;
    hbi_choice values = with_setting(own->leader.found, setting);
    if (was_tried(own, &values))
        return false;
    note_tried(own, &values);
    hbi_choice wanted = with_setting(own->leader.wanted, setting);
    return challenge(own, &wanted);
}

static bool sweep(climb *own) {
    bool has_moved = false;
    for (size_t i = 0; i < HBC_COUNT(factors); i++)
        for (int place = 0; place < own->leader.found.parameter_count; place++)
            while (step(own, place, factors[i]))
                has_moved = true;
    return has_moved;
}

typedef struct {
    const testbed *bed;
    search_result *result;
    candidate usual;
    const hbi_choice *earlier; /* may be NULL */
} search_state;

static void climb_from(const search_state *state, const candidate *defaults, double deadline) {
    climb own = {state->bed, state->result, defaults, *defaults, .deadline = deadline};
    note_tried(&own, &defaults->found);
    const hbi_choice *earlier = state->earlier;
    if (earlier && earlier->parameter_count &&
        !strcmp(earlier->schedule, defaults->wanted.schedule))
        challenge(&own, earlier);
    while (sweep(&own)) {
    }
    double speedup = own.leader.instance == state->usual.instance
                         ? 0
                         : confirmed_speedup(state->bed, &state->usual, &own.leader);
    if (speedup > state->result->speedup) {
        state->result->speedup = speedup;
        state->result->winner = own.leader.wanted;
    }
    release_leader(&own);
    free(own.tried);
}

static bool prepare_defaults(const testbed *bed, const char *schedule, candidate *defaults,
                             hbc_error *error) {
    *defaults = (candidate){0};
    strncat(defaults->wanted.schedule, schedule, sizeof defaults->wanted.schedule - 1);
    defaults->instance = bed->prepare(bed->state, &defaults->wanted, NULL, &defaults->found, error);
    return defaults->instance != NULL;
}

static void search_schedule(const search_state *state, const char *schedule, double deadline) {
    candidate defaults;
    hbc_error cause = {0};
    if (!strcmp(schedule, state->usual.wanted.schedule)) {
        climb_from(state, &state->usual, deadline);
    } else if (prepare_defaults(state->bed, schedule, &defaults, &cause)) {
        state->result->timed++;
        climb_from(state, &defaults, deadline);
        state->bed->release(defaults.instance);
    } else {
        state->result->passed_over++;
        list_add(&state->result->remarks, "%s: %s", schedule, cause.message);
    }
}

static void search_schedules(const search_state *state, const search_plan *plan) {
    bool has_met_earlier = !state->earlier;
    const string_list *schedules = plan->schedules;
    for (size_t i = 0; i < schedules->count; i++) {
        double now = state->bed->now(), left = (double)(schedules->count - i);
        search_schedule(state, schedules->items[i], now + (plan->deadline - now) / left);
        has_met_earlier = has_met_earlier || !strcmp(state->earlier->schedule, schedules->items[i]);
    }
    if (!has_met_earlier)
        search_schedule(state, state->earlier->schedule, -INFINITY);
}

bool search(const testbed *bed, const search_plan *plan, search_result *result, hbc_error *error) {
    *result = (search_result){0};
    search_state state = {bed, result};
    if (!prepare_defaults(bed, plan->usual_schedule, &state.usual, error))
        return false;
    for (size_t i = 0; i < plan->earlier->count && !state.earlier; i++)
        if (!strcmp(plan->earlier->choices[i].kernel, state.usual.found.kernel))
            state.earlier = &plan->earlier->choices[i];
    search_schedules(&state, plan);
    memcpy(result->winner.kernel, state.usual.found.kernel, sizeof result->winner.kernel);
    bed->release(state.usual.instance);
    return true;
}
