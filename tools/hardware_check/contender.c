#include "peers/peers.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* Timed runs take several copies of the input in turn, so as not to find it in the GPU's cache. */
enum { MOST_COPIES = 16, BEYOND_CACHE_BYTES = 256 << 20, CHECKING_THREADS = 3 };

struct Contender {
    Job job;
    hbc_workspace *workspace;
    const Cublas *cublas; /* takes the place of the job's kernel */
    hbc_device *device;   /* NULL unless it is used */
    /* These are the job with its data and output in other memory. Only a timed one is pinned. */
    Job pinned, resident[MOST_COPIES];
    int copy_count, runs;
};

/* Gives the data and then the output, and NULL after them. */
static hbc_array *movable_array(Job *job, int index) {
    if (index < job->inputs.data_count)
        return &job->inputs.arrays[index];
    return index == job->inputs.data_count ? &job->output : NULL;
}

static bool copy_job(Contender *contender, hbc_memory kind, Job *copy, hbc_error *error) {
    *copy = contender->job;
    hbc_array *array = NULL;
    for (int i = 0; (array = movable_array(copy, i)); i++)
        array->data = NULL;
    for (int i = 0; (array = movable_array(copy, i)); i++) {
        const void *from = movable_array(&contender->job, i)->data;
        array->on_device = kind == HBC_MEMORY_DEVICE;
        array->data = hbc_device_allocate(contender->device, kind, bytes_of(array), error);
        if (!array->data)
            return false;
        if (!array->on_device)
            memcpy(array->data, from, bytes_of(array));
        else if (!hbc_device_upload(contender->device, array->data, from, bytes_of(array), NULL,
                                    error))
            return false;
    }
    return true;
}

static void free_copy(const Contender *contender, hbc_memory kind, Job *copy) {
    hbc_array *array = NULL;
    for (int i = 0; (array = movable_array(copy, i)); i++)
        if (array->data)
            hbc_device_free(contender->device, kind, array->data);
}

static bool prepare_device(Contender *contender, hbc_device *device, bool is_timed,
                           hbc_error *error) {
    if (!device)
        return hbc_fail(error, HBC_ERROR_HARDWARE, "the kernel needs a GPU, and none opened");
    contender->device = device;
    size_t enough_bytes = is_timed ? BEYOND_CACHE_BYTES : 0;
    bool done = !is_timed || contender->cublas ||
                copy_job(contender, HBC_MEMORY_PINNED, &contender->pinned, error);
    while (done && contender->copy_count < MOST_COPIES &&
           contender->copy_count * input_bytes(&contender->job.inputs) <= enough_bytes)
        done = copy_job(contender, HBC_MEMORY_DEVICE, &contender->resident[contender->copy_count++],
                        error);
    return done;
}

static bool open_job(Contender *contender, const Task *task, const char *schedule,
                     hbc_error *error) {
    if (contender->cublas) {
        contender->job = (Job){NULL, task->inputs, task->output};
        return true;
    }
    return strcmp(schedule, FAST_DCT) == 0 ? open_fast_dct(&contender->job, task, error)
                                           : job_open_on(&contender->job, task, schedule, error);
}

Contender *contender_new(const Task *task, const char *schedule, const Cublas *cublas,
                         hbc_device *device, bool is_timed, hbc_error *error) {
    Contender *contender = allocated(calloc(1, sizeof *contender));
    contender->cublas = cublas;
    contender->workspace = hbc_workspace_new(is_timed ? 1 : CHECKING_THREADS, error);
    if (contender->workspace && open_job(contender, task, schedule, error) &&
        (!(cublas || hbc_kernel_uses_device(contender->job.kernel)) ||
         prepare_device(contender, device, is_timed, error)))
        return contender;
    contender_free(contender);
    return NULL;
}

void contender_free(Contender *contender) {
    if (!contender)
        return;
    free_copy(contender, HBC_MEMORY_PINNED, &contender->pinned);
    for (int i = 0; i < contender->copy_count; i++)
        free_copy(contender, HBC_MEMORY_DEVICE, &contender->resident[i]);
    hbc_workspace_free(contender->workspace);
    job_close(&contender->job);
    free(contender);
}

