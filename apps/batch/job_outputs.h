/* The files of one job. Each name is vetted before the work starts. The outputs are written under
 * temporary names, and renamed once all of them are whole and in the journal. */
#ifndef BATCH_JOB_OUTPUTS_H
#define BATCH_JOB_OUTPUTS_H

#include "job.h"

/* Names the outputs, and fails if one would replace what it may not. Marks those that an earlier
 * run has made as kept; if all are, the item is marked as done earlier. */
bool vet_outputs(batch_job *job, hbc_error *error);
/* Once the app has written those that are not kept. */
bool commit_outputs(batch_job *job, hbc_error *error);
/* Removes what was not committed. */
void close_outputs(batch_job *job);

/* Whether the file that was `found` is an earlier output, which may be replaced. Release `made`. */
bool is_own_output(const batch_job *job, size_t variant, uint64_t name, const occupant *found,
                   record *made);

bool open_output(lane *own, pending_output *output, hbc_error *error);
bool commit_output(lane *own, pending_output *output, hbc_error *error);
void close_output(lane *own, pending_output *output);

#endif
