/* What the suites of the batch runner share. They reach it through the apps. */
#ifndef TESTS_BATCH_HARNESS_H
#define TESTS_BATCH_HARNESS_H

#include "harness.h"

#include <sys/types.h>

#define JOURNAL ".hbimage-journal"

/* Takes a format for a shell script, in which the apps go by their names. */
#define SCRIPT(...) run_script(text_of(__VA_ARGS__))
outcome run_script(const char *script);

/* Makes in/0/0.png, in/1/1.jpg and so on, in three folders, each of its own size. */
void make_pictures(int count);
/* Writes a JPEG that lacks its second half. */
void make_truncated_jpeg(const char *path);
void assert_same_trees(const char *first, const char *second);
ino_t inode_of(const char *path);

/* One field of each row of a manifest, as JSON, each followed by a space. */
const char *column_of(const char *manifest, const char *key);

/* A program that runs beside the test. */
typedef struct {
    pid_t id;
    int input; /* a pipe to its standard input */
} background_run;

/* `arguments` ends with NULL. Standard error goes to the file "errors". */
background_run start_run(const char *const *arguments);
#define START(...) start_run((const char *const[]){__VA_ARGS__, NULL})
/* Sends all but the last tenth of a file, so that the program stalls in the middle of it. */
void feed_most_of(const background_run *run, const char *path);
/* Returns once at least `count` paths match the pattern. */
void wait_for_files(const char *pattern, size_t count);
void wait_for_lines(const char *path, size_t count);
/* Sends the last tenth of the file, unless that is NULL, and returns the exit status. */
int finish_run(const background_run *run, const char *path);
/* Sends the signal, and returns the one that ended the program, or 0 if it exited. */
int stop_run(const background_run *run, int signal);

#endif
