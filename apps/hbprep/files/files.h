/* A dataset of plain files, with a copy of each sidecar beside its sample. */
#ifndef HBPREP_FILES_H
#define HBPREP_FILES_H

#include "samples/samples.h"

/* It adds to what the runner's sink for files does. */
const batch_sink *sample_file_sink(void);

/* "x/a.jpg" and "y/a.png" have outputs of their own, yet their captions would share a name. So the
 * first input with sidecars claims its output's stem for the run. */
typedef struct stem_claims stem_claims;

stem_claims *new_claims(void);
void free_claims(stem_claims *claims);

/* Puts the job's sidecars beside its output, unless they are there already, and removes the copies
 * of those that it no longer has. */
bool copy_sidecars(const batch_job *job, stem_claims *claims, hbc_error *error);

#endif
