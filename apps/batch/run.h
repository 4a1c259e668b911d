/* What the parts of a run share. */
#ifndef BATCH_RUN_H
#define BATCH_RUN_H

#include "archive_cursor.h"
#include "in_place.h"
#include "journal.h"
#include "ledger.h"
#include "old_dataset.h"
#include "output_folders.h"
#include "recipe.h"
#include "stem_claims.h"

typedef struct {
    char *path, *partial_path; /* NULL unless it has been opened */
    int lock;
} folder_manifest;

typedef struct {
    const batch_app *app;
    const batch_settings *settings;
    hbi_context *context;
    console screen;
    destination outputs;
    output_folders folders;
    item_list list;
    journal *journals; /* one for each variant, or NULL if the run keeps none */
    recipe *recipes;   /* likewise */
    work_finder earlier_work;
    stem_claims claims;
    ledger book;
    archive_cursor members;
    folder_manifest own_manifest;
    old_dataset old;
    bool has_spared_old_dataset; /* since no sample was made */
    bool was_cut_short;          /* by a fault that is no input's */
} run;

#endif
