#include "oracle.h"
#include "timing.h"
#include "tune.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CASES = 4, CALLS_PER_TURN = 2, SPOILT_BYTE = 0xa5 };

typedef struct {
    Task tasks[MOST_CASES];
    hbc_array usual[MOST_CASES]; /* the outputs of the first instance */
    int count;
} testbed_state;

/* One choice, ready to run. */
typedef struct {
    int count;
    Job jobs[MOST_CASES];
    hbc_workspace *workspaces[CORE_CHOICES];
    hbc_array outputs[CORE_CHOICES][MOST_CASES]; /* kept only of a schedule's defaults */
} instance;

static void release(void *state) {
    instance *own = state;
    for (int cores = 0; cores < CORE_CHOICES; cores++) {
        hbc_workspace_free(own->workspaces[cores]);
        for (int i = 0; i < own->count; i++)
            free(own->outputs[cores][i].data);
    }
    for (int i = 0; i < own->count; i++)
        job_close(&own->jobs[i]);
    free(own);
}

static bool run_all(void *workspace, const void *state, hbc_error *error) {
    const instance *own = state;
    bool ran = true;
    for (int i = 0; ran && i < own->count; i++)
        ran = job_run(&own->jobs[i], workspace, error);
    return ran;
}

static double take_turn(void *state, core_choice cores) {
    instance *own = state;
    double seconds = 0;
    bool ran = time_best_of(CALLS_PER_TURN, run_all, own->workspaces[cores], own, &seconds,
                            &(hbc_error){0});
    return ran ? seconds : INFINITY;
}

static bool open_jobs(const testbed_state *bed, instance *own, const hbi_choice *wanted,
                      hbi_choice *found, hbc_error *error) {
    hbi_context *context = hbi_context_open_trial(wanted, found, error);
    bool opened = context != NULL;
    for (int i = 0; opened && i < own->count; i++)
        opened = job_open(&own->jobs[i], &bed->tasks[i], context, (hbc_request){0}, error);
    hbi_context_close(context);
    own->workspaces[ON_ONE_CORE] = allocated(hbc_workspace_new(1, error));
    own->workspaces[ON_ALL_CORES] = allocated(hbc_workspace_new(hbc_cpu_count(), error));
    return opened;
}

/* Schedules may differ in rounding, as far as the workload allows. */
static bool check_defaults(const Task *task, hbc_array *usual, hbc_array *kept, hbc_error *error) {
    *kept = copy_of(&task->output);
    if (!usual->data)
        *usual = copy_of(&task->output);
    return may_replace(task, usual) ||
           hbc_fail(error, HBC_ERROR_DATA, "its output is not as exact as the usual schedule's");
}

/* A parameter may not change a single byte, or a resumed batch would mix two roundings. */
static bool check_parameters(const Task *task, const hbc_array *expected, hbc_error *error) {
    return memcmp(task->output.data, expected->data, bytes_of(expected)) == 0 ||
           hbc_fail(error, HBC_ERROR_DATA, "its output differs from that of the defaults");
}

/* Each output is spoilt first, so that no choice is credited with the work of the run before. */
static bool check(testbed_state *bed, instance *own, const instance *defaults, hbc_error *error) {
    for (int cores = 0; cores < CORE_CHOICES; cores++)
        for (int i = 0; i < own->count; i++) {
            const Task *task = &bed->tasks[i];
            memset(task->output.data, SPOILT_BYTE, bytes_of(&task->output));
            if (!job_run(&own->jobs[i], own->workspaces[cores], error) ||
                !(defaults ? check_parameters(task, &defaults->outputs[cores][i], error)
                           : check_defaults(task, &bed->usual[i], &own->outputs[cores][i], error)))
                return false;
        }
    return true;
}

static void *prepare(void *state, const hbi_choice *wanted, const void *defaults, hbi_choice *found,
                     hbc_error *error) {
    testbed_state *bed = state;
    instance *own = allocated(calloc(1, sizeof *own));
    own->count = bed->count;
    if (open_jobs(bed, own, wanted, found, error) && check(bed, own, defaults, error))
        return own;
    release(own);
    return NULL;
}

bool testbed_open(testbed *bed, kernel_cases cases, Size size, hbc_error *error) {
    assert(cases.count <= MOST_CASES);
    testbed_state *state = allocated(calloc(1, sizeof *state));
    *bed = (testbed){prepare, take_turn, release, seconds_now, state};
    bool opened = true;
    for (int i = 0; opened && i < cases.count; i++)
        opened = task_open(&state->tasks[state->count++], cases.workload,
                           typical_case(cases.workload, size, cases.first + i), error);
    return opened;
}

void testbed_close(testbed *bed) {
    testbed_state *state = bed->state;
    for (int i = 0; i < state->count; i++) {
        task_close(&state->tasks[i]);
        free(state->usual[i].data);
    }
    free(state);
}
