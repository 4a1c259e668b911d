/* The options that all apps share, read together with an app's own. */
#ifndef BATCH_COMMAND_LINE_H
#define BATCH_COMMAND_LINE_H

#include "batch.h"

/* Release settings->arguments with free(), even if this fails. */
bool read_options(const batch_app *app, int argc, char **argv, batch_settings *settings,
                  hbc_error *error);

#endif
