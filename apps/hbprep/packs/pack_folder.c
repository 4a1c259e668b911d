#include "packs.h"

#include "folders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

uint64_t digest_of_order(const prep_settings *settings) {
    return settings->shuffles ? digest_number(EMPTY_DIGEST, settings->seed) : 0;
}

bool record_dataset_file(const pack_folder *folder, const char *path, uint64_t content,
                         hbc_error *error) {
    record made = {digest_of_file_name(path), .input = digest_of_order(folder->settings),
                   .content = content};
    return append_record(folder->run->history.journals, &made, error);
}

/* The manifest */

static bool lock_part(pack_folder *folder, hbc_error *error) {
    folder->manifest_lock = open_partial_file(folder->partial_manifest_path, folder->manifest_path);
    if (folder->manifest_lock < 0)
        return fail_to_write(folder->manifest_path, strerror(errno), error);
    /* Where the file system has no locks, the run goes on without. */
    return flock(folder->manifest_lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "another run is writing %s", folder->manifest_path);
}

bool open_folder_manifest(pack_folder *folder, hbc_error *error) {
    folder->manifest_path = part_file_path(folder, MANIFEST_STEM, MANIFEST_EXTENSION);
    folder->partial_manifest_path = partial_path_of(folder->manifest_path);
    return lock_part(folder, error) &&
           open_manifest(&folder->run->report.sink_rows, folder->partial_manifest_path,
                         &folder->run->outputs, error);
}

bool is_folder_manifest(const pack_folder *folder, const char *path) {
    if (!path || !folder->manifest_path)
        return false;
    char *own = path_with_real_folder(folder->manifest_path), *given = path_with_real_folder(path);
    bool is_same = strcmp(own, given) == 0;
    free(given);
    free(own);
    return is_same;
}

void withdraw_folder_manifest(const pack_folder *folder) {
    remove_old_file(&folder->old, folder->manifest_path);
}

static void publish_manifest(const pack_folder *folder, hbc_error *error) {
    hbc_error cause = {0};
    withdraw_folder_manifest(folder);
    remove_stale_files(&folder->old);
    if (record_dataset_file(folder, folder->manifest_path,
                            checksum_at(folder->partial_manifest_path), error) &&
        !hbi_rename_over(folder->partial_manifest_path, folder->manifest_path, &(struct stat){0},
                         &cause))
        fail_to_write(folder->manifest_path, cause.message, error);
}

void close_folder_manifest(pack_folder *folder, bool is_finished) {
    manifest *rows = &folder->run->report.sink_rows;
    if (!folder->manifest_path)
        return;
    bool was_open = rows->is_open;
    if (close_manifest(rows) && is_finished)
        publish_manifest(folder, &rows->error);
    bool is_whole = rows->error.status == HBC_OK;
    if (!(is_whole && is_finished)) {
        folder->run->history.journals->is_ahead_of_files = true;
        if (was_open)
            unlink(folder->partial_manifest_path);
    }
    if (folder->manifest_lock >= 0)
        close(folder->manifest_lock);
    free(folder->partial_manifest_path);
    free(folder->manifest_path);
}

/* Classes */

/* Every part writes the same classes, so one that finds them there has done its share. */
static bool write_beside_packs(const pack_folder *folder, const char *path, const char *bytes,
                               size_t size, hbc_error *error) {
    if (!record_dataset_file(folder, path, checksum_of_bytes(bytes, size), error))
        return false;
    struct stat found = old_entry_at(&folder->old, path);
    hbi_atomic_file file;
    hbc_error cause = {0};
    bool written = hbi_atomic_open_over(&file, path, &found, &cause);
    if (written) {
        fwrite(bytes, 1, size, file.stream); /* the commit checks it */
        written = hbi_atomic_commit(&file, &cause);
    }
    hbi_atomic_close(&file);
    return written || file_holds(path, bytes, size) || fail_to_write(path, cause.message, error);
}

bool write_class_file(const pack_folder *folder, hbc_error *error) {
    if (dataset_of(folder->run)->classes.count == 0)
        return true;
    char *path = formatted("%s" CLASSES_NAME, folder->run->outputs.folder),
         *text = text_of_classes(dataset_of(folder->run));
    bool written = write_beside_packs(folder, path, text, strlen(text), error);
    free(text);
    free(path);
    return written;
}
