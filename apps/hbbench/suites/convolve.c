/* Convolution in memory on one core: code for the kernel's own numbers, beside our general code and
 * OpenCV. */
#include "reference_convolution.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_ROUNDS = 5, CALLS_PER_TURN = 2, ROWS_CHECKED = 24, LEAST_DB = 50 };
enum { SPECIALISED, GENERAL };

typedef struct {
    const char *name;
    int side;
    int rank;   /* 0 for full */
    int one_in; /* one weight in so many is not zero */
} design;

static const design designs[] = {{"dense 7x7", 7, 0, 1},      {"dense 16x16", 16, 0, 1},
                                 {"dense 32x32", 32, 0, 1},   {"sparse 15x15", 15, 0, 16},
                                 {"rank 1, 15x15", 15, 1, 1}, {"rank 2, 31x31", 31, 2, 1}};

typedef struct {
    picture_task pictures;
    hbi_weights kernel;
} convolve_task;

static hbc_array array_of(const hbi_image *image) {
    return hbc_dense_array(image->pixels, HBC_U8, 3, (int64_t[]){image->height, image->width, 3});
}

/* It takes rows from the first to the last, since float64 would need minutes for them all. */
static double largest_error(const convolve_task *work, finding *found) {
    const hbi_image *picture = &work->pictures.in;
    hbc_array in = array_of(picture), out = array_of(&work->pictures.out);
    double squared = 0, worst = 0;
    for (int row = 0; row < ROWS_CHECKED; row++)
        for (int i = 0; i < picture->width * 3; i++) {
            int y = row * (picture->height - 1) / (ROWS_CHECKED - 1);
            double error =
                reference_sample(&out, y, i / 3, i % 3) -
                reference_convolved(&in, &(hbi_convolution){work->kernel}, y, i / 3, i % 3);
            squared += error * error;
            worst = fmax(worst, fabs(error));
        }
    found->db = 10 * log10(255.0 * 255 * ROWS_CHECKED * picture->width * 3 / squared);
    snprintf(found->note, sizeof found->note, "within %.2f", worst);
    return worst;
}

static bool judge(const void *task, finding *found, hbc_error *error) {
    (void)error;
    largest_error(task, found);
    return true;
}

static bool make_convolver(void *state, const void *task, hbc_error *error) {
    handles *own = state;
    hbi_convolution convolution = {((const convolve_task *)task)->kernel,
                                   .is_general = own->method == GENERAL,
                                   .always_compiles = own->method == SPECIALISED};
    hbi_convolver_free(own->convolver);
    own->convolver = hbi_convolver_new(own->context, &convolution, error);
    return own->convolver != NULL;
}

static bool convolve(void *state, const void *task, hbc_error *error) {
    const handles *own = state;
    const picture_task *pictures = task;
    hbc_array in = array_of(&pictures->in), out = array_of(&pictures->out);
    return hbi_convolve(own->convolver, own->worker, &in, &out, error);
}

/* Unlike OpenCV, our own code promises that every sample is within a level. */
static bool check_ours(void *state, const void *task, finding *found, hbc_error *error) {
    return convolve(state, task, error) &&
           (largest_error(task, found) <= 1 ||
            hbc_fail(error, HBC_ERROR_DATA, "wrong output: only %s levels", found->note));
}

static void enter_ours(benchmark *bench, const char *schedule, int method) {
    hbc_error cause = {0};
    contender how = {method == GENERAL ? ROLE_PEER : ROLE_PRODUCT, .prepare = make_convolver,
                     .run = convolve, .check = check_ours};
    char *name =
        name_with_schedule(method == GENERAL ? "general" : "specialised", schedule, &cause);
    if (!name || !enter_schedule(bench, name, schedule, method, how, &cause))
        benchmark_list_missing(bench, schedule, how.role, cause.message);
    free(name);
}

/* The weights are seeded and positive, and add up to 1. */
static hbi_weights draw_kernel(const design *wanted) {
    int side = wanted->side, count = side * side;
    unsigned short seed[3] = {1, 2, (unsigned short)side};
    double lines[2][2][HBI_LARGEST_KERNEL_SIDE] = {0}, total = 0;
    double *weights = allocated(calloc(count, sizeof *weights));
    for (int i = 0; i < 4 * side; i++)
        lines[i % 2][i / 2 % 2][i / 4] = erand48(seed);
    for (int i = 0; i < count; i++) {
        for (int term = 0; term < wanted->rank; term++)
            weights[i] += lines[term][0][i / side] * lines[term][1][i % side];
        if (wanted->rank == 0 && nrand48(seed) % wanted->one_in == 0)
            weights[i] = erand48(seed);
        total += weights[i];
    }
    hbi_weights kernel = {allocated(calloc(count, sizeof(float))), side, side};
    for (int i = 0; i < count; i++)
        kernel.weights[i] = (float)(weights[i] / total);
    free(weights);
    return kernel;
}

static char *request_for(const hbi_weights *kernel) {
    char *request = NULL;
    size_t size = 0;
    FILE *text = allocated(open_memstream(&request, &size));
    fprintf(text, "convolve %d", kernel->rows);
    for (int i = 0; i < kernel->rows * kernel->columns; i++)
        fprintf(text, "%c%.9g", i ? ',' : ' ', kernel->weights[i]);
    return allocated(fclose(text) == 0 ? request : NULL);
}

static void run_case(benchmark *bench, hbi_image in, hbi_image out, const design *wanted) {
    hbi_weights kernel = draw_kernel(wanted);
    convolve_task work = {{in, out, request_for(&kernel)}, kernel};
    size_t bytes = in.stride * in.height;
    floor_seconds floors =
        floors_for(bytes, bytes, (double)kernel.rows * kernel.columns * (double)bytes, true);
    benchmark_run_case(bench, (benchmark_case){&work, floors}, "%s", wanted->name);
    free(work.pictures.request);
    free(kernel.weights);
}

json_t *run_convolve_suite(const settings *chosen, hbc_error *error) {
    extent size = size_or(chosen, (extent){3840, 2160});
    hbi_image in;
    if (!crop_largest_photo(&chosen->photos, size, &in, error))
        return NULL;
    hbi_image out = new_image(size, 3);
    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS),
                             CALLS_PER_TURN,
                             {LEAST_DB, LEAST_PEER_DB, MOST_DB},
                             spoil_picture,
                             judge,
                             .compares_with_all = true};
    benchmark *bench =
        benchmark_new(rules, "Convolution: %dx%d RGB, one thread", size.width, size.height);
    for (size_t i = 0; schedule_at(chosen, i); i++) {
        enter_ours(bench, schedule_at(chosen, i), SPECIALISED);
        enter_ours(bench, schedule_at(chosen, i), GENERAL);
    }
    enter_picture_libraries(bench, (const char *[]){"opencv"}, 1);
    for (size_t i = 0; i < HBC_COUNT(designs); i++)
        run_case(bench, in, out, &designs[i]);
    free(out.pixels);
    free(in.pixels);
    return benchmark_finish(bench, error);
}
