/* Convolution in memory on one core: code for the kernel's own numbers, beside our general code and
 * OpenCV. */
#include "ceilings.h"
#include "entrants.h"
#include "photos.h"
#include "reference_convolution.h"
#include "thumbnailers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_ROUNDS = 5, CALLS_PER_TURN = 2, ROWS_CHECKED = 24, LEAST_DB = 50 };

static const extent default_size = {3840, 2160};

typedef struct {
    const char *name;
    int side;
    int rank;   /* 0 for full */
    int one_in; /* so many weights is not zero */
} design;

static const design designs[] = {{"dense 7x7", 7, 0, 1},      {"dense 16x16", 16, 0, 1},
                                 {"dense 32x32", 32, 0, 1},   {"sparse 15x15", 15, 0, 16},
                                 {"rank 1, 15x15", 15, 1, 1}, {"rank 2, 31x31", 31, 2, 1}};

typedef struct {
    hbi_image in, out;
    hbi_weights kernel;
    char *request; /* to a peer */
} trial;

typedef struct {
    hbi_context *context;
    hbi_filterer *filterer;
    hbi_convolver *convolver; /* of the case in hand */
    bool is_general;
} entrant;

static hbc_array array_of(const hbi_image *image) {
    return hbc_dense_array(image->pixels, HBC_U8, 3, (int64_t[]){image->height, image->width, 3});
}

/* On rows from the first to the last, since float64 would take minutes over them all. */
static double judge(const trial *work, finding *found) {
    hbc_array in = array_of(&work->in), out = array_of(&work->out);
    double squares = 0, worst = 0;
    for (int row = 0; row < ROWS_CHECKED; row++)
        for (int i = 0; i < work->in.width * 3; i++) {
            int y = row * (work->in.height - 1) / (ROWS_CHECKED - 1);
            double error =
                reference_sample(&out, y, i / 3, i % 3) -
                reference_convolved(&in, &(hbi_convolution){work->kernel}, y, i / 3, i % 3);
            squares += error * error;
            worst = fmax(worst, fabs(error));
        }
    found->db = 10 * log10(255.0 * 255 * ROWS_CHECKED * work->in.width * 3 / squares);
    snprintf(found->note, sizeof found->note, "within %.2f", worst);
    return worst;
}

static bool convolve(void *state, const void *task, hbc_error *error) {
    const entrant *own = state;
    const trial *work = task;
    hbc_array in = array_of(&work->in), out = array_of(&work->out);
    return hbi_convolve(own->convolver, own->filterer, &in, &out, error);
}

static bool check_ours(void *state, const void *task, finding *found, hbc_error *error) {
    entrant *own = state;
    const trial *work = task;
    hbi_convolver_free(own->convolver);
    own->convolver =
        hbi_convolver_new(own->context,
                          &(hbi_convolution){work->kernel, .is_general = own->is_general,
                                             .always_compiles = !own->is_general},
                          error);
    memset(work->out.pixels, 0, work->out.stride * work->out.height);
    return own->convolver && convolve(own, work, error) &&
           (judge(work, found) <= 1 ||
            hbc_fail(error, HBC_ERROR_DATA, "wrong output: only %s levels", found->note));
}

static bool time_ours(void *state, const void *task, double *seconds, hbc_error *error) {
    return time_best_of(CALLS_PER_TURN, convolve, state, task, seconds, error);
}

static void forget_ours(void *state) {
    entrant *own = state;
    hbi_filterer_free(own->filterer);
    own->filterer = allocated(hbi_filterer_new(own->context, 1, &(hbc_error){0}));
}

static void release_ours(void *state) {
    entrant *own = state;
    hbi_convolver_free(own->convolver);
    hbi_filterer_free(own->filterer);
    hbi_context_close(own->context);
    free(own);
}

static void enter_ours(contest *game, const char *schedule_name, bool is_general) {
    static const contender_kind kinds[] = {
        {ROLE_PRODUCT, check_ours, time_ours, release_ours, .forget = forget_ours},
        {ROLE_PEER, check_ours, time_ours, release_ours, .forget = forget_ours}};
    hbc_error cause = {0};
    char *name = name_with_schedule(is_general ? "general" : "specialised", schedule_name, &cause);
    entrant *own = allocated(calloc(1, sizeof *own));
    own->is_general = is_general;
    own->context = hbi_context_open(schedule_name, &cause);
    own->filterer = own->context ? hbi_filterer_new(own->context, 1, &cause) : NULL;
    if (name && own->filterer) {
        contest_enter(game, name, "hbimage " HB_VERSION, &kinds[is_general], own);
    } else {
        contest_list_missing(game, schedule_name, kinds[is_general].role, cause.message);
        release_ours(own);
    }
    free(name);
}

static bool check_peer(void *state, const void *task, finding *found, hbc_error *error) {
    const trial *work = task;
    peer *library = ((rival *)state)->library;
    bool answered = peer_load(library, &work->in, error) &&
                    peer_fetch(library, work->request, &work->out, error);
    if (answered)
        judge(work, found);
    return answered;
}

static bool weigh_peer(void *state, const void *task, double *bytes, hbc_error *error) {
    return peer_weigh(((rival *)state)->library, ((const trial *)task)->request, bytes, error);
}

static bool time_peer(void *state, const void *task, double *seconds, hbc_error *error) {
    return peer_time(((rival *)state)->library, ((const trial *)task)->request, CALLS_PER_TURN,
                     seconds, error);
}

/* Seeded, positive, and adding up to 1. */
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
    FILE *text = allocated(open_memstream(&request, &(size_t){0}));
    fprintf(text, "convolve %d", kernel->rows);
    for (int i = 0; i < kernel->rows * kernel->columns; i++)
        fprintf(text, "%c%.9g", i ? ',' : ' ', kernel->weights[i]);
    return allocated(fclose(text) == 0 ? request : NULL);
}

json_t *run_convolve_suite(const settings *chosen, hbc_error *error) {
    static const contender_kind peer_kind = {ROLE_PEER, check_peer, time_peer, release_rival,
                                             .weigh = weigh_peer};
    hbi_image photo;
    if (!decode_largest_photo(&chosen->photos, &photo, error))
        return NULL;
    extent size = chosen->size.width ? chosen->size : default_size;
    trial work = {crop_to_rgb(&photo, size), new_image(size, 3)};
    contest *game = contest_new("Convolution: %dx%d RGB, one thread", size.width, size.height);
    contest_set_standards(game, (standards){LEAST_DB, LEAST_PEER_DB, .most = MOST_DB});
    contest_compare_with_all(game);
    for (size_t i = 0; i < chosen->schedules.count || i == 0; i++)
        for (int is_general = false; is_general <= true; is_general++)
            enter_ours(game, schedule_number(chosen, i), is_general);
    enter_peer(game, chosen, "opencv", "opencv", &peer_kind);
    for (size_t i = 0; i < HBC_COUNT(designs); i++) {
        work.kernel = draw_kernel(&designs[i]);
        work.request = request_for(&work.kernel);
        size_t bytes = work.in.stride * work.in.height;
        double taps = (double)work.kernel.rows * work.kernel.columns;
        contest_set_floors(game, floors_for((workload){bytes, bytes, taps * (double)bytes, true}));
        contest_run_case(game, designs[i].name, &work, rounds_or(chosen, DEFAULT_ROUNDS));
        free(work.request);
        free(work.kernel.weights);
    }
    free(work.out.pixels);
    free(work.in.pixels);
    hbi_image_free(&photo);
    return contest_finish(game);
}
