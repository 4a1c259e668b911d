#include "system.h"

#include "atomic_file.h"
#include "machine.h"

#include <errno.h>
#include <ftw.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

bool start_process(char *const *command, Streams streams, pid_t *id, hbc_error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, streams.input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams.output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, streams.errors, STDERR_FILENO);
    int failure = posix_spawnp(id, command[0], &actions, NULL, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure == 0 ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "cannot run %s: %s", command[0], strerror(failure));
}

static char *first_line_of(int log) {
    char text[512] = {0};
    const char *line = pread(log, text, sizeof text - 1, 0) > 0 ? text + strspn(text, "\n") : "";
    return formatted("%.*s", (int)strcspn(line, "\n"), line);
}

static bool wait_for(pid_t id, const char *program, int log, hbc_error *error) {
    int status = 0;
    waitpid(id, &status, 0);
    if (WIFSIGNALED(status))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "%s was ended by a signal: %s", basename(program),
                        strsignal(WTERMSIG(status)));
    if (WEXITSTATUS(status) == 0)
        return true;
    char *complaint = first_line_of(log);
    hbc_fail(error, HBC_ERROR_SYSTEM, "%s ended with status %d: %s", basename(program),
             WEXITSTATUS(status), complaint);
    free(complaint);
    return false;
}

/* The peak that wait4 gives would include this process's own, which a child starts with. */
static double watch_memory(const pid_t *ids, size_t count) {
    enum { MICROSECONDS_BETWEEN = 100 };
    double *peaks = allocated(calloc(count + 1, sizeof *peaks)), total = 0;
    for (bool is_running = true; is_running; usleep(MICROSECONDS_BETWEEN)) {
        is_running = false;
        for (size_t i = 0; i < count; i++) {
            double peak = peak_memory_of(ids[i]); /* 0 once it has ended */
            is_running |= peak > 0;
            peaks[i] = peak > 0 ? peak : peaks[i];
        }
    }
    for (size_t i = 0; i < count; i++)
        total += peaks[i];
    free(peaks);
    return total;
}

/* `bytes` may be NULL. */
static bool run_into(int log, const string_list *commands, size_t count, double *bytes,
                     hbc_error *error) {
    if (log < 0)
        return hbc_fail(error, HBC_ERROR_SYSTEM, "cannot capture output: %s", strerror(errno));
    pid_t *ids = allocated(calloc(count, sizeof *ids));
    size_t started = 0;
    while (started < count &&
           start_process(commands[started].items, (Streams){STDIN_FILENO, log, log}, &ids[started],
                         error))
        started++;
    if (bytes)
        *bytes = watch_memory(ids, started);
    bool succeeded = started == count;
    for (size_t i = 0; i < started; i++)
        succeeded &= wait_for(ids[i], commands[i].items[0], log, error);
    free(ids);
    return succeeded;
}

bool run_together(const string_list *commands, size_t count, double *bytes, hbc_error *error) {
    int log = memfd_create("log", MFD_CLOEXEC);
    bool succeeded = run_into(log, commands, count, bytes, error);
    close(log);
    return succeeded;
}

char *first_line_from(const string_list *command, hbc_error *error) {
    int log = memfd_create("log", MFD_CLOEXEC);
    char *line = run_into(log, command, 1, NULL, error) ? first_line_of(log) : NULL;
    close(log);
    return line;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

void remove_tree(const char *folder) {
    enum { OPEN_FOLDERS = 4 };
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* The path is absolute, or vipsthumbnail would look for it beside each input. */
char *make_scratch_folder(hbc_error *error) {
    const char *parent = getenv("TMPDIR");
    char *pattern = formatted("%s/hbbench-XXXXXX", parent && *parent ? parent : P_tmpdir);
    char *folder = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!folder)
        hbc_fail(error, HBC_ERROR_SYSTEM, "cannot make %s: %s", pattern, strerror(errno));
    free(pattern);
    return folder;
}

bool renew_folder(const char *folder, hbc_error *error) {
    remove_tree(folder);
    return mkdir(folder, 0777) == 0 ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "%s: %s", folder, strerror(errno));
}

bool save_file(const char *path, FileWriter *write, const void *content, hbc_error *error) {
    hbi_atomic_file file;
    hbc_error cause = {0};
    if (hbi_atomic_open(&file, path, &cause) && content) {
        if (write(file.stream, content) && !ferror(file.stream))
            hbi_atomic_commit(&file, &cause);
        else
            hbc_fail(&cause, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    }
    hbi_atomic_close(&file);
    return cause.status == HBC_OK ||
           hbc_fail(error, cause.status, "cannot write %s: %s", path, cause.message);
}

Date date_now(void) {
    Date date;
    strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ", gmtime(&(time_t){time(NULL)}));
    return date;
}
