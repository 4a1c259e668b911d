/* What a kernel's runs on one set of inputs have in common. */
#ifndef HBC_STREAM_H
#define HBC_STREAM_H

#include "runtime/pipeline.h"
#include "runtime/workspace.h"

hbc_stream *stream_new(const hbc_kernel *kernel, int ring_count, hbc_error *error);
const hbc_kernel *stream_kernel(const hbc_stream *stream);
/* Raises an error unless the call, which has been checked, has the sizes and scalars of the earlier
 * ones. Returns what it may use of theirs. */
Kept *stream_continue(hbc_stream *stream, Call *call);
/* For a run that has failed, and so may not have filled its rings. */
void stream_empty(hbc_stream *stream);

#endif
