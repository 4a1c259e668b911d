/* The results file, which docs/hardware-check.md describes. */
#ifndef HARDWARE_CHECK_RESULTS_H
#define HARDWARE_CHECK_RESULTS_H

#include "study.h"

#include <stdio.h>

/* In `folder`, and named after the hardware. Release it with free(). */
char *results_path(const char *folder, const Machine *machine, Mode mode);
/* For that path, which the user did not choose: fails if anything else is there. */
bool check_replaces_only_results(const char *path, hbc_error *error);
void write_results(FILE *stream, const Machine *machine, Mode mode, bool passed,
                   const Study *studies, size_t count);

#endif
