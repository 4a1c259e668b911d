/* A web site's pictures on one core: each photo in four widths and two formats. hbthumb makes them
 * in one run, and vipsthumbnail needs a run over all the photos for each width and format. */
#include "suites.h"
#include "system.h"

#include <stdlib.h>

enum { USUAL_ROUNDS = 3, MOST_PHOTOS = 6, WIDTH_COUNT = 4, ANY_HEIGHT = 100000 };
/* The outputs are scored as they were encoded, which takes a detailed photo to about 30 dB. */
enum { LEAST_ENCODED_DB = 25 };
static const int widths[WIDTH_COUNT] = {320, 640, 1280, 1920};
static const char *const extensions[] = {"jpg", "webp"};

typedef struct {
    benchmark *bench;
    const char *name;
    corpus *photos[WIDTH_COUNT]; /* the same photos, with the right answers for each width */
    char *folders[WIDTH_COUNT];  /* of the outputs, named as hbthumb names them */
    char *out_folder;            /* which holds those */
} set_task;

typedef struct {
    char *name, *path;
    const char *schedule; /* of hbthumb; NULL for vipsthumbnail */
} set_maker;

/* Also releases the command. */
static bool run_on_photos(string_list *command, const set_task *work, hbc_error *error) {
    list_add(command, "--no-rotate");
    add_inputs(command, corpus_links(work->photos[0]));
    bool succeeded = run_together(command, 1, NULL, error);
    list_free(command);
    return succeeded;
}

static bool run_hbthumb(const set_maker *maker, const set_task *work, hbc_error *error) {
    string_list command = {0};
    list_add(&command, "%s", maker->path);
    list_add(&command, "--schedule=%s", maker->schedule);
    list_add(&command, "--format=%s,%s", extensions[0], extensions[1]);
    list_add(&command, "--icc=ignore"); /* as the peer does */
    list_add(&command, "-q%d", THUMBNAIL_QUALITY);
    list_add(&command, "-j1");
    list_add(&command, "-o%s", work->out_folder);
    for (size_t i = 0; i < WIDTH_COUNT; i++)
        list_add(&command, "-s%dx", widths[i]);
    return run_on_photos(&command, work, error);
}

static bool run_vips(const set_maker *maker, const set_task *work, hbc_error *error) {
    bool succeeded = true;
    for (size_t i = 0; i < WIDTH_COUNT; i++)
        for (size_t j = 0; succeeded && j < HBC_COUNT(extensions); j++) {
            string_list command = {0};
            list_add(&command, "%s", maker->path);
            list_add(&command, "--vips-concurrency=1");
            list_add(&command, "--size=%dx%d>", widths[i], ANY_HEIGHT);
            add_vips_output(&command, work->folders[i], extensions[j]);
            succeeded = run_on_photos(&command, work, error);
        }
    return succeeded;
}

static bool make_set(void *state, const void *task, double *seconds, hbc_error *error) {
    const set_maker *maker = state;
    const set_task *work = task;
    bool succeeded = renew_folder(work->out_folder, error);
    for (size_t i = 0; succeeded && i < WIDTH_COUNT; i++)
        succeeded = renew_folder(work->folders[i], error);
    double start = seconds_now();
    succeeded = succeeded && (maker->schedule ? run_hbthumb : run_vips)(maker, work, error);
    *seconds = seconds_now() - start;
    return succeeded;
}

/* Adds the outputs of one width and format to the finding, and gives them a row in each table. */
static bool score_part(const set_maker *maker, const set_task *work, size_t width,
                       const char *extension, finding *found, hbc_error *error) {
    double db = 0, bytes = 0;
    if (!corpus_score(work->photos[width], work->folders[width], extension, &db, error))
        return false;
    for (size_t i = 0; i < corpus_links(work->photos[width])->count; i++) {
        char *path = formatted("%s/%zu.%s", work->folders[width], i, extension);
        bytes += (double)file_size(path);
        free(path);
    }
    size_t parts = WIDTH_COUNT * HBC_COUNT(extensions);
    found->db += db / (double)parts;
    found->output_bytes += bytes;
    char *row = formatted("%d wide, %s", widths[width], extension);
    char *db_title = formatted("%s, dB", maker->name), *kb_title = formatted("%s, kB", maker->name);
    benchmark_tabulate_parts(work->bench, work->name, db_title, json_pack("{s:f}", row, db));
    benchmark_tabulate_parts(work->bench, work->name, kb_title,
                             json_pack("{s:f}", row, bytes / 1e3));
    free(kb_title);
    free(db_title);
    free(row);
    return true;
}

