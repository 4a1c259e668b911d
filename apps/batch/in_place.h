/* What earlier runs did to a file that is to be replaced by its own output. The record may be in
 * the journal of any folder above the file, depending on what that run had as its -o. */
#ifndef BATCH_IN_PLACE_H
#define BATCH_IN_PLACE_H

#include "ownership.h"

#include <pthread.h>

typedef struct {
    char *folder;
    journal_index index;
} folder_journal;

/* The journals above the last file, from the root down. The next file mostly has the same. */
typedef struct {
    folder_journal *levels;
    size_t level_count;
} journal_chain;

/* Threads may share it. */
typedef struct {
    pthread_mutex_t lock; /* initialise it */
    /* A link to a folder gives a file other folders above it than its real ones. */
    journal_chain real, as_spelled;
} work_finder;

typedef struct {
    record all;        /* whose `work` is never NULL; release it */
    bool is_an_output; /* some record is of the file */
    /* Release 0.1.0 wrote one, which tells neither whether it worked in place nor by what values.
     */
    bool has_released_record;
} earlier_work;

/* What the journals say of the file as it is now. */
earlier_work find_earlier_work(work_finder *finder, const char *path, const occupant *found);
bool includes_work(const json_t *work, uint64_t digest);
void close_work_finder(work_finder *finder);

/* Work in place has a second record under this name, which stays with a file that is moved. */
uint64_t digest_of_inode(ino_t inode, uint64_t content);

#endif
