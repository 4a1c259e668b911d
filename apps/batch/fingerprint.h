/* Tells whether an input is what it was when an output was made of it. Its stamp can show that
 * without reading it. But chmod, a new hard link or a copy changes the stamp and not the bytes, so
 * then their checksum decides. */
#ifndef BATCH_FINGERPRINT_H
#define BATCH_FINGERPRINT_H

#include "record.h"

typedef struct {
    const char *path; /* of the file whose checksum is still to be taken, or NULL */
    uint64_t extras;  /* a digest of whatever else goes into the output; it is part of both below */
    uint64_t stamp;   /* of the inode, size and times; 0 unless the input is a regular file */
    uint64_t checksum; /* 0 for a pipe */
    size_t size;
    char *bytes; /* of a small file, which the app then need not read again; else NULL */
} fingerprint;

/* Take it before the input is read, so that a change meanwhile shows later. Release its bytes with
 * free(). */
fingerprint take_fingerprint(const item *input, const contents *held, uint64_t extras);
/* Reads the file, unless that has been done. */
void complete_fingerprint(fingerprint *print);
/* If it does match, the fingerprint is complete. */
bool matches_record(fingerprint *print, const record *made);

#endif
