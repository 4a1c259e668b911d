#ifndef HBC_PLUGIN_H
#define HBC_PLUGIN_H

#include "hbcore_schedule.h"
#include "ir/algorithm.h"

struct hbc_loaded_plugin {
    void *library;
    const hbc_plugin *plugin;
};

/* entry.c */
/* Whether the entry has the pipeline's name, whatever parts it asks for. */
bool entry_names(const hbc_entry *entry, const char *pipeline);
bool entry_serves(Arena *arena, const hbc_entry *entry, const Algorithm *algorithm);

/* plugin.c */
/* The first entry for the pipeline that can run here. If none can, and `must_run` is false, the
 * first for the pipeline at all. Raises an error otherwise. */
const hbc_entry *plugin_entry(Arena *arena, const hbc_loaded_plugin *loaded,
                              const Algorithm *algorithm, bool must_run);
/* A folder under "hbimage" beside libhbcore itself. */
const char *folder_beside_library(Arena *arena, const char *name);

#endif
