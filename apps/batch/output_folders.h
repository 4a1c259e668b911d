/* Output folders that lie inside input folders. A walk must not take earlier outputs for inputs,
 * nor pass over originals and leave them to be overwritten. Only a marker file tells them apart. */
#ifndef BATCH_OUTPUT_FOLDERS_H
#define BATCH_OUTPUT_FOLDERS_H

#include "destination.h"

typedef struct {
    char *path;            /* empty, or ending with a slash */
    bool exists;           /* before the run */
    file_identity nearest; /* itself if it exists, else the last folder on its path that does */
    bool in_an_input;
} output_folder;

typedef struct {
    output_folder *items;
    size_t count;
} output_folders;

/* One for each variant, or none if -o is a single file. */
output_folders locate_output_folders(const destination *outputs);
void free_output_folders(output_folders *folders);

bool is_marked_as_output(const char *folder);
/* Call it for each folder that a walk enters. Returns whether that is an output folder; the one
 * that the walk starts from never counts, since it is not inside the input. */
bool note_walked_folder(output_folders *folders, file_identity walked, bool is_start);
/* Whether it is an output folder, or the one in which that will be made. */
bool is_nearest_to_outputs(const output_folders *folders, file_identity folder);
/* After the survey. Fails if a walk found an image or a signal in an output folder. */
bool check_output_folders(const item_list *list, hbc_error *error);
/* Makes and marks those that lie in an input folder. */
bool mark_output_folders(const output_folders *folders, hbc_error *error);

#endif
