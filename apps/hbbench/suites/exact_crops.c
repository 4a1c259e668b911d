/* From small JPEG files to torchvision's crops in memory, on one core, as a training loop has them:
 * beside Pillow, whose exact pixels they are. */
#include "suites.h"
#include "system.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_ROUNDS = 15 };

static const crop_plan plan = TORCHVISION_CROP;

typedef struct {
    string_list inputs;
    const char *folder;   /* which holds them */
    const handles *judge; /* makes the crops that a library's are compared with */
} crop_task;

static bool make_ours(const handles *own, const char *path, hbi_image *crop, hbc_error *error) {
    hbi_preparation preparation = {HBI_LIKE_TORCHVISION, .short_side = plan.resized.height,
                                   .crop = {CROP_SIDE, CROP_SIDE}};
    return hbi_prepare(own->worker, &(hbi_input){path}, &preparation, NULL, crop, error);
}

static bool make_all(void *state, const void *task, hbc_error *error) {
    for (char **path = ((const crop_task *)task)->inputs.items; *path; path++) {
        hbi_image crop;
        if (!make_ours(state, *path, &crop, error))
            return false;
        hbi_image_free(&crop);
    }
    return true;
}

/* Adds to the mean over one input from each photo. */
static bool add_score(const crop_task *work, size_t index, const hbi_image *crop, finding *found,
                      hbc_error *error) {
    double db = 0;
    bool done = index % INPUTS_PER_PHOTO != 0 ||
                score_crop(work->inputs.items[index], crop, plan, &db, error);
    found->db += db * INPUTS_PER_PHOTO / (double)work->inputs.count;
    return done;
}

static bool check_ours(void *state, const void *task, finding *found, hbc_error *error) {
    const crop_task *work = task;
    bool done = true;
    for (size_t i = 0; done && i < work->inputs.count; i += INPUTS_PER_PHOTO) {
        hbi_image crop = {0};
        done = make_ours(state, work->inputs.items[i], &crop, error) &&
               add_score(work, i, &crop, found, error);
        hbi_image_free(&crop);
    }
    return done;
}

static char *request_for(const char *command, const char *path) {
    return formatted("%s %d %d %d %d %d bilinear %s", command, plan.resized.width,
                     plan.resized.height, plan.left, plan.top, CROP_SIDE, path);
}

static bool check_library(void *state, const void *task, finding *found, hbc_error *error) {
    const crop_task *work = task;
    hbi_image theirs = new_image((extent){CROP_SIDE, CROP_SIDE}, 3);
    bool done = true, is_same = true;
    for (size_t i = 0; done && i < work->inputs.count; i++) {
        char *request = request_for("crop-in-memory", work->inputs.items[i]);
        hbi_image ours = {0};
        done = peer_ask_pixels(((library *)state)->peer, &theirs, error, "%s", request) &&
               add_score(work, i, &theirs, found, error) &&
               make_ours(work->judge, work->inputs.items[i], &ours, error);
        is_same =
            is_same && done && memcmp(ours.pixels, theirs.pixels, theirs.stride * CROP_SIDE) == 0;
        hbi_image_free(&ours);
        free(request);
    }
    free(theirs.pixels);
    snprintf(found->note, sizeof found->note, is_same ? "the same bytes" : "other bytes");
    return done;
}

static bool time_library(void *state, const void *task, double *seconds, hbc_error *error) {
    char *request = request_for("crops-in-memory", ((const crop_task *)task)->folder);
    bool done = peer_ask_number(((library *)state)->peer, seconds, error, "%s", request);
    free(request);
    return done;
}

static benchmark *new_benchmark(const settings *chosen) {
    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS), 1, USUAL_STANDARDS,
                             .compares_with_all = true};
    benchmark *bench =
        benchmark_new(rules, "Exact crops: JPEG files of %dx%d to %d square in memory, one thread",
                      INPUT_WIDTH, INPUT_HEIGHT, CROP_SIDE);
    enter_schedules(bench, chosen, (contender){.run = make_all, .check = check_ours}, NULL);
    contender pillow = {.time = time_library, .check = check_library};
    enter_library(bench, "pillow", "pillow", pillow);
    enter_library(bench, "pillow-simd", "pillow-simd", pillow);
    return bench;
}

json_t *run_exact_crop_suite(const settings *chosen, hbc_error *error) {
    handles *judge = open_handles(schedule_at(chosen, 0), 1, error);
    if (!judge)
        return NULL;
    benchmark *bench = new_benchmark(chosen);
    char *folder = formatted("%s/in", chosen->scratch);
    for (size_t i = 0; i < HBC_COUNT(imagenet_codings) && error->status == HBC_OK; i++) {
        input_coding coding = imagenet_codings[i];
        crop_task work = {.folder = folder, .judge = judge};
        if (renew_folder(folder, error) &&
            make_crop_inputs(&chosen->photos, coding.quality, 0, folder, &work.inputs, error))
            benchmark_run_case(bench, (benchmark_case){&work}, "%zu at quality %d, %s",
                               work.inputs.count, coding.quality, coding.subsampling);
        list_free(&work.inputs);
    }
    free(folder);
    close_handles(judge);
    return benchmark_finish(bench, error);
}
