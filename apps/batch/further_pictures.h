/* The companions that are pictures, such as masks, which the app remakes as it does the input. */
#ifndef BATCH_FURTHER_PICTURES_H
#define BATCH_FURTHER_PICTURES_H

#include "job.h"

/* Puts the remade pictures in place of the bytes that the job holds, and quotes the companions for
 * the manifest if its pack has no place for them. It needs the job's `input`. */
bool finish_companions(batch_job *job, hbc_error *error);

#endif
