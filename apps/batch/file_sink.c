/* The sink that makes a file of each output. Each name is vetted before anything is written. The
 * outputs of a job are written under temporary names, and are renamed once all of them are whole
 * and in the journal. */
#include "runner.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Vetting */

/* An input that has only a new stamp or place gets a new record, so that it need not be read again
 * and can be found by --prune. */
static void keep_output(batch_job *job, size_t slot) {
    pending_output *output = &job->worker->outputs[slot];
    record renewed = output->earlier;
    output->is_kept = true;
    job->item->details->sizes[slot] = renewed.size;
    if (job->run->settings->dry_run ||
        (renewed.source == job->fingerprint.stamp && is_same_origin(renewed.origin, job->origin)))
        return;
    if (job->time.tv_nsec != UTIME_NOW)
        set_time_of_found(output, job->time);
    renewed.source = job->fingerprint.stamp;
    renewed.origin = job->origin;
    append_record(journal_for(&job->run->history, slot), &renewed, &(hbc_error){0});
}

/* Release 0.1.0 did not mark work in place. So its record may be of an original, whose own output
 * is now the input because the folders were swapped. */
static bool may_be_swapped(const batch_job *job, const record *made) {
    if (!is_from_first_release(made) || made->options == job->run->settings->typed_options)
        return false;
    occupant input = occupant_at(job->item->path);
    earlier_work earlier =
        find_earlier_work(&job->run->history.earlier_work, job->item->path, &input);
    release_record(&earlier.all);
    return earlier.is_an_output;
}

/* An output that has replaced its input is the only copy, so it counts as an original. */
bool is_own_output(const batch_job *job, size_t slot, uint64_t name, const occupant *found,
                   record *made) {
    return find_record_of(index_of(journal_for(&job->run->history, slot)), name, found, made) &&
           !made->work && !may_be_swapped(job, made);
}

/* Notes what has the output's name, and returns whether that is an earlier output. */
static bool look_at_output(const batch_job *job, size_t slot) {
    const batch_settings *settings = job->run->settings;
    pending_output *output = &job->worker->outputs[slot];
    bool needs_record = settings->resume || !(output->is_typed || settings->overwrite);
    output->found =
        needs_record ? occupant_at(output->path) : (occupant){hbi_entry_at(output->path)};
    return needs_record && is_occupied(&output->found) &&
           is_own_output(job, slot, digest_of_name_in_slot(&job->run->outputs, job->item, slot),
                         &output->found, &output->earlier);
}

static bool check_output(const batch_job *job, const pending_output *output, bool is_ours,
                         hbc_error *error) {
    return output->is_typed || check_replaceable(job->run->settings, "its output", output->path,
                                                 &output->found.status, is_ours, error);
}

static bool vet_output(batch_job *job, size_t slot, hbc_error *error) {
    batch_run *run = job->run;
    pending_output *output = &job->worker->outputs[slot];
    output->path = output_path(&run->outputs, job->item, slot);
    output->is_typed = run->outputs.kind == TO_FILE;
    output->is_kept = is_twin(&run->outputs, job->item, slot);
    if (output->is_kept || job->item->has_new_outputs)
        return true;
    bool is_ours = look_at_output(job, slot);
    record *made = &output->earlier;
    if (is_ours && run->settings->resume && made->content == output->found.content &&
        is_up_to_date(&run->history, job->item, slot, &job->fingerprint, made))
        keep_output(job, slot);
    return output->is_kept || check_output(job, output, is_ours, error);
}

/* Names that were free when the run began are vetted only now, as each is about to be opened. A
 * thread that looked for one straight after its last rename would sleep on the kernel's lock of the
 * folder, which the next thread has just taken. */
static bool vet_if_new(const batch_job *job, size_t slot, hbc_error *error) {
    return !job->item->has_new_outputs ||
           check_output(job, &job->worker->outputs[slot], look_at_output(job, slot), error);
}

static bool vet_each_output(batch_job *job, hbc_error *error) {
    bool is_clear = true, are_all_kept = true;
    for (size_t i = 0; is_clear && i < job->run->outputs.slot_count; i++) {
        is_clear = vet_output(job, i, error);
        are_all_kept = are_all_kept && job->worker->outputs[i].is_kept;
    }
    if (are_all_kept)
        mark_done_earlier(job->item, &job->worker->outputs->earlier);
    return is_clear;
}

