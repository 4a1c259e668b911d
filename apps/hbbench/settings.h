/* What the command line asks for. */
#ifndef HBBENCH_SETTINGS_H
#define HBBENCH_SETTINGS_H

#include "command_line.h"
#include "photos/pairs.h"
#include "workloads/workloads.h"

/* Each option is tagged with those of these uses that it serves. */
enum {
    RUNNING = 1 << 0,
    TUNING = 1 << 1,
    SHOWING = 1 << 2,
    REPORTING = 1 << 3,
    ON_PHOTOS = 1 << 4,
    BY_CASES = 1 << 5,
    BY_SIZE = 1 << 6,
    BY_SAMPLES = 1 << 7,
    ON_MANY_CORES = 1 << 8, /* any other suite is confined to one */
    ON_PAIRS = 1 << 9,
};

typedef struct {
    extent from, to;
} resize_case;

/* A number that is zero is left to the suite or the workload. */
typedef struct {
    string_list schedules; /* those that the user named, which all run here */
    resize_case *cases;
    size_t case_count;
    Size size;
    int rounds, cores, max_photos;
    double budget;
    const char *json_path, *photo_folder, *pair_folder, *page_path;
    bool wants_summary, shows_tuning;
    pair_list pairs; /* those of `pair_folder` */

    /* These are set for each suite. */
    const char *suite;
    string_list photos;  /* largest file first */
    const char *scratch; /* an empty folder, for a suite that writes files */
} settings;

#endif
