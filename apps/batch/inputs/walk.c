/* Finds the files below folders. It does not use fts, which holds 300 bytes for each entry of a
 * folder. */
#include "inputs.h"

#include "atomic_file.h"
#include "folders.h"
#include "hidden_folders.h"

#include <dirent.h>
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const input_search *found;
    size_t mirrored_from;
    void *link_targets; /* a tree of the folders entered through links */
    bool met_outputs;   /* within the current folder of the first level */
} walk;

typedef struct folder {
    const struct folder *parent;
    const char *path;
    file_identity identity;
    bool is_behind_link;
    bool is_output; /* or lies below an output folder */
} folder;

/* Each path is preceded by a byte with its d_type. */
typedef struct {
    const char **paths;
    size_t count, capacity;
} listing;

static item *add_entry(const walk *state, const folder *parent, const char *path) {
    item *added = add_item(state->found->list, path);
    if (state->mirrored_from < strlen(path))
        added->mirrored_from = (uint16_t)state->mirrored_from;
    added->met_in_folder = true;
    added->in_output_folder = parent->is_output;
    advance(state->found->console, true);
    return added;
}

static void add_to_listing(listing *entries, const char *path) {
    entries->paths =
        with_room(entries->paths, entries->count, &entries->capacity, sizeof *entries->paths);
    entries->paths[entries->count++] = path;
}

static bool is_left_out(const char *name) {
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ||
           strncmp(name, HBI_OWN_FILE_PREFIX, strlen(HBI_OWN_FILE_PREFIX)) == 0;
}

static const char *separator_after(const char *path) {
    return path[strlen(path) - 1] == '/' ? "" : "/";
}

/* Returns an errno, or 0. */
static int read_folder(item_list *list, const char *path, listing *entries) {
    DIR *stream = opendir(path);
    if (!stream)
        return errno;
    char *start = formatted("?%s%s", path, separator_after(path));
    const struct dirent *entry = NULL;
    while ((errno = 0, entry = readdir(stream))) {
        start[0] = (char)(entry->d_type == DT_UNKNOWN ? DT_LNK : entry->d_type);
        if (!is_left_out(entry->d_name))
            add_to_listing(entries, keep_path(list, start, entry->d_name) + 1);
    }
    int failure = errno;
    free(start);
    closedir(stream);
    return failure;
}

