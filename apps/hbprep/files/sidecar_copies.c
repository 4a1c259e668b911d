/* All the copies beside one output share a record, whose name is the output's less its extension.
 * That record also shows which copies are left from sidecars that are gone. Those that follow
 * the whole name, as "q.jpg.txt" does, have another such record. */
#include "files.h"

#include "folders.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Claims */

enum { CLAIM_GROUPS = 1024 }; /* so that trees stay shallow, and threads seldom wait */

typedef struct {
    pthread_mutex_t lock; /* held while the sidecars of one of its stems are written */
    void *tree;
} claim_group;

struct stem_claims {
    claim_group groups[CLAIM_GROUPS];
};

/* Both are digests. */
typedef struct {
    uint64_t stem, sidecars;
} claim;

static int compare_claims(const void *first, const void *second) {
    uint64_t a = ((const claim *)first)->stem, b = ((const claim *)second)->stem;
    return (a > b) - (a < b);
}

stem_claims *new_claims(void) {
    stem_claims *claims = allocated(malloc(sizeof *claims));
    for (int i = 0; i < CLAIM_GROUPS; i++)
        claims->groups[i] = (claim_group){PTHREAD_MUTEX_INITIALIZER};
    return claims;
}

void free_claims(stem_claims *claims) {
    for (int i = 0; i < CLAIM_GROUPS; i++)
        tdestroy(claims->groups[i].tree, free);
    free(claims);
}

static bool is_claimed(const claim_group *group, uint64_t stem) {
    return tfind(&(claim){stem}, &group->tree, compare_claims) != NULL;
}

/* Fails if the stem was claimed for different sidecars. */
static bool claim_stem(claim_group *group, uint64_t stem, uint64_t sidecars) {
    claim *wanted = allocated(malloc(sizeof *wanted));
    *wanted = (claim){stem, sidecars};
    const claim *first = *(claim **)allocated(tsearch(wanted, &group->tree, compare_claims));
    if (first != wanted)
        free(wanted);
    return first->sidecars == sidecars;
}

/* Copies */

typedef struct {
    struct stat found;
    bool is_there; /* the file holds the sidecar's bytes already */
} planned_copy;

typedef struct {
    const batch_job *job;
    contents held; /* those of the job's sidecars that share the record */
    bool follows_whole_name;
    uint64_t name;   /* of the record */
    json_t *earlier; /* for each field, the checksums that its copies have had */
    json_t *own;     /* the `companions` of the new record */
    planned_copy *copies;
    string_list stale; /* paths */
    bool has_changes;
} copying;

static char *path_beside(const copying *work, const char *path, const char *field) {
    sidecar_file sidecar = {(char *)field, .follows_whole_name = work->follows_whole_name};
    return sidecar_path(&work->held, &sidecar, path);
}

static char *copy_path(const copying *work, const char *field) {
    return path_beside(work, work->job->worker->outputs->path, field);
}

static uint64_t record_name(const copying *work) {
    char *output = output_name(&work->job->run->outputs, work->job->item),
         *stem = path_beside(work, output, "");
    uint64_t name = digest_text(EMPTY_DIGEST, stem);
    free(stem);
    free(output);
    return name;
}

/* Planning */

