#include "tables_above.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_texts(const void *first, const void *second) {
    return strcmp(first, second);
}

static bool is_new(void **tree, const char *folder) {
    if (tfind(folder, tree, compare_texts))
        return false;
    allocated(tsearch(formatted("%s", folder), tree, compare_texts));
    return true;
}

static void look_in(table_list *found, item_list *list, const char *folder, const char *row_prefix,
                    const char *input_prefix) {
    for (size_t i = 0; i < HBC_COUNT(table_names); i++) {
        char *path = formatted("%s%s", folder, table_names[i]);
        struct stat status;
        bool exists = stat(path, &status) == 0 && S_ISREG(status.st_mode);
        free(path);
        if (!exists)
            continue;
        found->items =
            allocated(reallocarray(found->items, found->count + 1, sizeof *found->items));
        found->items[found->count++] = (metadata_table){
            .path = keep_path(list, folder, table_names[i]),
            .place = TABLE_ABOVE,
            .row_prefix = row_prefix ? keep_path(list, row_prefix, "") : NULL,
            .input_prefix = row_prefix ? keep_path(list, input_prefix, "") : NULL,
        };
    }
}

/* Takes its last step off, unless that does not lead down by a name. */
static bool climb(char *folder) {
    size_t length = strlen(folder);
    if (length == 0)
        return false;
    char *slash = memrchr(folder, '/', length - 1), *step = slash ? slash + 1 : folder;
    if (strcmp(step, "/") == 0 || strcmp(step, "./") == 0 || strcmp(step, "../") == 0)
        return false;
    *step = '\0';
    return true;
}

/* `top` is as far up as the inputs' paths are spelled out. */
static void look_above_top(table_list *found, item_list *list, const char *top) {
    char *real = realpath(*top ? top : ".", NULL);
    if (!real)
        return;
    char *whole = formatted("%s/", real), *folder = formatted("%s", whole);
    while (climb(folder))
        look_in(found, list, folder, whole + strlen(folder), top);
    free(folder);
    free(whole);
    free(real);
}

void find_tables_above(table_list *found, item_list *list, const char *path, size_t length) {
    char *folder = allocated(strndup(path, length));
    while (is_new(&found->climbed, folder)) {
        if (!climb(folder))
            look_above_top(found, list, folder);
        else if (is_new(&found->searched, folder))
            look_in(found, list, folder, NULL, NULL);
    }
    free(folder);
}

void free_tables(table_list *found) {
    tdestroy(found->climbed, free);
    tdestroy(found->searched, free);
    free(found->items);
}
