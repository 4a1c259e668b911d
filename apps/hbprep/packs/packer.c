/* The sink that puts samples into packs, in the order of the inputs whatever the order of the work.
 *
 * A job writes its sample into memory and hands it in. Whichever thread hands in the sample that is
 * due writes that one, and all that waited behind it, while the other threads go on. If 1 and 2 are
 * handed in while 0 is slow, they wait in memory, and the thread that ends 0 writes all three. A
 * thread takes no new input while too many bytes are waiting.
 *
 * Each input has a number, failed ones too, and that alone decides its shard. With --shard-size 2,
 * inputs 0 and 1 make 00000.tar even if 1 fails, so parts and reruns agree on every shard.
 *
 * A pack grows under a partial name, and the journal records the offset and checksum of each sample
 * in it. So --resume reads a sample back from the finished or the partial pack, and does not make
 * it again. The folder's manifest gets its name last, and so shows that the dataset is whole.
 *
 * The arrays of labels and of masks are side arrays: packs that get a row whenever the array of
 * images does. A resumed run makes all their rows again. */
#include "packs.h"

#include <stdlib.h>

enum { BYTES_HELD_BY_THREAD = 16 << 20 };

typedef struct {
    pack_folder folder;
    shared_files naming;

    pthread_mutex_t lock;
    pthread_cond_t has_moved_on;
    bool *is_handed_in; /* of each item */
    size_t next;        /* the items before this one are written */
    size_t bytes_held;
    bool has_writer, has_stopped;

    /* The rest is the writer's. */
    pack_file pack;
    pack_file labels, masks; /* zeroed unless the run has them */
    /* Until there is a sample, no pack of the old dataset gives way to an empty one. */
    bool spares_old_dataset;
    hbc_error error;
} packer;

static packed_sample *sample_of(const item *input) {
    return input->details->held_output;
}

/* One job */

static void free_sample(void *held) {
    packed_sample *sample = held;
    free(sample->bytes);
    free(sample->mask);
    json_decref(sample->quoted);
    free(sample);
}

/* Fills in the item's sample for --resume, if a pack has one that is up to date. */
static void recall_item(batch_job *job) {
    const batch_run *run = job->run;
    item *input = job->item;
    record_search search = search_records(index_of(run->history.journals),
                                          digest_of_output_name(&run->outputs, input));
    char *path = output_path(&run->outputs, input, 0);
    for (record made; !input->details->was_done_earlier && next_record(&search, &made);) {
        if (is_up_to_date(&run->history, input, 0, &job->fingerprint, &made) &&
            recall_sample(path, &made, sample_of(input))) {
            input->details->sizes[0] = made.size;
            mark_done_earlier(input, &made);
        }
        release_record(&made);
    }
    free(path);
}

static bool begin_sample(batch_job *job, hbc_error *error) {
    (void)error;
    const contents *held = contents_of(job);
    packed_sample *sample = allocated(malloc(sizeof *sample));
    *sample = (packed_sample){.label = held->label};
    job->item->details->held_output = sample;
    job->item->details->free_held_output = free_sample;
    /* A sample holds its label and its sidecars, so it is out of date once they change. */
    uint64_t extras = digest_sidecars(digest_number(EMPTY_DIGEST, held->label), held);
    job->fingerprint = take_fingerprint(job->item, &job->input, extras);
    if (job->run->settings->resume)
        recall_item(job);
    return true;
}

static bool open_sample(const batch_job *job, size_t variant, hbi_output *output,
                        hbc_error *error) {
    (void)variant, (void)error;
    packed_sample *sample = sample_of(job->item);
    sample->stream = allocated(open_memstream(&sample->bytes, &sample->size));
    *output = (hbi_output){.stream = sample->stream};
    return true;
}

static bool close_sample(packed_sample *sample) {
    bool is_closed = sample->stream && fclose(sample->stream) == 0 && sample->bytes;
    sample->stream = NULL;
    return is_closed;
}

