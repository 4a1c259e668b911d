/* Files for tests. Anything that goes wrong fails the test. Memory handed out here is released
 * when the test ends, and the folder is removed. */
#ifndef TESTS_FILES_H
#define TESTS_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* Makes an empty temporary folder the working directory, for the rest of this test. */
void enter_temporary_folder(void);

/* Folders on the way are made as needed. */
void write_file(const char *path, const void *bytes, size_t size);
void write_text(const char *path, const char *text);
/* The contents, followed by a zero byte. `size` may be NULL. */
char *read_file(const char *path, size_t *size);
bool file_exists(const char *path);

/* Returns the path of a name or pattern in the folder HB_TEST_FILES, or else skips the test. */
char *public_path(const char *name);

/* Like sprintf. */
char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Has a block from malloc freed when the test ends, and returns it. It must not be NULL. */
void *free_after_test(void *block);
/* The same, with `release` in place of free. The latest block goes first. */
void *release_after_test(void *block, void (*release)(void *block));

/* main.c calls this after each test. */
void clean_up_after_test(void);

#endif
