/* The files below a folder. Not by fts, which holds 300 bytes for each entry of a folder. */
#ifndef BATCH_WALK_H
#define BATCH_WALK_H

#include "console.h"
#include "output_folders.h"

typedef struct {
    item_list *list;
    output_folders *outputs;
    console *screen;
    bool walks_hidden; /* find_inputs sets it */
} search;

/* Adds items in byte order, following links. A folder that is hidden, or is marked as holding
 * outputs, is not entered unless the walk starts from it. */
void walk_folder(const search *found, const char *start, file_identity identity);

#endif
