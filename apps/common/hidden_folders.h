#ifndef APPS_HIDDEN_FOLDERS_H
#define APPS_HIDDEN_FOLDERS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether a folder of this name is hidden, or is one that systems and file servers add among a
 * user's own. python/hbimage/ray/_walk.py has the same list. */
bool is_hidden_folder(const char *name, size_t length);

#endif
