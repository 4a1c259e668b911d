#include "report.h"

#include "atomic_file.h"
#include "folders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MANIFEST_VERSION = 1 };

static bool is_row(json_t *row) {
    const char *input = NULL, *status = NULL;
    json_t *output = NULL;
    int version = 0;
    return json_unpack(row, "{ss ss so si}", "input", &input, "status", &status, "output", &output,
                       "version", &version) == 0;
}

static bool has_more(FILE *stream) {
    return ungetc(getc(stream), stream) != EOF;
}

json_t *read_manifest(const char *path, size_t most) {
    FILE *stream = fopen(path, "re");
    if (!stream)
        return NULL;
    json_t *rows = allocated(json_array());
    bool is_sound = true;
    while (is_sound && json_array_size(rows) < most && has_more(stream)) {
        json_t *row = json_loadf(stream, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL);
        is_sound = is_row(row) && getc(stream) == '\n';
        json_array_append_new(rows, row);
    }
    is_sound = is_sound && !ferror(stream);
    fclose(stream);
    if (is_sound)
        return rows;
    json_decref(rows);
    return NULL;
}

static bool is_manifest(const char *path) {
    json_t *rows = read_manifest(path, 1);
    bool is_sound = rows != NULL;
    json_decref(rows);
    return is_sound;
}

/* Returns NULL if there is none. */
static const char *reason_to_keep(const char *path, const struct stat *status) {
    if (!is_manifest(path))
        return "a file that is not a manifest";
    return hbi_is_read_only(path, status) ? "a file that is read-only" : NULL;
}

bool check_manifest(const batch_settings *settings, item_list *list, hbc_error *error) {
    const char *path = settings->manifest;
    struct stat status;
    if (!path || strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    bool is_input = is_list(settings, identity_of(&status));
    size_t kept = 0;
    for (const item *input = list->items; input < list->items + list->count; input++) {
        bool is_same = item_is_file(input, identity_of(&status));
        if (is_same && input->state == ITEM_PASSED_OVER)
            continue;
        is_input = is_input || is_same;
        list->items[kept++] = *input;
    }
    list->count = kept;
    const char *victim = is_input ? "an input" : reason_to_keep(path, &status);
    return !victim ||
           hbc_fail(error, HBC_ERROR_ARGUMENT, "the manifest %s would overwrite %s", path, victim);
}

static bool fail_manifest(const manifest *rows, int cause, hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_SYSTEM, "cannot write the manifest %s: %s", rows->path,
                    strerror(cause));
}

bool check_manifest_opens(const char *path, hbc_error *error) {
    if (!path || strcmp(path, "-") == 0)
        return true;
    struct stat status;
    int cause = stat(path, &status) != 0  ? obstacle_to_making(path)
                : S_ISDIR(status.st_mode) ? EISDIR
                                          : 0;
    return cause == 0 || fail_manifest(&(manifest){.path = path}, cause, error);
}

bool open_manifest(manifest *rows, const char *path, const destination *outputs, hbc_error *error) {
    *rows = (manifest){.path = path, .outputs = outputs};
    if (!path)
        return true;
    if (!make_folders_for(path, error))
        return false;
    rows->file = strcmp(path, "-") == 0
                     ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                     : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    rows->is_open = rows->file >= 0;
    return rows->is_open || fail_manifest(rows, errno, error);
}

static json_t *json_of_side(int side) {
    return side > 0 ? json_integer(side) : json_null();
}

static void set_output(json_t *row, const destination *outputs, const item *input, size_t slot) {
    output_size size = {0};
    if (input->state == ITEM_DONE) {
        char *path = output_path(outputs, input, slot);
        set_json_path(row, "output", path);
        free(path);
        size = input->details->sizes[slot];
    } else {
        json_object_set_new(row, "output", json_null());
    }
    json_object_set_new(row, "width", json_of_side(size.width));
    json_object_set_new(row, "height", json_of_side(size.height));
}

static void set_original(json_t *row, const item *input) {
    output_size size = input->details ? input->details->original : (output_size){0};
    json_object_set_new(row, "original_width", json_of_side(size.width));
    json_object_set_new(row, "original_height", json_of_side(size.height));
}

static json_t *all_outputs(const destination *outputs, const item *input) {
    json_t *all = json_array();
    for (size_t i = 0; input->state == ITEM_DONE && i < outputs->slot_count; i++) {
        if (is_twin(outputs, input, i))
            continue;
        json_t *one = allocated(json_object());
        set_output(one, outputs, input, i);
        json_array_append_new(all, one);
    }
    return all;
}

static const char *status_of(const item *input) {
    if (input->state == ITEM_DONE)
        return "ok";
    return input->state == ITEM_FAILED ? "failed" : "skipped";
}

static const char *message_of(const item *input, hbi_medium medium) {
    if (input->state == ITEM_PASSED_OVER && is_raw_file(input))
        return "a camera raw file";
    if (input->state == ITEM_PASSED_OVER && !is_filtered_out(input))
        return medium == HBI_SIGNALS ? "not a signal" : "not an image";
    if (input->state == ITEM_REPEATED)
        return "it is given more than once";
    return input->details->message ? input->details->message : "";
}

static json_t *row_of(const destination *outputs, const item *input) {
    json_t *row = allocated(json_object());
    set_json_path(row, "input", input->path);
    json_object_set_new(row, "status", json_string(status_of(input)));
    set_output(row, outputs, input, 0);
    if (outputs->lists_originals)
        set_original(row, input);
    if (outputs->shared)
        outputs->shared->add_to_row(outputs->shared->user, input, row);
    json_object_set_new(row, "message", json_of_text(message_of(input, outputs->medium)));
    if (outputs->slot_count > 1)
        json_object_set_new(row, "outputs", all_outputs(outputs, input));
    json_object_set_new(row, "version", json_integer(MANIFEST_VERSION));
    return row;
}

void add_to_manifest(manifest *rows, const item *input) {
    if (!rows->is_open || rows->error.status != HBC_OK)
        return;
    off_t length = lseek(rows->file, 0, SEEK_END);
    int failure = write_json_line(rows->file, row_of(rows->outputs, input));
    if (failure == 0)
        return;
    fail_manifest(rows, failure, &rows->error);
    /* Takes back the part of a row. A pipe or a device cannot, and there is no more to be done. */
    (void)!ftruncate(rows->file, length);
}

bool close_manifest(manifest *rows) {
    if (rows->is_open && close(rows->file) != 0)
        fail_manifest(rows, errno, &rows->error);
    rows->is_open = false;
    return rows->error.status == HBC_OK;
}
