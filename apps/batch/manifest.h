/* The file of --manifest: a row for each input. docs/batches.md has the format. */
#ifndef BATCH_MANIFEST_H
#define BATCH_MANIFEST_H

#include "destination.h"

typedef struct {
    const char *path; /* NULL if none is asked for */
    const destination *outputs;
    int file;
    bool is_open;
    hbc_error error; /* no row is written after it */
} manifest;

/* After the survey. Fails if the manifest would replace anything but a manifest or an empty file.
 * One that a walk met is taken out of the items, so that a rerun gives the same rows. */
bool check_manifest(const batch_settings *settings, item_list *list, hbc_error *error);

/* Replaces the file. Close it even if this fails; one that is zeroed may be closed too. */
bool open_manifest(manifest *rows, const char *path, const destination *outputs, hbc_error *error);
void add_to_manifest(manifest *rows, const item *input);
/* Returns whether every row was written; if not, see its `error`. */
bool close_manifest(manifest *rows);

#endif
