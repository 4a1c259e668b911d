/* Runs a workload. A task is one case with its data, and a job is a task under one schedule. */
#ifndef CHECK_JOB_H
#define CHECK_JOB_H

#include "workloads/workloads.h"

/* Close the task even if this fails. */
bool task_open(Task *task, const Workload *workload, Case sizes, hbc_error *error);
void task_close(Task *task);

/* The kernel and the tables are the job's own. The data and the output are the task's, so that no
 * schedule gains by their addresses. */
typedef struct {
    hbc_kernel *kernel;
    Inputs inputs;
    hbc_array output;
} Job;

/* `request` may have parameters or disabled rules. The task gives it its source, and the context
 * its schedule. Close the job even if this fails. */
bool job_open(Job *job, const Task *task, hbi_context *context, hbc_request request,
              hbc_error *error);
/* Does the same under the named schedule, with the case's parameter. */
bool job_open_on(Job *job, const Task *task, const char *schedule, hbc_error *error);
void job_close(Job *job);

bool job_run(const Job *job, hbc_workspace *workspace, hbc_error *error);
/* Runs it as a batch would: several threads share the kernel, and each has strips of the output and
 * only the rows of input that those need. On a GPU, the calls that wait share launches. Strips
 * start at multiples of `step`. */
bool job_run_in_strips(const Job *job, int step, hbc_error *error);

#endif
