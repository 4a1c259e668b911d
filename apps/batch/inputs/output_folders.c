#include "inputs.h"

#include "atomic_file.h"
#include "folders.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MARKER_NAME HBI_OWN_FILE_PREFIX "outputs"
/* A marker of any other version counts as none, which can lose no file. */
#define MARKER_HEADING "hbimage output folder, version 1\n"
#define MARKER_TEXT                                                                                \
    MARKER_HEADING "Files here are not taken as inputs, and a later run may replace its "          \
                   "outputs.\n"

static output_folder locate(char *path) {
    output_folder folder = {.path = path, .exists = true};
    char *nearest = formatted("%s%s", *path == '/' ? "" : "./", path);
    struct stat status = {0};
    while (stat(nearest, &status) != 0 && strchr(nearest, '/')) {
        folder.exists = false;
        *strrchr(nearest, '/') = '\0';
    }
    folder.nearest = identity_of(&status);
    free(nearest);
    return folder;
}

void add_output_folder(output_folders *folders, char *path) {
    folders->items =
        allocated(reallocarray(folders->items, folders->count + 1, sizeof *folders->items));
    folders->items[folders->count++] = locate(path);
}

void free_output_folders(output_folders *folders) {
    for (size_t i = 0; i < folders->count; i++)
        free(folders->items[i].path);
    free(folders->items);
}

bool is_marked_as_output(const char *folder) {
    char *path = formatted("%s/" MARKER_NAME, folder);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    free(path);
    if (file < 0)
        return false;
    char heading[sizeof MARKER_HEADING] = "";
    bool marked =
        read(file, heading, sizeof heading - 1) > 0 && strcmp(heading, MARKER_HEADING) == 0;
    close(file);
    return marked;
}

bool note_walked_folder(output_folders *folders, file_identity walked, bool is_start) {
    bool is_output = false;
    for (size_t i = 0; i < folders->count; i++) {
        output_folder *folder = &folders->items[i];
        if (!is_same_file(folder->nearest, walked) || (folder->exists && is_start))
            continue;
        folder->in_an_input = true;
        is_output = is_output || folder->exists;
    }
    return is_output;
}

bool is_nearest_to_outputs(const output_folders *folders, file_identity folder) {
    for (size_t i = 0; i < folders->count; i++)
        if (is_same_file(folders->items[i].nearest, folder))
            return true;
    return false;
}

bool check_output_folders(const item_list *list, hbc_error *error) {
    for (size_t i = 0; i < list->count; i++) {
        const item *input = &list->items[i];
        /* The marker would also hide files of the other medium, from the runs that read them. */
        bool is_precious = input->state != ITEM_PASSED_OVER || input->format != HBI_FORMAT_UNKNOWN;
        if (input->in_output_folder && is_precious)
            return hbc_fail(error, HBC_ERROR_ARGUMENT,
                            "the outputs would go among inputs that may be originals, such as %s; "
                            "give -o a new or empty folder",
                            input->path);
    }
    return true;
}

static bool write_marker(const char *path, hbc_error *error) {
    hbc_error cause = {0};
    hbi_atomic_file file;
    bool written = hbi_atomic_open(&file, path, &cause);
    if (written) {
        fputs(MARKER_TEXT, file.stream); /* buffered, so a failure shows in the commit */
        written = hbi_atomic_commit(&file, &cause);
    }
    hbi_atomic_close(&file);
    return written || fail_to_write(path, cause.message, error);
}

bool mark_output_folders(const output_folders *folders, hbc_error *error) {
    bool marked = true;
    for (size_t i = 0; marked && i < folders->count; i++) {
        if (!folders->items[i].in_an_input || is_marked_as_output(folders->items[i].path))
            continue;
        char *path = formatted("%s" MARKER_NAME, folders->items[i].path);
        marked = make_folders_for(path, error) && write_marker(path, error);
        free(path);
    }
    return marked;
}
