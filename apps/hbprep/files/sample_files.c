#include "files.h"

#include "folders.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
    stem_claims *claims;
    uint64_t *names; /* the sorted digests of the outputs' names, of all parts */
    size_t name_count;
} file_state;

static file_state *state_of(const batch_run *run) {
    return run->sink_state;
}

static int compare_digests(const void *first, const void *second) {
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void note_output_names(batch_run *run) {
    file_state *own = state_of(run);
    own->names = allocated(calloc(run->list.count + 1, sizeof *own->names));
    for (const item *input = run->list.items; input < run->list.items + run->list.count; input++)
        if (input->state == ITEM_WAITING)
            own->names[own->name_count++] = digest_of_output_name(&run->outputs, input);
    qsort(own->names, own->name_count, sizeof *own->names, compare_digests);
}

/* A record cannot tell an input from its copy, so it alone does not show that a name is stale. */
static bool is_wanted_name(const batch_run *run, uint64_t name) {
    const file_state *own = state_of(run);
    return bsearch(&name, own->names, own->name_count, sizeof name, compare_digests) != NULL;
}

static char *with_extension(const char *path, const char *extension) {
    return formatted("%.*s.%s", (int)length_without_extension(path), path, extension);
}

static const char *extension_of(const char *path) {
    const char *dot = path + length_without_extension(path);
    return *dot ? dot + 1 : dot;
}

static bool remove_output(const batch_run *run, const char *path) {
    if (run->settings->dry_run)
        announce("prune", path);
    return run->settings->dry_run || unlink(path) == 0;
}

/* The same input under its other name, such as "a.bmp.png" in place of "a.png". */
static item with_other_name(const item *input) {
    item other = *input;
    other.keeps_extension = !input->keeps_extension;
    return other;
}

/* Of "a.jpg" and "a.png" side by side, each has the output of its own extension. Release 0.1.0 kept
 * no checksum of the input, so for its records only the name tells. */
static bool is_of_this_input(batch_job *job, const item *named, const char *extension,
                             const record *made) {
    if (named->keeps_extension)
        return matches_record(&job->fingerprint, made);
    if (strcmp(extension, extension_of(named->path)) == 0)
        return is_from_first_release(made) || matches_record(&job->fingerprint, made);
    char *namesake = with_extension(named->path, extension);
    bool has_namesake = access(namesake, F_OK) == 0;
    free(namesake);
    return !has_namesake && matches_record(&job->fingerprint, made);
}

static void remove_if_superseded(batch_job *job, const item *named, uint64_t name,
                                 const char *extension) {
    char *output = output_path(&job->run->outputs, named, 0),
         *path = with_extension(output, extension);
    occupant found = occupant_at(path);
    record made = {0};
    if (is_occupied(&found) && is_own_output(job, 0, name, &found, &made) &&
        is_of_this_input(job, named, extension, &made) && !are_one_file(path, job->item->path) &&
        !are_one_file(path, job->worker->outputs->path) && !hbi_is_read_only(path, &found.status))
        remove_output(job->run, path);
    release_record(&made);
    free(path);
    free(output);
}

/* `named` is the job's item, under either of its names. */
static void remove_other_formats(batch_job *job, const item *named) {
    const batch_run *run = job->run;
    const char *const extensions[] = {
        extension_of(named->path), "jpg", "png", "webp", "avif", "bmp", "tga", "npy"};
    char *output = output_name(&run->outputs, named);
    for (size_t i = 0; i < HBC_COUNT(extensions); i++) {
        char *other = with_extension(output, extensions[i]);
        uint64_t name = digest_text(EMPTY_DIGEST, other);
        bool is_repeat = i > 0 && strcmp(extensions[i], extensions[0]) == 0;
        if (!is_repeat && has_record(index_of(run->history.journals), name) &&
            !is_wanted_name(run, name))
            remove_if_superseded(job, named, name, extensions[i]);
        free(other);
    }
    free(output);
}

/* Removes what an earlier run made of the same input in another format or under its other name,
 * since a loader would take that for a second sample. */
static void remove_superseded_outputs(batch_job *job) {
    if (takes_one_input(&job->run->outputs) || job->run->history.journals->opening_size == 0)
        return;
    item other = with_other_name(job->item);
    remove_other_formats(job, job->item);
    if (*extension_of(other.path))
        remove_other_formats(job, &other);
}

/* The recorded size shows that the output is of an image that the filters now drop, and not of
 * another input with the same name. With no sidecars held, the job then removes their copies. */
static bool remove_filtered_output(batch_run *run, item *input, hbc_error *error) {
    pending_output output = {output_path(&run->outputs, input, 0)};
    batch_job job = {run, &(batch_worker){.outputs = &output}, input};
    output_size size = input->details->original;
    occupant found = occupant_at(output.path);
    record made = {0};
    bool is_removed =
        is_occupied(&found) &&
        is_own_output(&job, 0, digest_of_output_name(&run->outputs, input), &found, &made) &&
        made.content == found.content && made.original.width == size.width &&
        made.original.height == size.height && !are_one_file(output.path, input->path) &&
        !hbi_is_read_only(output.path, &found.status) && remove_output(run, output.path);
    bool is_done = !is_removed || copy_sidecars(&job, state_of(run)->claims, error);
    release_record(&made);
    free(output.path);
    return is_done;
}

/* The runner names only the waiting inputs, so this one's output may have had either name. */
static bool remove_filtered_outputs(batch_run *run, item *input, hbc_error *error) {
    item other = with_other_name(input);
    return remove_filtered_output(run, input, error) && remove_filtered_output(run, &other, error);
}

/* The sink */

/* The runner's sink, whose steps these add to. */
static const batch_sink *plain_sink(const batch_run *run) {
    return run->settings->dry_run ? file_sink.dry_run : &file_sink;
}

static bool plan_files(batch_run *run, hbc_error *error) {
    run->sink_state = allocated(calloc(1, sizeof(file_state)));
    state_of(run)->claims = new_claims();
    bool is_planned = plain_sink(run)->plan(run, error);
    note_output_names(run);
    return is_planned;
}

static bool open_files(batch_run *run, hbc_error *error) {
    bool is_open = plain_sink(run)->open(run, error);
    bool has_records = is_open && run->history.journals && !takes_one_input(&run->outputs);
    for (size_t i = 0; is_open && has_records && i < run->list.count; i++)
        if (is_filtered_out(&run->list.items[i]))
            is_open = remove_filtered_outputs(run, &run->list.items[i], error);
    return is_open;
}

/* A picture that is up to date may still have new sidecars, which are not part of its record. */
static bool commit_files(batch_job *job, hbc_error *error) {
    bool app_has_run = !job->item->details->was_done_earlier && !job->run->settings->dry_run;
    return (app_has_run || remake_further_pictures(job, error)) &&
           copy_sidecars(job, state_of(job->run)->claims, error) &&
           plain_sink(job->run)->commit_job(job, error);
}

static void end_files(batch_job *job, bool is_done) {
    if (is_done)
        remove_superseded_outputs(job);
    plain_sink(job->run)->end_job(job, is_done);
}

static void release_state(batch_run *run) {
    free_claims(state_of(run)->claims);
    free(state_of(run)->names);
    free(state_of(run));
}

static batch_sink with_sidecars(batch_sink sink) {
    sink.plan = plan_files;
    sink.open = open_files;
    sink.commit_job = commit_files;
    sink.end_job = end_files;
    sink.release = release_state;
    return sink;
}

const batch_sink *sample_file_sink(void) {
    static batch_sink sink, dry_sink;
    sink = with_sidecars(file_sink);
    dry_sink = with_sidecars(*file_sink.dry_run);
    sink.dry_run = &dry_sink;
    return &sink;
}
