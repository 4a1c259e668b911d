/* From files to thumbnails in memory, on one core: beside other libraries, and beside the decoder
 * doing nothing else. */
#include "suites.h"

#include <stdlib.h>

enum { USUAL_ROUNDS = 9, MOST_PNG_FILES = 4, LEAST_DB_TO_COMPARE = 50 };

typedef struct {
    const corpus *photos;
    const char *folder; /* which holds them */
    bool is_png;
} decode_task;

/* Makes dense RGB of photo number `index`. */
typedef bool thumbnail_maker(void *state, const decode_task *work, size_t index, hbi_image *rgb,
                             hbc_error *error);

static bool score_all(thumbnail_maker *make, void *state, const decode_task *work, finding *found,
                      hbc_error *error) {
    size_t count = corpus_links(work->photos)->count;
    for (size_t i = 0; i < count && error->status == HBC_OK; i++) {
        hbi_image rgb = {0};
        double db = 0;
        if (make(state, work, i, &rgb, error) &&
            corpus_score_one(work->photos, i, &rgb, &db, error))
            found->db += db / (double)count;
        if (i == 0 && error->status == HBC_OK)
            found->crop = excerpt_of(&rgb);
        free(rgb.pixels);
    }
    return error->status == HBC_OK;
}

/* hbimage */

static bool make_ours(handles *own, const char *path, hbi_image *thumbnail, hbc_error *error) {
    hbi_options options = hbi_default_options();
    options.profile = HBI_PROFILE_IGNORE; /* as the peers do */
    hbi_box box = {THUMBNAIL_SIDE, THUMBNAIL_SIDE};
    return hbi_thumbnail(own->worker, &(hbi_input){path}, &box, 1, &options, thumbnail, error);
}

static bool make_ours_in_rgb(void *state, const decode_task *work, size_t index, hbi_image *rgb,
                             hbc_error *error) {
    hbi_image thumbnail;
    if (!make_ours(state, corpus_links(work->photos)->items[index], &thumbnail, error))
        return false;
    *rgb = crop_to_rgb(&thumbnail, size_of(&thumbnail));
    hbi_image_free(&thumbnail);
    return true;
}

static bool check_ours(void *state, const void *task, finding *found, hbc_error *error) {
    return score_all(make_ours_in_rgb, state, task, found, error);
}

static bool make_all(void *state, const void *task, hbc_error *error) {
    for (char **path = corpus_links(((const decode_task *)task)->photos)->items; *path; path++) {
        hbi_image thumbnail;
        if (!make_ours(state, *path, &thumbnail, error))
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
        if (!decode_and_discard(*path, work->is_png, THUMBNAIL_SIDE, error))
            return false;
    return true;
}

static bool check_decoder(void *state, const void *task, finding *found, hbc_error *error) {
    snprintf(found->note, sizeof found->note, "no thumbnail");
    return decode_all(state, task, error);
}

/* Libraries */

static bool fetch_from_peer(void *state, const decode_task *work, size_t index, hbi_image *rgb,
                            hbc_error *error) {
    *rgb = new_image(corpus_thumbnail_size(work->photos, index), 3);
    return peer_ask_pixels(((library *)state)->peer, rgb, error, "thumbnail-file %d %s",
                           THUMBNAIL_SIDE, corpus_links(work->photos)->items[index]);
}

static bool check_peer(void *state, const void *task, finding *found, hbc_error *error) {
    return score_all(fetch_from_peer, state, task, found, error);
}

static bool time_peer(void *state, const void *task, double *seconds, hbc_error *error) {
    return peer_ask_number(((library *)state)->peer, seconds, error, "thumbnail-files %d %s",
                           THUMBNAIL_SIDE, ((const decode_task *)task)->folder);
}

/* The suite */

static benchmark *new_benchmark(const settings *chosen) {
    static const char *const peers[] = {"pillow-simd", "pillow", "libvips", "opencv"};
    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS), 1, .compares_with_all = true};
    benchmark *bench =
        benchmark_new(rules, "Decoding: files to %d pixels in memory, one thread", THUMBNAIL_SIDE);
    enter_schedules(bench, chosen, (contender){.run = make_all, .check = check_ours}, NULL);
    benchmark_enter(bench, "decoder alone", bare_decoders_version(),
                    (contender){ROLE_PEER, .run = decode_all, .check = check_decoder});
    for (size_t i = 0; i < HBC_COUNT(peers); i++)
        enter_library(bench, peers[i], peers[i],
                      (contender){.time = time_peer, .check = check_peer});
    return bench;
}

typedef struct {
    const char *name;
    string_list files;
    double least_db_to_compare;
    bool is_png;
} group;

static bool run_case(benchmark *bench, const group *kind, const char *scratch, hbc_error *error) {
    if (kind->files.count == 0)
        return true;
    char *folder = formatted("%s/%s", scratch, kind->name);
    hbc_error cause = {0};
    corpus *photos = corpus_new(&kind->files, folder, &cause);
    if (photos) {
        decode_task work = {photos, folder, kind->is_png};
        rules_of(bench)->required =
            (standards){LEAST_PRODUCT_DB, 0, MOST_DB, kind->least_db_to_compare};
        benchmark_run_case(bench, (benchmark_case){&work, .reference_crop = corpus_excerpt(photos)},
                           "%s, %zu", kind->name, corpus_links(photos)->count);
        corpus_free(photos);
    }
    free(folder);
    return cause.status != HBC_ERROR_SYSTEM || hbc_fail(error, cause.status, "%s", cause.message);
}

/* Saves the smallest photos again. */
static bool write_png_files(const string_list *photos, const char *scratch, string_list *files,
                            hbc_error *error) {
    for (size_t i = photos->count; i-- > 0 && files->count < MOST_PNG_FILES;) {
        hbi_image rgb;
        if (!decode_to_rgb(photos->items[i], &rgb))
            continue;
        hbi_encode_file(&rgb, list_add(files, "%s/%zu.png", scratch, i), NULL, error);
        free(rgb.pixels);
    }
    return error->status == HBC_OK && (files->count > 0 || none_decodes(error));
}

json_t *run_decode_suite(const settings *chosen, hbc_error *error) {
    group groups[] = {{"baseline JPEG", .least_db_to_compare = LEAST_DB_TO_COMPARE},
                      {"progressive JPEG", .least_db_to_compare = LEAST_PEER_DB},
                      {"PNG", .least_db_to_compare = LEAST_DB_TO_COMPARE, .is_png = true}};
    for (char **path = chosen->photos.items; *path; path++)
        list_add(&groups[is_progressive(*path)].files, "%s", *path);
    benchmark *bench = new_benchmark(chosen);
    bool done = write_png_files(&chosen->photos, chosen->scratch, &groups[2].files, error);
    for (size_t i = 0; i < HBC_COUNT(groups); i++) {
        done = done && run_case(bench, &groups[i], chosen->scratch, error);
        list_free(&groups[i].files);
    }
    return benchmark_finish(bench, error);
}