static void take_mask(contents *held, packed_sample *sample) {
    for (sidecar_file *each = held->sidecars; each < held->sidecars + held->sidecar_count; each++) {
        if (each->is_from_masks) {
            sample->mask = each->bytes;
            sample->mask_size = each->size;
            each->bytes = NULL;
        }
    }
}

static bool commit_sample(batch_job *job, hbc_error *error) {
    const pack_format *format = &((const packer *)job->run->sink_state)->folder.format;
    contents *held = contents_of(job);
    packed_sample *sample = sample_of(job->item);
    if (!job->item->details->was_done_earlier) {
        if (!close_sample(sample))
            return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        sample->content = checksum_of_bytes(sample->bytes, sample->size);
        if (held->label == NO_LABEL && format->write_labels && sidecar_named(held, LABEL_FIELD))
            batch_remark(job, BATCH_WARNING, "its " LABEL_FIELD " holds no class number");
    } else if (format->quotes_sidecars && !remake_further_pictures(job, error)) {
        return false;
    }
    sample->quoted = format->quotes_sidecars ? quote_sidecars(held) : NULL;
    if (writes_mask_array(batch_settings_of(job)))
        take_mask(held, sample);
    sample->source = job->fingerprint.stamp;
    sample->input = job->fingerprint.checksum;
    return true;
}

static void end_sample(batch_job *job, bool is_done) {
    if (!is_done && sample_of(job->item))
        close_sample(sample_of(job->item));
}

/* Writing */

static bool record_sample(const batch_run *run, const item *input, hbc_error *error) {
    const packed_sample *sample = sample_of(input);
    record made = record_for(&run->history, input, 0);
    made.source = sample->source;
    made.input = sample->input;
    made.content = sample->content;
    made.offset = sample->offset;
    return append_record(run->history.journals, &made, error);
}

/* The old one will be gone by the time that this gets its name. */
static pack_file begin_side_array(const pack_folder *folder, const pack_format *format) {
    return begin_pack(folder, format, part_file_path(folder, format->stem, format->extension),
                      (struct stat){0});
}

static void begin_pack_of(packer *own, size_t sample) {
    const pack_folder *folder = &own->folder;
    char *path = pack_path(folder, sample);
    own->pack = begin_pack(folder, &folder->format, path, old_entry_at(&folder->old, path));
    if (folder->format.write_labels)
        own->labels = begin_side_array(folder, &folder->label_format);
    if (writes_mask_array(folder->settings))
        own->masks = begin_side_array(folder, &folder->mask_format);
}

static bool add_side_row(pack_file *array, void *bytes, size_t size, hbc_error *error) {
    return !array->path || add_to_pack(array, &(packed_sample){bytes, size}, error);
}

static bool write_sample(packer *own, item *input) {
    packed_sample *sample = sample_of(input);
    return add_to_pack(&own->pack, sample, &own->error) &&
           add_side_row(&own->labels, &sample->label, sizeof sample->label, &own->error) &&
           add_side_row(&own->masks, sample->mask, sample->mask_size, &own->error) &&
           record_sample(own->folder.run, input, &own->error);
}

static bool complete_side_array(pack_file *array, hbc_error *error) {
    return !array->path || (complete_pack(array, error) &&
                            record_dataset_file(array->folder, array->path,
                                                checksum_at(array->partial_path), error));
}

/* Several files cannot be replaced in one step. So the old side arrays go first and the new ones
 * come last, and a run that is killed never leaves any beside images or classes of another run. */
static bool finish_arrays(packer *own) {
    hbc_error *error = &own->error;
    if (!complete_side_array(&own->labels, error) || !complete_side_array(&own->masks, error))
        return false;
    withdraw_folder_manifest(&own->folder);
    remove_old_side_arrays(&own->folder.old);
    return finish_pack(&own->pack, error) && write_class_file(&own->folder, error) &&
           (!own->masks.path || rename_pack(&own->masks, error)) &&
           rename_pack(&own->labels, error);
}