static bool check_set(void *state, const void *task, finding *found, hbc_error *error) {
    bool done = make_set(state, task, &(double){0}, error);
    for (size_t i = 0; i < HBC_COUNT(extensions); i++)
        for (size_t width = 0; done && width < WIDTH_COUNT; width++)
            done = score_part(state, task, width, extensions[i], found, error);
    return done;
}

static void release_maker(void *state) {
    set_maker *maker = state;
    free(maker->name);
    free(maker->path);
    free(maker);
}

static void enter_maker(benchmark *bench, set_maker maker, const char *version) {
    set_maker *state = allocated(malloc(sizeof *state));
    *state = maker;
    benchmark_enter(bench, maker.name, version,
                    (contender){maker.schedule ? ROLE_PRODUCT : ROLE_PEER, state, .time = make_set,
                                .check = check_set, .release = release_maker});
}

static void enter_makers(benchmark *bench, const settings *chosen) {
    for (size_t i = 0; schedule_at(chosen, i); i++) {
        const char *schedule = schedule_at(chosen, i);
        hbc_error cause = {0};
        char *name = name_with_schedule("hbthumb", schedule, &cause);
        if (name)
            enter_maker(bench, (set_maker){name, beside_this_program("hbthumb"), schedule},
                        OWN_VERSION);
        else
            benchmark_list_missing(bench, "hbthumb", ROLE_PRODUCT, cause.message);
    }
    char *version = NULL, *path = find_vipsthumbnail(bench, &version);
    if (path)
        enter_maker(bench, (set_maker){formatted("vipsthumbnail"), path}, version);
    free(version);
}

/* The photos have all been decoded before. */
static void run_case(benchmark *bench, const settings *chosen, const string_list *photos,
                     jpeg_coding coding, hbc_error *error) {
    char *name = formatted("%zu %s photo%s", photos->count, coding_name(coding),
                           photos->count == 1 ? "" : "s");
    set_task work = {bench, name, .out_folder = formatted("%s/out", chosen->scratch)};
    for (size_t i = 0; error->status == HBC_OK && i < WIDTH_COUNT; i++) {
        char *links = formatted("%s/%s-%d", chosen->scratch, coding_name(coding), widths[i]);
        work.photos[i] = corpus_new(photos, (extent){widths[i], ANY_HEIGHT}, links, error);
        work.folders[i] = formatted("%s/%dx", work.out_folder, widths[i]);
        free(links);
    }
    if (error->status == HBC_OK)
        benchmark_run_case(bench, (benchmark_case){&work}, "%s", name);
    for (size_t i = 0; i < WIDTH_COUNT; i++) {
        corpus_free(work.photos[i]);
        free(work.folders[i]);
    }
    free(work.out_folder);
    free(name);
}

json_t *run_set_suite(const settings *chosen, hbc_error *error) {
    benchmark_rules rules = {rounds_or(chosen, USUAL_ROUNDS),
                             1,
                             {LEAST_ENCODED_DB, LEAST_PEER_DB, MOST_DB},
                             .has_many_parts = true};
    benchmark *bench =
        benchmark_new(rules, "Sets: JPEG to four widths in JPEG and WebP at quality %d, one core",
                      THUMBNAIL_QUALITY);
    enter_makers(bench, chosen);
    size_t count = 0;
    for (jpeg_coding coding = 0; error->status == HBC_OK && coding < JPEG_CODINGS; coding++) {
        string_list all = photos_coded_as(&chosen->photos, coding);
        string_list photos = first_that_decode(&all, MOST_PHOTOS);
        if (photos.count > 0)
            run_case(bench, chosen, &photos, coding, error);
        count += photos.count;
        list_free(&photos);
        list_free(&all);
    }
    if (count == 0)
        none_decodes(error);
    return benchmark_finish(bench, error);
}
