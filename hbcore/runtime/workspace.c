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
    PADDING = 64, /* at each end: a load may have only one byte within the buffer */
    MOST_THREADS = 1024,
    BATCHES_A_THREAD = 8,
};

struct Slot {
    char *memory;
    size_t capacity;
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
    hbc_budget *budget;     /* may be NULL */
    uint64_t budget_number; /* tells apart the budgets that were set at one address */
    Slots charged; /* these have no memory; each capacity is the most that any thread was allowed */
    pthread_mutex_t charging; /* guards those two during a run */
    Kept *kept;               /* by the stream whose run this is, or NULL */
    int size;
    Member members[];
};

static struct Slot *slot_numbered(Slots *slots, int number) {
    if (number < slots->count)
        return &slots->items[number];
    struct Slot *items = realloc(slots->items, (number + 1) * sizeof *items);
    if (!items)
        return NULL;
    for (slots->items = items; slots->count <= number; slots->count++)
        items[slots->count] = (struct Slot){0};
    return &items[number];
}

void slots_release(Slots *slots) {
    for (int i = 0; i < slots->count; i++)
        free(slots->items[i].memory);
    free(slots->items);
    *slots = (Slots){0};
}

static bool charge(hbc_workspace *workspace, Slots *charged, int number, int64_t bytes) {
    hbc_budget *budget = workspace->budget;
    if (!budget)
        return true;
    pthread_mutex_lock(&workspace->charging);
    struct Slot *slot = slot_numbered(charged, number);
    bool fits = slot != NULL;
    if (fits && (size_t)bytes > slot->capacity) {
        budget->used += bytes - (int64_t)slot->capacity;
        slot->capacity = (size_t)bytes;
    }
    fits = fits && budget->used <= budget->limit;
    pthread_mutex_unlock(&workspace->charging);
    return fits;
}

static void *memory_of(Slots *slots, int number, int64_t bytes) {
    struct Slot *slot = slot_numbered(slots, number);
    if (!slot)
        return NULL;
    size_t needed = PADDING + (size_t)bytes + PADDING;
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
    return slot->memory + PADDING;
}

static void *reserve(Worker *worker, int number, int64_t bytes) {
    hbc_workspace *workspace = worker->workspace;
    if (bytes < 0 || !charge(workspace, &workspace->charged, number, bytes))
        return NULL;
    return memory_of(&worker->slots, number, bytes);
}

/* The other threads of a stream have rings for one run only. */
static void *keep(Worker *worker, int number, int64_t bytes) {
    Kept *kept = worker->workspace->kept;
    if (!kept)
        return reserve(worker, number, bytes);
    if (bytes < 0 || !charge(worker->workspace, &kept->charged, number, bytes))
        return NULL;
    return memory_of(worker->rings ? &kept->slots : &worker->slots, number, bytes);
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
        workspace->members[i] = (Member){.worker = {reserve, keep, share, .workspace = workspace}};
    return workspace;
}

void hbc_workspace_set_budget(hbc_workspace *workspace, hbc_budget *budget) {
    workspace->budget = budget;
    workspace->budget_number++;
    slots_release(&workspace->charged);
}

void hbc_workspace_trim(hbc_workspace *workspace) {
    for (int i = 0; i < workspace->size; i++)
        slots_release(&workspace->members[i].worker.slots);
}

void hbc_workspace_free(hbc_workspace *workspace) {
    if (!workspace)
        return;
    device_space_release(&workspace->on_device);
    hbc_workspace_trim(workspace);
    slots_release(&workspace->charged);
    pthread_mutex_destroy(&workspace->charging);
    free(workspace);
}

/* A stream's memory counts once in each budget, however many pictures it serves. */
static void follow_budget(Kept *kept, const hbc_workspace *workspace) {
    if (kept->budget != workspace->budget || kept->budget_number != workspace->budget_number)
        slots_release(&kept->charged);
    kept->budget = workspace->budget;
    kept->budget_number = workspace->budget_number;
}

Worker *workspace_worker(hbc_workspace *workspace, Kept *kept) {
    Worker *first = &workspace->members[0].worker;
    if (kept)
        follow_budget(kept, workspace);
    workspace->kept = kept;
    first->rings = kept ? kept->rings : NULL;
    return first;
}

DeviceSpace *workspace_on_device(hbc_workspace *workspace) {
    return &workspace->on_device;
}

double hbc_workspace_device_seconds(const hbc_workspace *workspace) {
    return workspace->on_device.seconds;
}
