/* What the rooms of the runner need of the system. Nothing here knows of inputs or outputs. */
#ifndef BATCH_SUPPORT_H
#define BATCH_SUPPORT_H

#include "hbcore.h"

#include <string.h>
#include <sys/types.h>

/* The console shows messages, and on a terminal a line of progress. Threads may share it. */

typedef enum {
    STAGE_FINDING,
    STAGE_CHECKING,
    STAGE_WORKING,
} run_stage;

typedef struct {
    const char *app_name;
    bool shows_progress;

    bool is_drawn;
    run_stage stage;
    size_t count, total;
    size_t worked; /* those of `count` that took work, and so tell the rate */
    double started, next_drawing;
} batch_console;

batch_console open_console(const char *app_name, bool quiet);
/* Prints a message on one line, whatever characters the names in it hold. */
void say(batch_console *console, const char *format, ...) HBC_PRINTF(2, 3);

/* `total` is 0 if it is not known. */
void begin_stage(batch_console *console, run_stage stage, size_t total);
void advance(batch_console *console, bool took_work);
void clear_progress(batch_console *console);

/* Work on several threads */

/* `thread` counts from 0. Returning false keeps later indices from being started. */
typedef bool parallel_task(void *shared, size_t index, int thread);

/* Hands out the indices below `count`, in order, to the caller's thread and up to `threads` - 1
 * others. Returns whether every task returned true. */
bool run_in_parallel(parallel_task *task, void *shared, size_t count, int threads);

/* Ctrl-C, SIGTERM and SIGHUP. One watch at a time. */

typedef void interruption_handler(void *user);

/* Such a signal then calls `tidy` on a thread of its own, while the others run on, and ends the
 * process as the signal would have. One that the process was started to ignore stays ignored. */
void watch_for_interruption(interruption_handler *tidy, void *user);
/* Does not return if a signal has come. */
void stop_watching(void);

/* Sets the error to "cannot write PATH: CAUSE", and returns false. */
static inline bool fail_to_write(const char *path, const char *cause, hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_SYSTEM, "cannot write %s: %s", path, cause);
}

/* Whole reads and writes at an offset. A failure sets errno. */

/* Returns the bytes, followed by a zero, or NULL. Release them with free(). */
char *read_range(const char *path, off_t offset, size_t size);
/* A failure sets errno, which is ENODATA if the file ends too soon. */
bool read_range_into(int file, off_t offset, char *bytes, size_t size);
bool write_range(int file, off_t offset, const char *bytes, size_t size);
bool range_holds(const char *path, off_t offset, const char *bytes, size_t size);
/* Whether the file has these bytes and no more. */
bool file_holds(const char *path, const char *bytes, size_t size);

/* The checksum of a file or a sample: its size modulo 2^32, then its CRC-32. Journals store these,
 * so it must never change. It is 0 for what is empty or cannot be read. */

uint64_t checksum_of_bytes(const char *bytes, size_t size);
uint64_t checksum_of_file(int file);
/* It is 0 unless the path leads to a regular file. */
uint64_t checksum_at(const char *path);
/* Given the checksum of some bytes from `offset` on, returns that of `size` bytes from there. */
uint64_t extend_checksum(uint64_t checksum, int file, off_t offset, size_t size);
size_t size_in_checksum(uint64_t checksum);

/* 64-bit FNV-1a. Journals store these, so it must never change. */

#define EMPTY_DIGEST UINT64_C(0xcbf29ce484222325)

static inline uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        digest = (digest ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return digest;
}

/* The zero byte counts, so that "ab", "c" differs from "a", "bc". */
static inline uint64_t digest_text(uint64_t digest, const char *text) {
    return digest_bytes(digest, text, strlen(text) + 1);
}

static inline uint64_t digest_number(uint64_t digest, uint64_t number) {
    return digest_bytes(digest, &number, sizeof number);
}

#endif
