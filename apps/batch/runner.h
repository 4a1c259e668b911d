/* The inside of the runner, for its own files and for an app that brings a source or a sink.
 *
 *     batch.c            a run: find and sniff the inputs, plan, open the sink, work, report
 *     jobs.c             the pool of workers, and the steps of one job
 *     job_calls.c        what an app calls during a job
 *     file_sink.c        the sinks for files and for standard output
 *     pending_output.c   one file of those, until it has its name
 *     dry_run.c          what those sinks do instead with --dry-run
 *     prune.c            the removal of outputs whose input is gone
 *     options.c          the options that all apps share
 *     idle_options.c     the warnings of those that do not apply
 *
 * Each room uses only those before it: support, inputs, outputs, and then resume and report. */
#ifndef BATCH_RUNNER_H
#define BATCH_RUNNER_H

#include "report/report.h"
#include "resume/resume.h"

typedef struct batch_source batch_source;
typedef struct batch_sink batch_sink;

typedef struct {
    const batch_app *app;
    const batch_settings *settings;
    hbi_context *context;
    const batch_sink *sink;
    void *source_state, *sink_state; /* each is released by its owner, unless it is NULL */
    const char *manifest_path;       /* NULL if there is none, or if the sink writes that file */
    batch_console console;
    destination outputs;
    output_folders folders;
    item_list list;
    run_history history;
    batch_report report;
    bool was_cut_short; /* by a fault that is no input's */
} batch_run;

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
    int number;          /* from 0, and below -j */
    int threads;         /* its share of -j */
    hbi_worker *library; /* its part in libhbimage, made when the thread first has work */
    hbc_error fatal;     /* what made this thread stop the run */

    pthread_mutex_t lock;    /* held while a temporary file comes or goes */
    pending_output *outputs; /* one for each slot */
    pending_output extra;    /* a file that the sink writes beside those */
    origin_cache origins;
} batch_worker;

struct batch_job {
    batch_run *run;
    batch_worker *worker;
    item *item;
    fingerprint fingerprint;
    input_origin origin;
    struct timespec time; /* for the outputs to have; see time_for_outputs */
    json_t *work;         /* for the record of an output that replaces its input; else NULL */
    hbi_input input;
    hbi_findings findings;
};

/* An app has a source if its inputs are more than plain files, as hbprep's tars and sidecars are.
 * The runner calls these in this order. */
struct batch_source {
    archive_test archives;
    /* It gets the sniffed items, and puts the members of archives in their place. */
    bool (*gather)(batch_run *run, hbc_error *error);
    /* It may drop items, for all of which the sink has planned by now. */
    void (*choose_items)(batch_run *run);
    /* The sink is open by now. A failure is one of the set-up. */
    bool (*open)(batch_run *run, hbc_error *error);
    /* These two go around each job. The first sets the `input` of an archive's member. */
    bool (*begin_job)(batch_job *job, hbc_error *error);
    void (*end_job)(batch_job *job);
    bool (*describe_tallies)(const size_t *tallies, FILE *text); /* see batch_report */
    void (*release)(batch_run *run);
};

/* A sink is where the outputs go. The runner calls these in this order, and only `open_output` may
 * not be NULL. */
struct batch_sink {
    /* It fails the items, or the run, whose outputs would do harm. It writes nothing. */
    bool (*plan)(batch_run *run, hbc_error *error);
    bool (*open)(batch_run *run, hbc_error *error);

    /* It may hold a thread back before an item. Returning false stops the run. */
    bool (*wait_for_room)(batch_run *run, const item *input);
    /* It may find that an earlier run has done the item, and the app is then not called. */
    bool (*begin_job)(batch_job *job, hbc_error *error);
    bool (*open_output)(const batch_job *job, size_t slot, hbi_output *output, hbc_error *error);
    bool (*commit_job)(batch_job *job, hbc_error *error); /* unless the job has failed */
    void (*end_job)(batch_job *job, bool is_done);
    /* It takes over the call of report_item, so as to make that later. An item that is still
     * waiting has stopped the run. Returns whether the run goes on. */
    bool (*hand_in)(batch_run *run, item *input);

    /* The threads have ended by now. It returns whether the run is still whole. */
    bool (*finish)(batch_run *run, bool is_whole, hbc_error *error);
    /* Every item is reported by now. It is called even if `open` failed. */
    void (*close)(batch_run *run, bool is_whole);
    void (*release)(batch_run *run);

    /* The sink that stands in for this one with --dry-run, which is refused if there is none. Its
     * jobs run on one thread and without the app, so it needs no `open_output`. */
    const batch_sink *dry_run;
};

/* options.c */

/* Release settings->arguments and ->exclusions with free(), even if this fails. */
bool read_options(const batch_app *app, int argc, char **argv, batch_settings *settings,
                  hbc_error *error);

/* idle_options.c */

/* Says which of the shared options can have no effect on this run. They are not refused, since a
 * script may pass the same ones whatever it writes. */
void warn_of_idle_options(batch_run *run);

/* jobs.c */

/* Reports every item. It fails only if the set-up is at fault and nothing was written. */
bool process_items(batch_run *run, hbc_error *error);
/* Makes the worker's `library` if it has none yet. A failure sets the worker's `fatal`. */
bool start_worker(const batch_job *job);

/* dry_run.c */

/* Prints a line such as "write thumbs/a.jpg" on standard output. */
void announce(const char *action, const char *path);
/* The steps that dry runs of the sinks below have of their own. */
bool open_for_dry_run(batch_run *run, hbc_error *error);
bool announce_outputs(batch_job *job, hbc_error *error);

/* prune.c */

bool check_prunable(const batch_run *run, hbc_error *error);
/* Call it once every item is reported. It returns whether all that should go has gone. */
bool prune_outputs(batch_run *run);

/* file_sink.c */

extern const batch_sink file_sink, standard_output_sink;

/* Whether the file that was `found` is an earlier output, which may be replaced. Release `made`. */
bool is_own_output(const batch_job *job, size_t slot, uint64_t name, const occupant *found,
                   record *made);

/* pending_output.c */

/* These write a file under a temporary name, which an interrupted run removes. */
bool open_pending(batch_worker *worker, pending_output *output, hbc_error *error);
bool commit_pending(batch_worker *worker, pending_output *output, hbc_error *error);
void close_pending(batch_worker *worker, pending_output *output);
/* As commit_pending, for a caller that holds the worker's lock. */
bool rename_pending(pending_output *output, hbc_error *error);

/* The input's time with --keep mtime, and otherwise UTIME_NOW. */
struct timespec time_for_outputs(const batch_job *job);
/* The first is for the file that has the output's name, and returns whether it could be set. */
bool set_time_of_found(const pending_output *output, struct timespec time);
bool set_time_of_new(const pending_output *output, struct timespec time, hbc_error *error);

#endif
