#ifndef APPS_FOLDERS_H
#define APPS_FOLDERS_H

#include "hbcore.h"

/* Makes the folders that lead to `path`. */
bool make_folders_for(const char *path, hbc_error *error);
/* The errno that making those folders and a file at `path` would meet, or 0. It makes nothing. */
int obstacle_to_making(const char *path);

/* The path with its folder as realpath gives it, if that exists. Release it with free(). */
char *path_with_real_folder(const char *path);

/* Whether both paths exist and lead to the same file. Either may be NULL. */
bool are_one_file(const char *first_path, const char *second_path);

#endif
