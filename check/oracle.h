/* Judges the outputs of a task.
 *
 * The right output comes from the workload's float64 code if it has any, and otherwise from the
 * interpreter. That is too slow for all of a large case, so it gives eight rectangles: the corners,
 * and four more. The rest of the output is held to the first one that passed, within the
 * tolerances of both. So the first schedule to be judged should be the most trusted. */
#ifndef CHECK_ORACLE_H
#define CHECK_ORACLE_H

#include "job.h"

/* These are over the elements that were compared with the right ones. Start from {0}. */
typedef struct {
    int64_t compared, wrong;
    double largest_error, largest_expected;
    double squared_error, squared_expected;
} Errors;

typedef struct Oracle Oracle;

/* The task must outlive the oracle. */
Oracle *oracle_new(const Task *task, hbc_error *error);
void oracle_free(Oracle *oracle);
bool is_checked_whole(const Workload *workload, const Case *sizes);

/* Fills an output before a run, so that an element which is never written shows. */
void oracle_poison(Oracle *oracle, const hbc_array *output);
/* Adds to `errors`. It fails, saying where, if the output is wrong. workloads.h explains
 * `operand_error`. */
bool oracle_judge(Oracle *oracle, const hbc_array *output, double operand_error, Errors *errors,
                  hbc_error *error);
/* Poisons the output, runs the job and judges it. If `workspace` is NULL, the job runs in strips.
 */
bool oracle_check(Oracle *oracle, const Job *job, hbc_workspace *workspace, double operand_error,
                  Errors *errors, hbc_error *error);

/* Whether the task's output may take the place of the `usual` one without a user's noticing. */
bool may_replace(const Task *task, const hbc_array *usual);

#endif
