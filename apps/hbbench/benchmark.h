/* A benchmark times contenders in turn, case by case, and records how the product compares with its
 * peers. A suite makes one, enters the contenders, and runs each of its cases:
 *
 *     benchmark *bench = benchmark_new(rules, "Blur");
 *     benchmark_enter(bench, "avx2", version, (contender){ROLE_PRODUCT, state, .run = blur});
 *     benchmark_run_case(bench, (benchmark_case){&task}, "sigma %d", 2);
 *     return benchmark_finish(bench, error);
 *
 * A `task` is the suite's own description of a case, and is the same for every contender. */
#ifndef HBBENCH_BENCHMARK_H
#define HBBENCH_BENCHMARK_H

#include "timing.h"

#include <jansson.h>

#define OWN_VERSION "hbimage " HB_VERSION

typedef enum { ROLE_PRODUCT, ROLE_PEER } role;

/* What a check found. All but `db` may be left at zero. The benchmark frees `parts` and `crop`. */
typedef struct {
    double db;
    char note[80];       /* printed beside the figures: the setting chosen, say */
    json_t *parts;       /* if `db` is a mean, an object with the dB of each part */
    char *crop;          /* of the output, from excerpt_of() */
    double output_bytes; /* of all the files that it wrote, where their size matters */
    /* A slow contender gives the time of the work that was checked, and then takes no turns. */
    double seconds;
} finding;

/* It needs `run` or `time`. Any other function may be NULL. */
typedef struct {
    role role;
    void *state;
    TimedWork *prepare; /* for a case, untimed */
    TimedWork *run;     /* does the work once */
    /* Takes a turn. Without it, a turn is the best of several runs. */
    bool (*time)(void *state, const void *task, double *seconds, hbc_error *error);
    /* Does the work and gives its quality. Without it, the rules' judge follows a run or a turn. */
    bool (*check)(void *state, const void *task, finding *found, hbc_error *error);
    bool (*takes_part)(const void *task);
    /* Either of these has its peak memory recorded. A contender in this process forgets what it
     * keeps between calls, and then takes a turn. Any other measures itself. */
    void (*forget)(void *state);
    bool (*weigh)(void *state, const void *task, double *bytes, hbc_error *error);
    void (*release)(void *state);
} contender;

/* Results below these are wrong, and are not timed. Peers may trade quality for speed. */
enum { LEAST_PRODUCT_DB = 40, LEAST_PEER_DB = 20 };
/* Rounding to 8 bits leaves 58.9 dB. More comes only from flat or unscaled pictures, and would
 * flatter a mean. */
enum { MOST_DB = 60 };

/* The quality that a suite asks for, in dB. */
typedef struct {
    double least_for_product, least_for_peer, most;
    double least_to_compare; /* a peer below this is timed, but no speed-up is taken against it */
} standards;

#define USUAL_STANDARDS                                                                            \
    { LEAST_PRODUCT_DB, LEAST_PEER_DB, MOST_DB }

typedef struct {
    int rounds, calls_per_turn;
    standards required;
    /* Overwrites the task's output before each check, so that no contender is credited with the
     * work of the one before. May be NULL. */
    void (*spoil)(const void *task);
    /* Gives the quality of the task's output. */
    bool (*judge)(const void *task, finding *found, hbc_error *error);
    bool compares_with_all; /* it tabulates speed-ups against every peer, not only the fastest */
    bool has_mean;          /* the cases are alike, so their speed-ups get a geometric mean */
    bool has_many_parts;    /* the tables of parts have a row for each, rather than a column */
} benchmark_rules;

typedef struct benchmark benchmark;

benchmark *benchmark_new(benchmark_rules rules, const char *title_format, ...) HBC_PRINTF(2, 3);
/* A suite may change the rules between cases. */
benchmark_rules *rules_of(benchmark *bench);
/* The benchmark releases the contender's state. */
void benchmark_enter(benchmark *bench, const char *name, const char *version, contender entered);
void benchmark_list_missing(benchmark *bench, const char *name, role part, const char *reason);
/* Says whether a contender was entered, and so is not missing. */
bool benchmark_has(const benchmark *bench, const char *name);

/* The least time that the machine could take, by each of its limits; 0 if that is not known. */
typedef struct {
    double of_memory, of_arithmetic;
} floor_seconds;

typedef struct {
    const void *task;
    floor_seconds floors;
    char *reference_crop; /* may be NULL; the benchmark frees it */
} benchmark_case;

/* Checks each contender, then gives each one turn a round. One that fails is recorded with its
 * problem, and the others go on. */
void benchmark_run_case(benchmark *bench, benchmark_case one, const char *name_format, ...)
    HBC_PRINTF(3, 4);
/* Sets a row of a table that is printed below the times. `cells` is an object of numbers, by the
 * names of their columns, and the benchmark frees it. */
void benchmark_tabulate(benchmark *bench, const char *table, const char *row, json_t *cells);
/* Adds figures to the table in which a case lists each finding's parts, and frees them. */
void benchmark_tabulate_parts(benchmark *bench, const char *case_name, const char *title,
                              json_t *parts);
/* Releases the benchmark, and gives a suite's entry for a results file, or NULL after an error. */
json_t *benchmark_finish(benchmark *bench, const hbc_error *error);

#endif
