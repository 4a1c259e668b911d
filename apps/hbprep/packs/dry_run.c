/* What --dry-run does in place of packing. It vets the folder as a real run does, and lists the
 * files that such a run would write and remove. */
#include "packs.h"

#include <stdlib.h>

bool vet_for_dry_run(batch_run *run, hbc_error *error) {
    return check_destination(&run->outputs, error) && open_history(&run->history, error) &&
           vet_old_dataset(run->sink_state, error);
}

/* Takes the path. */
static void announce_file(const pack_folder *folder, char *path) {
    announce(old_entry_at(&folder->old, path).st_mode != 0 ? "replace" : "write", path);
    free(path);
}

static void announce_side_array(const pack_folder *folder, const pack_format *format) {
    announce_file(folder, part_file_path(folder, format->stem, format->extension));
}

static void announce_samples(const pack_folder *folder) {
    size_t first = dataset_of(folder->run)->first_sample, capacity = folder->format.capacity;
    if (capacity > 0) {
        size_t end = first + count_inputs(&folder->run->list);
        for (size_t sample = first; sample < end; sample += capacity)
            announce_file(folder, pack_path(folder, sample));
        return;
    }
    announce_file(folder, pack_path(folder, 0));
    if (writes_mask_array(folder->settings))
        announce_side_array(folder, &folder->mask_format);
    announce_side_array(folder, &folder->label_format);
}

bool announce_dataset(batch_run *run, bool is_whole, hbc_error *error) {
    (void)error;
    const pack_folder *folder = run->sink_state;
    const old_dataset *old = &folder->old;
    bool is_spared = has_old_samples(old) && count_inputs(&run->list) > 0 &&
                     count_items(&run->list, ITEM_DONE) == 0;
    if (!is_whole || is_spared)
        return is_whole;
    announce_samples(folder);
    if (dataset_of(run)->classes.count > 0)
        announce_file(folder, formatted("%s" CLASSES_NAME, run->outputs.folder));
    announce_file(folder, part_file_path(folder, MANIFEST_STEM, MANIFEST_EXTENSION));
    for (const old_file *file = old->files; file < old->files + old->count; file++)
        if (file->is_stale)
            announce("prune", file->path);
    return true;
}
