/* From JPEG files in memory to normalised tensors, on one core, as a DataLoader's worker makes
 * them. Every contender is a Python process, hbimage included. */
#include "photos/samples.h"
#include "suites.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

enum {
    USUAL_ROUNDS = 7,
    SCORED_FILES = 12,
    SMALL_FILES_IN_A_TURN = 120,
    LEAST_BOXES_IN_A_TURN = 20
};

/* Shrinking leaves the photos so smooth that they take 79 kB at quality 96. Noise of this sigma
 * brings them to ImageNet's 110 kB, and so to as much entropy decoding. */
static const double grain = 2.5;

static const char *const peers[] = {"torchvision-v2", "torchvision-v2-contiguous",
                                    "torchvision-pillow", "albumentations", "dali"};

typedef struct {
    scored_file file;
    sample_tensor *ours; /* from the first schedule to be checked, or NULL */
} scored_sample;

typedef struct {
    bool is_training;
    const char *folder;
    size_t samples_in_a_turn;
    scored_sample *scored; /* SCORED_FILES of them, and each one's place is its seed */
} training_task;

static const char *recipe_of(const training_task *work) {
    return work->is_training ? "training" : "validation";
}

static hbi_image as_one_row(void *bytes, size_t size) {
    return (hbi_image){bytes, (int)size, 1, 1, (ptrdiff_t)size};
}

static bool ask_for_draws(Peer *peer, int seed, extent size, random_draw *draws, int count,
                          hbc_error *error) {
    hbi_image reply = as_one_row(draws, count * sizeof *draws);
    return peer_ask_pixels(peer, &reply, error, "draws %d %d %d %d", seed, count, size.width,
                           size.height);
}

static bool score_sample(Peer *peer, const training_task *work, int seed, sample_tensor *tensor,
                         double *db, hbc_error *error) {
    scored_file *file = &work->scored[seed].file;
    hbi_image reply = as_one_row(tensor, sizeof *tensor);
    random_draw draw = {0};
    return peer_ask_pixels(peer, &reply, error, "tensor %s %d %s", recipe_of(work), seed,
                           file->path) &&
           (!work->is_training || ask_for_draws(peer, seed, file->size, &draw, 1, error)) &&
           score_tensor(file, work->is_training ? &draw : NULL, tensor, db, error);
}

static bool score_samples(Peer *peer, role part, const training_task *work, finding *found,
                          hbc_error *error) {
    sample_tensor *tensor = allocated(malloc(sizeof *tensor));
    bool done = true, is_same = true;
    for (int seed = 0; done && seed < SCORED_FILES; seed++) {
        sample_tensor **ours = &work->scored[seed].ours;
        double db = 0;
        done = score_sample(peer, work, seed, tensor, &db, error);
        found->db += db / SCORED_FILES;
        if (done && part == ROLE_PRODUCT && !*ours)
            *ours = memcpy(allocated(malloc(sizeof *tensor)), tensor, sizeof *tensor);
        is_same = is_same && done && *ours &&
                  memcmp((uint8_t *)*ours, (uint8_t *)tensor, sizeof *tensor) == 0;
    }
    free(tensor);
    if (is_same)
        snprintf(found->note, sizeof found->note, "the same bytes");
    return done;
}

/* This leaves the loader ready to be timed. */
static bool check_loader(void *state, const void *task, finding *found, hbc_error *error) {
    const library *own = state;
    const training_task *work = task;
    random_draw draws[DRAWS_TO_CHECK];
    if (work->is_training && !(ask_for_draws(own->peer, 0, (extent){INPUT_WIDTH, INPUT_HEIGHT},
                                             draws, DRAWS_TO_CHECK, error) &&
                               check_draws(draws, error)))
        return false;
    return score_samples(own->peer, own->role, work, found, error) &&
           peer_ask(own->peer, error, "start-loader %s %zu %s", recipe_of(work),
                    work->samples_in_a_turn, work->folder);
}

static bool time_loader(void *state, const void *task, double *seconds, hbc_error *error) {
    (void)task;
    return peer_ask_number(((library *)state)->peer, seconds, error, "time-loader");
}

