/* Spreads the items over a pool of workers, and takes each through the steps of a job. */
#include "runner.h"

#include "printable.h"

#include <stdlib.h>
#include <unistd.h>

#define CUT_SHORT "cut short: "

typedef struct {
    batch_run *run;
    batch_worker *workers;
    int count;
} worker_pool;

/* One job */

static void pass_on_findings(const batch_job *job) {
    const hbi_findings *findings = &job->findings;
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

/* Kernels load on first use, so a fault in the set-up (the schedule, the C compiler, the kernel
 * cache) shows only when an input is processed. It would fail the other inputs in the same way.
 * Running out of memory, or losing a device, costs only the input at hand. */
static bool blames_the_input(const hbc_error *error) {
    return error->status == HBC_ERROR_DATA || error->status == HBC_ERROR_SYSTEM ||
           error->status == HBC_ERROR_ARGUMENT;
}

bool start_worker(const batch_job *job) {
    batch_worker *worker = job->worker;
    if (!worker->library)
        worker->library = hbi_worker_new(job->run->context, worker->threads, &worker->fatal);
    return worker->library != NULL;
}

static hbi_input input_of(const batch_job *job) {
    if (job->item->is_member)
        return job->input;
    if (job->fingerprint.bytes)
        return (hbi_input){.bytes = job->fingerprint.bytes, .size = job->fingerprint.size};
    return input_of_item(job->item);
}

static void repeat_earlier_warning(const batch_job *job) {
    const item_details *details = job->item->details;
    if (details->message && (details->is_salvaged || strstr(details->message, CUT_SHORT)))
        say(&job->run->console, "%s: %s", item_name(job->item), details->message);
}

static bool needs_app(const batch_job *job) {
    return !job->item->details->was_done_earlier && !job->run->settings->dry_run;
}

static bool begin_job(batch_job *job, hbc_error *error) {
    const batch_run *run = job->run;
    item_details *details = details_of(job->item);
    details->sizes = allocated(calloc(run->outputs.slot_count, sizeof *details->sizes));
    if ((run->app->source && !run->app->source->begin_job(job, error)) ||
        (run->sink->begin_job && !run->sink->begin_job(job, error)))
        return false;
    if (details->was_done_earlier)
        repeat_earlier_warning(job);
    if (needs_app(job)) {
        if (!start_worker(job))
            return false;
        complete_fingerprint(&job->fingerprint);
    }
    job->input = input_of(job);
    job->input.findings = details->was_done_earlier ? NULL : &job->findings;
    return true;
}

static bool commit_job(batch_job *job, hbc_error *error) {
    if (!job->item->details->was_done_earlier)
        pass_on_findings(job);
    return !job->run->sink->commit_job || job->run->sink->commit_job(job, error);
}

/* Leaves the item done or failed. If the fault is not the input's, it stays waiting instead, and
 * the worker's `fatal` says why. */
static void end_job(batch_job *job, bool is_done, const hbc_error *error) {
    const batch_run *run = job->run;
    if (run->sink->end_job)
        run->sink->end_job(job, is_done);
    if (is_done)
        job->item->state = ITEM_DONE;
    else if (blames_the_input(error))
        fail_item(job->item, "%s", error->message);
    else if (job->worker->library)
        job->worker->fatal = *error;
    if (run->app->source)
        run->app->source->end_job(job);
    free(job->fingerprint.bytes);
}

static bool hand_in(batch_run *run, item *input) {
    if (run->sink->hand_in)
        return run->sink->hand_in(run, input);
    if (input->state == ITEM_WAITING)
        return false;
    report_item(&run->report, input);
    return true;
}

static bool process_item(void *shared, size_t index, int thread) {
    const worker_pool *pool = shared;
    batch_run *run = pool->run;
    item *input = &run->list.items[index];
    if (run->sink->wait_for_room && !run->sink->wait_for_room(run, input))
        return false;
    if (input->state == ITEM_WAITING) {
        batch_job job = {run, &pool->workers[thread], input};
        hbc_error error = {0};
        bool is_done = begin_job(&job, &error) &&
                       (!needs_app(&job) || run->app->process(job.worker->library, &job, &error)) &&
                       commit_job(&job, &error);
        end_job(&job, is_done, &error);
    }
    return hand_in(run, input);
}

/* The pool */

/* With fewer inputs than threads, each worker gets a share of the spare ones. */
static worker_pool new_pool(batch_run *run) {
    size_t waiting = count_items(&run->list, ITEM_WAITING);
    int threads = run->settings->threads, count = run->settings->dry_run ? 1 : threads;
    if (waiting < (size_t)count)
        count = waiting > 0 ? (int)waiting : 1;
    batch_worker *workers = allocated(calloc(count, sizeof *workers));
    for (int i = 0; i < count; i++)
        workers[i] = (batch_worker){
            .number = i,
            .threads = threads / count,
            .lock = PTHREAD_MUTEX_INITIALIZER,
            .outputs = allocated(calloc(run->outputs.slot_count, sizeof(pending_output))),
        };
    return (worker_pool){run, workers, count};
}

static void free_pool(worker_pool *pool, hbc_error *fault) {
    for (batch_worker *worker = pool->workers; worker < pool->workers + pool->count; worker++) {
        if (worker->fatal.status != HBC_OK)
            *fault = worker->fatal;
        hbi_worker_free(worker->library);
        release_origin_cache(&worker->origins);
        free(worker->outputs);
    }
    free(pool->workers);
}

/* Removes a worker's temporary files. It keeps the lock, so that no new one can follow. */
static void abandon_worker(batch_worker *worker, size_t slot_count) {
    pthread_mutex_lock(&worker->lock);
    for (size_t i = 0; i < slot_count; i++)
        if (worker->outputs[i].file.temporary_path)
            unlink(worker->outputs[i].file.temporary_path);
    if (worker->extra.file.temporary_path)
        unlink(worker->extra.file.temporary_path);
}

/* Inputs that are under way are dropped, since one may take minutes or wait on a pipe. */
static void tidy_after_interruption(void *shared) {
    const worker_pool *pool = shared;
    batch_run *run = pool->run;
    for (int i = 0; i < pool->count; i++)
        abandon_worker(&pool->workers[i], run->outputs.slot_count);
    freeze_report(&run->report);
    say(&run->console, "interrupted%s", run->history.journals ? "; add --resume to go on" : "");
    if (run->list.count > 1)
        print_summary(&run->report, run->settings);
}

/* A run that stops once it has written a file can no longer say that nothing was done. */
static void fail_the_rest(batch_run *run, const hbc_error *fault) {
    clear_progress(&run->console);
    print_error(run->app->name, fault);
    const item_list *list = &run->list;
    for (item *input = list->items; input < list->items + list->count; input++) {
        if (input->state == ITEM_WAITING || (input->state == ITEM_DONE && !input->is_reported))
            fail_item(input, "not done, since the run stopped");
        if (!input->is_reported)
            report_item(&run->report, input);
    }
}

bool process_items(batch_run *run, hbc_error *error) {
    worker_pool pool = new_pool(run);
    run->report.inputs = count_inputs(&run->list);
    begin_stage(&run->console, STAGE_WORKING, run->list.count);
    watch_for_interruption(tidy_after_interruption, &pool);
    bool is_whole = run_in_parallel(process_item, &pool, run->list.count, pool.count);
    stop_watching();
    free_pool(&pool, error);
    if (run->sink->finish)
        is_whole = run->sink->finish(run, is_whole, error);
    run->was_cut_short = !is_whole;
    bool has_written = run->report.counts[ITEM_DONE] > run->report.done_earlier;
    if (!is_whole && has_written)
        fail_the_rest(run, error);
    return is_whole || has_written;
}
