/* An orphan is an output whose input has been deleted. An input can also be missing because a disk
 * is not mounted, or because another is mounted in its place. So it counts as deleted only if:
 *
 *     its input folder is one in which this run did a picture, and no --exclude covers its folder;
 *     the system says that nothing has its name, rather than that it cannot tell;
 *     each folder that is left of its path is the one that it was, or has taken that one's place.
 *
 * A folder has taken another's place only if it has pictures. The input folder, a mount point and a
 * link may each show another library, so they must also have half of the other's inputs.
 *
 * An edit can change the sides in an output's name. The former output would then go on showing what
 * was cropped away, so it is an orphan too. */
#include "resume.h"

#include <search.h>
#include <stdlib.h>

struct input_root {
    uint64_t digest;
    char *path;
};

static int compare_roots(const void *first, const void *second) {
    uint64_t a = ((const input_root *)first)->digest, b = ((const input_root *)second)->digest;
    return (a > b) - (a < b);
}

static void add_root(orphan_test *test, size_t *capacity, const item *input) {
    char *path = root_path_of(input);
    if (test->root_count > 0 && strcmp(test->roots[test->root_count - 1].path, path) == 0) {
        free(path);
        return;
    }
    test->roots = with_room(test->roots, test->root_count, capacity, sizeof *test->roots);
    test->roots[test->root_count++] =
        (input_root){digest_of_root(test->history->app->name, path), path};
}

static void add_folders_above(orphan_test *test, const char *path) {
    char *folder = allocated(strndup(path, basename(path) - path));
    while (*folder && add_to_set(&test->folders_with_pictures, folder)) {
        folder[strlen(folder) - 1] = '\0';
        *basename(folder) = '\0';
    }
    free(folder);
}

orphan_test begin_orphan_test(const run_history *history, const item_table *inputs) {
    orphan_test test = {history, inputs};
    size_t capacity = 0;
    const item_list *list = history->list;
    for (const item *input = list->items; input < list->items + list->count; input++) {
        if (input->state != ITEM_DONE || !input->met_in_folder)
            continue;
        add_root(&test, &capacity, input);
        add_folders_above(&test, input->path);
    }
    if (test.root_count > 0)
        qsort(test.roots, test.root_count, sizeof *test.roots, compare_roots);
    return test;
}

void end_orphan_test(orphan_test *test) {
    for (size_t i = 0; i < test->root_count; i++)
        free(test->roots[i].path);
    free(test->roots);
    free_listings(test->listings);
    tdestroy(test->folders_with_pictures, free);
    tdestroy(test->judged_folders, free);
    tdestroy(test->copied_folders, free);
    tdestroy(test->doubted_folders, free);
}

/* Folders that are not what they were */

/* An output that no input of this run has. */
typedef struct {
    orphan_test *test;
    const input_root *root;
    input_origin origin;
    const journal_index *index;
} suspect;

static bool has_bytes_of(const char *path, const record *made) {
    fingerprint print = take_fingerprint(&(item){.path = path}, NULL, EMPTY_DIGEST);
    bool is_same = matches_record(&print, made);
    free(print.bytes);
    return is_same;
}

/* The bytes count too, since every camera card has an IMG_0001.JPG. */
static bool has_input_of(const suspect *lost, const record *made) {
    trail found = follow_origin(&lost->test->listings, lost->root->path, made->origin);
    bool is_there = found.input && has_bytes_of(found.input, made);
    release_trail(&found);
    return is_there;
}

static bool share_folder(input_origin first, input_origin second, size_t level) {
    return first.root == second.root && count_tags(second.folders) > level &&
           memcmp(tag_at(first.folders, level), tag_at(second.folders, level), TAG_LENGTH) == 0;
}

static bool holds_half_of_former(const suspect *lost, size_t level) {
    size_t recorded = 0, present = 0;
    void *counted = NULL;
    for (size_t entry = 0; entry < lost->index->count; entry++) {
        record made = {0};
        if (read_entry(lost->index, entry, &made) &&
            share_folder(lost->origin, made.origin, level) &&
            add_to_set(&counted, made.origin.names)) {
            recorded++;
            present += has_input_of(lost, &made);
        }
        release_record(&made);
    }
    tdestroy(counted, free);
    return 2 * present >= recorded;
}

