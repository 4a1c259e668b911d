/* An orphan is an output whose input has been deleted. An input can also be missing because a disk
 * is not mounted, or because this run is of another library, so it counts as deleted only if:
 *
 *     its input folder is one in which this run did a picture, and no --exclude covers it;
 *     the system says that nothing has its name, rather than that it cannot tell;
 *     the input folder is the one that it was, or a copy with at least half of that one's inputs;
 *     the nearest folder above it that exists is the one that it was, or has pictures.
 */
#include "resume.h"

#include <errno.h>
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
    char *folder = formatted("%s", path);
    for (char *slash = NULL; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (!add_to_set(&test->folders_with_pictures, folder))
            break;
    }
    free(folder);
}

orphan_test begin_orphan_test(const run_history *history) {
    orphan_test test = {history};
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
    tdestroy(test->folders_with_pictures, free);
    tdestroy(test->copied_roots, free);
    tdestroy(test->other_roots, free);
    tdestroy(test->doubted_folders, free);
}

static bool is_missing(const char *path) {
    struct stat status;
    return lstat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static int compare_texts(const void *first, const void *second) {
    return strcmp(first, second);
}

/* The input folder */

static bool holds_half_of(const input_root *root, input_origin former, const journal_index *index) {
    size_t recorded = 0, present = 0;
    void *counted = NULL;
    for (size_t entry = 0; entry < index->count; entry++) {
        record made = {0};
        if (read_entry(index, entry, &made) && made.origin.root == former.root &&
            strncmp(made.origin.folders, former.folders, FOLDER_TAG_LENGTH) == 0 &&
            add_to_set(&counted, made.origin.path)) {
            char *path = formatted("%s%s", root->path, made.origin.path);
            recorded++;
            present += !is_missing(path);
            free(path);
        }
        release_record(&made);
    }
    tdestroy(counted, free);
    return 2 * present >= recorded;
}

static bool is_same_library(orphan_test *test, const input_root *root, input_origin origin,
                            const journal_index *index) {
    if (is_folder_of_origin(root->path, origin, 0))
        return true;
    char *key = formatted("%.*s%s", FOLDER_TAG_LENGTH, origin.folders, root->path);
    if (!tfind(key, &test->copied_roots, compare_texts) &&
        !tfind(key, &test->other_roots, compare_texts)) {
        bool is_copy = holds_half_of(root, origin, index);
        add_to_set(is_copy ? &test->copied_roots : &test->other_roots, key);
        if (!is_copy)
            say(test->history->console,
                "%s: not pruned, since another folder had this name, and most of its pictures are "
                "missing",
                root->path);
    }
    bool is_same = tfind(key, &test->copied_roots, compare_texts);
    free(key);
    return is_same;
}

/* The folders below it */

/* Cuts the path down to the nearest folder that exists, and returns its level below the root. */
static size_t climb_to_existing(char *path, size_t root_length) {
    char *below = path + root_length;
    do {
        char *slash = strrchr(below, '/');
        *(slash ? slash : below) = '\0';
    } while (*below && is_missing(path));
    size_t level = *below != '\0';
    for (; *below; below++)
        level += *below == '/';
    return level;
}

static bool was_deleted_from_folder(orphan_test *test, const input_root *root, input_origin origin,
                                    char *path) {
    size_t level = climb_to_existing(path, strlen(root->path));
    if (level == 0 || is_folder_of_origin(path, origin, level) ||
        tfind(path, &test->folders_with_pictures, compare_texts))
        return true;
    if (add_to_set(&test->doubted_folders, path))
        say(test->history->console,
            "%s: not pruned, since it may be a disk that is not mounted; remove it if it is not",
            path);
    return false;
}

bool is_orphan(orphan_test *test, const record *made, const journal_index *index) {
    input_origin origin = made->origin;
    if (origin.root == 0 || made->work || test->root_count == 0)
        return false;
    const input_root *root = bsearch(&(input_root){origin.root}, test->roots, test->root_count,
                                     sizeof *root, compare_roots);
    if (!root)
        return false;
    char *path = formatted("%s%s", root->path, origin.path);
    bool is_deleted =
        is_missing(path) &&
        !is_excluded_below(test->history->settings, path, strlen(root->path), false) &&
        is_same_library(test, root, origin, index) &&
        was_deleted_from_folder(test, root, origin, path);
    free(path);
    return is_deleted;
}
