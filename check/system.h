/* Other programs, scratch folders and files of results. */
#ifndef CHECK_SYSTEM_H
#define CHECK_SYSTEM_H

#include "allocation.h"

#include <stdio.h>
#include <sys/types.h>

/* The descriptors that a new process gets as its standard streams. */
typedef struct {
    int input, output, errors;
} Streams;

bool start_process(char *const *command, Streams streams, pid_t *id, hbc_error *error);
/* Runs commands at the same time, and waits for all. If one fails, the error quotes it. Unless
 * `bytes` is NULL, it gets the sum of their peaks of memory, and watching those slows them down. */
bool run_together(const string_list *commands, size_t count, double *bytes, hbc_error *error);
/* The first line that a command prints. Release it with free(). */
char *first_line_from(const string_list *command, hbc_error *error);

/* Makes a folder below TMPDIR. Release its absolute path with free(). */
char *make_scratch_folder(hbc_error *error);
void remove_tree(const char *folder);
/* Leaves the folder empty, so that no program is credited with the files of the run before. */
bool renew_folder(const char *folder, hbc_error *error);

/* Returns false, with errno set, if it fails in a way that the stream does not record. */
typedef bool FileWriter(FILE *stream, const void *content);

/* Replaces the file atomically. If `content` is NULL, it only finds out whether it could. */
bool save_file(const char *path, FileWriter *write, const void *content, hbc_error *error);

typedef struct {
    char text[sizeof "2000-01-01T00:00:00Z"];
} Date;

Date date_now(void);

#endif
