/* How near thumbnails come to libjpeg's full decode, resized with Lanczos in float64. Nothing is
 * timed, and one schedule serves, since all give the same bytes. */
#include "results.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int sides[] = {128, 256, 512, 1024};

/* Both tables have an object for each row, by its name. */
typedef struct {
    json_t *summary, *by_photo;
} tables;

/* Releases the name of the row. */
static void set_cell(json_t *table, char *row, int side, double db) {
    json_t *name = results_text(row);
    if (!json_object_get(table, json_string_value(name)))
        results_set(table, row, json_object());
    char *column = formatted("%d", side);
    results_set(json_object_get(table, json_string_value(name)), column, json_real(db));
    json_decref(name);
    free(column);
    free(row);
}

static bool score_photos(hbi_worker *worker, const corpus *photos, const char *coding,
                         tables figures, hbc_error *error) {
    const string_list *paths = corpus_originals(photos);
    int side = corpus_side(photos);
    double sum = 0, worst = INFINITY;
    for (size_t i = 0; i < paths->count; i++) {
        double db = 0;
        if (!score_our_thumbnail(worker, photos, i, &db, NULL, error))
            return false;
        sum += db;
        worst = fmin(worst, db);
        set_cell(figures.by_photo,
                 formatted("%s %zu, %s", coding, i + 1, basename(paths->items[i])), side, db);
    }
    set_cell(figures.summary, formatted("%s, mean", coding), side, sum / (double)paths->count);
    set_cell(figures.summary, formatted("%s, worst", coding), side, worst);
    return true;
}

static bool score_all(hbi_worker *worker, const settings *chosen, tables figures,
                      hbc_error *error) {
    bool done = true;
    for (jpeg_coding coding = 0; coding < JPEG_CODINGS; coding++)
        for (size_t i = 0; done && i < HBC_COUNT(sides); i++) {
            corpus *photos = NULL;
            done = gather_corpus(chosen, coding, sides[i], &photos, error) &&
                   (!photos || score_photos(worker, photos, coding_name(coding), figures, error));
            corpus_free(photos);
        }
    return done && (json_object_size(figures.summary) > 0 || none_decodes(error));
}

/* Releases the rows. */
static void tabulate(benchmark *bench, const char *title, json_t *rows) {
    const char *name = NULL;
    json_t *cells = NULL;
    json_object_foreach(rows, name, cells) {
        benchmark_tabulate(bench, title, name, json_incref(cells));
    }
    json_decref(rows);
}

json_t *run_accuracy_suite(const settings *chosen, hbc_error *error) {
    handles *own = open_handles(schedule_at(chosen, 0), 1, error);
    if (!own)
        return NULL;
    benchmark *bench = benchmark_new((benchmark_rules){0},
                                     "Accuracy: thumbnails against a full decode and float64");
    tables figures = {json_object(), json_object()};
    score_all(own->worker, chosen, figures, error);
    tabulate(bench, "Quality by the side of the box, dB", figures.summary);
    tabulate(bench, "Quality of each photo, dB", figures.by_photo);
    close_handles(own);
    return benchmark_finish(bench, error);
}
