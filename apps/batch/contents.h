/* What is read into memory for one input: its companions, and a member of an archive itself. */
#ifndef BATCH_CONTENTS_H
#define BATCH_CONTENTS_H

#include "batch.h"

#include <jansson.h>

typedef struct {
    char *bytes; /* NULL unless it is a member */
    size_t size;
    batch_companion *companions;
    size_t companion_count;
    char *role;    /* see batch_sample */
    char *problem; /* if not NULL, why the input fails */
} contents;

/* Takes the bytes. The result is valid until the next is added. */
batch_companion *add_companion(contents *held, const char *field, char *bytes, size_t size);
/* The first one stays. */
void note_problem(contents *held, const char *format, ...) HBC_PRINTF(2, 3);
/* In any case. Returns NULL if there is none. */
const batch_companion *companion_named(const contents *held, const char *field);
/* Where a companion goes, beside the input's output. Release it with free(). */
char *companion_path(const contents *held, const batch_companion *companion, const char *output);
/* The fields of the manifest that hold the companions, or NULL if they need none. */
json_t *quote_companions(const contents *held);
void release_contents(contents *held);

#endif
