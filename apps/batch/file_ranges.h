/* Whole reads and writes at an offset. A failure sets errno. */
#ifndef BATCH_FILE_RANGES_H
#define BATCH_FILE_RANGES_H

#include <stdbool.h>
#include <sys/types.h>

/* Returns the bytes, followed by a zero, or NULL. Release them with free(). */
char *read_range(const char *path, off_t offset, size_t size);
bool write_range(int file, off_t offset, const char *bytes, size_t size);
bool range_holds(const char *path, off_t offset, const char *bytes, size_t size);
/* Whether the file has these bytes and no more. */
bool file_holds(const char *path, const char *bytes, size_t size);

#endif