static bool end_shard(packer *own) {
    withdraw_folder_manifest(&own->folder);
    bool finished = finish_pack(&own->pack, &own->error);
    close_pack(&own->pack);
    return finished;
}

static bool pack_item(packer *own, item *input) {
    if (input->state == ITEM_PASSED_OVER)
        return true;
    size_t number = sample_number(&own->folder, input), capacity = own->folder.format.capacity;
    if (!own->pack.path)
        begin_pack_of(own, number);
    bool is_last = capacity > 0 && (number + 1) % capacity == 0;
    return (input->state != ITEM_DONE || write_sample(own, input)) && (!is_last || end_shard(own));
}

/* The first sample is preceded by the failures that were held back, which may fill whole packs. */
static bool write_item(packer *own, item *input) {
    if (!own->spares_old_dataset)
        return pack_item(own, input);
    if (input->state != ITEM_DONE)
        return true;
    own->spares_old_dataset = false;
    bool written = true;
    for (item *next = own->folder.run->list.items; written && next <= input; next++)
        written = pack_item(own, next);
    return written;
}

/* Taking turns */

static size_t bytes_of(const item *input) {
    return input->state == ITEM_DONE ? sample_of(input)->size + sample_of(input)->mask_size : 0;
}

/* The caller holds the lock, which this lets go while it writes. */
static void write_what_is_due(packer *own) {
    own->has_writer = true;
    while (!own->has_stopped && own->is_handed_in[own->next]) {
        item *input = &own->folder.run->list.items[own->next];
        size_t size = bytes_of(input);
        pthread_mutex_unlock(&own->lock);
        bool written = write_item(own, input);
        if (written)
            report_item(&own->folder.run->report, input);
        pthread_mutex_lock(&own->lock);
        own->has_stopped = own->has_stopped || !written;
        own->bytes_held -= size;
        own->next++;
        pthread_cond_broadcast(&own->has_moved_on);
    }
    own->has_writer = false;
}

static bool wait_for_room(batch_run *run, const item *input) {
    packer *own = run->sink_state;
    size_t room = (size_t)run->settings->threads * BYTES_HELD_BY_THREAD;
    pthread_mutex_lock(&own->lock);
    while (!own->has_stopped && own->bytes_held > room && input != &run->list.items[own->next])
        pthread_cond_wait(&own->has_moved_on, &own->lock);
    bool goes_on = !own->has_stopped;
    pthread_mutex_unlock(&own->lock);
    return goes_on;
}

static bool hand_in(batch_run *run, item *input) {
    packer *own = run->sink_state;
    pthread_mutex_lock(&own->lock);
    if (input->state == ITEM_WAITING) {
        own->has_stopped = true;
        pthread_cond_broadcast(&own->has_moved_on);
    } else {
        own->is_handed_in[input - run->list.items] = true;
        own->bytes_held += bytes_of(input);
        if (!own->has_writer)
            write_what_is_due(own);
    }
    bool goes_on = !own->has_stopped;
    pthread_mutex_unlock(&own->lock);
    return goes_on;
}

/* Where each sample is, for the journal and the manifest */

static size_t number_of(const void *folder, const item *input) {
    return sample_number(folder, input);
}

static char *pack_name_of(const void *folder, const item *input) {
    return pack_name(folder, sample_number(folder, input));
}

static void add_place_to_row(const void *user, const item *input, json_t *row) {
    const pack_folder *folder = user;
    const packed_sample *sample = input->state == ITEM_DONE ? sample_of(input) : NULL;
    if (folder->format.capacity == 0)
        json_object_set_new(row, "row",
                            sample ? json_integer((json_int_t)sample->row) : json_null());
    else
        json_object_set_new(row, "key",
                            sample ? json_sprintf(KEY_FORMAT, sample_number(folder, input))
                                   : json_null());
    bool has_label = sample && sample->label != NO_LABEL;
    json_object_set_new(row, "label", has_label ? json_integer(sample->label) : json_null());
    if (sample && sample->quoted)
        json_object_update(row, sample->quoted);
}

