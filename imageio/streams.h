/* Streams that can be sought in, for work that one pass cannot do. */
#ifndef IMAGEIO_STREAMS_H
#define IMAGEIO_STREAMS_H

#include "temporary_file.h"

/* The input from its start. A pipe or a stream is first copied to a temporary file. */
FILE *hbi_open_seekable(const hbi_input *input, hbc_error *error);
/* In bytes. The position stays as it is. */
int64_t hbi_stream_size(FILE *stream);

/* Stops at a failure, which stays on the stream that had it. */
void hbi_copy_rest(FILE *from, FILE *to);
/* Also fails if an earlier write did. */
bool hbi_flush(FILE *stream, hbc_error *error);

#endif
