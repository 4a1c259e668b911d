/* From JPEG files to all their exact pixels, on one core, beside libjpeg-turbo.
 *
 * Both write to a picture that is already in memory. hbi_decode would choose its own schedule, and
 * add the cost of fresh pages, so this calls the reader that is behind it. */
#include "codecs/codecs.h"
#include "suites.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { USUAL_ROUNDS = 9 };

typedef struct {
    string_list paths;
    hbi_image *outputs; /* one for each path, and all in the same room */
    uint8_t *room;
} decode_task;

typedef bool photo_decoder(void *state, const char *path, hbi_image *out, hbc_error *error);

static bool decode_ours(void *state, const char *path, hbi_image *out, hbc_error *error) {
    hbi_options options = options_as_stored();
    hbi_picture_reader reader;
    bool done = hbi_picture_open(&reader, ((handles *)state)->worker, &(hbi_input){path}, &options,
                                 HBI_READ_COLOUR_MANAGED, error) &&
                hbi_picture_read(&reader, out);
    hbi_picture_close(&reader);
    return done;
}

static bool decode_theirs(void *state, const char *path, hbi_image *out, hbc_error *error) {
    (void)state;
    return decode_with_libjpeg(path, out, error);
}

static bool decode_all(photo_decoder *decode, void *state, const decode_task *work,
                       hbc_error *error) {
    for (size_t i = 0; i < work->paths.count; i++)
        if (!decode(state, work->paths.items[i], &work->outputs[i], error))
            return false;
    return true;
}

static bool run_ours(void *state, const void *task, hbc_error *error) {
    return decode_all(decode_ours, state, task, error);
}

static bool run_theirs(void *state, const void *task, hbc_error *error) {
    return decode_all(decode_theirs, state, task, error);
}

static bool check_photo(void *state, const char *path, hbi_image *out, hbc_error *error) {
    size_t size = out->stride * out->height;
    hbi_image expected = {0};
    memset(out->pixels, 0, size);
    bool done = decode_ours(state, path, out, error) &&
                decode_with_libjpeg(path, &expected, error) &&
                (memcmp(out->pixels, expected.pixels, size) == 0 ||
                 hbc_fail(error, HBC_ERROR_DATA, "wrong output: not libjpeg's bytes for %s", path));
    free(expected.pixels);
    return done;
}

static bool check_ours(void *state, const void *task, finding *found, hbc_error *error) {
    snprintf(found->note, sizeof found->note, "the same bytes");
    return decode_all(check_photo, state, task, error);
}

static bool check_theirs(void *state, const void *task, finding *found, hbc_error *error) {
    (void)found;
    return run_theirs(state, task, error);
}

static decode_task task_of(const string_list *paths) {
    decode_task work = {.outputs = allocated(calloc(paths->count + 1, sizeof *work.outputs))};
    size_t largest = 1;
    for (size_t i = 0; i < paths->count; i++) {
        hbi_image photo;
        if (!decode_photo(paths->items[i], &photo))
            continue;
        free(photo.pixels);
        largest = MAX(largest, (size_t)photo.stride * photo.height);
        work.outputs[work.paths.count] = photo;
        list_add(&work.paths, "%s", paths->items[i]);
    }
    work.room = allocated(malloc(largest));
    for (size_t i = 0; i < work.paths.count; i++)
        work.outputs[i].pixels = work.room;
    return work;
}

/* Returns how many photos it had. */
static size_t run_case(benchmark *bench, const settings *chosen, jpeg_coding coding) {
    string_list paths = photos_coded_as(&chosen->photos, coding);
    decode_task work = task_of(&paths);
    size_t count = work.paths.count;
    if (count > 0)
        benchmark_run_case(bench, (benchmark_case){&work}, "%zu %s", count, coding_name(coding));
    free(work.room);
    free(work.outputs);
    list_free(&work.paths);
    list_free(&paths);
    return count;
}

json_t *run_full_decode_suite(const settings *chosen, hbc_error *error) {
    benchmark *bench = benchmark_new((benchmark_rules){rounds_or(chosen, USUAL_ROUNDS), 1},
                                     "Full decoding: JPEG files to exact pixels, one thread");
    enter_schedules(bench, chosen, (contender){.run = run_ours, .check = check_ours}, NULL);
    benchmark_enter(bench, "libjpeg-turbo", bare_decoders_version(),
                    (contender){ROLE_PEER, .run = run_theirs, .check = check_theirs});
    size_t count = 0;
    for (jpeg_coding coding = 0; coding < JPEG_CODINGS; coding++)
        count += run_case(bench, chosen, coding);
    if (count == 0)
        none_decodes(error);
    return benchmark_finish(bench, error);
}
