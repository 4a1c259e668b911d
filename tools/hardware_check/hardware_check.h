/* The hardware check runs each case of each workload under every schedule that the machine has. It
 * judges each output, times the schedules that were right, and records the results. */
#ifndef HARDWARE_CHECK_H
#define HARDWARE_CHECK_H

#include "hbcore_device.h"
#include "oracle.h"
#include "timing.h"

#include <stdio.h>

/* host.c */

typedef struct {
    char *processor;
    hbc_device *device; /* or NULL, and `no_device` says why */
    hbc_error no_device;
    string_list schedules;         /* those that run here, `portable` first */
    string_list absent, obstacles; /* the others, and why */
    /* These are in bytes a second, and NAN until measured. The host's side of a transfer is pinned.
     */
    double host_copy_rate, upload_rate, download_rate;
} Machine;

Machine machine_inspect(void);
bool machine_runs(const Machine *machine, const char *schedule);
bool machine_measure_copies(Machine *machine, size_t bytes, hbc_error *error);
void machine_release(Machine *machine);

/* results.c, whose file docs/hardware-check.md describes */

typedef enum {
    FULL,     /* checks every case, and times the large ones */
    QUICK,    /* checks the small cases, and times each once */
    EMULATED, /* checks the small cases */
} Mode;

enum { MOST_ROUNDS = 21 };

/* One figure for each round. */
typedef struct {
    double values[MOST_ROUNDS];
    int count;
} Samples;

/* One contender in one case. */
typedef struct {
    const char *schedule;
    bool is_emulated;
    bool is_peer; /* cuBLAS is no schedule, so its problem does not fail the check */
    hbc_error problem;
    Errors errors;
    Samples kernel;      /* seconds; on a GPU by events, with the arrays on the device */
    Samples with_copies; /* on a GPU only: by the clock, from and to pinned memory */
    double copy_floor;   /* the seconds that those copies alone would take, or NAN */
} Measurement;

typedef struct {
    const Case *sizes;
    bool is_timed;
    Measurement *measurements;
    size_t count;
    double pytorch_seconds; /* or NAN */
} CaseResults;

/* A peer that was wanted has either its description or the reason why it is missing. */
typedef struct {
    char *description;
    hbc_error missing;
} PeerStatus;

typedef struct {
    const Workload *workload;
    CaseResults *cases;
    size_t count;
    PeerStatus pytorch, cublas;
} WorkloadResults;

typedef struct {
    Machine machine;
    Mode mode;
    WorkloadResults *workloads;
    size_t count;
} Results;

static inline double median_of(const Samples *samples) {
    return median(samples->values, samples->count);
}

/* The geometric mean, over the cases in which both sides were timed, of the baseline's kernel time
 * over the schedule's. It is NAN if there is no such case. */
double mean_speedup(const CaseResults *cases, size_t count, const Ratio *ratio);
bool results_passed(const Results *results);
void results_release(Results *results);
/* It is in `folder`, and named after the hardware. Release it with free(). */
char *results_path(const char *folder, const Machine *machine, Mode mode);
/* The user did not choose that path, so this fails if anything but earlier results is there. */
bool check_replaces_only_results(const char *path, hbc_error *error);
/* This is a FileWriter of Results. */
bool write_results(FILE *stream, const void *content);

/* table.c, which prints Markdown on standard output */

void print_machine(const Machine *machine);
void print_heading(const Workload *workload);
void print_case(const Workload *workload, const CaseResults *results);
void print_conclusions(const WorkloadResults *results);

/* contender.c */

typedef struct Cublas Cublas;
/* A job, or cuBLAS, with its copies of the arrays on a GPU. */
typedef struct Contender Contender;

/* `schedule` may name the fast DCT, and `cublas`, unless it is NULL, takes its place. A contender
 * that is timed has one thread, and pinned memory for a GPU. The others have several threads and
 * ordinary memory, to check those too. */
Contender *contender_new(const Task *task, const char *schedule, const Cublas *cublas,
                         hbc_device *device, bool is_timed, hbc_error *error);
void contender_free(Contender *contender);
bool contender_uses_device(const Contender *contender);
/* The least time that a run could spend on sending its inputs and fetching its output. */
double contender_copy_seconds(const Contender *contender, const Machine *machine);
void contender_check(Contender *contender, Oracle *oracle, double operand_error,
                     Measurement *measurement);
/* Adds a sample to each of the measurement's times. On a GPU it is the median of `device_runs`. */
void contender_take_turn(Contender *contender, int device_runs, Measurement *measurement);

/* measure.c. These fail only if the interpreter does; a schedule's failure is its `problem`. */

/* `results` has its case, and says whether to time it. `cublas` may be NULL. */
bool measure_case(CaseResults *results, const Workload *workload, const Machine *machine,
                  const Cublas *cublas, hbc_error *error);
/* Adds to the results, and prints its table as it goes. */
bool measure_workload(Results *all, const Workload *workload, hbc_error *error);

#endif
