#include "packer.h"

#include "history.h"
#include "naming.h"
#include "pack_file.h"
#include "pack_folder.h"
#include "parts.h"

#include <stdlib.h>

enum { BYTES_HELD_BY_THREAD = 16 << 20 };

struct packer {
    run *batch;

    pthread_mutex_t lock;
    pthread_cond_t has_moved_on;
    bool *is_handed_in; /* of each item */
    size_t next;        /* the items before this one are written */
    size_t bytes_held;
    bool has_writer, has_stopped;

    /* The rest is the writer's. */
    pack_file pack;
    /* Until there is a sample, no pack of the old dataset gives way to an empty one. */
    bool spares_old_dataset;
    int64_t *labels; /* of each row, if the packing has such a file */
    hbc_error error;
};

static void begin_pack_of(packer *own, size_t sample) {
    const run *batch = own->batch;
    char *path = pack_path(&batch->outputs, sample);
    own->pack = begin_pack(batch->settings, path, old_entry_at(&batch->old, path));
}

packer *new_packer(run *batch) {
    const batch_packing *packing = batch->outputs.packing;
    packer *own = allocated(malloc(sizeof *own));
    *own = (packer){batch, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                    allocated(calloc(batch->list.count + 1, sizeof(bool)))};
    if (packing->write_labels)
        own->labels = allocated(calloc(batch->list.count + 1, sizeof *own->labels));
    own->spares_old_dataset = has_old_samples(&batch->old) && count_samples(&batch->list) > 0;
    return own;
}

void free_packer(packer *own, hbc_error *fault) {
    if (own->error.status != HBC_OK)
        *fault = own->error;
    close_pack(&own->pack);
    free(own->labels);
    free(own->is_handed_in);
    free(own);
}

/* Writing */

static bool write_sample(packer *own, item *input) {
    packed_sample *sample = input->details->sample;
    if (!add_to_pack(&own->pack, sample, &own->error))
        return false;
    if (own->labels)
        own->labels[sample->row] = sample->label;
    return record_sample(own->batch, input, &own->error);
}

static bool end_pack(packer *own) {
    withdraw_folder_manifest(own->batch);
    bool finished = finish_pack(&own->pack, &own->error);
    close_pack(&own->pack);
    return finished;
}

static bool pack_item(packer *own, item *input) {
    const destination *outputs = &own->batch->outputs;
    if (input->state == ITEM_PASSED_OVER)
        return true;
    size_t number = sample_number(outputs, input), capacity = outputs->packing->capacity;
    if (!own->pack.path)
        begin_pack_of(own, number);
    bool is_last = capacity > 0 && (number + 1) % capacity == 0;
    return (input->state != ITEM_DONE || write_sample(own, input)) && (!is_last || end_pack(own));
}

/* The first sample is preceded by the failures that were held back, which may fill whole packs. */
static bool write_item(packer *own, item *input) {
    if (!own->spares_old_dataset)
        return pack_item(own, input);
    if (input->state != ITEM_DONE)
        return true;
    own->spares_old_dataset = false;
    bool written = true;
    for (item *next = own->batch->list.items; written && next <= input; next++)
        written = pack_item(own, next);
    return written;
}

bool finish_packing(packer *own) {
    own->batch->has_spared_old_dataset = own->spares_old_dataset;
    if (own->spares_old_dataset)
        return true;
    /* A lone pack is there even if nothing goes into it. */
    if (!own->pack.path && own->batch->outputs.packing->capacity == 0)
        begin_pack_of(own, 0);
    size_t rows = own->pack.count;
    return (!own->pack.path || end_pack(own)) &&
           write_label_files(own->batch, own->labels, rows, &own->error);
}

/* Taking turns */

static size_t bytes_of(const item *input) {
    return input->state == ITEM_DONE ? input->details->sample->size : 0;
}

/* With the lock, which it lets go while writing. */
static void write_what_is_due(packer *own) {
    own->has_writer = true;
    while (!own->has_stopped && own->is_handed_in[own->next]) {
        item *input = &own->batch->list.items[own->next];
        size_t size = bytes_of(input);
        pthread_mutex_unlock(&own->lock);
        bool written = write_item(own, input);
        if (written)
            settle_item(&own->batch->book, input);
        pthread_mutex_lock(&own->lock);
        own->has_stopped = own->has_stopped || !written;
        own->bytes_held -= size;
        own->next++;
        pthread_cond_broadcast(&own->has_moved_on);
    }
    own->has_writer = false;
}

bool hand_in(packer *own, item *input) {
    pthread_mutex_lock(&own->lock);
    own->is_handed_in[input - own->batch->list.items] = true;
    own->bytes_held += bytes_of(input);
    if (!own->has_writer)
        write_what_is_due(own);
    bool goes_on = !own->has_stopped;
    pthread_mutex_unlock(&own->lock);
    return goes_on;
}

bool wait_for_room(packer *own, const item *input) {
    size_t room = (size_t)own->batch->settings->threads * BYTES_HELD_BY_THREAD;
    pthread_mutex_lock(&own->lock);
    while (!own->has_stopped && own->bytes_held > room &&
           input != &own->batch->list.items[own->next])
        pthread_cond_wait(&own->has_moved_on, &own->lock);
    bool goes_on = !own->has_stopped;
    pthread_mutex_unlock(&own->lock);
    return goes_on;
}

void stop_packing(packer *own) {
    pthread_mutex_lock(&own->lock);
    own->has_stopped = true;
    pthread_cond_broadcast(&own->has_moved_on);
    pthread_mutex_unlock(&own->lock);
}
