#include "resume.h"

#include <dirent.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* `folder` is empty, or ends with a slash. */
static void sweep(const char *folder) {
    DIR *stream = opendir(*folder ? folder : ".");
    if (!stream)
        return;
    for (const struct dirent *entry = readdir(stream); entry; entry = readdir(stream))
        hbi_atomic_remove_if_abandoned(dirfd(stream), entry->d_name);
    closedir(stream);
}

/* Takes the folder's name. */
static void sweep_once(char *folder, void **swept) {
    if (add_to_set(swept, folder))
        sweep(folder);
    free(folder);
}

/* Removes the temporary files that killed runs left in the folders which this run writes to. */
static void remove_leftovers(const destination *outputs, const item_list *list) {
    void *swept = NULL;
    for (size_t slot = 0; slot < outputs->slot_count; slot += outputs->format_count) {
        sweep_once(variant_folder(outputs, folder_of_slot(outputs, slot)), &swept);
        for (const item *input = list->items; input < list->items + list->count; input++) {
            if (input->state != ITEM_WAITING)
                continue;
            char *path = output_path(outputs, input, slot);
            *basename(path) = '\0';
            sweep_once(path, &swept);
        }
    }
    tdestroy(swept, free);
}

/* A name that the user typed needs no record to be replaced, and is better left on its own. */
static bool needs_journal(const run_history *history) {
    if (history->outputs->kind != TO_FILE)
        return true;
    return history->settings->resume || works_in_place(history->list) ||
           has_writable_journal(history->outputs, 0);
}

bool open_history(run_history *history, hbc_error *error) {
    if (!needs_journal(history))
        return true;
    size_t count = history->outputs->folder_count;
    bool is_dry = history->settings->dry_run;
    history->hashes =
        hash_options(history->app, history->settings, history->outputs, history->context);
    history->earlier_work = (work_finder){PTHREAD_MUTEX_INITIALIZER};
    history->journals = allocated(calloc(count, sizeof *history->journals));
    bool opened = true, had_history = false;
    for (size_t i = 0; i < count; i++) {
        opened = (is_dry ? open_journal_to_read : open_journal)(&history->journals[i],
                                                                history->outputs, i, error) &&
                 opened;
        had_history = had_history || history->journals[i].opening_size > 0;
    }
    if (opened && !is_dry && (had_history || history->settings->resume))
        remove_leftovers(history->outputs, history->list);
    if (!opened)
        close_history(history, false);
    return opened;
}

void close_history(run_history *history, bool is_finished) {
    if (!history->journals)
        return;
    for (size_t i = 0; i < history->outputs->folder_count; i++) {
        journal *log = &history->journals[i];
        if (log->failure != 0)
            say(history->console, "cannot write %s: %s; a rerun will need --overwrite", log->path,
                strerror(log->failure));
        if (is_finished)
            compact_journal(log, history->outputs, i, history->list);
        close_journal(log);
    }
    close_work_finder(&history->earlier_work);
    free(history->journals);
    free(history->hashes);
    history->journals = NULL;
    history->hashes = NULL;
}

uint64_t options_in_slot(const run_history *history, const item *input, size_t slot) {
    return options_for(&history->hashes[variant_of(history->outputs, slot)], history->settings,
                       output_format(history->outputs, input, slot), input);
}

bool is_up_to_date(const run_history *history, const item *input, size_t slot, fingerprint *print,
                   const record *made) {
    return made->options == options_in_slot(history, input, slot) && made->content != 0 &&
           (!made->is_salvaged || history->settings->image.salvage) && matches_record(print, made);
}

void mark_done_earlier(item *input, record *made) {
    input->details->message = made->message;
    made->message = NULL;
    input->details->original = made->original;
    input->details->is_salvaged = made->is_salvaged;
    input->details->was_done_earlier = true;
}

record record_for(const run_history *history, const item *input, size_t slot) {
    return (record){
        .name = digest_of_name_in_slot(history->outputs, input, slot),
        .options = options_in_slot(history, input, slot),
        .size = input->details->sizes[slot],
        .original = input->details->original,
        .is_salvaged = input->details->is_salvaged,
        .message = input->details->message,
    };
}
