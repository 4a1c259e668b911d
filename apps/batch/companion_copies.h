#ifndef BATCH_COMPANION_COPIES_H
#define BATCH_COMPANION_COPIES_H

#include "job.h"

/* Puts the job's companions beside its output, unless they are there already, and removes the
 * copies of those that it no longer has. */
bool copy_companions_out(const batch_job *job, hbc_error *error);
/* Of their fields and bytes. */
uint64_t digest_companions(uint64_t digest, const contents *held);

#endif
