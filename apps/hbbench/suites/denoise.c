/* Denoising real photos on one core: every schedule, default and fast, beside ffmpeg's dctdnoiz. */
#include "reference_image.h"
#include "results.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* One turn of dctdnoiz with its larger block takes seconds. */
enum { USUAL_ROUNDS = 3, CALLS_PER_TURN = 3 };

static const int sigmas[] = {15, 25, 50};
/* An output that is no nearer the clean photo than this, compared with the input, is wrong. */
static const double least_gain_db = 0.5;

static void add_score(finding *found, const noisy_set *set, size_t index, double db) {
    if (!found->parts)
        found->parts = json_object();
    results_set(found->parts, set->photos[index].name, json_real(fmin(db, MOST_DB)));
    found->db += fmin(db, MOST_DB) / (double)set->count;
    if (index == set->count - 1)
        results_set(found->parts, "mean", json_real(found->db));
}

static void spoil(const void *task) {
    const noisy_set *set = task;
    for (const noisy_photo *photo = set->photos; photo < set->photos + set->count; photo++)
        memset(photo->out.pixels, 0, photo->out.stride * photo->out.height);
}

static bool judge(const void *task, finding *found, hbc_error *error) {
    (void)error;
    const noisy_set *set = task;
    for (size_t i = 0; i < set->count; i++)
        add_score(found, set, i, reference_psnr(&set->photos[i].out, set->photos[i].clean));
    found->crop = excerpt_of(&set->photos[0].out);
    return true;
}

static bool denoise_all(void *state, const void *task, hbc_error *error) {
    const handles *own = state;
    const noisy_set *set = task;
    hbi_denoising how = {set->sigma, .fast = own->method != 0};
    bool done = true;
    for (size_t i = 0; done && i < set->count; i++)
        done = hbi_denoise(own->worker, &set->photos[i].noisy, &set->photos[i].out, how, error);
    return done;
}

/* The sigma that dctdnoiz is given is tuned, as a percentage of the true one. */

enum { FIRST_PERCENT = 95, PERCENT_STEP = 5, LEAST_PERCENT = 50, MOST_PERCENT = 200 };

typedef struct {
    int block_bits, percent;
    finding found;
} attempt;

static void choose_setting(library *own, const noisy_set *set, attempt *setting) {
    double sigma = set->sigma * setting->percent / 100.0;
    free(own->request);
    own->request = formatted("denoise %g %d", sigma, setting->block_bits);
    snprintf(setting->found.note, sizeof setting->found.note, "sigma %g", sigma);
}

static bool try_setting(library *own, const noisy_set *set, attempt *next, hbc_error *error) {
    choose_setting(own, set, next);
    for (size_t i = 0; i < set->count; i++) {
        const noisy_photo *photo = &set->photos[i];
        if (!peer_load(own->peer, &photo->noisy, error) ||
            !peer_ask_pixels(own->peer, &photo->out, error, "%s", own->request))
            return false;
    }
    return judge(set, &next->found, error);
}

static void discard(finding *found) {
    json_decref(found->parts);
    free(found->crop);
}

/* Moves `best` one way for as long as that helps. */
static bool climb(library *own, const noisy_set *set, int step, attempt *best, hbc_error *error) {
    while (best->percent + step >= LEAST_PERCENT && best->percent + step <= MOST_PERCENT) {
        attempt next = {best->block_bits, best->percent + step};
        bool answered = try_setting(own, set, &next, error);
        if (!answered || next.found.db <= best->found.db) {
            discard(&next.found);
            return answered;
        }
        discard(&best->found);
        *best = next;
    }
    return true;
}

static bool tune(library *own, const noisy_set *set, int block_bits, finding *found,
                 hbc_error *error) {
    attempt best = {block_bits, FIRST_PERCENT};
    bool answered = try_setting(own, set, &best, error) &&
                    climb(own, set, PERCENT_STEP, &best, error) &&
                    (best.percent > FIRST_PERCENT || climb(own, set, -PERCENT_STEP, &best, error));
    choose_setting(own, set, &best);
    *found = best.found;
    return answered;
}

static bool check_small_blocks(void *state, const void *task, finding *found, hbc_error *error) {
    return tune(state, task, 3, found, error);
}

static bool check_large_blocks(void *state, const void *task, finding *found, hbc_error *error) {
    return tune(state, task, 4, found, error);
}

static bool time_peer(void *state, const void *task, double *seconds, hbc_error *error) {
    library *own = state;
    const noisy_set *set = task;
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

static double estimate_noise(const hbi_image *image) {
    hbc_error out_of_memory = {0};
    hbi_noise_meter *meter = allocated(hbi_noise_meter_new(image, &out_of_memory));
    hbi_noise_meter_add(meter, image);
    double sigma = hbi_noise_meter_sigma(meter);
    hbi_noise_meter_free(meter);
    return sigma;
}

static double megapixels(const noisy_set *set) {
    double pixels = 0;
    for (size_t i = 0; i < set->count; i++)
        pixels += (double)set->photos[i].noisy.width * set->photos[i].noisy.height;
    return pixels / 1e6;
}

static void run_case(benchmark *bench, const noisy_set *set) {
    finding input = {0};
    json_t *estimates = json_object();
    for (size_t i = 0; i < set->count; i++) {
        const noisy_photo *photo = &set->photos[i];
        add_score(&input, set, i, reference_psnr(&photo->noisy, photo->clean));
        results_set(estimates, photo->name, json_real(estimate_noise(&photo->noisy)));
    }
    char *name = formatted("noise %d", set->sigma);
    benchmark_tabulate(bench, name, "estimated noise", estimates);
    benchmark_tabulate(bench, name, "input, dB", input.parts);
    double least_db = input.db + least_gain_db;
    rules_of(bench)->required = (standards){least_db, least_db, MOST_DB};
    enum { FAST_MULTIPLY_ADDS = 4 * 4 * 16 }; /* four tiles, each transformed four times */
    size_t bytes = (size_t)(3e6 * megapixels(set));
    benchmark_case one = {set, floors_for(bytes, bytes, FAST_MULTIPLY_ADDS * (double)bytes, false),
                          excerpt_of_samples(set->photos[0].clean, &set->photos[0].out)};
    benchmark_run_case(bench, one, "%s", name);
    free(name);
}

json_t *run_denoise_suite(const settings *chosen, hbc_error *error) {
    noisy_set set;
    if (!noisy_set_load(&set, &chosen->photos, size_or(chosen, (extent){512, 512}), error))
        return NULL;
    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS), CALLS_PER_TURN, .spoil = spoil,
                             .judge = judge, .has_mean = true};
    benchmark *bench =
        benchmark_new(rules, "Denoise: %zu photo%s in RGB, %.3g megapixels in all, one thread",
                      set.count, set.count == 1 ? "" : "s", megapixels(&set));
    enter_schedules(bench, chosen, (contender){.run = denoise_all}, (const char *[]){"fast", NULL});
    enter_library(bench, "dctdnoiz", "dctdnoiz n=3",
                  (contender){.time = time_peer, .check = check_small_blocks});
    enter_library(bench, "dctdnoiz", "dctdnoiz n=4",
                  (contender){.time = time_peer, .check = check_large_blocks});
    for (size_t i = 0; i < HBC_COUNT(sigmas); i++) {
        noisy_set_add_noise(&set, sigmas[i]);
        run_case(bench, &set);
    }
    noisy_set_free(&set);
    return benchmark_finish(bench, error);
}
