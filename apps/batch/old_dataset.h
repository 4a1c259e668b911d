/* The files of a dataset that are in the folder before a run packs into it. The run replaces some,
 * and removes those that would be stale beside its own, such as an array beside new shards. */
#ifndef BATCH_OLD_DATASET_H
#define BATCH_OLD_DATASET_H

#include "journal.h"

#define CLASSES_NAME "classes.txt"
#define LABELS_STEM "labels"
#define MANIFEST_STEM "manifest"
#define MANIFEST_EXTENSION "jsonl"

typedef enum { OLD_PACK, OLD_LABELS, OLD_CLASSES, OLD_MANIFEST } old_file_kind;

typedef struct {
    char *path;
    struct stat status;
    old_file_kind kind;
    const batch_packing *packing; /* of a pack or of labels */
    bool is_stale;                /* the run writes no file of this name */
    bool is_ours;
} old_file;

typedef struct {
    old_file *files; /* by path */
    size_t count;
} old_dataset;

/* Before the other parts are dropped. Fails if the run would replace an input, or if the folder has
 * more shards or other parts than the run makes. Those stay, since their run may be under way. */
bool find_old_dataset(old_dataset *old, const batch_settings *settings, const destination *outputs,
                      item_list *list, hbc_error *error);
/* Once only this part is left. Fails if the run would replace a file that it may not. */
bool vet_old_dataset(old_dataset *old, const batch_settings *settings, const destination *outputs,
                     const item_list *list, journal *log, hbc_error *error);
void free_old_dataset(old_dataset *old);

/* The classes alone do not count, since another part of this run may have written them. */
bool has_old_samples(const old_dataset *old);
/* What was at the path, as from hbi_entry_at. */
struct stat old_entry_at(const old_dataset *old, const char *path);
/* Unless it has changed since it was vetted. */
void remove_old_file(const old_dataset *old, const char *path);
void remove_stale_files(const old_dataset *old);

#endif
