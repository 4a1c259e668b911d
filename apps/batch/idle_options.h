#ifndef BATCH_IDLE_OPTIONS_H
#define BATCH_IDLE_OPTIONS_H

#include "console.h"
#include "destination.h"

/* Says which of the shared options can have no effect on this run. They are not refused, since a
 * script may pass the same ones whatever it writes. */
void warn_of_idle_options(const batch_settings *settings, const destination *outputs,
                          const item_list *list, console *screen);

#endif
