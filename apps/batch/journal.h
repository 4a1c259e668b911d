/* The file in an output folder that says which files there are hbimage's, and how each was made.
 * A record goes in before its output gets its name, so a run that is killed leaves no output
 * without one. Several runs may append at once. */
#ifndef BATCH_JOURNAL_H
#define BATCH_JOURNAL_H

#include "destination.h"
#include "journal_index.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    char *path;
    int file;           /* negative if it is not open */
    int failure;        /* an errno, if it could not be opened or begun */
    off_t opening_size; /* before this run's records */
    atomic_bool may_be_torn;
    /* Set it if an output was recorded and did not get its name. The file that it was to replace
     * then still needs its older record. */
    atomic_bool is_ahead_of_files;

    pthread_mutex_t lock;
    bool has_index;
    journal_index index;
} journal;

bool has_writable_journal(const destination *outputs, size_t variant);
/* Makes it if need be. Fails only on a file that is not a journal of this version: one that cannot
 * be written has its `failure` set. Close it either way. */
bool open_journal(journal *log, const destination *outputs, size_t variant, hbc_error *error);

/* Threads may share these two. */

/* It is made on first use, so that a run whose outputs are all new never reads the journal. */
const journal_index *index_of(journal *log);
/* With a `failure`, it writes nothing and succeeds. */
bool append_record(journal *log, const record *made, hbc_error *error);

/* Drops the records that this run has superseded and puts the rest in order, unless another run
 * has the journal open. Removes a journal that has no records. */
void compact_journal(journal *log, const destination *outputs, const item_list *list);
void close_journal(journal *log);

#endif