/* Paths are compared by their bytes, so that the order is the same in every locale. */
static int compare_paths(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static int compare_identities(const void *first, const void *second) {
    return memcmp(first, second, sizeof(file_identity));
}

/* Returns false if it was noted before. */
static bool note_link_target(walk *state, file_identity target) {
    if (tfind(&target, &state->link_targets, compare_identities))
        return false;
    file_identity *kept = allocated(malloc(sizeof *kept));
    *kept = target;
    allocated(tsearch(kept, &state->link_targets, compare_identities));
    return true;
}

/* Folders that all link to each other have countless paths with no folder twice, so a link behind
 * a link is followed only to somewhere new. */
static bool leads_in_circles(walk *state, const folder *entered, bool is_link) {
    for (const folder *above = entered->parent; above; above = above->parent)
        if (is_same_file(above->identity, entered->identity))
            return true;
    return is_link && !note_link_target(state, entered->identity) &&
           entered->parent->is_behind_link;
}

static void visit_folder(walk *state, folder *entered);

static void visit_subfolder(walk *state, const folder *parent, const char *path,
                            file_identity identity) {
    struct stat own;
    bool is_link = lstat(path, &own) == 0 && S_ISLNK(own.st_mode);
    folder entered = {parent, path, identity, parent->is_behind_link || is_link, parent->is_output};
    if (are_one_file(state->found->settings->unwalked_folder, path) ||
        leads_in_circles(state, &entered, is_link))
        return;
    item_list *list = state->found->list;
    if (is_marked_as_output(path)) {
        list_add(&list->marked_folders, "%s", path);
        state->met_outputs = true;
        return;
    }
    if (!state->found->settings->walks_hidden &&
        is_hidden_folder(basename(path), strlen(basename(path)))) {
        list->hidden_folder_count++;
        return;
    }
    state->met_outputs = (parent->parent && state->met_outputs) ||
                         is_nearest_to_outputs(state->found->outputs, identity);
    visit_folder(state, &entered);
    if (!parent->parent)
        list_add(state->met_outputs ? &list->around_outputs : &list->top_folders, "%s",
                 basename(path));
}

static void visit_entry(walk *state, const folder *parent, const char *path) {
    struct stat status;
    /* An entry that cannot be looked at fails when it is sniffed. */
    bool is_file = path[-1] == DT_REG || stat(path, &status) != 0 || S_ISREG(status.st_mode);
    /* What lies in an output folder must be seen, since it may be an original. */
    if (!parent->is_output && is_excluded_below(state->found->settings, path, state->mirrored_from,
                                                !is_file && S_ISDIR(status.st_mode)))
        state->found->list->excluded_count++;
    else if (is_file)
        add_entry(state, parent, path);
    else if (S_ISDIR(status.st_mode))
        visit_subfolder(state, parent, path, identity_of(&status));
    else /* a pipe, socket or device, which could block for ever */
        add_entry(state, parent, path)->state = ITEM_PASSED_OVER;
}

static void visit_folder(walk *state, folder *entered) {
    if (note_walked_folder(state->found->outputs, entered->identity, !entered->parent))
        entered->is_output = true;
    listing entries = {0};
    int failure = read_folder(state->found->list, entered->path, &entries);
    if (failure != 0)
        fail_item(add_entry(state, entered, entered->path), "%s", strerror(failure));
    if (entries.count > 0)
        qsort(entries.paths, entries.count, sizeof *entries.paths, compare_paths);
    for (size_t i = 0; i < entries.count; i++)
        visit_entry(state, entered, entries.paths[i]);
    free(entries.paths);
}

static void walk_folder(const input_search *found, const char *start, file_identity identity) {
    walk state = {found, strlen(start) + strlen(separator_after(start))};
    visit_folder(&state, &(folder){.path = start, .identity = identity});
    tdestroy(state.link_targets, free);
}

/* As in rsync, a folder on the command line goes by its last name alone, and by none if a slash
 * follows that. */
static bool is_named_but_excluded(const batch_settings *settings, const char *path, bool is_folder,
                                  bool is_listed) {
    return strcmp(path, "-") != 0 &&
           is_excluded(settings, is_folder && !is_listed ? basename(path) : path, is_folder);
}

static void add_path(const input_search *found, const char *path, bool is_listed) {
    struct stat status;
    bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
    bool is_folder = exists && S_ISDIR(status.st_mode);
    if (is_named_but_excluded(found->settings, path, is_folder, is_listed)) {
        found->list->excluded_count++;
        return;
    }
    path = keep_path(found->list, path, "");
    if (is_folder) {
        walk_folder(found, path, identity_of(&status));
        return;
    }
    item *added = add_item(found->list, path);
    /* Lists come from the likes of find, and nobody is going to write to a pipe in one. */
    if (exists && is_listed && !S_ISREG(status.st_mode))
        fail_item(added, "it is not a regular file");
    advance(found->console, true);
}

static void add_listed_path(const char *path, void *found) {
    add_path(found, path, true);
}

bool find_inputs(const input_search *found, hbc_error *error) {
    const batch_settings *settings = found->settings;
    begin_stage(found->console, STAGE_FINDING, 0);
    for (size_t i = 0; i < settings->argument_count; i++) {
        const batch_argument *argument = &settings->arguments[i];
        if (!argument->is_list)
            add_path(found, argument->text, false);
        else if (!read_list_file(argument->text, add_listed_path, (void *)found, error))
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
