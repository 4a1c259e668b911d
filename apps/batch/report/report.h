/* What the user is told of a run. */
#ifndef BATCH_REPORT_H
#define BATCH_REPORT_H

#include "outputs/outputs.h"

#include <pthread.h>

/* The file of --manifest has a row for each input. The manual gives its format. */

typedef struct {
    const char *path; /* NULL if none is asked for */
    const destination *outputs;
    int file;
    bool is_open;
    hbc_error error; /* no row is written after it */
} manifest;

/* Fails if the manifest would replace anything but a manifest or an empty file. One that a walk met
 * is taken out of the sniffed items, so that a rerun gives the same rows. */
bool check_manifest(const batch_settings *settings, item_list *list, hbc_error *error);

/* Replaces the file. Close it even if this fails; one that is zeroed may be closed too. */
bool open_manifest(manifest *rows, const char *path, const destination *outputs, hbc_error *error);
/* Fails as that would, but makes nothing. */
bool check_manifest_opens(const char *path, hbc_error *error);
void add_to_manifest(manifest *rows, const item *input);
/* Returns whether every row was written; if not, see its `error`. */
bool close_manifest(manifest *rows);

/* Reads a manifest that an earlier run wrote. Returns up to `most` rows as an array, or NULL if one
 * of those lines is not a row. An empty file is a manifest with no rows. */
json_t *read_manifest(const char *path, size_t most);

/* Tells the user what became of each item: failures at once, the manifest in the order of the
 * inputs whatever the order of the work, and a summary at the end. */

typedef struct {
    item_list *list;
    batch_console *console;
    /* Prints what the sums of the items' tallies mean, and returns whether that is worth saying
     * even of a run with one input. It may be NULL. */
    bool (*describe_tallies)(const size_t *tallies, FILE *text);
    manifest rows;      /* of --manifest */
    manifest sink_rows; /* which a sink may open, to keep a manifest of its own */

    pthread_mutex_t lock; /* initialise it */
    size_t reported;      /* all items before this one are in the manifest */
    size_t counts[ITEM_STATE_COUNT];
    size_t salvaged, done_earlier;
    size_t inputs; /* as count_inputs gives it; set it before the first report */
    size_t sidecars, filtered, raw_files; /* among those that are passed over */
    size_t pruned;
    size_t tallies[TALLY_COUNT];
} batch_report;

/* Call it once for each item, from any thread. The item is then no longer the caller's. */
void report_item(batch_report *report, item *settled);
/* A run that is about to die calls this. It adds the rows that wait for an earlier one, and holds
 * up every later call of report_item for good. */
void freeze_report(batch_report *report);
/* It prints nothing with --quiet, nor if one input leaves nothing more to tell. */
void print_summary(const batch_report *report, const batch_settings *settings);

#endif