static uint32_t *number_samples(const item_list *list, size_t first) {
    uint32_t *numbers = allocated(calloc(list->count + 1, sizeof *numbers));
    for (size_t i = 0, number = first; i < list->count; i++) {
        numbers[i] = (uint32_t)number;
        number += list->items[i].state != ITEM_PASSED_OVER;
    }
    return numbers;
}

/* The whole run */

static bool plan_packs(batch_run *run, hbc_error *error) {
    const prep_settings *settings = dataset_of(run)->settings;
    pack_format array = array_format(), shards = shard_format(settings->shard_size);
    bool is_array = settings->output == TO_NPY;
    packer *own = run->sink_state = allocated(malloc(sizeof *own));
    *own = (packer){
        .folder = {run, settings, is_array ? array : shards, is_array ? shards : array,
                   label_array_format(), mask_array_format()},
        .naming = {&own->folder, pack_name_of, number_of, add_place_to_row},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_moved_on = PTHREAD_COND_INITIALIZER,
    };
    return find_old_dataset(&own->folder, error);
}

static bool open_packs(batch_run *run, hbc_error *error) {
    packer *own = run->sink_state;
    pack_folder *folder = &own->folder;
    folder->numbers = number_samples(&run->list, dataset_of(run)->first_sample);
    run->outputs.shared = &own->naming;
    own->is_handed_in = allocated(calloc(run->list.count + 1, sizeof *own->is_handed_in));
    if (!prepare_destination(&run->outputs, error) || !open_history(&run->history, error) ||
        !open_folder_manifest(folder, error) || !vet_old_dataset(folder, error))
        return false;
    own->spares_old_dataset = has_old_samples(&folder->old) && count_inputs(&run->list) > 0;
    if (!mark_output_folders(&run->folders, error))
        return false;
    if (is_folder_manifest(folder, run->manifest_path))
        run->manifest_path = NULL;
    return true;
}

static bool write_last_files(packer *own) {
    if (own->folder.format.capacity > 0)
        return (!own->pack.path || end_shard(own)) && write_class_file(&own->folder, &own->error);
    /* An array is there even if nothing goes into it. */
    if (!own->pack.path)
        begin_pack_of(own, 0);
    return finish_arrays(own);
}

static bool finish_packs(batch_run *run, bool is_whole, hbc_error *error) {
    packer *own = run->sink_state;
    is_whole = is_whole && (own->spares_old_dataset || write_last_files(own));
    if (own->error.status != HBC_OK)
        *error = own->error;
    close_pack(&own->pack);
    close_pack(&own->labels);
    close_pack(&own->masks);
    return is_whole;
}

static void close_packs(batch_run *run, bool is_whole) {
    packer *own = run->sink_state;
    close_folder_manifest(&own->folder, is_whole && !own->spares_old_dataset);
    if (is_whole && own->spares_old_dataset)
        say(&run->console, "no sample was made, so %sthe dataset in %s is left as it was",
            own->folder.settings->part_count > 1 ? "this part of " : "", run->outputs.folder);
}

static void release_packer(batch_run *run) {
    packer *own = run->sink_state;
    free_old_dataset(&own->folder.old);
    free(own->folder.numbers);
    free(own->is_handed_in);
    free(own);
}

static const batch_sink dry_pack_sink = {
    .plan = plan_packs,
    .open = vet_for_dry_run,
    .finish = announce_dataset,
    .release = release_packer,
};

const batch_sink pack_sink = {
    .plan = plan_packs,
    .open = open_packs,
    .wait_for_room = wait_for_room,
    .begin_job = begin_sample,
    .open_output = open_sample,
    .commit_job = commit_sample,
    .end_job = end_sample,
    .hand_in = hand_in,
    .finish = finish_packs,
    .close = close_packs,
    .release = release_packer,
    .dry_run = &dry_pack_sink,
};
