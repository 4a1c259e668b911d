/* From files to thumbnails in memory, on one core: beside other libraries, each on its fastest
 * setting for the case's quality, and beside the decoder doing nothing else. */
#include "suites.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_ROUNDS = 9, MOST_PNG_FILES = 4, GOOD_DB = 50, LARGE_SIDE = 1024 };

typedef struct {
    const corpus *photos;
    bool is_png;
} decode_task;

/* Corpora */

bool gather_corpus(const settings *chosen, jpeg_coding coding, int side, corpus **photos,
                   hbc_error *error) {
    string_list files = photos_coded_as(&chosen->photos, coding);
    char *folder = formatted("%s/%s-%d", chosen->scratch, coding_name(coding), side);
    hbc_error cause = {0};
    *photos = files.count > 0 ? corpus_new(&files, (extent){side, side}, folder, &cause) : NULL;
    free(folder);
    list_free(&files);
    return cause.status != HBC_ERROR_SYSTEM || hbc_fail(error, cause.status, "%s", cause.message);
}

/* Saves the smallest photos that decode again. Fails if there is none. */
static corpus *new_png_corpus(const settings *chosen, hbc_error *error) {
    string_list files = {0};
    for (size_t i = chosen->photos.count; i-- > 0 && files.count < MOST_PNG_FILES;) {
        hbi_image photo;
        if (!decode_photo(chosen->photos.items[i], &photo))
            continue;
        list_add(&files, "%s", chosen->photos.items[i]);
        free(photo.pixels);
    }
    char *folder = formatted("%s/png", chosen->scratch);
    corpus *photos =
        files.count > 0 || none_decodes(error)
            ? corpus_new(&files, (extent){THUMBNAIL_SIDE, THUMBNAIL_SIDE}, folder, error)
            : NULL;
    free(folder);
    list_free(&files);
    if (photos && corpus_save_as_png(photos, error))
        return photos;
    corpus_free(photos);
    return NULL;
}

/* Scoring */

typedef bool thumbnail_scorer(void *state, const corpus *photos, size_t index, double *db,
                              char **crop, hbc_error *error);

static bool score_all(thumbnail_scorer *score, void *state, const decode_task *work, finding *found,
                      hbc_error *error) {
    size_t count = corpus_links(work->photos)->count;
    for (size_t i = 0; i < count; i++) {
        double db = 0;
        if (!score(state, work->photos, i, &db, i == 0 ? &found->crop : NULL, error))
            return false;
        found->db += db / (double)count;
    }
    return true;
}

static bool score_thumbnail(const corpus *photos, size_t index, const hbi_image *thumbnail,
                            double *db, char **crop, hbc_error *error) {
    if (crop)
        *crop = excerpt_of(thumbnail);
    return corpus_score_one(photos, index, thumbnail, db, error);
}

/* hbimage */

static bool make_ours(hbi_worker *worker, const corpus *photos, size_t index, hbi_image *thumbnail,
                      hbc_error *error) {
    hbi_options options = options_as_stored();
    hbi_box box = {corpus_side(photos), corpus_side(photos)};
    hbi_input input = {corpus_links(photos)->items[index]};
    return hbi_thumbnail(worker, &input, &box, 1, &options, thumbnail, error);
}

bool score_our_thumbnail(hbi_worker *worker, const corpus *photos, size_t index, double *db,
                         char **crop, hbc_error *error) {
    hbi_image thumbnail;
    bool done = make_ours(worker, photos, index, &thumbnail, error) &&
                score_thumbnail(photos, index, &thumbnail, db, crop, error);
    hbi_image_free(&thumbnail);
    return done;
}

static bool score_ours(void *state, const corpus *photos, size_t index, double *db, char **crop,
                       hbc_error *error) {
    return score_our_thumbnail(((handles *)state)->worker, photos, index, db, crop, error);
}

static bool check_ours(void *state, const void *task, finding *found, hbc_error *error) {
    return score_all(score_ours, state, task, found, error);
}

static bool make_all(void *state, const void *task, hbc_error *error) {
    const corpus *photos = ((const decode_task *)task)->photos;
    for (size_t i = 0; i < corpus_links(photos)->count; i++) {
        hbi_image thumbnail;
        if (!make_ours(((handles *)state)->worker, photos, i, &thumbnail, error))
            return false;
        hbi_image_free(&thumbnail);
    }
    return true;
}

/* The decoder */

static bool decode_all(void *state, const void *task, hbc_error *error) {
    (void)state;
    const decode_task *work = task;
    for (char **path = corpus_links(work->photos)->items; *path; path++)
        if (!decode_and_discard(*path, work->is_png, corpus_side(work->photos), error))
            return false;
    return true;
}

