/* The bytes of an input, a buffer at a time. It may be a pipe. */
#ifndef IMAGEIO_SOURCE_H
#define IMAGEIO_SOURCE_H

#include "pipe_copy.h"

#define HBI_TRUNCATED "the file is truncated"

typedef struct {
    const uint8_t *next; /* readers move these two along */
    size_t available;
    FILE *stream;
    bool owns_stream;
    int64_t taken;      /* from the input so far, with those that are available */
    hbi_pipe_copy copy; /* has no pipe unless one is kept */
    uint8_t buffer[1 << 16];
} hbi_source;

/* Has the signature available. */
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

#endif
