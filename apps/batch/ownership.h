/* Which files a run may replace or remove. A name that hbimage derives may meet a file that is
 * somebody's only copy, so only the folder's journal can clear that file. */
#ifndef BATCH_OWNERSHIP_H
#define BATCH_OWNERSHIP_H

#include "journal_index.h"

/* What lies at a path. */
typedef struct {
    struct stat status; /* as from hbi_entry_at */
    uint64_t content;   /* its checksum, once that is taken */
} occupant;

static inline bool is_occupied(const occupant *found) {
    return found->status.st_mode != 0;
}

/* Reads the file. */
occupant occupant_at(const char *path);
/* Whether it is the output that had this checksum, or the empty file that a power cut left of it.
 */
bool is_remains_of(const occupant *found, uint64_t content);
/* The newest record that the file under that name is the output of. Release it. */
bool find_record_of(const journal_index *index, uint64_t name, const occupant *found, record *made);

/* Fails, saying why, if something is in the way. `role` starts the message: "its output". */
bool check_replaceable(const batch_settings *settings, const char *role, const char *path,
                       const struct stat *status, bool is_ours, hbc_error *error);

#endif
