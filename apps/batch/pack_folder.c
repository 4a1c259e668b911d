#include "pack_folder.h"

#include "file_ranges.h"
#include "folders.h"
#include "labels.h"
#include "naming.h"
#include "pack_file.h"
#include "pack_ownership.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static bool fail_to_write(const char *path, const char *cause, hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_SYSTEM, "cannot write %s: %s", path, cause);
}

static bool record_file(const run *batch, const char *path, uint64_t content, hbc_error *error) {
    return append_record(batch->journals, &(record){digest_of_file_name(path), .content = content},
                         error);
}

/* The manifest */

static bool lock_part(folder_manifest *own, hbc_error *error) {
    own->lock = open_partial_file(own->partial_path, own->path);
    if (own->lock < 0)
        return fail_to_write(own->path, strerror(errno), error);
    /* Where the file system has no locks, the run goes on without. */
    return flock(own->lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           hbc_fail(error, HBC_ERROR_SYSTEM, "another run is writing %s", own->path);
}

bool open_folder_manifest(run *batch, hbc_error *error) {
    folder_manifest *own = &batch->own_manifest;
    own->path = part_file_path(&batch->outputs, MANIFEST_STEM, MANIFEST_EXTENSION);
    own->partial_path = partial_path_of(own->path);
    return lock_part(own, error) &&
           open_manifest(&batch->book.folder_rows, own->partial_path, &batch->outputs, error);
}

bool is_folder_manifest(const run *batch, const char *path) {
    if (!path || !batch->own_manifest.path)
        return false;
    char *own = path_with_real_folder(batch->own_manifest.path),
         *given = path_with_real_folder(path);
    bool is_same = strcmp(own, given) == 0;
    free(given);
    free(own);
    return is_same;
}

void withdraw_folder_manifest(const run *batch) {
    remove_old_file(&batch->old, batch->own_manifest.path);
}

static void publish_manifest(const run *batch, hbc_error *error) {
    const folder_manifest *own = &batch->own_manifest;
    hbc_error cause = {0};
    withdraw_folder_manifest(batch);
    remove_stale_files(&batch->old);
    if (record_file(batch, own->path, checksum_at(own->partial_path), error) &&
        !hbi_rename_over(own->partial_path, own->path, &(struct stat){0}, &cause))
        fail_to_write(own->path, cause.message, error);
}

bool close_folder_manifest(run *batch, bool is_finished) {
    folder_manifest *own = &batch->own_manifest;
    manifest *rows = &batch->book.folder_rows;
    if (!own->path)
        return true;
    bool was_open = rows->is_open;
    if (close_manifest(rows) && is_finished)
        publish_manifest(batch, &rows->error);
    bool is_whole = rows->error.status == HBC_OK;
    if (!(is_whole && is_finished)) {
        batch->journals->is_ahead_of_files = true;
        if (was_open)
            unlink(own->partial_path);
    }
    if (own->lock >= 0)
        close(own->lock);
    free(own->partial_path);
    free(own->path);
    return is_whole;
}

/* Labels */

/* Every part writes the same classes, so one that finds them there has done its share. */
static bool write_beside_packs(const run *batch, const char *path, const char *bytes, size_t size,
                               hbc_error *error) {
    if (!record_file(batch, path, checksum_of_bytes(bytes, size), error))
        return false;
    struct stat found = old_entry_at(&batch->old, path);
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

static bool write_class_file(const run *batch, hbc_error *error) {
    char *path = formatted("%s" CLASSES_NAME, batch->outputs.folder),
         *text = text_of_classes(&batch->list);
    bool written = write_beside_packs(batch, path, text, strlen(text), error);
    free(text);
    free(path);
    return written;
}

static bool write_label_file(const run *batch, const int64_t *labels, size_t count,
                             hbc_error *error) {
    const batch_packing *packing = batch->outputs.packing;
    char *path = part_file_path(&batch->outputs, LABELS_STEM, packing->extension), *bytes = NULL;
    size_t size = 0;
    FILE *stream = allocated(open_memstream(&bytes, &size));
    packing->write_labels(labels, count, stream);
    fclose(stream);
    bool written = write_beside_packs(batch, path, allocated(bytes), size, error);
    free(bytes);
    free(path);
    return written;
}

bool write_label_files(const run *batch, const int64_t *labels, size_t count, hbc_error *error) {
    return (batch->list.classes.count == 0 || write_class_file(batch, error)) &&
           (!labels || write_label_file(batch, labels, count, error));
}
