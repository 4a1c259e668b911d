#include "source.h"

#include "archives/archives.h"

#include <stdlib.h>
#include <sys/param.h>

typedef struct {
    dataset data; /* first, for dataset_of */
    tar_cursor members;
    entry_spool spool;
} source_state;

enum { WITH_CAPTIONS, WITH_LABELS, FURTHER_PICTURES }; /* the tallies */

static bool gather_samples(batch_run *run, hbc_error *error) {
    source_state *own = run->source_state = allocated(calloc(1, sizeof *own));
    own->data =
        (dataset){(const prep_settings *)run->settings, &run->list, &run->console,
                  .classes = run->list.top_folders,
                  .per_worker = allocated(calloc(run->settings->threads, sizeof(contents)))};
    run->list.top_folders = (string_list){0};
    find_sidecars(&own->data);
    expand_archives(&own->data);
    settle_classes(&own->data);
    return finish_attachments(&own->data.attachments, error) && filter_by_size(&own->data, error) &&
           find_masks(&own->data, &run->outputs, error) &&
           check_mask_padding(&own->data, run->context, error);
}

static void release_samples(batch_run *run) {
    source_state *own = run->source_state;
    close_cursor(&own->members);
    close_spool(&own->spool);
    free_archives(&own->data);
    free_masks(own->data.masks);
    free_attachments(&own->data.attachments);
    list_free(&own->data.classes);
    free(own->data.per_worker);
    free(own);
}

/* With --part, each process finds all the inputs, and keeps one stretch of them. */

/* Parts meet only between shards, so that each shard is as in a whole run. */
static size_t first_sample_of(const prep_settings *settings, int part, size_t samples) {
    size_t unit = settings->output == TO_WEBDATASET ? settings->shard_size : 1;
    return howmany(howmany(samples, unit) * part, (size_t)settings->part_count) * unit;
}

/* What is passed over goes with the sample before it. */
static size_t first_item_of(const item_list *list, size_t sample) {
    if (sample == 0)
        return 0;
    for (size_t i = 0, seen = 0; i < list->count; i++)
        if (list->items[i].state != ITEM_PASSED_OVER && seen++ == sample)
            return i;
    return list->count;
}

static void keep_own_part(dataset *data) {
    const prep_settings *settings = data->settings;
    item_list *list = data->list;
    size_t samples = count_inputs(list);
    data->first_sample = first_sample_of(settings, settings->part, samples);
    size_t first = first_item_of(list, data->first_sample),
           end = first_item_of(list, first_sample_of(settings, settings->part + 1, samples));
    for (size_t i = 0; i < list->count; i++)
        if (i < first || i >= end)
            drop_details(&list->items[i]);
    list->count = end - first;
    memmove(list->items, list->items + first, list->count * sizeof *list->items);
}

static void choose_samples(batch_run *run) {
    dataset *data = dataset_of(run);
    if (reads_shuffled(data->settings))
        shuffle_samples(data->list, data->settings->seed);
    keep_own_part(data);
    open_cursor(&((source_state *)run->source_state)->members, data);
}

static bool open_spool(batch_run *run, hbc_error *error) {
    source_state *own = run->source_state;
    return fill_spool(&own->spool, &own->data, run->outputs.folder, error);
}

/* One sample */

static void take_tallies(const contents *held, uint32_t *tallies) {
    tallies[WITH_CAPTIONS] = sidecar_named(held, "txt") || sidecar_named(held, "caption");
    tallies[WITH_LABELS] = held->label != NO_LABEL;
    for (size_t i = 0; i < held->sidecar_count; i++)
        tallies[FURTHER_PICTURES] += held->sidecars[i].is_picture;
}

static bool describe_tallies(const size_t *tallies, FILE *text) {
    size_t further = tallies[FURTHER_PICTURES];
    fprintf(text, "; %zu with captions, %zu with labels", tallies[WITH_CAPTIONS],
            tallies[WITH_LABELS]);
    if (further > 0)
        fprintf(text, "; %zu further %s", further,
                further == 1 ? "picture went with its sample" : "pictures went with their samples");
    return further > 0;
}

static bool read_sample(batch_job *job, hbc_error *error) {
    source_state *own = job->run->source_state;
    contents *held = contents_of(job);
    if (job->item->is_member) {
        member *place = member_of(job->item);
        *held = place->archive->is_random_access ? fetch_member(&own->data, &own->spool, place)
                                                 : take_member(&own->members, place);
        job->input = (hbi_input){.bytes = held->bytes, .size = held->size};
    } else if (!job->item->details->pipe) {
        *held = read_sidecars(&own->data, job->item);
    }
    if (own->data.masks)
        hold_mask(&own->data, job->item, held);
    held->label = label_of(&own->data, job->item, held);
    take_tallies(held, job->item->details->tallies);
    return !held->problem || hbc_fail(error, HBC_ERROR_DATA, "%s", held->problem);
}

/* An older journal has no sizes of originals, and an input that was replaced is no longer one. */
static void recover_original_size(const batch_job *job) {
    item_details *details = job->item->details;
    hbi_header header;
    if (details->was_done_earlier && details->original.width == 0 && !job->item->is_in_place &&
        hbi_probe(batch_input(job), &job->run->settings->image, &header, &(hbc_error){0}))
        details->original = (output_size){header.width, header.height};
}

static void drop_sample(batch_job *job) {
    recover_original_size(job);
    release_contents(contents_of(job));
}

const batch_source sample_source = {
    .archives = {is_named_like_tar, is_archive_file},
    .gather = gather_samples,
    .choose_items = choose_samples,
    .open = open_spool,
    .begin_job = read_sample,
    .end_job = drop_sample,
    .describe_tallies = describe_tallies,
    .release = release_samples,
};
