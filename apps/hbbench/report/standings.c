#include "report.h"

#include <math.h>
#include <stdlib.h>

static standing *add_row(standings *all, const char *contender, const char *case_name) {
    all->rows = allocated(reallocarray(all->rows, all->count + 1, sizeof *all->rows));
    all->rows[all->count] =
        (standing){contender, case_name,      .speedup = NAN,      .worst_speedup = NAN,
                   .db = NAN, .peer_db = NAN, .bytes_percent = NAN};
    return &all->rows[all->count++];
}

static void name_peer(standing *row, const char *peer) {
    char *peers = row->peers ? formatted("%s, %s", row->peers, peer) : formatted("%s", peer);
    free(row->peers);
    row->peers = peers;
}

/* Returns the peer that it met there, or NULL. */
static const char *take_quality(standing *row, const json_t *one_case) {
    const json_t *measurement = measurement_of(one_case, row->contender);
    const char *peer = optional_text_at(measurement, "against");
    row->db = fmin(row->db, number_at(measurement, "db"));
    const json_t *theirs = peer ? measurement_of(one_case, peer) : NULL;
    row->peer_db = fmin(row->peer_db, number_at(theirs, "db"));
    row->bytes_percent = fmax(row->bytes_percent,
                              100 * output_kilobytes_of(measurement) / output_kilobytes_of(theirs));
    return peer;
}

static void add_summary(standings *all, const json_t *summary, const json_t *cases) {
    standing *row = add_row(all, text_at(summary, "contender"), NULL);
    row->speedup = number_at(summary, "mean_speedup");
    row->worst_speedup = number_at(summary, "least_speedup");
    string_list peers = {0};
    size_t index = 0;
    const json_t *one_case = NULL;
    json_array_foreach(cases, index, one_case) {
        const char *peer = take_quality(row, one_case);
        if (peer)
            list_add(&peers, "%s", peer);
    }
    list_sort(&peers);
    for (size_t i = 0; i < peers.count; i++)
        name_peer(row, peers.items[i]);
    list_free(&peers);
}

static void add_case(standings *all, const json_t *suite, const json_t *one_case) {
    size_t index = 0;
    const json_t *measurement = NULL;
    json_array_foreach(json_object_get(one_case, "measurements"), index, measurement) {
        const char *contender = text_at(measurement, "contender");
        if (!is_product(suite, contender) ||
            entry_named(json_object_get(suite, "summary"), "contender", contender))
            continue;
        standing *row = add_row(all, contender, text_at(one_case, "name"));
        row->failed = has_failed(measurement);
        row->speedup = number_at(measurement, "speedup");
        const char *peer = take_quality(row, one_case);
        if (peer)
            name_peer(row, peer);
    }
}

standings standings_of(const json_t *suite) {
    standings all = {0};
    const json_t *cases = json_object_get(suite, "cases"), *entry = NULL;
    size_t index = 0;
    json_array_foreach(json_object_get(suite, "summary"), index, entry) {
        add_summary(&all, entry, cases);
    }
    json_array_foreach(cases, index, entry) {
        add_case(&all, suite, entry);
    }
    return all;
}

void standings_free(standings *all) {
    for (size_t i = 0; i < all->count; i++)
        free(all->rows[i].peers);
    free(all->rows);
    *all = (standings){0};
}

const char *case_label(const standing *row) {
    return row->case_name ? row->case_name : "all";
}

const char *peer_label(const standing *row) {
    if (row->peers)
        return row->peers;
    return row->failed ? "" : "no peer";
}
