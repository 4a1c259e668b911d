/* From small JPEG files to JPEG crops on one core: hbprep beside Pillow and vipsthumbnail. */
#include "suites.h"
#include "system.h"

#include <stdlib.h>

enum { USUAL_ROUNDS = 9 };

typedef struct {
    const char *name;
    bool is_like_torchvision;
    crop_plan plan;
} crop_case;

/* vipsthumbnail can crop only to the box that it covers, so the second case does that. */
static const crop_case cases[] = {
    {"like torchvision, 256 then 224", true, TORCHVISION_CROP},
    {"default, 224 then 224", false, {{299, 224}, 37, 0, HBI_FILTER_LANCZOS3}},
};

typedef struct {
    files_task files;
    const crop_case *chosen;
    const char *in_folder; /* a library writes to the folder "out" beside it */
} crop_task;

static bool score(const files_task *work, const char *extension, double *db, hbc_error *error) {
    return score_crops(work->inputs, work->out_folder, extension,
                       ((const crop_task *)work)->chosen->plan, db, error);
}

static void write_for_hbprep(string_list *command, const files_task *files, const char *extension,
                             int threads, const string_list *inputs) {
    (void)inputs;
    const crop_task *work = (const crop_task *)files;
    list_add(command, "--format=%s", extension);
    list_add(command, "--resize=%d", work->chosen->plan.resized.height);
    list_add(command, "--crop=%d", CROP_SIDE);
    if (work->chosen->is_like_torchvision)
        list_add(command, "--like=torchvision");
    list_add(command, "-q%d", THUMBNAIL_QUALITY);
    list_add(command, "-j%d", threads);
    list_add(command, "-o%s", files->out_folder);
    list_add(command, "%s", work->in_folder);
}

static void write_for_vips(string_list *command, const files_task *files, const char *extension,
                           int threads, const string_list *inputs) {
    list_add(command, "--vips-concurrency=%d", threads);
    list_add(command, "--size=%dx%d", CROP_SIDE, CROP_SIDE);
    list_add(command, "--smartcrop=centre");
    add_vips_output(command, files->out_folder, extension);
    add_inputs(command, inputs);
}

static bool is_default_mode(const void *task) {
    return !((const crop_task *)task)->chosen->is_like_torchvision;
}

static bool crop_with_library(void *state, const files_task *files, const char *extension,
                              double *seconds, hbc_error *error) {
    const crop_task *work = (const crop_task *)files;
    crop_plan plan = work->chosen->plan;
    return renew_folder(files->out_folder, error) &&
           peer_ask_number(((library *)state)->peer, seconds, error,
                           "crop-files %d %d %d %d %d %s %s %d %s", plan.resized.width,
                           plan.resized.height, plan.left, plan.top, CROP_SIDE,
                           plan.filter == HBI_FILTER_BILINEAR ? "bilinear" : "lanczos", extension,
                           THUMBNAIL_QUALITY, work->in_folder);
}

static bool check_library(void *state, const void *task, finding *found, hbc_error *error) {
    return check_files(crop_with_library, state, task, found, error);
}

static bool time_library(void *state, const void *task, double *seconds, hbc_error *error) {
    return crop_with_library(state, task, "jpg", seconds, error);
}

static benchmark *run_cases(const settings *chosen, crop_task work) {
    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS), 1, USUAL_STANDARDS,
                             .compares_with_all = true};
    benchmark *bench =
        benchmark_new(rules, "Crops: %zu JPEG files of %dx%d to JPEG of %d square, one core",
                      work.files.inputs->count, INPUT_WIDTH, INPUT_HEIGHT, CROP_SIDE);
    for (size_t i = 0; schedule_at(chosen, i); i++)
        enter_app(bench, "hbprep", schedule_at(chosen, i), write_for_hbprep);
    contender pillow = {.time = time_library, .check = check_library};
    enter_library(bench, "pillow", "pillow", pillow);
    enter_library(bench, "pillow-simd", "pillow-simd", pillow);
    enter_vipsthumbnail(bench, write_for_vips, is_default_mode, false);
    for (work.chosen = cases; work.chosen < cases + HBC_COUNT(cases); work.chosen++)
        benchmark_run_case(bench, (benchmark_case){&work}, "%s", work.chosen->name);
    return bench;
}

json_t *run_crop_suite(const settings *chosen, hbc_error *error) {
    char *in_folder = formatted("%s/in", chosen->scratch);
    char *out_folder = formatted("%s/out", chosen->scratch);
    string_list inputs = {0};
    crop_task work = {{&inputs, out_folder, 1, score}, .in_folder = in_folder};
    bool has_inputs =
        renew_folder(in_folder, error) &&
        make_crop_inputs(&chosen->photos, HBI_USUAL_QUALITY, 0, in_folder, &inputs, error);
    json_t *record = has_inputs ? benchmark_finish(run_cases(chosen, work), error) : NULL;
    list_free(&inputs);
    free(out_folder);
    free(in_folder);
    return record;
}
