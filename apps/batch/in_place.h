/* What has been done already to a file that is to be replaced by its own output. The record may
 * be in the journal of any folder above the file, depending on what that run had as its -o. */
#ifndef BATCH_IN_PLACE_H
#define BATCH_IN_PLACE_H

#include "ownership.h"

#include <pthread.h>

typedef struct {
    char *folder;
    journal_index index;
} folder_journal;

/* Holds the journals above the last file, since the next one mostly has the same. Threads may
 * share it. */
typedef struct {
    pthread_mutex_t lock; /* initialise it */
    folder_journal *levels;
    size_t level_count;
} work_finder;

/* Returns what the journals say of the file as it is now. Its `work` is never NULL. Release it. */
record find_earlier_work(work_finder *finder, const char *path, const occupant *found);
bool includes_work(const json_t *work, uint64_t digest);
void close_work_finder(work_finder *finder);

#endif
