/* Tells Python's Ray stage which files make each sample, so that it needs no rules of its own. The
 * two ship together, and so the form may change.
 *
 * A record is a line with its kind and the size of each of its values, and then those values, end
 * to end. A value that is not there is empty.
 *
 *     class      name
 *     sample     path, problem, label, name of the label's class, role, bytes
 *     sidecar    field, path, bytes       (of the sample before it)
 *     picture    field, path, bytes       (a sidecar that is a further picture)
 *
 * A file has no bytes, since a worker of Ray reads it later. A sidecar that has them has no path.
 */
#include "sample_list.h"

#include "samples/samples.h"
#include "source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    const char *bytes;
    size_t size;
} listed_value;

static listed_value value_of(const char *text) {
    return (listed_value){text, text ? strlen(text) : 0};
}

static void print_record(const char *kind, const listed_value *values, size_t count) {
    fputs(kind, stdout);
    for (size_t i = 0; i < count; i++)
        printf(" %zu", values[i].size);
    putchar('\n');
    for (size_t i = 0; i < count; i++)
        if (values[i].size > 0)
            fwrite(values[i].bytes, 1, values[i].size, stdout);
}

/* Returns NULL if the label is a number from a file, which no list of classes explains. */
static const char *class_name_of(const dataset *data, const contents *held) {
    const sidecar_file *given = sidecar_named(held, LABEL_FIELD);
    bool is_named = !(given && given->path) && (uint64_t)held->label < data->classes.count;
    return is_named ? data->classes.items[held->label] : NULL;
}

static void print_sample(const dataset *data, const item *input, const contents *held) {
    char *label = held->label == NO_LABEL ? NULL : formatted("%" PRId64, held->label);
    const listed_value sample[] = {
        value_of(input->path), value_of(held->problem),
        value_of(label),       value_of(class_name_of(data, held)),
        value_of(held->role),  {held->bytes, held->size},
    };
    print_record("sample", sample, HBC_COUNT(sample));
    free(label);
    for (size_t i = 0; i < held->sidecar_count; i++) {
        const sidecar_file *each = &held->sidecars[i];
        const listed_value sidecar[] = {value_of(each->field),
                                        value_of(each->bytes ? NULL : each->path),
                                        {each->bytes, each->size}};
        print_record(each->is_picture ? "picture" : "sidecar", sidecar, HBC_COUNT(sidecar));
    }
}

static void list_item(batch_run *run, item *input) {
    batch_job job = {run, &(batch_worker){0}, input};
    const item_details *details = details_of(input);
    if (input->state == ITEM_FAILED) {
        *contents_of(&job) = (contents){.label = NO_LABEL};
        note_problem(contents_of(&job), "%s", details->message);
    } else {
        sample_source.begin_job(&job, &(hbc_error){0}); /* the contents keep the problem */
    }
    print_sample(dataset_of(run), input, contents_of(&job));
    sample_source.end_job(&job);
    drop_details(input);
}

static void warn_of_the_rest(batch_run *run) {
    size_t count = 0;
    const char *example = NULL;
    for (const item *each = run->list.items; each < run->list.items + run->list.count; each++)
        if (each->state == ITEM_PASSED_OVER && !each->is_sidecar && count++ == 0)
            example = each->path;
    if (count > 0)
        say(&run->console, "%zu passed over (not images), such as %s", count, example);
    for (size_t i = 0; i < run->list.marked_folders.count; i++)
        say(&run->console, "%s: passed over, as it holds earlier outputs",
            run->list.marked_folders.items[i]);
    if (run->list.hidden_folder_count > 0)
        say(&run->console, "%zu hidden folders passed over", run->list.hidden_folder_count);
}

static bool print_samples(batch_run *run, hbc_error *error) {
    const string_list *classes = &dataset_of(run)->classes;
    for (size_t i = 0; i < classes->count; i++)
        print_record("class", (listed_value[]){value_of(classes->items[i])}, 1);
    sample_source.choose_items(run);
    for (item *input = run->list.items; input < run->list.items + run->list.count; input++)
        if (input->state != ITEM_PASSED_OVER)
            list_item(run, input);
    warn_of_the_rest(run);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           fail_to_write("the list", strerror(errno), error);
}

bool list_samples(const prep_settings *settings, hbc_error *error) {
    batch_run run = {.settings = &settings->batch, .console = open_console("hbprep", true)};
    bool is_listed =
        find_inputs(&(input_search){run.settings, &run.list, &run.folders, &run.console}, error);
    if (is_listed) {
        sniff_items(&run.list, run.settings,
                    settings->listing == LIST_FOLDER ? NULL : &sample_source.archives,
                    &run.console);
        is_listed = sample_source.gather(&run, error) && print_samples(&run, error);
        sample_source.release(&run);
    }
    free_items(&run.list);
    return is_listed;
}
