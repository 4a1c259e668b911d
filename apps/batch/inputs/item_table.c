#include "inputs.h"

#include <stdlib.h>

item_table new_item_table(const item_list *list, size_t entries_each) {
    size_t count = list->count * entries_each, size = (count + count / 2 + 1) | 1;
    return (item_table){list->items, allocated(calloc(size, sizeof(uint32_t))), size};
}

void free_item_table(item_table *table) {
    free(table->slots);
    *table = (item_table){0};
}

/* The product spreads a short hash over a larger table. */
static size_t first_slot(const item_table *table, uint64_t hash) {
    return hash * UINT64_C(0x9e3779b97f4a7c15) % table->size;
}

item *find_in_table(const item_table *table, uint64_t hash, item_matcher *matches,
                    const void *key) {
    for (size_t at = first_slot(table, hash); table->slots[at]; at = (at + 1) % table->size)
        if (matches(&table->items[table->slots[at] - 1], key))
            return &table->items[table->slots[at] - 1];
    return NULL;
}

void add_to_table(item_table *table, uint64_t hash, const item *added) {
    size_t at = first_slot(table, hash);
    while (table->slots[at])
        at = (at + 1) % table->size;
    table->slots[at] = (uint32_t)(added - table->items) + 1;
}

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

item *first_item_for(const item_table *files, file_identity file) {
    return find_in_table(files, hash_of_file(file), is_file, &file);
}

item *first_alias_of(const item_table *files, const item *input) {
    return find_in_table(files, input->file_hash, is_alias, input);
}

item_table table_of_files(item_list *list) {
    item_table files = new_item_table(list, 1);
    for (item *input = list->items; input < list->items + list->count; input++) {
        if (input->file_hash == 0)
            continue;
        item *first = first_alias_of(&files, input);
        if (first)
            first->has_alias = true;
        else
            add_to_table(&files, input->file_hash, input);
    }
    return files;
}
