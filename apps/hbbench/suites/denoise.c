/* Removing white noise from photos on one core: every schedule, default and fast, beside the peers.
 * hbimage's times include measuring the noise. */
#include "denoising.h"

#include <stdlib.h>

static const int sigmas[] = {15, 25, 50};

/* Beside the contenders' rows, these show what it costs not to know the noise. */
static bool tabulate_true_sigma(benchmark *bench, const char *case_name, hbi_worker *worker,
                                const denoising_task *task, hbc_error *error) {
    for (int fast = 0; fast <= 1; fast++) {
        if (!denoise_set(worker, task->set, (hbi_denoising){task->sigma, .fast = fast}, error))
            return false;
        benchmark_tabulate_parts(bench, case_name, fast ? "true sigma fast, dB" : "true sigma, dB",
                                 score_outputs(task->set).parts);
    }
    return true;
}

static void run_contenders(benchmark *bench, const char *case_name, const denoising_task *task) {
    /* A sample goes through 12 DCTs of 16 points, and a factored one has 32 products. */
    enum { FAST_MULTIPLY_ADDS = 12 * 32 / 16 };
    size_t bytes = (size_t)(3e6 * megapixels_of(task->set));
    benchmark_case one = {task, floors_for(bytes, bytes, FAST_MULTIPLY_ADDS * (double)bytes, false),
                          excerpt_of(&task->set->photos[0].clean)};
    benchmark_run_case(bench, one, "%s", case_name);
}

static bool run_case(benchmark *bench, hbi_worker *worker, const noisy_set *scenes, int sigma,
                     hbc_error *error) {
    noisy_set set = with_white_noise(scenes, sigma);
    denoising_task task = {&set, BY_HBIMAGE | BY_USUAL_PEERS | BY_BM3D, sigma, .is_white = true};
    char *name = formatted("noise %d", sigma);
    finding input = score_inputs(&set);
    benchmark_tabulate_parts(bench, name, "input, dB", input.parts);
    double least_db = input.db + LEAST_GAIN_DB;
    rules_of(bench)->required = (standards){least_db, least_db, MOST_DB};
    bool done = tabulate_estimates(bench, name, worker, &set, error) &&
                tabulate_true_sigma(bench, name, worker, &task, error);
    if (done)
        run_contenders(bench, name, &task);
    free(name);
    noisy_set_free(&set);
    return done;
}

static json_t *run_cases(const settings *chosen, hbi_worker *worker, const noisy_set *scenes,
                         hbc_error *error) {
    benchmark_rules rules = denoising_rules(chosen);
    rules.has_mean = true;
    benchmark *bench =
        benchmark_new(rules, "Denoise: %zu photo%s in RGB, %.3g megapixels in all, one thread",
                      scenes->count, scenes->count == 1 ? "" : "s", megapixels_of(scenes));
    enter_blind_denoisers(bench, chosen);
    enter_denoising_peers(bench, true);
    bool done = true;
    for (size_t i = 0; done && i < HBC_COUNT(sigmas); i++)
        done = run_case(bench, worker, scenes, sigmas[i], error);
    return benchmark_finish(bench, error);
}

json_t *run_denoise_suite(const settings *chosen, hbc_error *error) {
    noisy_set scenes = {0};
    handles *own = open_handles(schedule_at(chosen, 0), 1, error);
    bool is_ready = own && load_scenes(&chosen->photos, MOST_NOISY_PHOTOS, denoising_box(chosen),
                                       &scenes, error);
    json_t *record = is_ready ? run_cases(chosen, own->worker, &scenes, error) : NULL;
    noisy_set_free(&scenes);
    close_handles(own);
    return record;
}
