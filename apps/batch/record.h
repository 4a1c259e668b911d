/* A line of a journal: how one output was made. docs/batches.md has the format. */
#ifndef BATCH_RECORD_H
#define BATCH_RECORD_H

#include "checksum.h"
#include "items.h"
#include "json_lines.h"

/* 0 stands for what is not known, and matches nothing. */
typedef struct {
    uint64_t name;          /* of the output, below the journal's folder */
    uint64_t source, input; /* see fingerprint.h */
    uint64_t options;       /* see recipe.h */
    uint64_t content;       /* the output's checksum */
    uint64_t replaces;      /* that of the output before it, in a journal of release 0.1.0 */
    off_t offset;           /* of an output in a pack */
    output_size size;
    bool is_salvaged;

    /* These may be NULL. */
    char *message;
    json_t *work;       /* if the output replaced its own input: all that was done to that file */
    json_t *companions; /* in a record of their own: the checksum of each field's copy */
} record;

json_t *json_of_digest(uint64_t digest);
uint64_t digest_of_json(const json_t *text);

/* With its newline. Release it with free(). */
char *line_of_record(const record *made);
/* Fails on a torn line. Otherwise release the record. */
bool parse_record(const char *line, record *parsed);
/* Much faster than parsing. It is 0 for most lines that are not records. */
uint64_t name_in_line(const char *line);
/* Whether release 0.1.0 wrote it. Its `options` are then as they were typed. */
bool is_released(const record *made);
void release_record(record *parsed);

#endif
