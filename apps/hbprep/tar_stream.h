/* The bytes of a tar file, with its compression undone and its checksums checked. */
#ifndef HBPREP_TAR_STREAM_H
#define HBPREP_TAR_STREAM_H

#include "hbcore.h"

#include <archive.h>
#include <zlib.h>

typedef struct {
    gzFile gzip;           /* for gzip, whose CRC libarchive ignores, and for a plain file */
    struct archive *other; /* for the other compressions */
    hbc_error failure;     /* nothing more is read after it */
    bool is_corrupt;       /* the failure shows wrong bytes, and not only missing ones */
} tar_stream;

/* Close it even if this fails, which sets its `failure`. */
bool open_stream(tar_stream *stream, const char *path);
/* Returns the count of bytes, which is less than `size` only at the end or on a failure. */
size_t read_stream(tar_stream *stream, char *bytes, size_t size);
/* Returns false, and stays in place, unless the file is plain. */
bool skip_in_stream(tar_stream *stream, int64_t size);
void close_stream(tar_stream *stream);

#endif
