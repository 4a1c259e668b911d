#include "denoising.h"

#include "reference_image.h"
#include "results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_ROUNDS = 3, CALLS_PER_TURN = 3, USUAL_SIDE = 512 };

extent denoising_box(const settings *chosen) {
    return size_or(chosen, (extent){USUAL_SIDE, USUAL_SIDE});
}

static finding score(const noisy_set *set, bool of_inputs) {
    finding found = {.parts = json_object()};
    for (const noisy_photo *photo = set->photos; photo < set->photos + set->count; photo++) {
        double *clean = allocated(reference_samples(&photo->clean));
        double db = fmin(reference_psnr(of_inputs ? &photo->noisy : &photo->out, clean), MOST_DB);
        free(clean);
        results_set(found.parts, photo->name, json_real(db));
        found.db += db / (double)set->count;
    }
    results_set(found.parts, "mean", json_real(found.db));
    return found;
}

finding score_outputs(const noisy_set *set) {
    return score(set, false);
}

finding score_inputs(const noisy_set *set) {
    return score(set, true);
}

static void spoil(const void *task) {
    const noisy_set *set = ((const denoising_task *)task)->set;
    for (const noisy_photo *photo = set->photos; photo < set->photos + set->count; photo++)
        memset(photo->out.pixels, 0, photo->out.stride * photo->out.height);
}

bool judge_denoising(const void *task, finding *found, hbc_error *error) {
    (void)error;
    const noisy_set *set = ((const denoising_task *)task)->set;
    *found = score_outputs(set);
    found->crop = excerpt_of(&set->photos[0].out);
    return true;
}

benchmark_rules denoising_rules(const settings *chosen) {
    return (benchmark_rules){rounds_or(chosen, USUAL_ROUNDS), CALLS_PER_TURN, .spoil = spoil,
                             .judge = judge_denoising};
}

bool denoise_set(hbi_worker *worker, const noisy_set *set, hbi_denoising how, hbc_error *error) {
    for (size_t i = 0; i < set->count; i++)
        if (!hbi_denoise(worker, &set->photos[i].noisy, &set->photos[i].out, how, error))
            return false;
    return true;
}

static bool denoise_blindly(void *state, const void *task, hbc_error *error) {
    const handles *own = state;
    hbi_denoising how = {.sigma = HBI_UNKNOWN_NOISE, .fast = own->method != 0};
    return denoise_set(own->worker, ((const denoising_task *)task)->set, how, error);
}

static bool is_for_hbimage(const void *task) {
    return ((const denoising_task *)task)->done_by & BY_HBIMAGE;
}

void enter_blind_denoisers(benchmark *bench, const settings *chosen) {
    enter_schedules(bench, chosen,
                    (contender){.run = denoise_blindly, .takes_part = is_for_hbimage},
                    (const char *[]){"fast", NULL});
}

bool tabulate_estimates(benchmark *bench, const char *case_name, hbi_worker *worker,
                        const noisy_set *set, hbc_error *error) {
    json_t *estimates = json_object();
    bool measured = true;
    for (size_t i = 0; measured && i < set->count; i++) {
        hbi_noise noise = {0};
        measured = hbi_measure_noise(worker, &set->photos[i].noisy, &noise, error);
        results_set(estimates, set->photos[i].name, json_real(noise.sigma));
    }
    benchmark_tabulate_parts(bench, case_name, "estimated noise", estimates);
    return measured;
}
