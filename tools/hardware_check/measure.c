#include "peers/peers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rounds stop early once a case has taken this long. */
enum { LEAST_ROUNDS = 3, SECONDS_PER_CASE = 4, DEVICE_RUNS_PER_TURN = 15 };

static bool has_baseline(const Workload *workload, const char *name) {
    for (const Ratio *ratio = workload->ratios; ratio->schedule; ratio++)
        if (strcmp(ratio->baseline, name) == 0)
            return true;
    return false;
}

/* A case while it is measured. */
typedef struct {
    CaseResults *results;
    const Machine *machine;
    Task task;
    Contender **contenders; /* one for each measurement, or NULL where that has a problem */
} Bench;

static void enter(Bench *bench, const char *schedule, const Cublas *cublas) {
    CaseResults *results = bench->results;
    if (results->sizes->schedule && strcmp(results->sizes->schedule, schedule) != 0)
        return;
    Measurement measurement = {schedule, .is_peer = cublas != NULL};
    Contender *contender = contender_new(&bench->task, schedule, cublas, bench->machine->device,
                                         results->is_timed, &measurement.problem);
    if (contender && results->sizes->scale == GPU_ONLY && !contender_uses_device(contender)) {
        contender_free(contender);
        return;
    }
    bench->contenders[results->count] = contender;
    results->measurements[results->count++] = measurement;
}

static void enter_all(Bench *bench, const Cublas *cublas) {
    const string_list *schedules = &bench->machine->schedules;
    size_t most = schedules->count + 2; /* with the fast DCT and cuBLAS */
    bench->results->measurements = allocated(calloc(most, sizeof(Measurement)));
    bench->contenders = allocated(calloc(most, sizeof(Contender *)));
    for (size_t i = 0; i < schedules->count; i++)
        enter(bench, schedules->items[i], NULL);
    if (has_baseline(bench->task.workload, FAST_DCT) && machine_runs(bench->machine, "cuda"))
        enter(bench, FAST_DCT, NULL);
    if (cublas)
        enter(bench, CUBLAS, cublas);
}

static void check_all(const Bench *bench, Oracle *oracle) {
    for (size_t i = 0; i < bench->results->count; i++) {
        Measurement *measurement = &bench->results->measurements[i];
        double operand_error = measurement->is_peer ? BF16_ERROR
                                                    : operand_error_of(measurement->schedule,
                                                                       bench->task.sizes.parameter);
        if (bench->contenders[i])
            contender_check(bench->contenders[i], oracle, operand_error, measurement);
    }
}

static void take_turns(const Bench *bench) {
    const CaseResults *results = bench->results;
    bool once = results->sizes->scale == SMALL;
    double deadline = seconds_now() + SECONDS_PER_CASE;
    for (int round = 0; round < (once ? 1 : MOST_ROUNDS); round++) {
        if (round >= LEAST_ROUNDS && seconds_now() > deadline)
            break;
        for (size_t turn = 0; turn < results->count; turn++) {
            size_t i = (round + turn) % results->count;
            if (results->measurements[i].problem.status == HBC_OK)
                contender_take_turn(bench->contenders[i], once ? 1 : DEVICE_RUNS_PER_TURN,
                                    &results->measurements[i]);
        }
    }
}

/* A contender that failed in any round keeps none of its times. */
static void finish_all(Bench *bench) {
    for (size_t i = 0; i < bench->results->count; i++) {
        Measurement *measurement = &bench->results->measurements[i];
        if (measurement->problem.status != HBC_OK)
            measurement->kernel.count = measurement->with_copies.count = 0;
        measurement->copy_floor = measurement->with_copies.count
                                      ? contender_copy_seconds(bench->contenders[i], bench->machine)
                                      : NAN;
        contender_free(bench->contenders[i]);
    }
    free(bench->contenders);
}

bool measure_case(CaseResults *results, const Workload *workload, const Machine *machine,
                  const Cublas *cublas, hbc_error *error) {
    Bench bench = {results, machine};
    results->pytorch_seconds = NAN;
    Oracle *oracle = task_open(&bench.task, workload, *results->sizes, error)
                         ? oracle_new(&bench.task, error)
                         : NULL;
    if (oracle) {
        enter_all(&bench, cublas);
        check_all(&bench, oracle);
        if (results->is_timed)
            take_turns(&bench);
        finish_all(&bench);
        oracle_free(oracle);
    }
    task_close(&bench.task);
    return error->status == HBC_OK;
}

static bool is_wanted(const Case *sizes, const Machine *machine, Mode mode) {
    if (sizes->schedule && !machine_runs(machine, sizes->schedule))
        return false;
    return sizes->scale == SMALL || (mode == FULL && (sizes->scale == LARGE || machine->device));
}

static bool measure_cases(const Results *all, WorkloadResults *results, const Cublas *cublas,
                          hbc_error *error) {
    const Workload *workload = results->workload;
    for (size_t i = 0; i < workload->case_count; i++) {
        const Case *sizes = &workload->cases[i];
        if (!is_wanted(sizes, &all->machine, all->mode))
            continue;
        CaseResults *one = &results->cases[results->count++];
        *one = (CaseResults){sizes, all->mode == QUICK || sizes->scale != SMALL};
        if (!measure_case(one, workload, &all->machine, cublas, error))
            return false;
        print_case(workload, one);
    }
    return true;
}

static bool can_time_peer(const Results *all, PeerStatus *peer) {
    if (all->mode == EMULATED)
        return hbc_fail(&peer->missing, HBC_ERROR_HARDWARE, "nothing is timed under emulation");
    return all->machine.device || hbc_fail(&peer->missing, HBC_ERROR_HARDWARE, "there is no GPU");
}

bool measure_workload(Results *all, const Workload *workload, hbc_error *error) {
    all->workloads =
        allocated(reallocarray(all->workloads, all->count + 1, sizeof *all->workloads));
    WorkloadResults *results = &all->workloads[all->count++];
    *results =
        (WorkloadResults){workload, allocated(calloc(workload->case_count, sizeof(CaseResults)))};
    print_heading(workload);
    Cublas *cublas = has_baseline(workload, CUBLAS) && can_time_peer(all, &results->cublas)
                         ? cublas_open(&results->cublas.missing)
                         : NULL;
    results->cublas.description = cublas ? cublas_describe(cublas) : NULL;
    bool done = measure_cases(all, results, cublas, error);
    cublas_close(cublas);
    if (!done)
        return false;
    if (has_baseline(workload, PYTORCH) && can_time_peer(all, &results->pytorch))
        results->pytorch.description =
            time_pytorch(workload, results->cases, results->count, &results->pytorch.missing);
    print_conclusions(results);
    return true;
}
