/* How the speed of the picture pipelines goes with the size, and with the threads. */
#include "reference_image.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_ROUNDS = 7, SMALLEST_SIDE = 128, LARGEST_SIDE = 4096, LEAST_AGREEMENT_DB = 45 };

typedef enum { RESIZING, BLURRING, DENOISING, OPERATION_COUNT } operation;
static const char *const names[] = {"resize to a quarter", "blur, sigma 8", "denoise, fast"};

typedef struct {
    operation what;
    hbi_image in, out;
    double *expected; /* what `portable` gives */
} scaling_task;

static bool run(void *state, const void *task, hbc_error *error) {
    const handles *own = state;
    const scaling_task *work = task;
    switch (work->what) {
    case RESIZING:
        return hbi_resize(own->worker, &work->in, &work->out, HBI_FILTER_LANCZOS3, error);
    case BLURRING: return hbi_gaussian_blur(own->worker, &work->in, &work->out, 8, error);
    default:
        return hbi_denoise(own->worker, &work->in, &work->out, (hbi_denoising){10, true}, error);
    }
}

/* Runs it once, and leaves it ready to run again. Release it with close_handles. */
static handles *start(const char *name, int threads, const scaling_task *work, hbc_error *error) {
    handles *own = open_handles(name, threads, error);
    if (own)
        run(own, work, error);
    return own;
}

static double megapixels_a_second(const settings *chosen, int threads, const scaling_task *work,
                                  hbc_error *error) {
    double seconds = NAN;
    handles *own = start(schedule_at(chosen, 0), threads, work, error);
    if (error->status == HBC_OK && reference_psnr(&work->out, work->expected) < LEAST_AGREEMENT_DB)
        hbc_fail(error, HBC_ERROR_DATA, "wrong output for %s", names[work->what]);
    if (error->status == HBC_OK)
        time_best_of(rounds_or(chosen, USUAL_ROUNDS), run, own, work, &seconds, error);
    close_handles(own);
    return (double)work->in.width * work->in.height / 1e6 / seconds;
}

static void set_figure(json_t *row, int column, double value) {
    char name[16];
    snprintf(name, sizeof name, "%d", column);
    json_object_set_new(row, name, json_real(value));
}

/* Also fills `by_threads` unless that is NULL. */
static double measure(const settings *chosen, const hbi_image *photo, operation what, int side,
                      json_t *by_threads, hbc_error *error) {
    int out_side = what == RESIZING ? (side + 3) / 4 : side;
    scaling_task work = {what, crop_to_rgb(photo, (extent){side, side}),
                         new_image((extent){out_side, out_side}, 3)};
    close_handles(start("portable", chosen->cores, &work, error));
    work.expected = allocated(reference_samples(&work.out));
    double alone = megapixels_a_second(chosen, 1, &work, error);
    for (int threads = 1; by_threads && threads <= chosen->cores; threads *= 2)
        set_figure(by_threads, threads,
                   threads == 1 ? 1 : megapixels_a_second(chosen, threads, &work, error) / alone);
    free(work.expected);
    free(work.out.pixels);
    free(work.in.pixels);
    return alone;
}

json_t *run_scaling_suite(const settings *chosen, hbc_error *error) {
    hbi_image photo;
    if (!decode_largest_photo(&chosen->photos, &photo, error))
        return NULL;
    int largest = size_or(chosen, (extent){LARGEST_SIDE}).width;
    benchmark *bench = benchmark_new((benchmark_rules){0}, "Scaling: square RGB pictures, under %s",
                                     schedule_at(chosen, 0));
    for (operation what = 0; what < OPERATION_COUNT; what++) {
        json_t *by_size = json_object(), *by_threads = json_object();
        for (int side = SMALLEST_SIDE; side < largest; side *= 2)
            set_figure(by_size, side, measure(chosen, &photo, what, side, NULL, error));
        set_figure(by_size, largest, measure(chosen, &photo, what, largest, by_threads, error));
        benchmark_tabulate(bench, "Scaling with the side, megapixels a second", names[what],
                           by_size);
        benchmark_tabulate(bench, "Scaling with threads, times as fast as one", names[what],
                           by_threads);
    }
    free(photo.pixels);
    return benchmark_finish(bench, error);
}
