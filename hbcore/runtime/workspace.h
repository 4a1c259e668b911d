/* What a running kernel is given. emit/prelude.c declares the same for the kernel's side. */
#ifndef HBC_WORKSPACE_H
#define HBC_WORKSPACE_H

#include "device/run.h"

typedef struct Worker Worker;

/* Each of these returns 0 or NULL if memory runs out. */
typedef int KernelFunction(const hbc_array *arrays, Worker *worker);
typedef int Task(const hbc_array *arrays, Worker *worker, const int64_t *captured, int64_t first,
                 int64_t last);

/* What a ring holds. All zeros is an empty one. */
typedef struct {
    int64_t capacity, first, last;
    int64_t true_from; /* what lies before this may have been computed from beyond a window */
    int64_t others[2 * HBC_MAX_RANK];
} RingState;

/* Scratch buffers, by the numbers that a kernel gives them. */
typedef struct {
    struct Slot *items;
    int count;
} Slots;

/* What a stream keeps from one run to the next. */
typedef struct {
    RingState *rings;
    Slots slots;
    Slots charged; /* as in a workspace, and to the budget that these two identify */
    const hbc_budget *budget;
    uint64_t budget_number;
} Kept;

struct Worker {
    /* A slot keeps its contents while the size asked of it does not grow. */
    void *(*reserve)(Worker *worker, int slot, int64_t bytes);
    /* The same for the memory of one of `rings`. */
    void *(*keep)(Worker *worker, int slot, int64_t bytes);
    /* Runs the steps from `first` to `last` on the workspace's threads. */
    int (*share)(Task *task, const hbc_array *arrays, Worker *worker, const int64_t *captured,
                 int64_t first, int64_t last);
    RingState *rings; /* NULL except in the calling thread of a stream */

    /* Kernels see only the above. */
    hbc_workspace *workspace;
    Slots slots;
};

/* Readies the workspace for a run, and returns its first worker. `kept` is NULL outside a stream.
 */
Worker *workspace_worker(hbc_workspace *workspace, Kept *kept);
DeviceSpace *workspace_on_device(hbc_workspace *workspace);
void slots_release(Slots *slots);

#endif