static void skip_work_done(batch_job *job, record *earlier) {
    batch_run *run = job->run;
    job->worker->outputs->is_kept = true;
    job->item->details->sizes[0] = earlier->size;
    mark_done_earlier(job->item, earlier);
    if (!run->settings->resume)
        say(&run->console, "%s: left as it is, since an earlier run did the same to it",
            item_name(job->item));
}

static bool vet_in_place(batch_job *job, hbc_error *error) {
    batch_run *run = job->run;
    pending_output *output = job->worker->outputs;
    output->path = output_path(&run->outputs, job->item, 0);
    output->found = occupant_at(output->path);
    earlier_work earlier =
        find_earlier_work(&run->history.earlier_work, output->path, &output->found);
    job->work = json_incref(earlier.all.work);
    if (includes_work(job->work, run->history.hashes->work) ||
        includes_work(job->work, run->settings->typed_options))
        skip_work_done(job, &earlier.all);
    release_record(&earlier.all);
    json_array_append_new(job->work, json_of_digest(run->history.hashes->work));
    if (output->is_kept)
        return true;
    if (earlier.has_first_release_record && run->settings->resume)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "hbimage 0.1.0 may have done this to it already; spell the options as they "
                        "were then, or leave out --resume to do it now");
    if (run->outputs.kind == TO_FILE && hbi_is_read_only(output->path, &output->found.status))
        return fail_to_write(output->path, "it is read-only", error);
    return run->history.journals->failure == 0 ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "work in place needs a journal; cannot write %s: %s",
                    run->history.journals->path, strerror(run->history.journals->failure));
}

/* An app with a source has its own rules for the files that share a stem. */
/* Names the outputs, and fails if one would replace what it may not. Those that an earlier run has
 * made are marked as kept; if all are, the item is marked as done earlier. */
static bool vet_outputs(batch_job *job, hbc_error *error) {
    job->time = time_for_outputs(job);
    if (!takes_one_input(&job->run->outputs) && is_plain_file(job->item) && !job->item->is_in_place)
        job->origin = find_origin(&job->worker->origins, job->run->app->name, job->item);
    if (job->run->history.journals)
        job->fingerprint = take_fingerprint(job->item, &job->input, EMPTY_DIGEST);
    return job->item->is_in_place ? vet_in_place(job, error) : vet_each_output(job, error);
}

static bool open_file(const batch_job *job, size_t slot, hbi_output *opened, hbc_error *error) {
    pending_output *output = &job->worker->outputs[slot];
    bool is_open = vet_if_new(job, slot, error) && open_pending(job->worker, output, error);
    *opened = (hbi_output){output->path, output->file.stream};
    return is_open;
}

/* Committing */

/* The output will be the only copy, so it must outlast a power cut. */
static bool make_fit_to_replace_input(const pending_output *output, hbc_error *error) {
    if (output->file.changes_owner)
        return fail_to_write(output->path, "you may not give a file its owner and group", error);
    return fsync(fileno(output->file.stream)) == 0 ||
           fail_to_write(output->path, strerror(errno), error);
}

static bool says_the_same(const record *first, const record *second) {
    return first->source == second->source && first->input == second->input &&
           first->options == second->options && first->content == second->content &&
           is_same_origin(first->origin, second->origin);
}

/* A file that came out the same only gets a new time, so that `make` sees it as fresh. Renaming
 * over it would have ext4 write the new one to disk at once, which takes longer than a small
 * picture's work. */
static bool renew_if_unchanged(const batch_job *job, const pending_output *output,
                               uint64_t content) {
    return output->found.content == content && set_time_of_found(output, job->time);
}

static bool record_work_in_place(journal *log, record made, int file, hbc_error *error) {
    struct stat status = {0};
    fstat(file, &status);
    made.name = digest_of_inode(status.st_ino, made.content);
    bool is_recorded = append_record(log, &made, error);
    /* If a power cut lost the records, the next run would do the work on top of its result. */
    fdatasync(log->file);
    return is_recorded;
}

