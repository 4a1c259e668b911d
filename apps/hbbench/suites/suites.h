/* A suite is one kind of work, with its cases and its peers. Most time a call of the library or a
 * whole app. Any workload of check/ that has no such suite is timed as a kernel alone. */
#ifndef HBBENCH_SUITES_H
#define HBBENCH_SUITES_H

#include "job.h"
#include "peers/peers.h"
#include "settings.h"

/* suites.c has the list, and the command `hbbench run`. `names` ends with NULL, and none stands for
 * the usual suites. */

word_lister list_suite;
/* Fails if a name is unknown. Otherwise it gives the uses that options may serve. */
bool check_suites(const settings *chosen, char **names, unsigned *uses, hbc_error *error);
/* Returns the exit status. */
int run_suites(const settings *chosen, char **names, hbc_error *error);

/* Gives the suite's entry for a results file, or NULL if it could not be set up. */
typedef json_t *suite_function(const settings *chosen, hbc_error *error);

suite_function run_resize_suite, run_alpha_suite, run_exact_suite, run_decode_suite,
    run_accuracy_suite, run_full_decode_suite, run_crop_suite, run_exact_crop_suite,
    run_training_suite, run_thumbnail_suite, run_format_suite, run_set_suite, run_size_suite,
    run_biquad_suite, run_blur_suite, run_denoise_suite, run_camera_noise_suite, run_convolve_suite,
    run_sparse_suite, run_matmul_suite, run_chain_suite, run_workload_suite, run_scaling_suite,
    run_compile_suite;

static inline int rounds_or(const settings *chosen, int usual) {
    return chosen->rounds ? chosen->rounds : usual;
}

static inline int samples_or(const settings *chosen, int usual) {
    return chosen->size.samples ? chosen->size.samples : usual;
}

static inline extent size_or(const settings *chosen, extent usual) {
    return chosen->size.width ? (extent){chosen->size.width, chosen->size.height} : usual;
}

/* Gives each schedule that was named, or else `auto`, and then NULL. */
static inline const char *schedule_at(const settings *chosen, size_t index) {
    if (index < chosen->schedules.count)
        return chosen->schedules.items[index];
    return index == 0 ? "auto" : NULL;
}

/* decode.c also serves the other suites of thumbnails. */

/* Makes a corpus of the chosen photos that are coded so, in a new folder of the scratch one. It is
 * NULL if none of them decodes, which is no failure. */
bool gather_corpus(const settings *chosen, jpeg_coding coding, int side, corpus **photos,
                   hbc_error *error);
/* Gives the quality of our thumbnail of one photo, and its excerpt unless `crop` is NULL. */
bool score_our_thumbnail(hbi_worker *worker, const corpus *photos, size_t index, double *db,
                         char **crop, hbc_error *error);

/* thumbnails.c also serves formats.c, which gives the same programs other inputs. */

typedef struct {
    files_task files;
    const corpus *photos;
} thumbnail_task;

bool score_thumbnails(const files_task *work, const char *extension, double *db, hbc_error *error);
command_writer write_hbthumb_command, write_vips_command;

/* schedules.c enters the library's calls as contenders. */

/* As hbi_context_open, but a fallback to a slower kernel is reported on standard error. */
hbi_context *open_context(const char *schedule, hbc_error *error);

/* The state of such a contender. */
typedef struct {
    hbi_context *context;
    int threads, method;
    hbi_worker *worker;
    hbi_convolver *convolver; /* which a suite may make for each case */
} handles;

handles *open_handles(const char *schedule, int threads, hbc_error *error);
/* `state` may be NULL. */
void close_handles(void *state);
/* Enters one schedule on one thread. This fills in the contender's state, forget and release. */
bool enter_schedule(benchmark *bench, const char *name, const char *schedule, int method,
                    contender how, hbc_error *error);
/* Visits the schedules that were named, or else all. */
void visit_schedules(const settings *chosen, hbc_plugin_visitor *visit, void *user);
/* Enters those schedules, and lists as missing any that cannot run.
 * Each is entered once more for each of the `other_methods`, whose text follows its name. Those end
 * with NULL, and may be NULL. */
void enter_schedules(benchmark *bench, const settings *chosen, contender how,
                     const char *const *other_methods);

/* kernels.c enters a workload's kernel as a contender. A task of such a benchmark is a Task. */

enum { MOST_FLOAT_DB = 150 };

typedef void contender_enterer(benchmark *bench, const settings *chosen, const Task *first_task);

benchmark_rules kernel_rules(int rounds, int calls_per_turn);
/* The contender is called `title`, then the schedule's own name. `request` is as for job_open.
 * If the kernel cannot be loaded, it is listed as missing. */
void enter_kernel(benchmark *bench, const Task *first_task, role part, const char *title,
                  const char *schedule, hbc_request request);
/* Runs the workload's typical cases, and finishes the benchmark. If `case_name` is NULL, the
 * workload names them. */
json_t *run_kernel_cases(benchmark *bench, const settings *chosen, const Workload *workload,
                         contender_enterer *enter, const char *case_name, hbc_error *error);

/* ceilings.c measures what one core of this machine can do at best. */

/* This goes in a results file. The rates of arithmetic are left out if there is no C compiler. */
json_t *describe_ceilings(void);
/* The multiply-adds are those of the textbook method. The bytes are moved there and then, since the
 * rate depends on which cache holds them. */
floor_seconds floors_for(size_t bytes_read, size_t bytes_written, double multiply_adds,
                         bool is_in_bytes);

#endif
