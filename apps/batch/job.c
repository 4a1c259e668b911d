#include "job.h"

#include "companion_copies.h"
#include "companions.h"
#include "digest.h"
#include "further_pictures.h"
#include "history.h"
#include "job_outputs.h"
#include "labels.h"
#include "other_formats.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void open_lane(lane *own, const run *batch, int threads) {
    *own = (lane){
        .threads = threads,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .outputs = allocated(calloc(batch->outputs.variant_count, sizeof *own->outputs)),
    };
}

void close_lane(lane *own, const run *batch) {
    if (own->worker)
        batch->app->free_worker(own->worker);
    free(own->outputs);
}

void abandon_lane(lane *own, const run *batch) {
    pthread_mutex_lock(&own->lock);
    for (size_t i = 0; i < batch->outputs.variant_count; i++)
        if (own->outputs[i].file.temporary_path)
            unlink(own->outputs[i].file.temporary_path);
    if (own->copy.file.temporary_path)
        unlink(own->copy.file.temporary_path);
}

/* The steps of a job */

#define CUT_SHORT "cut short: "

static void pass_on_findings(const batch_job *job) {
    const hbi_findings *findings = job->input.findings;
    item_details *details = job->item->details;
    if (details->sizes[0].width == 0)
        details->sizes[0] = (output_size){findings->width, findings->height};
    details->is_salvaged = findings->is_salvaged;
    if (findings->is_salvaged)
        batch_remark(job, BATCH_WARNING, "salvaged%s%s", *findings->notes ? ": " : "",
                     findings->notes);
    else if (findings->is_cut_short)
        batch_remark(job, BATCH_WARNING, CUT_SHORT "%s", findings->notes);
    else if (*findings->notes)
        batch_remark(job, BATCH_NOTE, "%s", findings->notes);
}

static bool make_outputs(batch_job *job, hbc_error *error) {
    if (!job->batch->app->process(job->own->worker, job, error))
        return false;
    pass_on_findings(job);
    return copy_companions_out(job, error) && commit_outputs(job, error);
}

static bool make_sample(batch_job *job, hbc_error *error) {
    packed_sample *sample = job->item->details->sample;
    job->sample_stream = allocated(open_memstream(&sample->bytes, &sample->size));
    bool made = job->batch->app->process(job->own->worker, job, error);
    if (fclose(job->sample_stream) != 0 || !sample->bytes)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
    if (made)
        pass_on_findings(job);
    if (made && job->label == BATCH_NO_LABEL && job->batch->outputs.packing->write_labels &&
        companion_named(&job->held, BATCH_LABEL_FIELD))
        batch_remark(job, BATCH_WARNING, "its " BATCH_LABEL_FIELD " holds no class number");
    sample->content = checksum_of_bytes(sample->bytes, sample->size);
    return made;
}

/* A sample holds its label and its companions, so it is out of date once they change. */
static uint64_t digest_of_extras(const batch_job *job) {
    if (!job->batch->outputs.packing)
        return EMPTY_DIGEST;
    return digest_companions(digest_number(EMPTY_DIGEST, job->label), &job->held);
}

static void begin_sample(const batch_job *job) {
    packed_sample *sample = job->item->details->sample = allocated(malloc(sizeof *sample));
    *sample = (packed_sample){.label = job->label};
}

static bool read_contents(batch_job *job, hbc_error *error) {
    run *batch = job->batch;
    if (job->item->is_member)
        job->held = take_member(&batch->members, job->item);
    else if (batch->settings->takes_companions && !job->item->details->pipe)
        job->held = read_companions(&batch->list, batch->settings, job->item);
    job->label = label_of(&batch->list, job->item, &job->held);
    note_annotations(job->item->details, &job->held, job->label);
    if (batch->outputs.packing)
        begin_sample(job);
    if (batch->journals)
        job->print = take_fingerprint(job->item, &job->held, digest_of_extras(job));
    return !job->held.problem || hbc_fail(error, HBC_ERROR_DATA, "%s", job->held.problem);
}

static hbi_input input_of(const batch_job *job) {
    const opened_input *pipe = job->item->details->pipe;
    if (pipe)
        return (hbi_input){.bytes = pipe->bytes, .size = pipe->size, .stream = pipe->stream};
    if (job->item->is_member)
        return (hbi_input){.bytes = job->held.bytes, .size = job->held.size};
    if (job->print.bytes)
        return (hbi_input){.bytes = job->print.bytes, .size = job->print.size};
    return (hbi_input){.path = job->item->path};
}

/* Kernels load on first use, so a fault in the set-up (the schedule, the C compiler, the kernel
 * cache) shows only when an input is processed. It would fail the other inputs in the same way.
 * Running out of memory, or losing a device, costs only the input at hand. */
static bool blames_the_input(const hbc_error *error) {
    return error->status == HBC_ERROR_DATA || error->status == HBC_ERROR_SYSTEM ||
           error->status == HBC_ERROR_ARGUMENT;
}

bool start_worker(const batch_job *job) {
    lane *own = job->own;
    if (!own->worker)
        own->worker = job->batch->app->new_worker(job->batch->context, own->threads, &own->fatal);
    return own->worker != NULL;
}

static bool run_job(batch_job *job, hbc_error *error) {
    if (!start_worker(job))
        return false;
    complete_fingerprint(&job->print);
    hbi_findings findings = {0};
    job->input = input_of(job);
    job->input.findings = &findings;
    bool made = finish_companions(job, error) &&
                (job->batch->outputs.packing ? make_sample(job, error) : make_outputs(job, error));
    job->input.findings = NULL;
    return made;
}

static bool keep_earlier_work(batch_job *job, hbc_error *error) {
    const item_details *details = job->item->details;
    if (details->message && (details->is_salvaged || strstr(details->message, CUT_SHORT)))
        say(&job->batch->screen, "%s: %s", item_name(job->item), details->message);
    job->input = input_of(job);
    return finish_companions(job, error);
}

static bool recall_or_make_sample(batch_job *job, hbc_error *error) {
    bool is_recalled =
        job->batch->settings->resume && recall_packed_item(job->batch, job->item, &job->print);
    bool is_done = is_recalled ? keep_earlier_work(job, error) : run_job(job, error);
    job->item->details->sample->source = job->print.stamp;
    job->item->details->sample->input = job->print.checksum;
    return is_done;
}

static bool keep_or_make_outputs(batch_job *job, hbc_error *error) {
    bool is_done = vet_outputs(job, error);
    if (is_done && job->item->details->was_done_earlier)
        is_done = keep_earlier_work(job, error) && copy_companions_out(job, error);
    else if (is_done)
        is_done = run_job(job, error);
    if (is_done)
        remove_other_formats(job);
    close_outputs(job);
    return is_done;
}

bool process_item(run *batch, lane *own, item *input) {
    item_details *details = details_of(input);
    details->sizes = allocated(calloc(batch->outputs.variant_count, sizeof *details->sizes));
    batch_job job = {batch, own, input};
    hbc_error error = {0};
    if (read_contents(&job, &error) &&
        (batch->outputs.packing ? recall_or_make_sample(&job, &error)
                                : keep_or_make_outputs(&job, &error)))
        input->state = ITEM_DONE;
    else if (blames_the_input(&error))
        fail_item(input, "%s", error.message);
    else if (own->worker)
        own->fatal = error;
    free(job.print.bytes);
    release_contents(&job.held);
    return input->state != ITEM_WAITING;
}
