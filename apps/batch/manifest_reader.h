/* Reads a manifest that an earlier run wrote. */
#ifndef BATCH_MANIFEST_READER_H
#define BATCH_MANIFEST_READER_H

#include <jansson.h>
#include <stdbool.h>

/* Goes by the first line. An empty file is a manifest with no rows. */
bool is_manifest(const char *path);
/* Returns the rows as an array, or NULL unless every line is one. */
json_t *read_manifest(const char *path);

#endif
