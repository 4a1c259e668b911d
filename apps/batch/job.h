/* The work on one input. */
#ifndef BATCH_JOB_H
#define BATCH_JOB_H

#include "fingerprint.h"
#include "run.h"

typedef struct {
    char *path;
    occupant found; /* there, when the name was vetted */
    record earlier; /* of that file, if it is ours */
    bool is_typed;  /* the user gave this very name */
    bool is_kept;   /* the file there is up to date, and is not replaced */
    hbi_atomic_file file;
} pending_output;

/* What one thread keeps from input to input. */
typedef struct {
    int threads;     /* its share of -j */
    void *worker;    /* the app's, made when the thread first has work */
    hbc_error fatal; /* what made this thread stop the run */

    pthread_mutex_t lock;    /* held while a temporary file comes or goes */
    pending_output *outputs; /* one for each variant */
    pending_output copy;     /* of a companion */
} lane;

struct batch_job {
    run *batch;
    lane *own;
    item *item;
    fingerprint print;
    json_t *work; /* for the record of an output that replaces its input; else NULL */
    contents held;
    int64_t label;
    hbi_input input;
    FILE *sample_stream; /* in a run that packs */
};

void open_lane(lane *own, const run *batch, int threads);
void close_lane(lane *own, const run *batch);
/* From another thread, as the process ends: removes the temporary files and lets none follow. */
void abandon_lane(lane *own, const run *batch);

/* Makes the lane's worker if it has none yet. A failure sets the lane's `fatal`. */
bool start_worker(const batch_job *job);
/* Leaves the item done or failed; or else sets the lane's `fatal`, and returns false. */
bool process_item(run *batch, lane *own, item *input);

#endif
