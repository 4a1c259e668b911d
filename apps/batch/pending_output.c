/* An output file on its way from a temporary name to its own. */
#include "runner.h"

#include "folders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

bool open_pending(batch_worker *worker, pending_output *output, hbc_error *error) {
    if (!is_occupied(&output->found) && !make_folders_for(output->path, error))
        return false;
    hbc_error cause = {0};
    pthread_mutex_lock(&worker->lock);
    bool opened = output->is_typed ? hbi_atomic_open(&output->file, output->path, &cause)
                                   : hbi_atomic_open_over(&output->file, output->path,
                                                          &output->found.status, &cause);
    pthread_mutex_unlock(&worker->lock);
    return opened || fail_to_write(output->path, cause.message, error);
}

bool rename_pending(pending_output *output, hbc_error *error) {
    hbc_error cause = {0};
    return hbi_atomic_commit(&output->file, &cause) ||
           fail_to_write(output->path, cause.message, error);
}

bool commit_pending(batch_worker *worker, pending_output *output, hbc_error *error) {
    pthread_mutex_lock(&worker->lock);
    bool renamed = rename_pending(output, error);
    pthread_mutex_unlock(&worker->lock);
    return renamed;
}

void close_pending(batch_worker *worker, pending_output *output) {
    release_record(&output->earlier);
    pthread_mutex_lock(&worker->lock);
    hbi_atomic_close(&output->file);
    free(output->path);
    *output = (pending_output){0};
    pthread_mutex_unlock(&worker->lock);
}

/* Times */

struct timespec time_for_outputs(const batch_job *job) {
    struct stat status;
    bool is_kept = (job->run->settings->image.keep & HBI_KEEP_MTIME) && is_plain_file(job->item) &&
                   stat_item(job->item, &status) == 0;
    return is_kept ? status.st_mtim : (struct timespec){.tv_nsec = UTIME_NOW};
}

/* A hard link to the file may be a backup, whose time must stay. */
bool set_time_of_found(const pending_output *output, struct timespec time) {
    const struct stat *found = &output->found.status;
    return S_ISREG(found->st_mode) && found->st_nlink == 1 &&
           hbi_is_as_found(output->path, found) &&
           utimensat(AT_FDCWD, output->path, (struct timespec[]){{.tv_nsec = UTIME_NOW}, time},
                     0) == 0;
}

bool set_time_of_new(const pending_output *output, struct timespec time, hbc_error *error) {
    FILE *stream = output->file.stream;
    return time.tv_nsec == UTIME_NOW ||
           (fflush(stream) == 0 &&
            futimens(fileno(stream), (struct timespec[]){{.tv_nsec = UTIME_NOW}, time}) == 0) ||
           fail_to_write(output->path, strerror(errno), error);
}
