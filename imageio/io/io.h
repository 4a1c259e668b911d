/* Bytes in and out: files, memory and pipes. Nothing here knows a format. The apps share two
 * parts, which therefore have headers of their own. */
#ifndef IMAGEIO_IO_H
#define IMAGEIO_IO_H

#include "io/atomic_file.h"
#include "io/temporary_file.h"

/* Reading an input, a buffer at a time */

#define HBI_TRUNCATED "the file is truncated"

/* What has come through a pipe so far. A short copy stays in memory, and so needs no TMPDIR. A
 * longer one moves to a temporary file. */
typedef struct {
    FILE *pipe;
    int64_t memory_limit;
    FILE *kept;
    int64_t size;
    hbc_error failure; /* lasts, since bytes have been lost */
} hbi_pipe_copy;

typedef struct {
    const uint8_t *next; /* readers move these two along */
    size_t available;
    FILE *stream;
    bool owns_stream;
    int64_t taken;      /* from the input so far, with those that are available */
    hbi_pipe_copy copy; /* has no pipe unless one is kept */
    uint8_t buffer[1 << 16];
} hbi_source;

/* The first HBI_SIGNATURE_SIZE bytes are then available, if there are so many. */
hbi_source *hbi_source_open(const hbi_input *input, hbc_error *error);
void hbi_source_close(hbi_source *source);

/* Replaces the available bytes with the next ones. Since only a decoder that needs more asks,
 * the end of the file is an error. */
bool hbi_source_refill(hbi_source *source, hbc_error *error);
bool hbi_source_read(hbi_source *source, uint8_t *bytes, size_t count, hbc_error *error);
/* The same, but returns how many it got. Fewer than `count` come with an error. */
size_t hbi_source_read_some(hbi_source *source, uint8_t *bytes, size_t count, hbc_error *error);
/* Copies the bytes that lie `distance` further on, and stays in place. False past the end. A
 * failure to read is left for the next refill to report. */
bool hbi_source_peek(hbi_source *source, size_t distance, uint8_t *bytes, size_t count);
/* Makes a byte available, if there is one. A failure to read counts as the end. */
bool hbi_source_has_more(hbi_source *source);

/* Where `next` is in the input. */
int64_t hbi_source_place(const hbi_source *source);
/* Lets peeking and returning work on a pipe. Call it before the first refill. */
void hbi_source_keep_copy(hbi_source *source, int64_t max_memory);
/* Goes to a place that was reached before. False for a pipe of which no copy is kept. */
bool hbi_source_return(hbi_source *source, int64_t place);

/* These two are for formats that are read in any order. They leave the place as it is, and on a
 * pipe they need its copy. The first returns how many bytes it got, and sets an error only for a
 * failure to read. The second reads a pipe to its end, and returns -1 after such a failure. */
size_t hbi_source_read_at(hbi_source *source, int64_t place, void *bytes, size_t count,
                          hbc_error *error);
int64_t hbi_source_size(hbi_source *source, hbc_error *error);

/* A place, with the bytes that were available there. */
typedef struct {
    int64_t place;
    size_t available;
    const uint8_t *callers_bytes; /* those, unless they were in the source's buffer */
} hbi_source_mark;

hbi_source_mark hbi_source_mark_place(const hbi_source *source);
/* Returns to the mark, so that each refill from there on ends where it did the first time. */
bool hbi_source_restore(hbi_source *source, hbi_source_mark mark, hbc_error *error);

/* Streams */

/* Opens the input so that it can be sought in. A pipe or a stream is first copied to a temporary
 * file. */
FILE *hbi_open_seekable(const hbi_input *input, hbc_error *error);
/* Returns the size in bytes. The position stays as it is. */
int64_t hbi_stream_size(FILE *stream);

/* Stops at a failure, which stays on the stream that had it. */
void hbi_copy_rest(FILE *from, FILE *to);
/* Also fails if an earlier write did. */
bool hbi_flush(FILE *stream, hbc_error *error);

/* Writing an output: open the sink, write to its stream, commit, close */

typedef enum {
    HBI_IN_ORDER,
    HBI_WITH_SEEKS, /* a caller's stream then gets nothing until the commit */
} hbi_access;

typedef struct {
    FILE *stream;
    hbc_error cause; /* writers fail into this, so that the message can name the output */

    hbi_output output;
    hbi_atomic_file file;
    FILE *spool;
} hbi_sink;

/* Close the sink even if this fails; one that is zeroed may be closed too. */
bool hbi_sink_open(hbi_sink *sink, const hbi_output *output, hbi_access access);
bool hbi_sink_commit(hbi_sink *sink);
/* Removes a file that was not committed, and passes on the cause of a failure. */
void hbi_sink_close(hbi_sink *sink, hbc_error *error);

#endif
