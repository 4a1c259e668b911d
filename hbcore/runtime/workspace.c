/* Scratch memory and threads. Threads last for one parallel loop, so none is alive at a fork. */
#include "runtime/workspace.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)(address), (void)(size))
#endif

enum {
    ALIGNMENT = 64,
    OVERREAD = 64, /* a load may start at the last byte */
    MOST_THREADS = 1024,
    BATCHES_A_THREAD = 8,
};

struct Slot {
    char *memory;
    size_t capacity;
    int64_t allowed; /* the budget covers this many bytes of it */
};

typedef struct {
    Task *task;
    const hbc_array *arrays;
    const int64_t *captured;
    int64_t last, batch;
    atomic_int_least64_t next;
    atomic_bool failed;
} Job;

typedef struct {
    Worker worker;
    pthread_t thread;
    Job *job;
} Member;

struct hbc_workspace {
    DeviceSpace on_device;
    hbc_budget *budget;       /* may be NULL */
    Worker charged;           /* never runs; its slots hold the most that any thread was allowed */
    pthread_mutex_t charging; /* guards those two during a run */
    int size;
    Member members[];
};

static bool add_slots(Worker *worker, int count) {
    struct Slot *slots = realloc(worker->slots, count * sizeof *slots);
    if (!slots)
        return false;
    for (worker->slots = slots; worker->slot_count < count; worker->slot_count++)
        slots[worker->slot_count] = (struct Slot){0};
    return true;
}

static bool charge(hbc_workspace *workspace, int number, int64_t bytes) {
    Worker *charged = &workspace->charged;
    hbc_budget *budget = workspace->budget;
    pthread_mutex_lock(&workspace->charging);
    bool fits = number < charged->slot_count || add_slots(charged, number + 1);
    if (fits && bytes > charged->slots[number].allowed) {
        budget->used += bytes - charged->slots[number].allowed;
        charged->slots[number].allowed = bytes;
    }
    fits = fits && budget->used <= budget->limit;
    pthread_mutex_unlock(&workspace->charging);
    return fits;
}

static void *reserve(Worker *worker, int number, int64_t bytes) {
    if (bytes < 0 || (number >= worker->slot_count && !add_slots(worker, number + 1)))
        return NULL;
    struct Slot *slot = &worker->slots[number];
    if (worker->workspace->budget && bytes > slot->allowed) {
        if (!charge(worker->workspace, number, bytes))
            return NULL;
        slot->allowed = bytes;
    }
    size_t needed = (size_t)bytes + OVERREAD;
    if (needed > slot->capacity) {
        /* Sizes creep up from one step to the next, so leave some room. */
        size_t capacity = (needed + needed / 8 + ALIGNMENT) & -(size_t)ALIGNMENT;
        free(slot->memory);
        slot->memory = aligned_alloc(ALIGNMENT, capacity);
        slot->capacity = slot->memory ? capacity : 0;
        if (!slot->memory)
            return NULL;
    }
    ASAN_UNPOISON_MEMORY_REGION(slot->memory, needed);
    ASAN_POISON_MEMORY_REGION(slot->memory + needed, slot->capacity - needed);
    return slot->memory;
}

static void *work(void *context) {
    Member *member = context;
    Job *job = member->job;
    while (!job->failed) {
        int64_t first = atomic_fetch_add(&job->next, job->batch), last = first + job->batch - 1;
        if (first > job->last)
            break;
        if (!job->task(job->arrays, &member->worker, job->captured, first,
                       last < job->last ? last : job->last))
            job->failed = true;
    }
    return NULL;
}

static int share(Task *task, const hbc_array *arrays, Worker *worker, const int64_t *captured,
                 int64_t first, int64_t last) {
    hbc_workspace *workspace = worker->workspace;
    int64_t steps = last - first + 1, threads = steps < workspace->size ? steps : workspace->size;
    if (threads <= 1)
        return task(arrays, worker, captured, first, last);
    Job job = {task,  arrays, captured, last, 1 + steps / (threads * BATCHES_A_THREAD),
               first, false};
    Member *members = workspace->members;
    for (int i = 0; i < threads; i++)
        members[i].job = &job;
    /* If a thread cannot start, the others do its share. */
    int started = 1;
    while (started < threads &&
           !pthread_create(&members[started].thread, NULL, work, &members[started]))
        started++;
    work(members);
    for (int i = 1; i < started; i++)
        pthread_join(members[i].thread, NULL);
    return !job.failed;
}

hbc_workspace *hbc_workspace_new(int threads, hbc_error *error) {
    if (threads < 0) {
        hbc_fail(error, HBC_ERROR_ARGUMENT, "the number of threads cannot be negative");
        return NULL;
    }
    int size = threads ? threads : hbc_cpu_count();
    size = size < MOST_THREADS ? size : MOST_THREADS;
    hbc_workspace *workspace = malloc(sizeof *workspace + size * sizeof(Member));
    if (!workspace) {
        hbc_fail(error, HBC_ERROR_SYSTEM, "out of memory");
        return NULL;
    }
    *workspace = (hbc_workspace){.charging = PTHREAD_MUTEX_INITIALIZER, .size = size};
    for (int i = 0; i < size; i++)
        workspace->members[i] = (Member){.worker = {reserve, share, workspace, NULL, 0}};
    return workspace;
}

static void forget_charges(const Worker *worker) {
    for (int slot = 0; slot < worker->slot_count; slot++)
        worker->slots[slot].allowed = 0;
}

void hbc_workspace_set_budget(hbc_workspace *workspace, hbc_budget *budget) {
    workspace->budget = budget;
    forget_charges(&workspace->charged);
    for (int i = 0; i < workspace->size; i++)
        forget_charges(&workspace->members[i].worker);
}

void hbc_workspace_trim(hbc_workspace *workspace) {
    for (int i = 0; i < workspace->size; i++) {
        Worker *worker = &workspace->members[i].worker;
        for (int slot = 0; slot < worker->slot_count; slot++)
            free(worker->slots[slot].memory);
        free(worker->slots);
        worker->slots = NULL;
        worker->slot_count = 0;
    }
}

void hbc_workspace_free(hbc_workspace *workspace) {
    if (!workspace)
        return;
    device_space_release(&workspace->on_device);
    hbc_workspace_trim(workspace);
    free(workspace->charged.slots);
    pthread_mutex_destroy(&workspace->charging);
    free(workspace);
}

Worker *workspace_worker(hbc_workspace *workspace) {
    return &workspace->members[0].worker;
}

DeviceSpace *workspace_on_device(hbc_workspace *workspace) {
    return &workspace->on_device;
}

double hbc_workspace_device_seconds(const hbc_workspace *workspace) {
    return workspace->on_device.seconds;
}