static bool check_decoder(void *state, const void *task, finding *found, hbc_error *error) {
    snprintf(found->note, sizeof found->note, "no thumbnail");
    return decode_all(state, task, error);
}

/* Libraries */

static bool score_peer(void *state, const corpus *photos, size_t index, double *db, char **crop,
                       hbc_error *error) {
    hbi_image rgb = new_image(corpus_thumbnail_size(photos, index), 3);
    bool done = peer_ask_pixels(((library *)state)->peer, &rgb, error, "thumbnail-file %d %s",
                                corpus_side(photos), corpus_links(photos)->items[index]) &&
                score_thumbnail(photos, index, &rgb, db, crop, error);
    free(rgb.pixels);
    return done;
}

/* A peer that has only one way need not know the request for a setting. */
static bool judge_setting(library *own, const void *task, const char *setting, finding *found,
                          hbc_error *error) {
    return (strcmp(setting, "default") == 0 ||
            peer_ask(own->peer, error, "thumbnail-setting %s", setting)) &&
           score_all(score_peer, own, task, found, error);
}

static bool time_peer(void *state, const void *task, double *seconds, hbc_error *error) {
    const corpus *photos = ((const decode_task *)task)->photos;
    return peer_ask_number(((library *)state)->peer, seconds, error, "thumbnail-files %d %s",
                           corpus_side(photos), corpus_folder(photos));
}

static bool check_peer(void *state, const void *task, finding *found, hbc_error *error) {
    static const settings_sweep sweep = {"thumbnail", judge_setting, time_peer};
    return sweep_settings(state, &sweep, task, found, error);
}

/* The suite */

static benchmark *new_benchmark(const settings *chosen) {
    static const char *const peers[] = {"pillow-simd", "pillow", "libvips", "opencv"};
    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS), 1, .compares_with_all = true};
    benchmark *bench = benchmark_new(rules, "Decoding: files to thumbnails in memory, one thread");
    enter_schedules(bench, chosen, (contender){.run = make_all, .check = check_ours}, NULL);
    benchmark_enter(bench, "decoder alone", bare_decoders_version(),
                    (contender){ROLE_PEER, .run = decode_all, .check = check_decoder});
    for (size_t i = 0; i < HBC_COUNT(peers); i++)
        enter_library(bench, peers[i], peers[i],
                      (contender){.time = time_peer, .check = check_peer});
    return bench;
}

static void run_case(benchmark *bench, decode_task work, const char *kind, int least_db) {
    rules_of(bench)->required = (standards){LEAST_PRODUCT_DB, 0, MOST_DB, least_db};
    benchmark_run_case(bench,
                       (benchmark_case){&work, .reference_crop = corpus_excerpt(work.photos)},
                       "%zu %s to %d, peers from %d dB", corpus_links(work.photos)->count, kind,
                       corpus_side(work.photos), least_db);
}

/* A peer below the least quality is wrong, so that stands for any quality. */
static const struct {
    jpeg_coding coding;
    int side, least_dbs[2];
} jpeg_cases[] = {
    {BASELINE, THUMBNAIL_SIDE, {LEAST_PEER_DB, GOOD_DB}},
    {BASELINE, LARGE_SIDE, {GOOD_DB}},
    {PROGRESSIVE, THUMBNAIL_SIDE, {LEAST_PEER_DB}},
    {PROGRESSIVE, LARGE_SIDE, {GOOD_DB}},
};

static bool run_jpeg_cases(benchmark *bench, const settings *chosen, hbc_error *error) {
    for (size_t i = 0; i < HBC_COUNT(jpeg_cases); i++) {
        const int *least_dbs = jpeg_cases[i].least_dbs;
        corpus *photos = NULL;
        if (!gather_corpus(chosen, jpeg_cases[i].coding, jpeg_cases[i].side, &photos, error))
            return false;
        for (size_t k = 0; photos && k < HBC_COUNT(jpeg_cases[i].least_dbs) && least_dbs[k]; k++)
            run_case(bench, (decode_task){photos}, coding_name(jpeg_cases[i].coding), least_dbs[k]);
        corpus_free(photos);
    }
    return true;
}

json_t *run_decode_suite(const settings *chosen, hbc_error *error) {
    corpus *png_files = new_png_corpus(chosen, error);
    if (!png_files)
        return NULL;
    benchmark *bench = new_benchmark(chosen);
    if (run_jpeg_cases(bench, chosen, error))
        run_case(bench, (decode_task){png_files, true}, "PNG", GOOD_DB);
    corpus_free(png_files);
    return benchmark_finish(bench, error);
}
