/* A file that is written under a temporary name, and gets its real one only when whole. If it
 * replaces another, it takes that one's permissions, owner and extended attributes. */
#ifndef IMAGEIO_ATOMIC_FILE_H
#define IMAGEIO_ATOMIC_FILE_H

#include "hbimage.h"

#include <sys/stat.h>

/* Starts the name of each file that hbimage keeps for itself. */
#define HBI_OWN_FILE_PREFIX ".hbimage-"

typedef struct {
    FILE *stream; /* can be read too */
    const char *path;
    char *link_target;    /* which `path` then points to; may be NULL */
    char *temporary_path; /* NULL unless that file exists */
    bool is_guarded;      /* it may replace only `expected` */
    struct stat expected;
    bool changes_owner; /* this user may not give it the owner or group of the one it replaces */
} hbi_atomic_file;

/* This is for a name that the user typed. As cp does, it follows a link and refuses a read-only
 * file. Close the file whatever happens. `path` must last until then. */
bool hbi_atomic_open(hbi_atomic_file *file, const char *path, hbc_error *error);
/* This is for a caller that has looked at `path` with hbi_entry_at, and may replace what it
 * `found`. The commit fails if something else is there by then. */
bool hbi_atomic_open_over(hbi_atomic_file *file, const char *path, const struct stat *found,
                          hbc_error *error);
bool hbi_atomic_commit(hbi_atomic_file *file, hbc_error *error);
/* Removes what was not committed. */
void hbi_atomic_close(hbi_atomic_file *file);

/* Removes a folder's entry if it is the temporary file of a process that has died. */
void hbi_atomic_remove_if_abandoned(int folder, const char *name);

/* The steps of replacing a file, for a caller with temporary names of its own. */

/* Returns what lstat gives. Its `st_mode` is 0 if nothing is there. */
struct stat hbi_entry_at(const char *path);
/* It goes by the mode too, so that it holds for root. */
bool hbi_is_read_only(const char *path, const struct stat *status);
/* Gives an open file the permissions, owner and extended attributes of the one at `path`, if there
 * is one. */
void hbi_copy_access(const char *path, int file);
/* Whether nothing has been put at the path, or written to it, since it was `found`. */
bool hbi_is_as_found(const char *path, const struct stat *found);
/* Fails, and changes nothing, unless `to` is still as it was `found`. */
bool hbi_rename_over(const char *from, const char *to, const struct stat *found, hbc_error *error);

#endif
