/* `hbbench tune` finds the fastest schedule and parameters for the kernel of each workload, and
 * stores them for the schedule `auto`. */
#ifndef HBBENCH_TUNE_H
#define HBBENCH_TUNE_H

#include "hbimage_tuning.h"
#include "settings.h"

/* tune.c is the command. `pipelines` ends with NULL, and none stands for all. */

/* Fails if a name is unknown. Otherwise it gives the uses that options may serve. */
bool check_pipelines(char **pipelines, unsigned *uses, hbc_error *error);
/* These two return the exit status. */
int tune(const settings *chosen, char **pipelines, hbc_error *error);
int show_tuning(hbc_error *error);

/* search.c only compares times, so that tests can script it. */

typedef enum { ON_ONE_CORE, ON_ALL_CORES, CORE_CHOICES } core_choice;

/* A testbed tries choices out. The first to be prepared is what `auto` does untuned. */
typedef struct {
    /* Gives an instance, or NULL if the choice is illegal or its output is wrong. `defaults` is the
     * instance of the same schedule with no parameter set, or NULL for that one. `found` is as in
     * hbimage_tuning.h. */
    void *(*prepare)(void *state, const hbi_choice *wanted, const void *defaults, hbi_choice *found,
                     hbc_error *error);
    /* Gives seconds, or infinity if it fails. */
    double (*time)(void *instance, core_choice cores);
    void (*release)(void *instance);
    double (*now)(void);
    void *state;
} testbed;

typedef struct {
    const char *usual_schedule;
    const string_list *schedules; /* to search */
    const hbi_tuning *earlier;    /* its choice for this kernel is tried again, whatever the time */
    double deadline;              /* by the testbed's clock */
} search_plan;

typedef struct {
    hbi_choice winner; /* with only its kernel, unless `speedup` is set */
    double speedup;    /* 0 if nothing was clearly faster than the defaults */
    int timed, passed_over;
    string_list remarks; /* why whole schedules were passed over; release it with list_free() */
} search_result;

/* Fails only if the usual schedule does. */
bool search(const testbed *bed, const search_plan *plan, search_result *result, hbc_error *error);

/* candidates.c is the testbed that really runs kernels, and checks each before it is timed. */

/* These typical cases of a workload all run one kernel. */
typedef struct {
    const Workload *workload;
    int first, count;
} kernel_cases;

/* A candidate's time is the sum over the cases. Close the testbed even if this fails. */
bool testbed_open(testbed *bed, kernel_cases cases, Size size, hbc_error *error);
void testbed_close(testbed *bed);

/* store.c writes this machine's tuning file. */

/* Reads the file, and makes its folder. Fails unless the file may be replaced. */
bool read_tuning_to_change(hbi_tuning *tuning, hbc_error *error);
/* Replaces the line of the choice's kernel, and keeps the others. A choice with no schedule only
 * removes it. */
bool store_choice(const hbi_choice *choice, hbc_error *error);
/* Gives the choice's line of the file, without the newline. Release it with free(). */
char *choice_text(const hbi_choice *choice);

#endif
