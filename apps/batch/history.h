/* A run's journals, and what --resume makes of their records. */
#ifndef BATCH_HISTORY_H
#define BATCH_HISTORY_H

#include "fingerprint.h"
#include "run.h"

/* Opens the journals, if the run needs any, and clears up after killed runs. */
bool open_history(run *batch, hbc_error *error);
/* Warns if a journal could not be written. */
void close_history(run *batch, bool is_finished);

/* Whether the record is of an output that this run would make alike. */
bool is_up_to_date(const run *batch, const item *input, size_t variant, fingerprint *print,
                   const record *made);
/* Marks the item as done by the run that wrote the record, and takes the record's message. */
void take_over(item *input, record *made);
/* The record of an item's output, but for its content. It borrows the item's message. */
record record_for(const run *batch, const item *input, size_t variant);

/* For --resume in a run that packs. Fills in the item's sample, if that is up to date. */
bool recall_packed_item(const run *batch, item *input, fingerprint *print);
/* Once the item's sample is in its pack. */
bool record_sample(const run *batch, const item *input, hbc_error *error);

#endif
