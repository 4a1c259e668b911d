#include "job.h"

#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static bool add_tables(const Task *task, const hbc_pipeline *pipeline, Inputs *inputs,
                       hbc_error *error) {
    const Workload *workload = task->workload;
    return !workload->add_tables || workload->add_tables(&task->sizes, pipeline, inputs, error);
}

bool task_open(Task *task, const Workload *workload, Case sizes, hbc_error *error) {
    Constants constants;
    hbc_source source = source_for(workload, &sizes, &constants);
    *task =
        (Task){workload, sizes, hbc_pipeline_parse(&source, error), workload->make_data(&sizes)};
    task->inputs.data_count = task->inputs.count;
    hbc_array shape;
    if (!task->pipeline || !add_tables(task, task->pipeline, &task->inputs, error) ||
        !hbc_output_shape(task->pipeline, task->inputs.arrays, &shape, error))
        return false;
    task->output = allocate_like(shape);
    return true;
}

void task_close(Task *task) {
    for (int i = 0; i < task->inputs.count; i++)
        free(task->inputs.arrays[i].data);
    free(task->output.data);
    hbc_pipeline_free(task->pipeline);
}

static hbc_binding binding_of(const Task *task, const char *input) {
    size_t index = 0;
    while (strcmp(hbc_pipeline_input(task->pipeline, index).name, input) != 0)
        index++;
    return (hbc_binding){input, task->inputs.arrays[index]};
}

bool job_open(Job *job, const Task *task, hbi_context *context, hbc_request request,
              hbc_error *error) {
    const Workload *workload = task->workload;
    Constants constants;
    hbc_binding binding;
    request.source = source_for(workload, &task->sizes, &constants);
    if (workload->bound_input) {
        binding = binding_of(task, workload->bound_input);
        request.source.bindings = &binding;
        request.source.binding_count = 1;
        request.source.tolerance = workload->bound_tolerance;
    }
    *job = (Job){hbi_context_load(context, request, error), task->inputs, task->output};
    job->inputs.count = job->inputs.data_count;
    return job->kernel && add_tables(task, hbc_kernel_pipeline(job->kernel), &job->inputs, error);
}

bool job_open_on(Job *job, const Task *task, const char *schedule, hbc_error *error) {
    *job = (Job){0};
    hbi_context *context = hbi_context_open(schedule, error);
    hbc_request request = {.parameters = &task->sizes.parameter,
                           .parameter_count = task->sizes.parameter.name != NULL};
    bool opened = context && job_open(job, task, context, request, error);
    hbi_context_close(context);
    return opened;
}

void job_close(Job *job) {
    for (int i = job->inputs.data_count; i < job->inputs.count; i++)
        free(job->inputs.arrays[i].data);
    hbc_kernel_free(job->kernel);
    *job = (Job){0};
}

bool job_run(const Job *job, hbc_workspace *workspace, hbc_error *error) {
    return hbc_kernel_run(job->kernel, job->inputs.arrays, &job->output, workspace, error);
}

/* There are more threads than a GPU kernel has streams, so that some have to wait. */
enum { THREADS = 6, STRIPS = 2 * THREADS };

typedef struct {
    const Job *job;
    pthread_barrier_t *start;
    int step, first_strip;
    hbc_error error;
} Worker;

static hbc_array rows_of(const hbc_array *whole, hbc_span rows) {
    hbc_array part = *whole;
    part.dims[0].window = rows;
    part.data =
        (char *)whole->data + rows.first * whole->dims[0].stride * hbc_type_size(whole->type);
    return part;
}

static int64_t start_of(const Worker *worker, int strip) {
    int64_t height = worker->job->output.dims[0].size;
    return strip == STRIPS ? height : height * strip / STRIPS / worker->step * worker->step;
}

static bool run_strip(Worker *worker, int strip, hbc_workspace *workspace) {
    const Job *job = worker->job;
    int64_t first = start_of(worker, strip);
    hbc_array output =
        rows_of(&job->output, (hbc_span){first, start_of(worker, strip + 1) - first});
    if (output.dims[0].window.count == 0)
        return true;
    Inputs parts = job->inputs;
    for (int i = 0; i < parts.data_count; i++) {
        hbc_span needed[HBC_MAX_RANK];
        if (!hbc_input_needed(hbc_kernel_pipeline(job->kernel), job->inputs.arrays, &output, i,
                              needed, &worker->error))
            return false;
        parts.arrays[i] = rows_of(&job->inputs.arrays[i], needed[0]);
    }
    return hbc_kernel_run(job->kernel, parts.arrays, &output, workspace, &worker->error);
}

static void *work(void *context) {
    Worker *worker = context;
    hbc_workspace *workspace = hbc_workspace_new(1, &worker->error);
    bool done = workspace != NULL;
    for (int strip = worker->first_strip; strip < STRIPS; strip += THREADS) {
        pthread_barrier_wait(worker->start);
        done = done && run_strip(worker, strip, workspace);
    }
    hbc_workspace_free(workspace);
    return NULL;
}

bool job_run_in_strips(const Job *job, int step, hbc_error *error) {
    pthread_barrier_t start;
    pthread_t threads[THREADS];
    Worker workers[THREADS];
    pthread_barrier_init(&start, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (Worker){job, &start, step, i};
        if (pthread_create(&threads[i], NULL, work, &workers[i]) != 0)
            errx(EXIT_FAILURE, "cannot start %d threads", THREADS);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        if (workers[i].error.status != HBC_OK)
            hbc_fail(error, workers[i].error.status, "%s", workers[i].error.message);
    }
    pthread_barrier_destroy(&start);
    return error->status == HBC_OK;
}