static void gather_earlier_copies(copying *work) {
    record_search search = search_records(index_of(work->job->run->history.journals), work->name);
    for (record made; next_record(&search, &made); release_record(&made)) {
        const char *field = NULL;
        json_t *checksum = NULL;
        json_object_foreach(made.sidecars, field, checksum) {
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

/* A file that holds the same bytes but is not ours stays the user's. It may be the sidecar. */
static bool plan_copy(copying *work, const sidecar_file *sidecar, const char *path,
                      planned_copy *plan, hbc_error *error) {
    if (strcmp(path, work->job->worker->outputs->path) == 0)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "its output and a companion would both be %s; give another --format", path);
    uint64_t content = checksum_of_bytes(sidecar->bytes, sidecar->size);
    occupant found = {hbi_entry_at(path)};
    bool is_there = is_occupied(&found) && file_holds(path, sidecar->bytes, sidecar->size);
    if (is_occupied(&found))
        found.content = is_there ? content : occupant_at(path).content;
    bool is_ours = is_earlier_copy(work, sidecar->field, &found);
    *plan = (planned_copy){found.status, is_there};
    if (is_ours || !is_there)
        json_object_set_new(work->own, sidecar->field, json_of_digest(content));
    work->has_changes = work->has_changes || !is_there;
    return is_there || check_replaceable(work->job->run->settings, "its companion", path,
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
    for (size_t i = 0; is_clear && i < held->sidecar_count; i++) {
        char *path = copy_path(work, held->sidecars[i].field);
        is_clear = plan_copy(work, &held->sidecars[i], path, &work->copies[i], error);
        free(path);
        json_object_del(work->earlier, held->sidecars[i].field);
    }
    const char *field = NULL;
    json_t *checksums = NULL;
    json_object_foreach(work->earlier, field, checksums) {
        note_if_stale(work, field);
    }
    return is_clear;
}

/* Writing */

static bool write_copy(const copying *work, const sidecar_file *sidecar, const planned_copy *plan,
                       hbc_error *error) {
    batch_worker *worker = work->job->worker;
    worker->extra.path = copy_path(work, sidecar->field);
    worker->extra.found.status = plan->found;
    bool written = open_pending(worker, &worker->extra, error);
    if (written) {
        fwrite(sidecar->bytes, 1, sidecar->size, worker->extra.file.stream);
        written =
            commit_pending(worker, &worker->extra, error); /* which sees if the write failed */
    }
    close_pending(worker, &worker->extra);
    return written;
}

static bool carry_out_plan(const copying *work, hbc_error *error) {
    const contents *held = &work->held;
    journal *log = work->job->run->history.journals;
    bool is_done = !log || append_record(log, &(record){work->name, .sidecars = work->own}, error);
    for (size_t i = 0; is_done && i < work->stale.count; i++)
        is_done = unlink(work->stale.items[i]) == 0 ||
                  hbc_fail(error, HBC_ERROR_SYSTEM, "cannot remove %s: %s", work->stale.items[i],
                           strerror(errno));
    for (size_t i = 0; is_done && i < held->sidecar_count; i++)
        is_done = work->copies[i].is_there ||
                  write_copy(work, &held->sidecars[i], &work->copies[i], error);
    if (log && !is_done)
        log->is_ahead_of_files = true;
    return is_done;
}

static void announce_plan(const copying *work) {
    for (size_t i = 0; i < work->stale.count; i++)
        announce("prune", work->stale.items[i]);
    for (size_t i = 0; i < work->held.sidecar_count; i++) {
        const planned_copy *plan = &work->copies[i];
        char *path = copy_path(work, work->held.sidecars[i].field);
        announce(plan->is_there ? "keep" : plan->found.st_mode != 0 ? "replace" : "write", path);
        free(path);
    }
}

static bool update_copies(copying work, hbc_error *error) {
    work.earlier = allocated(json_object());
    work.own = allocated(json_object());
    work.copies = allocated(calloc(work.held.sidecar_count + 1, sizeof(planned_copy)));
    if (work.job->run->history.journals)
        gather_earlier_copies(&work);
    bool is_done = plan_copies(&work, error);
    if (is_done && work.job->run->settings->dry_run)
        announce_plan(&work);
    else if (is_done && work.has_changes)
        is_done = carry_out_plan(&work, error);
    list_free(&work.stale);
    free(work.copies);
    json_decref(work.own);
    json_decref(work.earlier);
    return is_done;
}

static contents sidecars_named_so(const contents *all, bool follows_whole_name) {
    contents some = {.role = all->role};
    some.sidecars = allocated(calloc(all->sidecar_count + 1, sizeof *some.sidecars));
    for (size_t i = 0; i < all->sidecar_count; i++)
        if (all->sidecars[i].follows_whole_name == follows_whole_name)
            some.sidecars[some.sidecar_count++] = all->sidecars[i];
    return some;
}

static bool copy_those_named_so(const batch_job *job, stem_claims *claims, bool follows_whole_name,
                                hbc_error *error) {
    copying work = {job, sidecars_named_so(contents_of(job), follows_whole_name),
                    follows_whole_name};
    uint64_t name = work.name = record_name(&work);
    claim_group *group = &claims->groups[name % CLAIM_GROUPS];
    bool is_done = false;
    pthread_mutex_lock(&group->lock);
    if (work.held.sidecar_count == 0)
        is_done = is_claimed(group, name) || update_copies(work, error);
    else if (claim_stem(group, name, digest_sidecars(EMPTY_DIGEST, &work.held)))
        is_done = update_copies(work, error);
    else
        hbc_fail(error, HBC_ERROR_DATA,
                 "its companions would overwrite those of another input, beside %s",
                 job->worker->outputs->path);
    pthread_mutex_unlock(&group->lock);
    free(work.held.sidecars);
    return is_done;
}

bool copy_sidecars(const batch_job *job, stem_claims *claims, hbc_error *error) {
    return copy_those_named_so(job, claims, false, error) &&
           copy_those_named_so(job, claims, true, error);
}
