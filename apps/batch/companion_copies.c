/* All the copies beside one output share a record, whose name is the output's less its extension.
 * That record also shows which copies are left from companions that are gone. Those that follow
 * the whole name, as "q.jpg.txt" does, have another such record. */
#include "companion_copies.h"

#include "digest.h"
#include "file_ranges.h"
#include "folders.h"
#include "job_outputs.h"
#include "naming.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    struct stat found;
    bool is_there; /* the file holds the companion's bytes already */
} planned_copy;

typedef struct {
    const batch_job *job;
    contents held; /* those of the job's companions that share the record */
    bool follows_whole_name;
    uint64_t name;   /* of the record */
    json_t *earlier; /* for each field, the checksums that its copies have had */
    json_t *own;     /* the `companions` of the new record */
    planned_copy *copies;
    string_list stale; /* paths */
    bool has_changes;
} copying;

uint64_t digest_companions(uint64_t digest, const contents *held) {
    for (size_t i = 0; i < held->companion_count; i++) {
        const batch_companion *companion = &held->companions[i];
        digest = digest_number(digest_text(digest, companion->field),
                               checksum_of_bytes(companion->bytes, companion->size));
    }
    return digest;
}

static char *path_beside(const copying *work, const char *path, const char *field) {
    batch_companion companion = {(char *)field, .follows_whole_name = work->follows_whole_name};
    return companion_path(&work->held, &companion, path);
}

static char *copy_path(const copying *work, const char *field) {
    return path_beside(work, work->job->own->outputs->path, field);
}

static uint64_t record_name(const copying *work) {
    char *output = output_name(&work->job->batch->outputs, work->job->item),
         *stem = path_beside(work, output, "");
    uint64_t name = digest_text(EMPTY_DIGEST, stem);
    free(stem);
    free(output);
    return name;
}

/* Planning */

static void gather_earlier_copies(copying *work) {
    record_search search = search_records(index_of(work->job->batch->journals), work->name);
    for (record made; next_record(&search, &made); release_record(&made)) {
        const char *field = NULL;
        json_t *checksum = NULL;
        json_object_foreach(made.companions, field, checksum) {
            if (!json_object_get(work->earlier, field))
                json_object_set_new(work->earlier, field, json_array());
            json_array_append(json_object_get(work->earlier, field), checksum);
        }
    }
}

static bool is_earlier_copy(const copying *work, const char *field, const occupant *found) {
    const json_t *checksums = json_object_get(work->earlier, field);
    for (size_t i = 0; i < json_array_size(checksums); i++)
        if (is_remains_of(found, digest_of_json(json_array_get(checksums, i))))
            return true;
    return false;
}

/* A file that holds the same bytes but is not ours stays the user's. It may be the companion. */
static bool plan_copy(copying *work, const batch_companion *companion, const char *path,
                      planned_copy *plan, hbc_error *error) {
    if (strcmp(path, work->job->own->outputs->path) == 0)
        return hbc_fail(error, HBC_ERROR_DATA, "its output and a companion would both be %s", path);
    uint64_t content = checksum_of_bytes(companion->bytes, companion->size);
    occupant found = {hbi_entry_at(path)};
    bool is_there = is_occupied(&found) && file_holds(path, companion->bytes, companion->size);
    if (is_occupied(&found))
        found.content = is_there ? content : occupant_at(path).content;
    bool is_ours = is_earlier_copy(work, companion->field, &found);
    *plan = (planned_copy){found.status, is_there};
    if (is_ours || !is_there)
        json_object_set_new(work->own, companion->field, json_of_digest(content));
    work->has_changes = work->has_changes || !is_there;
    return is_there || check_replaceable(work->job->batch->settings, "its companion", path,
                                         &found.status, is_ours, error);
}

/* With the outputs beside the inputs, a copy may by now be the input's own file. */
static void note_if_stale(copying *work, const char *field) {
    char *path = copy_path(work, field),
         *beside_input = path_beside(work, work->job->item->path, field);
    occupant found = occupant_at(path);
    if (is_earlier_copy(work, field, &found) && !are_one_file(path, beside_input)) {
        list_add(&work->stale, "%s", path);
        work->has_changes = true;
    }
    free(beside_input);
    free(path);
}

