/* The files of one job. Each name is vetted before anything is written. The outputs are written
 * under temporary names, and renamed once all of them are whole and in the journal. */
#ifndef BATCH_JOB_OUTPUTS_H
#define BATCH_JOB_OUTPUTS_H

#include "job.h"

/* Names the outputs, and fails if one would replace what it may not. Marks those that an earlier
 * run has made as kept; if all are, the item is marked as done earlier. */
bool vet_outputs(batch_job *job, hbc_error *error);
/* Names that were free when the run began are vetted only now, as each is about to be opened. A
 * thread that looked for one straight after its last rename would sleep on the kernel's lock of the
 * folder, which the next thread has just taken. */
bool vet_if_new(const batch_job *job, size_t variant, hbc_error *error);
/* Once the app has written those that are not kept. One that came out the same may be kept too. */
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
