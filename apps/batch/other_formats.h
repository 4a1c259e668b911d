#ifndef BATCH_OTHER_FORMATS_H
#define BATCH_OTHER_FORMATS_H

#include "job.h"

/* For a dataset of files, once the job's output is there. Removes what an earlier run made of the
 * same input in another format, since a loader would take that for a second sample. */
void remove_other_formats(batch_job *job);

#endif
