/* Removing the noise of cameras, simulated and real, and leaving clean photos alone. hbimage is
 * told nothing, and is set beside its own best single sigma and each peer's best single strength.
 */
#include "denoising.h"

#include "results.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

/* These leave the usual photos at about 36, 30 and 25 dB. */
static const int isos[] = {500, 2000, 6400};
/* BM3D takes two minutes a megapixel, so it gets only this much of each photo. */
static const extent middle_box = {128, 128};

static bool denoise_with_sigma(void *worker, const noisy_set *set, double sigma, hbc_error *error) {
    return denoise_set(worker, set, (hbi_denoising){fmin(sigma, UINT8_MAX)}, error);
}

/* Smeared noise needs a sigma of about twice its own deviation. */
static bool find_best_sigma(hbi_worker *worker, denoising_task *task, double input_db,
                            hbc_error *error) {
    double deviation = UINT8_MAX * pow(10, -input_db / 20);
    strength_search search = {denoise_with_sigma, worker, ceil(2 * deviation), ceil(deviation / 8),
                              .stride = 1};
    return denoise_at_best_strength(search, task->set, &task->sigma, error);
}

/* A poor result is worth showing here, so only a ruined picture counts as wrong. */
static standards standards_for(double input_db) {
    enum { MOST_LOSS_DB = 3 };
    double least_db = fmin(input_db - MOST_LOSS_DB, LEAST_PEER_DB);
    return (standards){least_db, least_db, MOST_DB, input_db + LEAST_GAIN_DB};
}

/* Tabulates the inputs' quality, sets the case's standards by it, and returns it. */
static double begin_case(benchmark *bench, const char *case_name, const noisy_set *set) {
    finding input = score_inputs(set);
    benchmark_tabulate_parts(bench, case_name, "input, dB", input.parts);
    rules_of(bench)->required = standards_for(input.db);
    return input.db;
}

static void tabulate_at_sigma(benchmark *bench, const char *case_name, const noisy_set *set,
                              double sigma) {
    char *title = formatted("--sigma %g, dB", sigma);
    benchmark_tabulate_parts(bench, case_name, title, score_outputs(set).parts);
    free(title);
}

static void run_contenders(benchmark *bench, const char *case_name, const denoising_task *task) {
    benchmark_case one = {task, .reference_crop = excerpt_of(&task->set->photos[0].clean)};
    benchmark_run_case(bench, one, "%s", case_name);
}

/* hbimage works on the whole photos, since it measures their noise, and is scored on the middles.
 */
static bool tabulate_middles(benchmark *bench, const char *case_name, hbi_worker *worker,
                             const noisy_set *whole, double sigma, hbc_error *error) {
    if (!denoise_with_sigma(worker, whole, sigma, error))
        return false;
    noisy_set middles = middles_of(whole, middle_box);
    if (sigma == HBI_UNKNOWN_NOISE)
        benchmark_tabulate_parts(bench, case_name, "no options, dB", score_outputs(&middles).parts);
    else
        tabulate_at_sigma(bench, case_name, &middles, sigma);
    noisy_set_free(&middles);
    return true;
}

static bool run_middles(benchmark *bench, const char *whole_name, hbi_worker *worker,
                        const denoising_task *whole, hbc_error *error) {
    char *name = formatted("%s, middles", whole_name);
    noisy_set middles = middles_of(whole->set, middle_box);
    begin_case(bench, name, &middles);
    bool done = tabulate_middles(bench, name, worker, whole->set, whole->sigma, error) &&
                tabulate_middles(bench, name, worker, whole->set, HBI_UNKNOWN_NOISE, error);
    if (done)
        run_contenders(bench, name, &(denoising_task){&middles, BY_BM3D, whole->sigma});
    noisy_set_free(&middles);
    free(name);
    return done;
}

