/* Tells the user what became of each item: failures at once, the manifest in the order of the
 * inputs whatever the order of the work, and a summary at the end. */
#ifndef BATCH_LEDGER_H
#define BATCH_LEDGER_H

#include "console.h"
#include "manifest.h"

#include <pthread.h>

typedef struct {
    item_list *list;
    console *screen;
    manifest rows, folder_rows; /* of --manifest, and of a folder of packs */

    pthread_mutex_t lock; /* initialise it */
    size_t reported;      /* all items before this one are in the manifest */
    size_t counts[ITEM_STATE_COUNT];
    size_t salvaged, done_earlier;
    size_t companions; /* among those that are passed over */
    size_t with_captions, with_labels, further_pictures;
} ledger;

/* Call it once for each item, from any thread. The item is then no longer the caller's. */
void settle_item(ledger *book, item *settled);
/* For a run that is about to die: adds the rows that wait for an earlier one, and holds up every
 * later call of settle_item for good. */
void freeze_ledger(ledger *book);
void print_summary(const ledger *book, const batch_settings *settings);

#endif
