/* None of the peers can measure noise, so each is given its best strength for the case. Only
 * dctdnoiz with its usual blocks is a rival for speed. The rest take seconds or minutes over a set,
 * so they are timed on the one run that is scored. */
#include "denoising.h"

#include <stdlib.h>

/* A search on a larger set takes about this many of its photos. */
enum { MOST_SEARCHED = 7 };

typedef struct {
    const char *strength_name;
    const char *other_settings; /* which follow the strength in a request */
    /* These are shares of the task's sigma. A search starts near where it usually ends. */
    double first_if_white, first_otherwise, step;
    size_t stride; /* of the search, or 0 to go by MOST_SEARCHED */
    bool takes_turns;
} peer_plan;

typedef struct {
    library *own;
    const char *other_settings;
    double seconds; /* of the latest run */
} peer_run;

/* Leaves the request in the library, to be timed. */
static bool ask_to_denoise(void *state, const noisy_set *set, double strength, hbc_error *error) {
    peer_run *run = state;
    library *own = run->own;
    free(own->request);
    own->request = formatted("denoise %g%s", strength, run->other_settings);
    run->seconds = 0;
    for (const noisy_photo *photo = set->photos; photo < set->photos + set->count; photo++) {
        double seconds = 0;
        if (!peer_load(own->peer, &photo->noisy, error) ||
            !peer_ask_pixels(own->peer, &photo->out, error, "%s", own->request) ||
            !peer_ask_number(own->peer, &seconds, error, "last-time"))
            return false;
        run->seconds += seconds;
    }
    return true;
}

static bool tune(library *own, const denoising_task *task, peer_plan plan, finding *found,
                 hbc_error *error) {
    peer_run run = {own, plan.other_settings};
    double first = task->is_white ? plan.first_if_white : plan.first_otherwise;
    strength_search search = {ask_to_denoise, &run, first * task->sigma, plan.step * task->sigma,
                              plan.stride ? plan.stride
                                          : (task->set->count + MOST_SEARCHED - 1) / MOST_SEARCHED};
    double strength = 0;
    if (!denoise_at_best_strength(search, task->set, &strength, error) ||
        !own->rules->judge(task, found, error))
        return false;
    snprintf(found->note, sizeof found->note, "%s %.4g", plan.strength_name, strength);
    found->seconds = plan.takes_turns ? 0 : run.seconds;
    return true;
}

static bool check_small_blocks(void *state, const void *task, finding *found, hbc_error *error) {
    return tune(state, task, (peer_plan){"sigma", " 3", 0.95, 0.75, 0.05, .takes_turns = true},
                found, error);
}

static bool check_large_blocks(void *state, const void *task, finding *found, hbc_error *error) {
    return tune(state, task, (peer_plan){"sigma", " 4", 0.95, 0.75, 0.05}, found, error);
}

static bool check_non_local_means(void *state, const void *task, finding *found, hbc_error *error) {
    return tune(state, task, (peer_plan){"h", "", 0.45, 0.3, 0.05}, found, error);
}

/* BM3D is made for the true sigma of white noise, and is too slow for more than a coarse search. */
static bool check_bm3d(void *state, const void *task, finding *found, hbc_error *error) {
    double step = ((const denoising_task *)task)->is_white ? 0 : 0.2;
    return tune(state, task, (peer_plan){"sigma", "", 1, 1.2, step, .stride = 3}, found, error);
}

static bool time_peer(void *state, const void *task, double *seconds, hbc_error *error) {
    library *own = state;
    const noisy_set *set = ((const denoising_task *)task)->set;
    *seconds = 0;
    for (size_t i = 0; i < set->count; i++) {
        double one = 0;
        if (!peer_load(own->peer, &set->photos[i].noisy, error) ||
            !peer_ask_number(own->peer, &one, error, "time-%s 1", own->request))
            return false;
        *seconds += one;
    }
    return true;
}

static bool is_for_usual_peers(const void *task) {
    return ((const denoising_task *)task)->done_by & BY_USUAL_PEERS;
}

static bool is_for_bm3d(const void *task) {
    return ((const denoising_task *)task)->done_by & BY_BM3D;
}

void enter_denoising_peers(benchmark *bench, bool with_large_blocks) {
    contender how = {.time = time_peer, .takes_part = is_for_usual_peers};
    how.check = check_small_blocks;
    enter_library(bench, "dctdnoiz", "dctdnoiz n=3", how);
    how.check = check_large_blocks;
    if (with_large_blocks)
        enter_library(bench, "dctdnoiz", "dctdnoiz n=4", how);
    how.check = check_non_local_means;
    enter_library(bench, "opencv", "opencv", how);
    enter_library(bench, "bm3d", "bm3d",
                  (contender){.time = time_peer, .check = check_bm3d, .takes_part = is_for_bm3d});
}