static bool run_noisy_case(benchmark *bench, const char *name, hbi_worker *worker,
                           const noisy_set *set, hbc_error *error) {
    denoising_task task = {set, BY_HBIMAGE | BY_USUAL_PEERS};
    double input_db = begin_case(bench, name, set);
    if (!tabulate_estimates(bench, name, worker, set, error) ||
        !find_best_sigma(worker, &task, input_db, error))
        return false;
    tabulate_at_sigma(bench, name, set, task.sigma);
    run_contenders(bench, name, &task);
    return !benchmark_has(bench, "bm3d") || run_middles(bench, name, worker, &task, error);
}

static bool run_simulated_case(benchmark *bench, hbi_worker *worker, const noisy_set *scenes,
                               int iso, hbc_error *error) {
    noisy_set set = {0};
    char *name = formatted("ISO %d", iso);
    bool done = photograph_scenes(scenes, iso, &set, error) &&
                run_noisy_case(bench, name, worker, &set, error);
    free(name);
    noisy_set_free(&set);
    return done;
}

/* One spoilt photo matters more here than the mean does. */
static bool judge_with_worst(const void *task, finding *found, hbc_error *error) {
    judge_denoising(task, found, error);
    double worst = MOST_DB;
    const char *name = NULL;
    const json_t *db = NULL;
    json_object_foreach(found->parts, name, db) {
        worst = fmin(worst, json_real_value(db));
    }
    results_set(found->parts, "worst", json_real(worst));
    snprintf(found->note, sizeof found->note, "worst %.1f dB", worst);
    return true;
}

static void run_clean_case(benchmark *bench, hbi_worker *worker, const noisy_set *scenes,
                           hbc_error *error) {
    rules_of(bench)->judge = judge_with_worst;
    rules_of(bench)->required = standards_for(MOST_DB);
    if (tabulate_estimates(bench, "clean", worker, scenes, error))
        run_contenders(bench, "clean", &(denoising_task){scenes, BY_HBIMAGE});
}

/* The suite is about quality, so it times only `auto` unless schedules were named. */
static benchmark *enter_all(settings chosen) {
    benchmark_rules rules = denoising_rules(&chosen);
    rules.has_many_parts = true;
    extent box = denoising_box(&chosen);
    benchmark *bench = benchmark_new(rules, "Camera noise: photos in RGB within %dx%d, one thread",
                                     box.width, box.height);
    string_list only_auto = {(char *[]){"auto", NULL}, 1};
    if (chosen.schedules.count == 0)
        chosen.schedules = only_auto;
    enter_blind_denoisers(bench, &chosen);
    enter_denoising_peers(bench, false);
    return bench;
}

static json_t *run_cases(const settings *chosen, hbi_worker *worker, const noisy_set *scenes,
                         const noisy_set *pairs, hbc_error *error) {
    benchmark *bench = enter_all(*chosen);
    bool done = true;
    for (size_t i = 0; done && i < HBC_COUNT(isos); i++)
        done = run_simulated_case(bench, worker, scenes, isos[i], error);
    if (pairs->count == 0)
        warnx("leaving out the case of real noise: name a folder with --pairs");
    else
        done = done && run_noisy_case(bench, "pairs", worker, pairs, error);
    if (done)
        run_clean_case(bench, worker, scenes, error);
    return benchmark_finish(bench, error);
}

json_t *run_camera_noise_suite(const settings *chosen, hbc_error *error) {
    noisy_set scenes = {0}, pairs = {0};
    extent box = denoising_box(chosen);
    handles *own = open_handles(schedule_at(chosen, 0), 1, error);
    bool is_ready = own && load_pairs(&chosen->pairs, box, &pairs, error) &&
                    load_scenes(&chosen->photos, chosen->photos.count, box, &scenes, error);
    json_t *record = is_ready ? run_cases(chosen, own->worker, &scenes, &pairs, error) : NULL;
    noisy_set_free(&pairs);
    noisy_set_free(&scenes);
    close_handles(own);
    return record;
}
