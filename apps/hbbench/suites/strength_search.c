/* Quality rises with strength to one peak and then falls, so a climb from a fair guess finds it. */
#include "denoising.h"

#include <stdlib.h>

enum { MOST_STEPS = 40 };

typedef struct {
    int steps; /* from the first strength */
    double db;
} attempt;

static double strength_at(const strength_search *search, int steps) {
    return search->first + steps * search->step;
}

static bool try_strength(const strength_search *search, const noisy_set *set, attempt *next,
                         hbc_error *error) {
    if (!search->denoise(search->state, set, strength_at(search, next->steps), error))
        return false;
    finding found = score_outputs(set);
    json_decref(found.parts);
    next->db = found.db;
    return true;
}

/* Moves `best` one way for as long as that helps. */
static bool climb(const strength_search *search, const noisy_set *set, int way, attempt *best,
                  hbc_error *error) {
    while (abs(best->steps) < MOST_STEPS &&
           strength_at(search, best->steps + way) > search->step / 2) {
        attempt next = {best->steps + way};
        if (!try_strength(search, set, &next, error))
            return false;
        if (next.db <= best->db)
            break;
        *best = next;
    }
    return true;
}

/* The sample shares the set's pictures, so only its array of photos is to be released. */
static noisy_set sample_of(const noisy_set *set, size_t stride) {
    noisy_set sample = {allocated(calloc(set->count, sizeof *set->photos))};
    for (size_t i = 0; i < set->count; i += stride)
        sample.photos[sample.count++] = set->photos[i];
    return sample;
}

static bool find_peak(const strength_search *search, const noisy_set *set, attempt *best,
                      hbc_error *error) {
    noisy_set sample = sample_of(set, search->stride);
    bool found = try_strength(search, &sample, best, error) &&
                 climb(search, &sample, 1, best, error) &&
                 (best->steps > 0 || climb(search, &sample, -1, best, error));
    free(sample.photos);
    return found;
}

bool denoise_at_best_strength(strength_search search, const noisy_set *set, double *strength,
                              hbc_error *error) {
    attempt best = {0};
    if (search.step > 0 && !find_peak(&search, set, &best, error))
        return false;
    *strength = strength_at(&search, best.steps);
    return search.denoise(search.state, set, *strength, error);
}
