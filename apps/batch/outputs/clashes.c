/* Finds the outputs that would land on inputs or on each other, before any is written, so that the
 * same items fail whatever the order of the work.
 *
 *     hbthumb x/a.jpg y/a.jpg -o out    both would make out/a.jpg, so y/a.jpg fails
 *     hbthumb x/a.jpg x/a.jpg -o out    the second is the same file, so it is only a repeat
 *     hbthumb x -o x                    x/a.jpg fails, or with --overwrite is replaced in place
 *
 * One hash table finds the inputs by device and inode, and another finds the outputs by name. */
#include "outputs.h"

#include "atomic_file.h"

#include <stdlib.h>
#include <string.h>

/* Names that are unfit, whatever the other inputs are called */

/* The stem of "...jpg" is "..". */
static bool climbs_out(const char *name) {
    return strncmp(name, "../", 3) == 0 || strstr(name, "/../");
}

static void check_own_name(const destination *outputs, item *input, size_t slot) {
    size_t variant = variant_of(outputs, slot), twin = first_twin_of(outputs, input, variant);
    char *name = name_in_slot(outputs, input, slot);
    if (climbs_out(name))
        fail_item(input, "its output %s%s would leave the output folder", outputs->folder, name);
    else if (!gives_same_picture(outputs, input, twin, variant))
        fail_item(input, "the sizes %s and %s would give different pictures the name %s%s",
                  outputs->variants[twin], outputs->variants[variant], outputs->folder, name);
    free(name);
}

static void fail_unfit_names(const destination *outputs, item_list *list) {
    size_t count = outputs->kind == TO_PATTERN ? slots_in_a_folder(outputs) : 0;
    for (item *input = list->items; input < list->items + list->count; input++)
        for (size_t slot = 0; input->state == ITEM_WAITING && slot < count; slot++)
            check_own_name(outputs, input, slot);
}

/* Outputs that would land on each other. Every variant's folder has the same names, so it is enough
 * to look at the first. */

typedef struct {
    const destination *outputs;
    char *name;
} wanted_name;

static bool has_output_name(const item *candidate, const void *key) {
    const wanted_name *wanted = key;
    bool same = false;
    for (size_t slot = 0; !same && slot < slots_in_a_folder(wanted->outputs); slot++) {
        char *name = name_in_slot(wanted->outputs, candidate, slot);
        same = strcmp(name, wanted->name) == 0;
        free(name);
    }
    return same;
}

static void give_way(const destination *outputs, item *input, size_t slot, const item *owner) {
    struct stat status;
    if (!input->is_member && stat_item(input, &status) == 0 &&
        item_is_file(owner, identity_of(&status))) {
        input->state = ITEM_REPEATED;
        return;
    }
    char *path = output_path(outputs, input, slot);
    fail_item(input, "its output %s is also that of %s", path, item_name(owner));
    free(path);
}

static void fail_shared_outputs(const destination *outputs, item_list *list) {
    size_t count = slots_in_a_folder(outputs);
    item_table owners = new_item_table(list, count);
    uint64_t *hashes = allocated(calloc(count, sizeof *hashes));
    for (item *input = list->items; input < list->items + list->count; input++) {
        for (size_t slot = 0; input->state == ITEM_WAITING && slot < count; slot++) {
            wanted_name wanted = {outputs, name_in_slot(outputs, input, slot)};
            hashes[slot] = digest_text(EMPTY_DIGEST, wanted.name);
            const item *owner = find_in_table(&owners, hashes[slot], has_output_name, &wanted);
            if (owner)
                give_way(outputs, input, slot, owner);
            free(wanted.name);
        }
        for (size_t slot = 0; input->state == ITEM_WAITING && slot < count; slot++)
            add_to_table(&owners, hashes[slot], input);
    }
    free(hashes);
    free_item_table(&owners);
}

/* Outputs that would land on inputs */

typedef struct {
    const destination *outputs;
    bool may_overwrite;
    item_table files;     /* see table_of_files */
    const item **writers; /* for each of those, an item whose output would replace it; or NULL */
} overwrite_check;

/* Returns the input that is at `path`, or NULL. `entry` is from hbi_entry_at. */
static item *input_at(const overwrite_check *check, const char *path, struct stat entry) {
    if (entry.st_mode == 0 || (S_ISLNK(entry.st_mode) && stat(path, &entry) != 0))
        return NULL;
    return first_item_for(&check->files, identity_of(&entry));
}

static void check_output(overwrite_check *check, item *writer, const char *path) {
    struct stat entry = hbi_entry_at(path);
    writer->has_new_outputs = writer->has_new_outputs && entry.st_mode == 0;
    const item *victim = input_at(check, path, entry);
    if (!victim)
        return;
    /* Were it read under another name too, the result would depend on the order of the work. */
    bool is_own = victim == writer && !victim->has_alias && !victim->is_member &&
                  check->outputs->slot_count == 1;
    writer->is_in_place = is_own && check->may_overwrite;
    if (writer->is_in_place)
        return;
    check->writers[victim - check->files.items] = writer;
    if (writer->state == ITEM_WAITING)
        fail_item(writer, "its output %s would overwrite an input%s", path,
                  is_own ? " (--overwrite allows that)" : "");
}

static void fail_overwriting_items(overwrite_check *check, item_list *list) {
    for (item *input = list->items; input < list->items + list->count; input++) {
        size_t count = input->state == ITEM_WAITING ? check->outputs->slot_count : 0;
        input->has_new_outputs = count > 0;
        for (size_t slot = 0; slot < count; slot++) {
            char *path = output_path(check->outputs, input, slot);
            check_output(check, input, path);
            free(path);
        }
    }
}

/* Fails each input that lies where another's output would land, since each rerun would otherwise
 * make outputs of the last run's outputs. They are not just passed over, since nothing shows that
 * they are not originals. */
static void fail_earlier_outputs(const overwrite_check *check, item_list *list) {
    for (item *input = list->items; input < list->items + list->count; input++) {
        const item *first =
            input->state == ITEM_WAITING ? first_alias_of(&check->files, input) : NULL;
        const item *writer = first ? check->writers[first - list->items] : NULL;
        if (writer)
            fail_item(input, "it may be an earlier output of %s; give -o a folder of its own",
                      item_name(writer));
    }
}

void fail_clashing_items(const destination *outputs, item_list *list, bool may_overwrite) {
    fail_unfit_names(outputs, list);
    overwrite_check check = {outputs, may_overwrite, table_of_files(list),
                             allocated(calloc(list->count, sizeof(item *)))};
    fail_overwriting_items(&check, list);
    fail_earlier_outputs(&check, list);
    free(check.writers);
    free_item_table(&check.files);
    fail_shared_outputs(outputs, list);
}

const char *first_input_among(const string_list *paths, const batch_settings *settings,
                              item_list *list) {
    if (paths->count == 0)
        return NULL;
    overwrite_check check = {.files = table_of_files(list)};
    const char *found = NULL;
    for (size_t i = 0; !found && i < paths->count; i++) {
        struct stat status;
        if (input_at(&check, paths->items[i], hbi_entry_at(paths->items[i])) ||
            (stat(paths->items[i], &status) == 0 && is_list(settings, identity_of(&status))))
            found = paths->items[i];
    }
    free_item_table(&check.files);
    return found;
}