/* The answer is kept, since it takes a reading of the whole journal. */
static bool is_copy_of_former(const suspect *lost, const char *folder, size_t level) {
    orphan_test *test = lost->test;
    char *key = formatted("%.*s%s", TAG_LENGTH, tag_at(lost->origin.folders, level), folder);
    if (add_to_set(&test->judged_folders, key) && holds_half_of_former(lost, level))
        add_to_set(&test->copied_folders, key);
    bool is_copy = set_has(&test->copied_folders, key);
    free(key);
    return is_copy;
}

static bool is_link_or_mount_point(const char *folder, const char *parent) {
    char *path = allocated(strndup(folder, strlen(folder) - 1));
    struct stat own = hbi_entry_at(path), above;
    free(path);
    return S_ISLNK(own.st_mode) || stat(*parent ? parent : ".", &above) != 0 ||
           own.st_dev != above.st_dev;
}

/* Returns why the folder's lack of an input does not show that this was deleted, or NULL. */
static const char *reason_to_doubt(const suspect *lost, char *const *folders, size_t level) {
    const char *folder = folders[level];
    if (is_folder_of_origin(folder, lost->origin, level))
        return NULL;
    if (level > 0 && !set_has(&lost->test->folders_with_pictures, folder))
        return "it may be a disk that is not mounted; remove it if it is not";
    if (level > 0 && !is_link_or_mount_point(folder, folders[level - 1]))
        return NULL;
    return is_copy_of_former(lost, folder, level)
               ? NULL
               : "another folder had this name, and most of its pictures are missing";
}

static bool was_deleted_from(const suspect *lost, const string_list *folders) {
    const char *reason = NULL;
    for (size_t level = 0; !reason && level < folders->count; level++) {
        reason = reason_to_doubt(lost, folders->items, level);
        if (reason && add_to_set(&lost->test->doubted_folders, folders->items[level]))
            say(lost->test->history->console, "%s: not pruned, since %s", folders->items[level],
                reason);
    }
    return !reason;
}

/* Outputs */

/* The names of folders that are gone show only in the output's own name, if that mirrors them. */
static bool lay_in_excluded_folder(const suspect *lost, const string_list *folders,
                                   const char *name) {
    const batch_settings *settings = lost->test->history->settings;
    const char *root = lost->root->path;
    char *mirrored = formatted("%s%.*s", root, (int)(basename(name) - name), name);
    bool is_left_out =
        is_excluded_below(settings, folders->items[folders->count - 1], strlen(root), true) ||
        is_excluded_below(settings, mirrored, strlen(root), true);
    free(mirrored);
    return is_left_out;
}

/* Whether this run has done an edited input as the record's run did the former one. */
static bool is_superseded(const orphan_test *test, const char *path, const record *made) {
    const destination *outputs = test->history->outputs;
    struct stat status;
    if (!names_have_sides(outputs) || stat(path, &status) != 0)
        return false;
    const item *input = first_item_for(test->inputs, identity_of(&status));
    for (size_t slot = 0; input && input->state == ITEM_DONE && slot < outputs->slot_count; slot++)
        if (options_in_slot(test->history, input, slot) == made->options)
            return !has_bytes_of(path, made);
    return false;
}

bool is_orphan(orphan_test *test, const char *name, const record *made,
               const journal_index *index) {
    if (made->origin.root == 0 || made->work || test->root_count == 0)
        return false;
    const input_root *root = bsearch(&(input_root){made->origin.root}, test->roots,
                                     test->root_count, sizeof *root, compare_roots);
    if (!root)
        return false;
    suspect lost = {test, root, made->origin, index};
    trail found = follow_origin(&test->listings, root->path, made->origin);
    bool is_gone = found.input ? is_superseded(test, found.input, made) : found.is_missing;
    bool is_deleted = is_gone && !lay_in_excluded_folder(&lost, &found.folders, name) &&
                      was_deleted_from(&lost, &found.folders);
    release_trail(&found);
    return is_deleted;
}
