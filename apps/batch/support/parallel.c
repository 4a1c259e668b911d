#include "support.h"

#include "allocation.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct {
    parallel_task *task;
    void *shared;
    size_t count;
    atomic_size_t next_index;
    atomic_int next_thread;
    atomic_bool stopped;
} queue;

static void *take_tasks(void *argument) {
    queue *work = argument;
    int thread = work->next_thread++;
    for (size_t i = work->next_index++; i < work->count && !work->stopped; i = work->next_index++)
        if (!work->task(work->shared, i, thread))
            work->stopped = true;
    return NULL;
}

bool run_in_parallel(parallel_task *task, void *shared, size_t count, int threads) {
    queue work = {.task = task, .shared = shared, .count = count};
    pthread_t *helpers = allocated(calloc(threads, sizeof *helpers));
    size_t started = 0;
    /* If the system refuses a thread, the others do its share. */
    while (started + 1 < (size_t)threads && started + 1 < count &&
           pthread_create(&helpers[started], NULL, take_tasks, &work) == 0)
        started++;
    take_tasks(&work);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    free(helpers);
    return !work.stopped;
}