static bool plan_copies(copying *work, hbc_error *error) {
    const contents *held = &work->held;
    bool is_clear = true;
    for (size_t i = 0; is_clear && i < held->companion_count; i++) {
        char *path = copy_path(work, held->companions[i].field);
        is_clear = plan_copy(work, &held->companions[i], path, &work->copies[i], error);
        free(path);
        json_object_del(work->earlier, held->companions[i].field);
    }
    const char *field = NULL;
    json_t *checksums = NULL;
    json_object_foreach(work->earlier, field, checksums) {
        note_if_stale(work, field);
    }
    return is_clear;
}

/* Writing */

static bool write_copy(const copying *work, const batch_companion *companion,
                       const planned_copy *plan, hbc_error *error) {
    lane *own = work->job->own;
    own->copy.path = copy_path(work, companion->field);
    own->copy.found.status = plan->found;
    bool written = open_output(own, &own->copy, error);
    if (written) {
        fwrite(companion->bytes, 1, companion->size, own->copy.file.stream);
        written = commit_output(own, &own->copy, error); /* which sees if the write failed */
    }
    close_output(own, &own->copy);
    return written;
}

static bool carry_out_plan(const copying *work, hbc_error *error) {
    const contents *held = &work->held;
    journal *log = work->job->batch->journals;
    bool is_done =
        !log || append_record(log, &(record){work->name, .companions = work->own}, error);
    for (size_t i = 0; is_done && i < work->stale.count; i++)
        is_done = unlink(work->stale.items[i]) == 0 ||
                  hbc_fail(error, HBC_ERROR_SYSTEM, "cannot remove %s: %s", work->stale.items[i],
                           strerror(errno));
    for (size_t i = 0; is_done && i < held->companion_count; i++)
        is_done = work->copies[i].is_there ||
                  write_copy(work, &held->companions[i], &work->copies[i], error);
    if (log && !is_done)
        log->is_ahead_of_files = true;
    return is_done;
}

static bool update_copies(copying work, hbc_error *error) {
    work.earlier = allocated(json_object());
    work.own = allocated(json_object());
    work.copies = allocated(calloc(work.held.companion_count + 1, sizeof(planned_copy)));
    if (work.job->batch->journals)
        gather_earlier_copies(&work);
    bool is_done = plan_copies(&work, error) && (!work.has_changes || carry_out_plan(&work, error));
    list_free(&work.stale);
    free(work.copies);
    json_decref(work.own);
    json_decref(work.earlier);
    return is_done;
}

static contents companions_named_so(const contents *all, bool follows_whole_name) {
    contents some = {.role = all->role};
    some.companions = allocated(calloc(all->companion_count + 1, sizeof *some.companions));
    for (size_t i = 0; i < all->companion_count; i++)
        if (all->companions[i].follows_whole_name == follows_whole_name)
            some.companions[some.companion_count++] = all->companions[i];
    return some;
}

static bool copy_those_named_so(const batch_job *job, bool follows_whole_name, hbc_error *error) {
    run *batch = job->batch;
    copying work = {job, companions_named_so(&job->held, follows_whole_name), follows_whole_name};
    uint64_t name = work.name = record_name(&work);
    claim_group *group = group_of(&batch->claims, name);
    bool is_done = false;
    pthread_mutex_lock(&group->lock);
    if (work.held.companion_count == 0)
        is_done = is_claimed(group, name) || update_copies(work, error);
    else if (claim_stem(group, name, digest_companions(EMPTY_DIGEST, &work.held)))
        is_done = update_copies(work, error);
    else
        hbc_fail(error, HBC_ERROR_DATA,
                 "its companions would overwrite those of another input, beside %s",
                 job->own->outputs->path);
    pthread_mutex_unlock(&group->lock);
    free(work.held.companions);
    return is_done;
}

bool copy_companions_out(const batch_job *job, hbc_error *error) {
    const run *batch = job->batch;
    return !batch->settings->takes_companions || batch->outputs.kind == TO_STANDARD_OUTPUT ||
           (copy_those_named_so(job, false, error) && copy_those_named_so(job, true, error));
}
