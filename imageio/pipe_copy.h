/* Lets a pipe be read at any place, by keeping what has come through it. A short one stays in
 * memory, and so needs no TMPDIR. A longer one moves to a temporary file. */
#ifndef IMAGEIO_PIPE_COPY_H
#define IMAGEIO_PIPE_COPY_H

#include "hbimage.h"

/* Start from {0}, with the first two set. */
typedef struct {
    FILE *pipe;
    int64_t memory_limit;
    FILE *kept;
    int64_t size;
    hbc_error failure; /* lasts, since bytes have been lost */
} hbi_pipe_copy;

/* For bytes that were taken from the pipe by other means. */
void hbi_pipe_copy_append(hbi_pipe_copy *copy, const uint8_t *bytes, size_t count);
/* Takes no more from the pipe than it needs. Gives fewer than `count` at the end, or on failure. */
size_t hbi_pipe_copy_read(hbi_pipe_copy *copy, int64_t place, uint8_t *bytes, size_t count);
/* Leaves the pipe open. */
void hbi_pipe_copy_release(hbi_pipe_copy *copy);

#endif
