#include "archive_classes.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    string_list folders;
    bool has_pictures; /* directly in it */
} folder_level;

static void note_name(folder_level *level, const char *root, const char *name, bool is_picture) {
    if (strncmp(name, root, strlen(root)) != 0)
        return;
    const char *below = name + strlen(root), *slash = strchr(below, '/');
    level->has_pictures = level->has_pictures || (is_picture && !slash);
    if (slash && slash > below && strncmp(below, "../", 3) != 0)
        add_unless_last(&level->folders, below, slash - below);
}

/* `root` is empty, or ends with a slash. */
static folder_level level_at(const archive_listing *listing, const char *root) {
    folder_level level = {0};
    for (size_t i = 0; i < listing->count; i++)
        note_name(&level, root, name_of_member(listing->members[i].place),
                  listing->members[i].is_picture);
    for (size_t i = 0; i < listing->folders.count; i++)
        note_name(&level, root, listing->folders.items[i], false);
    list_sort(&level.folders);
    return level;
}

class_tree find_class_tree(const archive_listing *listing, bool is_one_of_several) {
    enum { MOST_OUTER_FOLDERS = 32 }; /* since each costs a look at every name */
    char *root = formatted("%s", "");
    folder_level level = level_at(listing, root);
    for (int depth = 0;
         depth < MOST_OUTER_FOLDERS && level.folders.count == 1 && !level.has_pictures; depth++) {
        char *inner_root = formatted("%s%s/", root, level.folders.items[0]);
        folder_level inner = level_at(listing, inner_root);
        bool is_class = inner.folders.count == 0 || (is_one_of_several && inner.has_pictures);
        list_free(is_class ? &inner.folders : &level.folders);
        free(is_class ? inner_root : root);
        if (is_class)
            break;
        root = inner_root;
        level = inner;
    }
    class_tree tree = {strlen(root), level.folders};
    free(root);
    return tree;
}
