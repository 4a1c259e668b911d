/* Whole programs, from JPEG files to JPEG thumbnails: hbthumb beside vipsthumbnail. */
#include "machine.h"
#include "suites.h"

#include <stdlib.h>

/* One small thumbnail is quick and its time noisy, so it gets more rounds. */
enum { USUAL_ROUNDS = 7, USUAL_SMALL_ROUNDS = 51 };
static const extent small_photo_size = {500, 375};

bool score_thumbnails(const files_task *work, const char *extension, double *db, hbc_error *error) {
    return corpus_score(((const thumbnail_task *)work)->photos, work->out_folder, extension, db,
                        error);
}

void write_hbthumb_command(string_list *command, const files_task *work, const char *extension,
                           int threads, const string_list *inputs) {
    list_add(command, "--format=%s", extension);
    list_add(command, "--icc=ignore"); /* as the peer does */
    list_add(command, "--no-rotate");
    list_add(command, "-s%d", THUMBNAIL_SIDE);
    list_add(command, "-q%d", THUMBNAIL_QUALITY);
    list_add(command, "-j%d", threads);
    list_add(command, "-o%s", work->out_folder);
    add_inputs(command, inputs);
}

/* Like hbthumb, it is to enlarge nothing. */
void write_vips_command(string_list *command, const files_task *work, const char *extension,
                        int threads, const string_list *inputs) {
    list_add(command, "--vips-concurrency=%d", threads);
    list_add(command, "--no-rotate");
    list_add(command, "--size=%dx%d>", THUMBNAIL_SIDE, THUMBNAIL_SIDE);
    add_vips_output(command, work->out_folder, extension);
    add_inputs(command, inputs);
}

static void run_case(benchmark *bench, const settings *chosen, const char *what,
                     const corpus *photos, int cores) {
    char *out_folder = formatted("%s/out", chosen->scratch);
    thumbnail_task work = {{corpus_links(photos), out_folder, cores, score_thumbnails}, photos};
    cpu_set_t all_cores = confine_to_cores(cores);
    benchmark_run_case(bench, (benchmark_case){&work}, "%s, %d core%s", what, cores,
                       cores == 1 ? "" : "s");
    restore_cores(&all_cores);
    free(out_folder);
}

static bool run_photos(benchmark *bench, const settings *chosen, jpeg_coding coding,
                       hbc_error *error) {
    corpus *photos = NULL;
    if (!gather_corpus(chosen, coding, THUMBNAIL_SIDE, &photos, error))
        return false;
    if (!photos)
        return true;
    size_t count = corpus_links(photos)->count;
    char *what = formatted("%zu %s photo%s", count, coding_name(coding), count == 1 ? "" : "s");
    if (chosen->cores > 1)
        run_case(bench, chosen, what, photos, chosen->cores);
    run_case(bench, chosen, what, photos, 1);
    free(what);
    corpus_free(photos);
    return true;
}

static benchmark *run_cases(const settings *chosen, const corpus *small, hbc_error *error) {
    benchmark *bench = benchmark_new(
        (benchmark_rules){rounds_or(chosen, USUAL_ROUNDS), 1, USUAL_STANDARDS},
        "Thumbnails: JPEG to %d pixels at quality %d with optimised tables, whole processes",
        THUMBNAIL_SIDE, THUMBNAIL_QUALITY);
    for (size_t i = 0; schedule_at(chosen, i); i++)
        enter_app(bench, "hbthumb", schedule_at(chosen, i), write_hbthumb_command);
    enter_vipsthumbnail(bench, write_vips_command, NULL, true);
    if (!run_photos(bench, chosen, BASELINE, error) ||
        !run_photos(bench, chosen, PROGRESSIVE, error))
        return bench;
    char what[32];
    snprintf(what, sizeof what, "one of %dx%d", small_photo_size.width, small_photo_size.height);
    rules_of(bench)->rounds = rounds_or(chosen, USUAL_SMALL_ROUNDS);
    run_case(bench, chosen, what, small, chosen->cores);
    return bench;
}

json_t *run_thumbnail_suite(const settings *chosen, hbc_error *error) {
    corpus *small = corpus_of_crops(&chosen->photos, 1, small_photo_size, HBI_USUAL_QUALITY,
                                    chosen->scratch, error);
    json_t *record = small ? benchmark_finish(run_cases(chosen, small, error), error) : NULL;
    corpus_free(small);
    return record;
}
