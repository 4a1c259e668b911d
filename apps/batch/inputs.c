#include "inputs.h"

#include "list_file.h"

#include <string.h>

static void add_path(const search *found, const char *path, bool is_listed) {
    struct stat status;
    bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
    path = keep_path(found->list, path, "");
    if (exists && S_ISDIR(status.st_mode)) {
        walk_folder(found, path, identity_of(&status));
        return;
    }
    item *added = add_item(found->list, path);
    /* Lists come from the likes of find, and nobody is going to write to a pipe in one. */
    if (exists && is_listed && !S_ISREG(status.st_mode))
        fail_item(added, "it is not a regular file");
    advance(found->screen, true);
}

static void add_listed_path(const char *path, void *found) {
    add_path(found, path, true);
}

bool find_inputs(const batch_settings *settings, search *found, hbc_error *error) {
    found->walks_hidden = settings->walks_hidden;
    begin_stage(found->screen, STAGE_FINDING, 0);
    for (size_t i = 0; i < settings->argument_count; i++) {
        const batch_argument *argument = &settings->arguments[i];
        if (!argument->is_list)
            add_path(found, argument->text, false);
        else if (!read_list_file(argument->text, add_listed_path, found, error))
            return false;
    }
    return true;
}

bool is_list(const batch_settings *settings, file_identity file) {
    for (size_t i = 0; i < settings->argument_count; i++) {
        struct stat status;
        if (settings->arguments[i].is_list &&
            stat_item(&(item){.path = settings->arguments[i].text}, &status) == 0 &&
            is_same_file(identity_of(&status), file))
            return true;
    }
    return false;
}
