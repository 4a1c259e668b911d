/* Times the kernel of a workload on one core, with its tables already built. */
#include "oracle.h"
#include "suites.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The task comes first, so that contenders can take this for one. */
typedef struct {
    Task task;
    Oracle *oracle;
} judged_task;

static void spoil(const void *task) {
    const judged_task *work = task;
    oracle_poison(work->oracle, &work->task.output);
}

/* Any schedule may round its operands to bf16. The dB of floats are those of the largest value over
 * the largest error. */
static bool judge(const void *task, finding *found, hbc_error *error) {
    const judged_task *work = task;
    Errors errors = {0};
    bool is_right = oracle_judge(work->oracle, &work->task.output, BF16_ERROR, &errors, error);
    double ratio = work->task.output.type == HBC_F32
                       ? errors.largest_expected / errors.largest_error
                       : UINT8_MAX / sqrt(errors.squared_error / (double)errors.compared);
    found->db = 20 * log10(ratio);
    return is_right;
}

benchmark_rules kernel_rules(int rounds, int calls_per_turn) {
    return (benchmark_rules){
        rounds, calls_per_turn, {LEAST_PRODUCT_DB, LEAST_PEER_DB, MOST_FLOAT_DB}, spoil, judge};
}

typedef struct {
    hbi_context *context;
    hbc_request request;
    Job job;
    hbc_workspace *workspace;
} kernel_state;

static bool open_job(void *state, const void *task, hbc_error *error) {
    kernel_state *own = state;
    job_close(&own->job);
    return job_open(&own->job, task, own->context, own->request, error);
}

static bool run(void *state, const void *task, hbc_error *error) {
    (void)task;
    const kernel_state *own = state;
    return job_run(&own->job, own->workspace, error);
}

static void renew_workspace(void *state) {
    kernel_state *own = state;
    hbc_workspace_free(own->workspace);
    own->workspace = allocated(hbc_workspace_new(1, &(hbc_error){0}));
}

static void release(void *state) {
    kernel_state *own = state;
    hbc_workspace_free(own->workspace);
    job_close(&own->job);
    hbi_context_close(own->context);
    free(own);
}

void enter_kernel(benchmark *bench, const Task *first_task, role part, const char *title,
                  const char *schedule, hbc_request request) {
    hbc_error cause = {0};
    kernel_state *own = allocated(calloc(1, sizeof *own));
    own->context = open_context(schedule, &cause);
    own->request = request;
    renew_workspace(own);
    char *name =
        formatted("%s %s", title, own->context ? hbi_context_schedule(own->context) : schedule);
    if (own->context && open_job(own, first_task, &cause)) {
        benchmark_enter(
            bench, name, OWN_VERSION,
            (contender){part, own, open_job, run, .forget = renew_workspace, .release = release});
    } else {
        benchmark_list_missing(bench, name, part, cause.message);
        release(own);
    }
    free(name);
}

static void run_case(benchmark *bench, const judged_task *work, char *name) {
    const Task *task = &work->task;
    const Workload *workload = task->workload;
    floor_seconds floors =
        floors_for(input_bytes(&task->inputs), bytes_of(&task->output),
                   workload->multiply_adds ? workload->multiply_adds(&task->sizes) : 0, false);
    benchmark_run_case(bench, (benchmark_case){work, floors}, "%s", name);
    free(name);
}

json_t *run_kernel_cases(benchmark *bench, const settings *chosen, const Workload *workload,
                         contender_enterer *enter, const char *case_name, hbc_error *error) {
    for (int i = 0; i < workload->typical_count && error->status == HBC_OK; i++) {
        judged_task work = {0};
        if (task_open(&work.task, workload, typical_case(workload, chosen->size, i), error))
            work.oracle = oracle_new(&work.task, error);
        if (work.oracle && i == 0)
            enter(bench, chosen, &work.task);
        if (work.oracle)
            run_case(bench, &work,
                     case_name ? formatted("%s", case_name) : workload->describe(&work.task.sizes));
        oracle_free(work.oracle);
        task_close(&work.task);
    }
    return benchmark_finish(bench, error);
}

static void enter_schedules_and_plain_loops(benchmark *bench, const settings *chosen,
                                            const Task *task) {
    for (size_t i = 0; schedule_at(chosen, i); i++)
        enter_kernel(bench, task, ROLE_PRODUCT, "default", schedule_at(chosen, i),
                     (hbc_request){0});
    if (task->workload->tolerance_at) /* which only sums of f32 products have */
        enter_kernel(bench, task, ROLE_PEER, "plain loops", "auto",
                     (hbc_request){.disabled_rules = "find-products"});
}

/* A comparison of two runs warns if their titles differ, so this keeps the spelling of old ones. */
static benchmark *new_workload_benchmark(const Workload *workload, benchmark_rules rules) {
    Task smallest;
    task_open(&smallest, workload, workload->cases[0], &(hbc_error){0});
    char *name = formatted("%s", workload->name);
    for (char *hyphen; (hyphen = strchr(name, '-'));)
        *hyphen = '_';
    if (smallest.output.type != HBC_F32)
        rules.required.most = MOST_DB;
    benchmark *bench = benchmark_new(rules, "The pipeline %s: %s, one thread", name,
                                     hbc_type_name(smallest.output.type));
    free(name);
    task_close(&smallest);
    return bench;
}

json_t *run_workload_suite(const settings *chosen, hbc_error *error) {
    enum { USUAL_ROUNDS = 21, CALLS_PER_TURN = 4 };
    const Workload *workload = workload_named(chosen->suite);
    benchmark *bench = new_workload_benchmark(
        workload, kernel_rules(rounds_or(chosen, USUAL_ROUNDS), CALLS_PER_TURN));
    char name[32];
    snprintf(name, sizeof name, "size %d", samples_or(chosen, workload->usual_samples));
    bool is_named_by_size = workload->usual_samples && workload->typical_count == 1;
    return run_kernel_cases(bench, chosen, workload, enter_schedules_and_plain_loops,
                            is_named_by_size ? name : NULL, error);
}
