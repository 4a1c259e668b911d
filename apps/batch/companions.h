/* The companions of inputs that are files. Those of an archive's members are in archive_index.h. */
#ifndef BATCH_COMPANIONS_H
#define BATCH_COMPANIONS_H

#include "console.h"
#include "items.h"

/* After the survey. Attaches to each picture what goes with it, and marks the items among that as
 * companions. It lists only the folders that no walk has. */
void find_companions(item_list *list, const batch_settings *settings, console *screen);
contents read_companions(const item_list *list, const batch_settings *settings, const item *input);

#endif