static bool record_output(const batch_job *job, size_t slot, hbc_error *error) {
    journal *log = journal_for(&job->run->history, slot);
    pending_output *output = &job->worker->outputs[slot];
    int file = fileno(output->file.stream);
    record made = record_for(&job->run->history, job->item, slot);
    made.source = job->fingerprint.stamp;
    made.input = job->fingerprint.checksum;
    made.content = checksum_of_file(file);
    made.work = job->work;
    made.origin = job->origin;
    if (says_the_same(&made, &output->earlier)) {
        output->is_kept = renew_if_unchanged(job, output, made.content);
        return true;
    }
    return append_record(log, &made, error) &&
           (!made.work || record_work_in_place(log, made, file, error));
}

static bool commit_outputs(batch_job *job, hbc_error *error) {
    const batch_run *run = job->run;
    pending_output *outputs = job->worker->outputs;
    size_t count = run->outputs.slot_count;
    if (job->item->details->was_done_earlier)
        return true;
    if (job->item->is_in_place && !make_fit_to_replace_input(outputs, error))
        return false;
    bool committed = true;
    for (size_t i = 0; committed && i < count; i++)
        committed = outputs[i].is_kept || set_time_of_new(&outputs[i], job->time, error);
    for (size_t i = 0; committed && run->history.journals && i < count; i++)
        committed = outputs[i].is_kept || record_output(job, i, error);
    pthread_mutex_lock(&job->worker->lock);
    for (size_t i = 0; committed && i < count; i++)
        committed = outputs[i].is_kept || rename_pending(&outputs[i], error);
    pthread_mutex_unlock(&job->worker->lock);
    for (size_t i = 0; !committed && run->history.journals && i < count; i++)
        journal_for(&run->history, i)->is_ahead_of_files = true;
    return committed;
}

/* Removes what was not committed. */
static void close_outputs(batch_job *job, bool is_done) {
    (void)is_done;
    for (size_t i = 0; i < job->run->outputs.slot_count; i++)
        close_pending(job->worker, &job->worker->outputs[i]);
    json_decref(job->work);
    job->work = NULL;
}

/* The sinks */

static bool plan_files(batch_run *run, hbc_error *error) {
    const batch_settings *settings = run->settings;
    if (names_have_sides(&run->outputs) || run->outputs.format_count > 1)
        hold_pipes(&run->list, settings->image.max_memory);
    if (names_have_sides(&run->outputs))
        measure_inputs(&run->outputs, &run->list, settings, &run->console);
    if (!takes_one_input(&run->outputs))
        part_namesakes(&run->outputs, &run->list, settings);
    fail_clashing_items(&run->outputs, &run->list, settings->overwrite);
    return settings->medium != HBI_IMAGES || !withholds_position(&settings->image) ||
           !works_in_place(&run->list) ||
           hbc_fail(error, HBC_ERROR_ARGUMENT,
                    "work in place keeps all metadata, with the position; to --keep only some, "
                    "give -o a folder of its own");
}

static bool open_folder(batch_run *run, hbc_error *error) {
    return count_items(&run->list, ITEM_WAITING) == 0 ||
           (prepare_destination(&run->outputs, error) && open_history(&run->history, error) &&
            mark_output_folders(&run->folders, error));
}

static const batch_sink dry_file_sink = {
    .plan = plan_files,
    .open = open_for_dry_run,
    .begin_job = vet_outputs,
    .commit_job = announce_outputs,
    .end_job = close_outputs,
};

const batch_sink file_sink = {
    .plan = plan_files,
    .open = open_folder,
    .begin_job = vet_outputs,
    .open_output = open_file,
    .commit_job = commit_outputs,
    .end_job = close_outputs,
    .dry_run = &dry_file_sink,
};

static bool open_standard_output(const batch_job *job, size_t slot, hbi_output *opened,
                                 hbc_error *error) {
    (void)job, (void)slot, (void)error;
    *opened = (hbi_output){.stream = stdout};
    return true;
}

const batch_sink standard_output_sink = {
    .open_output = open_standard_output,
    .dry_run = &(const batch_sink){.commit_job = announce_outputs},
};
