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

/* A hash table of items. It stores no keys, so that it costs only six bytes an item. */

typedef struct {
    item *items;
    uint32_t *slots; /* an item's index plus 1, or 0 */
    size_t size;
} item_table;

typedef bool item_matcher(const item *candidate, const void *key);

/* It starts empty, with room for all the list. */
static item_table new_item_table(const item_list *list) {
    size_t size = (list->count + list->count / 2 + 1) | 1;
    return (item_table){list->items, allocated(calloc(size, sizeof(uint32_t))), size};
}

static void free_item_table(item_table *table) {
    free(table->slots);
    *table = (item_table){0};
}

/* The product spreads a short hash over a larger table. */
static size_t first_slot(const item_table *table, uint64_t hash) {
    return hash * UINT64_C(0x9e3779b97f4a7c15) % table->size;
}

/* Returns NULL if no item matches. */
static item *find_in_table(const item_table *table, uint64_t hash, item_matcher *matches,
                           const void *key) {
    for (size_t at = first_slot(table, hash); table->slots[at]; at = (at + 1) % table->size)
        if (matches(&table->items[table->slots[at] - 1], key))
            return &table->items[table->slots[at] - 1];
    return NULL;
}

static void add_to_table(item_table *table, uint64_t hash, const item *added) {
    size_t at = first_slot(table, hash);
    while (table->slots[at])
        at = (at + 1) % table->size;
    table->slots[at] = (uint32_t)(added - table->items) + 1;
}

typedef struct {
    const destination *outputs;
    char *name;
} wanted_name;

static bool has_output_name(const item *candidate, const void *key) {
    const wanted_name *wanted = key;
    char *name = output_name(wanted->outputs, candidate);
    bool same = strcmp(name, wanted->name) == 0;
    free(name);
    return same;
}

static void give_way(const destination *outputs, item *input, const item *owner) {
    struct stat status;
    if (!input->is_member && stat_item(input, &status) == 0 &&
        item_is_file(owner, identity_of(&status))) {
        input->state = ITEM_REPEATED;
        return;
    }
    char *path = output_path(outputs, input, 0);
    fail_item(input, "its output %s is also that of %s", path, item_name(owner));
    free(path);
}

static void fail_shared_outputs(const destination *outputs, item_list *list) {
    item_table owners = new_item_table(list);
    for (item *input = list->items; input < list->items + list->count; input++) {
        if (input->state != ITEM_WAITING)
            continue;
        wanted_name wanted = {outputs, output_name(outputs, input)};
        uint64_t hash = digest_text(EMPTY_DIGEST, wanted.name);
        const item *owner = find_in_table(&owners, hash, has_output_name, &wanted);
        if (owner)
            give_way(outputs, input, owner);
        else
            add_to_table(&owners, hash, input);
        free(wanted.name);
    }
    free_item_table(&owners);
}

/* Files go by identity, since links and ".." give them many names. */
typedef struct {
    const destination *outputs;
    bool may_overwrite;
    item_table files;     /* the first item for each file, failed ones too */
    const item **writers; /* for each of those, an item whose output would replace it; or NULL */
} overwrite_check;

static bool is_file(const item *candidate, const void *file) {
    return item_is_file(candidate, *(const file_identity *)file);
}

static bool is_alias(const item *candidate, const void *key) {
    const item *input = key;
    struct stat status;
    return candidate == input ||
           (candidate->file_hash == input->file_hash && stat_item(input, &status) == 0 &&
            item_is_file(candidate, identity_of(&status)));
}

static item_table table_of_files(item_list *list) {
    item_table files = new_item_table(list);
    for (item *input = list->items; input < list->items + list->count; input++) {
        if (input->file_hash == 0)
            continue;
        item *first = find_in_table(&files, input->file_hash, is_alias, input);
        if (first)
            first->has_alias = true;
        else
            add_to_table(&files, input->file_hash, input);
    }
    return files;
}

/* Returns the input that is at `path`, or NULL. `entry` is from hbi_entry_at. */
static item *input_at(const overwrite_check *check, const char *path, struct stat entry) {
    if (entry.st_mode == 0 || (S_ISLNK(entry.st_mode) && stat(path, &entry) != 0))
        return NULL;
    file_identity file = identity_of(&entry);
    return find_in_table(&check->files, hash_of_file(file), is_file, &file);
}

static void check_output(overwrite_check *check, item *writer, const char *path) {
    struct stat entry = hbi_entry_at(path);
    writer->has_new_outputs = writer->has_new_outputs && entry.st_mode == 0;
    const item *victim = input_at(check, path, entry);
    if (!victim)
        return;
    /* Were it read under another name too, the result would depend on the order of the work. */
    bool is_own = victim == writer && !victim->has_alias && !victim->is_member &&
                  check->outputs->variant_count == 1;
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
        size_t count = input->state == ITEM_WAITING ? check->outputs->variant_count : 0;
        input->has_new_outputs = count > 0;
        for (size_t variant = 0; variant < count; variant++) {
            char *path = output_path(check->outputs, input, variant);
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
        const item *first = input->state == ITEM_WAITING
                                ? find_in_table(&check->files, input->file_hash, is_alias, input)
                                : NULL;
        const item *writer = first ? check->writers[first - list->items] : NULL;
        if (writer)
            fail_item(input, "it may be an earlier output of %s; give -o a folder of its own",
                      item_name(writer));
    }
}

void fail_clashing_items(const destination *outputs, item_list *list, bool may_overwrite) {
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
