/* Gaussian blur in memory on one core: every schedule, beside other libraries. */
#include "reference_gaussian.h"
#include "suites.h"

#include <stdlib.h>

enum { USUAL_ROUNDS = 7, CALLS_PER_TURN = 2, LEAST_DB_TO_COMPARE = 48 };

static const int sigmas[] = {2, 8, 32};
static const char *const peers[] = {"opencv", "libvips", "pillow-simd"};

typedef struct {
    picture_task pictures;
    int sigma;
    double *exact;
} blur_task;

static bool blur(void *state, const void *task, hbc_error *error) {
    const blur_task *work = task;
    return hbi_gaussian_blur(((handles *)state)->worker, &work->pictures.in, &work->pictures.out,
                             work->sigma, error);
}

static bool judge(const void *task, finding *found, hbc_error *error) {
    (void)error;
    const blur_task *work = task;
    found->db = reference_psnr(&work->pictures.out, work->exact);
    found->crop = excerpt_of(&work->pictures.out);
    return true;
}

static void run_case(benchmark *bench, hbi_image in, hbi_image out, int sigma) {
    blur_task work = {{in, out, formatted("blur %d", sigma), .sweeps_settings = true},
                      sigma,
                      allocated(reference_gaussian(&in, sigma))};
    size_t bytes = in.stride * in.height;
    floor_seconds floors = floors_for(bytes, bytes, 2.0 * (6 * sigma + 1) * (double)bytes, false);
    benchmark_run_case(bench, (benchmark_case){&work, floors, excerpt_of_samples(work.exact, &in)},
                       "sigma %d", sigma);
    free(work.pictures.request);
    free(work.exact);
}

json_t *run_blur_suite(const settings *chosen, hbc_error *error) {
    extent size = size_or(chosen, (extent){4000, 3000});
    hbi_image in;
    if (!crop_largest_photo(&chosen->photos, size, &in, error))
        return NULL;
    hbi_image out = new_image(size, 3);
    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS),
                             CALLS_PER_TURN,
                             {BLUR_LEAST_DB, LEAST_PEER_DB, MOST_DB, LEAST_DB_TO_COMPARE},
                             spoil_picture,
                             judge,
                             .has_mean = true};
    benchmark *bench =
        benchmark_new(rules, "Blur: %dx%d RGB, one thread, against peers that reach %d dB",
                      size.width, size.height, LEAST_DB_TO_COMPARE);
    enter_schedules(bench, chosen, (contender){.run = blur}, NULL);
    enter_picture_libraries(bench, peers, HBC_COUNT(peers));
    for (size_t i = 0; i < HBC_COUNT(sigmas); i++)
        run_case(bench, in, out, sigmas[i]);
    free(out.pixels);
    free(in.pixels);
    return benchmark_finish(bench, error);
}
