/* The files beside the packs. docs/hbprep.md has the folder's layout. */
#ifndef BATCH_PACK_FOLDER_H
#define BATCH_PACK_FOLDER_H

#include "run.h"

/* The folder's own manifest gets its name last, and so shows that the part is finished. Opening
 * it fails if another process is at the same part. */
bool open_folder_manifest(run *batch, hbc_error *error);
bool is_folder_manifest(const run *batch, const char *path);
/* Removes that of an earlier run. Call it before one of that run's packs is replaced. */
void withdraw_folder_manifest(const run *batch);
/* Returns whether every row was written; if not, see its `error`. */
bool close_folder_manifest(run *batch, bool is_finished);

/* The names of the classes, and the labels unless they are NULL. */
bool write_label_files(const run *batch, const int64_t *labels, size_t count, hbc_error *error);

#endif
