/* --prune removes the outputs whose input has been deleted. It does so after the work, so that a
 * renamed input has its new output before the old one goes, and a run that is stopped removes
 * nothing.
 *
 * It walks each output folder, following no link, and takes no path to remove from the journal. A
 * file goes only if its newest record is of an orphan, and it still has that record's checksum. */
#include "runner.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    batch_run *run;
    item_table inputs;
    orphan_test orphans;
    bool has_failed;

    /* These are of the folder at hand. */
    journal *log;
    char *folder;
    bool *is_wanted; /* by the journal's entries: an input of this run has that output */
} pruning;

bool check_prunable(const batch_run *run, hbc_error *error) {
    if (takes_one_input(&run->outputs))
        return hbc_fail(error, HBC_ERROR_ARGUMENT, "--prune needs a folder or a pattern for -o");
    for (size_t i = 0; i < run->list.count; i++)
        if (run->list.items[i].met_in_folder)
            return true;
    return hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "--prune needs a folder as an input, since files that are named may be only "
                    "some of a library");
}

/* A name may have passed to another input, as when a.jpg becomes a.png and both give a.webp. */
static bool *find_wanted(const batch_run *run, size_t folder, const journal_index *index) {
    bool *is_wanted = allocated(calloc(index->count + 1, sizeof *is_wanted));
    size_t slots = slots_in_a_folder(&run->outputs);
    const item_list *list = &run->list;
    for (const item *input = list->items; input < list->items + list->count; input++) {
        for (size_t i = 0; input->state != ITEM_PASSED_OVER && i < slots; i++) {
            uint64_t name = digest_of_name_in_slot(&run->outputs, input, folder * slots + i);
            if (has_record(index, name))
                is_wanted[first_entry_of(index, name)] = true;
        }
    }
    return is_wanted;
}

/* Returns why an orphan must stay, or NULL. */
static const char *reason_to_spare(const pruning *work, const char *path, const occupant *found,
                                   const record *made) {
    if (!S_ISREG(found->status.st_mode) || made->content == 0 || found->content != made->content)
        return "it has been changed";
    if (hbi_is_read_only(path, &found->status))
        return "it is read-only";
    if (first_item_for(&work->inputs, identity_of(&found->status)))
        return "it is an input";
    return hbi_is_as_found(path, &found->status) ? NULL : "it has been changed";
}

static void remove_emptied_folders(const pruning *work, const char *name) {
    char *path = formatted("%s%s", work->folder, name);
    for (char *slash = NULL; (slash = strrchr(path + strlen(work->folder), '/'));) {
        *slash = '\0';
        if (rmdir(path) != 0)
            break;
    }
    free(path);
}

static void remove_output(pruning *work, const char *path, const char *name) {
    batch_run *run = work->run;
    if (run->settings->dry_run) {
        announce("prune", path);
    } else if (unlink(path) != 0) {
        say(&run->console, "cannot prune %s: %s", path, strerror(errno));
        work->has_failed = true;
        return;
    } else {
        drop_records(work->log, digest_text(EMPTY_DIGEST, name));
        remove_emptied_folders(work, name);
        if (!run->settings->quiet)
            say(&run->console, "%s: pruned", path);
    }
    run->report.pruned++;
}

static void prune_orphan(pruning *work, const char *name, const record *made) {
    char *path = formatted("%s%s", work->folder, name);
    occupant found = occupant_at(path);
    const char *reason = reason_to_spare(work, path, &found, made);
    if (!reason)
        remove_output(work, path, name);
    else if (!work->run->settings->quiet)
        say(&work->run->console, "%s: not pruned, since %s", path, reason);
    free(path);
}

/* `name` is the file's path below the folder. */
static void visit_file(pruning *work, const char *name) {
    const journal_index *index = index_of(work->log);
    record_search search = search_records(index, digest_text(EMPTY_DIGEST, name));
    record newest = {0};
    if (!work->is_wanted[search.entry] && next_record(&search, &newest) &&
        is_orphan(&work->orphans, name, &newest, index))
        prune_orphan(work, name, &newest);
    release_record(&newest);
}

static int compare_names(const FTSENT **first, const FTSENT **second) {
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

static void walk_outputs(pruning *work) {
    char *start = formatted("%s.", work->folder);
    FTS *walk = allocated(
        fts_open((char *[]){start, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, compare_names));
    for (const FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk))
        if (entry->fts_level > 0 && entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            visit_file(work, entry->fts_path + strlen(start) + 1);
    fts_close(walk);
    free(start);
}

bool prune_outputs(batch_run *run) {
    pruning work = {run, table_of_files(&run->list)};
    work.orphans = begin_orphan_test(&run->history, &work.inputs);
    for (size_t i = 0; run->history.journals && i < run->outputs.folder_count; i++) {
        work.log = &run->history.journals[i];
        work.folder = variant_folder(&run->outputs, i);
        work.is_wanted = find_wanted(run, i, index_of(work.log));
        walk_outputs(&work);
        free(work.is_wanted);
        free(work.folder);
    }
    free_item_table(&work.inputs);
    end_orphan_test(&work.orphans);
    return !work.has_failed;
}