static const contender loader = {.time = time_loader, .check = check_loader};

static void enter_our_loader(const char *schedule, const char *obstacle, void *bench) {
    if (obstacle) {
        benchmark_list_missing(bench, schedule, ROLE_PRODUCT, obstacle);
        return;
    }
    char *package_folder = beside_this_program("../python");
    enter_script(bench, (const char *[]){"hbimage-loaders", package_folder, schedule, NULL},
                 schedule, ROLE_PRODUCT, loader);
    free(package_folder);
}

/* `files` are all that the task's folder holds. */
static void run_case(benchmark *bench, training_task work, const string_list *files,
                     const char *kind, hbc_error *error) {
    scored_sample scored[SCORED_FILES] = {0};
    work.scored = scored;
    int64_t bytes = 0;
    for (size_t i = 0; i < files->count; i++)
        bytes += file_size(files->items[i]);
    for (size_t i = 0; i < SCORED_FILES && error->status == HBC_OK; i++)
        open_scored_file(files->items[i * files->count / SCORED_FILES], &scored[i].file, error);
    if (error->status == HBC_OK)
        benchmark_run_case(bench, (benchmark_case){&work}, "%s, %s, %.0f kB", recipe_of(&work),
                           kind, (double)bytes / (double)files->count / 1000);
    for (size_t i = 0; i < SCORED_FILES; i++) {
        free(scored[i].file.exact);
        free(scored[i].ours);
    }
}

static void run_on_small_files(benchmark *bench, const settings *chosen, const input_coding *coding,
                               hbc_error *error) {
    char *folder = formatted("%s/small", chosen->scratch);
    char *kind = formatted("%dx%d at %s", INPUT_WIDTH, INPUT_HEIGHT, coding->subsampling);
    string_list files = {0};
    if (renew_folder(folder, error) &&
        make_crop_inputs(&chosen->photos, coding->quality, grain, folder, &files, error)) {
        run_case(bench, (training_task){true, folder, SMALL_FILES_IN_A_TURN}, &files, kind, error);
        run_case(bench, (training_task){false, folder, SMALL_FILES_IN_A_TURN}, &files, kind, error);
    }
    list_free(&files);
    free(kind);
    free(folder);
}

static void run_on_photos(benchmark *bench, const settings *chosen, jpeg_coding coding,
                          hbc_error *error) {
    corpus *photos = NULL;
    if (!gather_corpus(chosen, coding, CROP_SIDE, &photos, error) || !photos)
        return;
    const string_list *files = corpus_links(photos);
    const char *folder = corpus_folder(photos);
    char *kind = formatted("%zu %s", files->count, coding_name(coding));
    size_t boxes = (LEAST_BOXES_IN_A_TURN + files->count - 1) / files->count * files->count;
    run_case(bench, (training_task){true, folder, boxes}, files, kind, error);
    run_case(bench, (training_task){false, folder, files->count}, files, kind, error);
    free(kind);
    corpus_free(photos);
}

json_t *run_training_suite(const settings *chosen, hbc_error *error) {
    /* Aliasing can leave less than LEAST_PEER_DB, so score_tensor alone says if a peer is wrong. */
    standards required = {.least_for_product = LEAST_PRODUCT_DB, .most = MOST_DB};
    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS), 1, required,
                             .compares_with_all = true};
    benchmark *bench = benchmark_new(
        rules, "Training: a JPEG file in memory to a tensor of %d square, from Python, one core",
        CROP_SIDE);
    visit_schedules(chosen, enter_our_loader, bench);
    for (size_t i = 0; i < HBC_COUNT(peers); i++)
        enter_library(bench, peers[i], peers[i], loader);
    for (size_t i = 0; i < HBC_COUNT(imagenet_codings) && error->status == HBC_OK; i++)
        run_on_small_files(bench, chosen, &imagenet_codings[i], error);
    for (jpeg_coding coding = 0; coding < JPEG_CODINGS && error->status == HBC_OK; coding++)
        run_on_photos(bench, chosen, coding, error);
    return benchmark_finish(bench, error);
}