bool contender_uses_device(const Contender *contender) {
    return contender->device != NULL;
}

double contender_copy_seconds(const Contender *contender, const Machine *machine) {
    return (double)input_bytes(&contender->job.inputs) / machine->upload_rate +
           (double)bytes_of(&contender->job.output) / machine->download_rate;
}

static const Job *on_host(const Contender *contender) {
    return contender->pinned.output.data ? &contender->pinned : &contender->job;
}

/* `seconds` gets the time by the device's events. */
static bool run_on_device(Contender *contender, const Job *job, double *seconds, hbc_error *error) {
    const hbc_array *inputs = job->inputs.arrays;
    if (contender->cublas)
        return cublas_multiply(contender->cublas, &inputs[0], &inputs[1], &job->output, seconds,
                               error);
    bool ran = job_run(job, contender->workspace, error);
    *seconds = hbc_workspace_device_seconds(contender->workspace);
    return ran;
}

static bool check_on_device(Contender *contender, Oracle *oracle, double operand_error,
                            Errors *errors, hbc_error *error) {
    const hbc_array *output = &on_host(contender)->output;
    void *remote = contender->resident[0].output.data;
    oracle_poison(oracle, output);
    return hbc_device_upload(contender->device, remote, output->data, bytes_of(output), NULL,
                             error) &&
           run_on_device(contender, &contender->resident[0], &(double){0}, error) &&
           hbc_device_download(contender->device, output->data, remote, bytes_of(output), NULL,
                               error) &&
           oracle_judge(oracle, output, operand_error, errors, error);
}

/* Asking the emulator also finds a third party's schedule that uses AMX. */
static uint64_t emulated_tile_loads(void) {
    uint64_t (*count)(const char *) =
        (uint64_t(*)(const char *))dlsym(RTLD_DEFAULT, "emulator_count");
    return count ? count("amx.tile_loads") : 0;
}

void contender_check(Contender *contender, Oracle *oracle, double operand_error,
                     Measurement *measurement) {
    uint64_t tile_loads = emulated_tile_loads();
    Errors *errors = &measurement->errors;
    hbc_error *problem = &measurement->problem, cause = {0};
    if (contender->cublas)
        check_on_device(contender, oracle, operand_error, errors, problem);
    else if (oracle_check(oracle, on_host(contender), contender->workspace, operand_error, errors,
                          problem) &&
             (!contender->device ||
              check_on_device(contender, oracle, operand_error, errors, problem)) &&
             !oracle_check(oracle, &contender->job, NULL, operand_error, errors, &cause))
        hbc_fail(problem, cause.status, "in strips: %s", cause.message);
    measurement->is_emulated =
        (contender->device && hbc_emulated()) || emulated_tile_loads() > tile_loads;
}

static double time_on_host(const Contender *contender, hbc_error *error) {
    double start = seconds_now();
    job_run(on_host(contender), contender->workspace, error);
    return seconds_now() - start;
}

static double time_on_device(Contender *contender, int runs, hbc_error *error) {
    Samples seconds = {.count = runs};
    for (int i = 0; i < runs; i++)
        run_on_device(contender, &contender->resident[contender->runs++ % contender->copy_count],
                      &seconds.values[i], error);
    return median_of(&seconds);
}

static void add_sample(Samples *samples, double seconds) {
    samples->values[samples->count++] = seconds;
}

/* The other contenders' turns have left the caches cold and the GPU idle, so it warms up first. */
void contender_take_turn(Contender *contender, int device_runs, Measurement *measurement) {
    hbc_error *problem = &measurement->problem;
    if (contender->cublas) {
        time_on_device(contender, 1, problem);
    } else {
        time_on_host(contender, problem);
        add_sample(contender->device ? &measurement->with_copies : &measurement->kernel,
                   time_on_host(contender, problem));
    }
    if (contender->device)
        add_sample(&measurement->kernel, time_on_device(contender, device_runs, problem));
}
