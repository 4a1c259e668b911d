#include "base/arena.h"

#include <string.h>

typedef struct {
    Cell cell;
    size_t size;
    char key[];
} Record;

struct TableEntry {
    uint64_t hash;
    Record *record;
};

static uint64_t hash_of(const char *key, size_t size) {
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, key + at, size - at < sizeof word ? size - at : sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 29;
    }
    return hash;
}

static TableEntry *find(const Table *table, uint64_t hash, const void *key, size_t size) {
    for (size_t at = hash;; at++) {
        TableEntry *entry = &table->entries[at & (table->capacity - 1)];
        const Record *record = entry->record;
        if (!record ||
            (entry->hash == hash && record->size == size && !memcmp(record->key, key, size)))
            return entry;
    }
}

static void grow(Arena *arena, Table *table) {
    Table grown = {.count = table->count, .capacity = table->capacity ? 2 * table->capacity : 8};
    grown.entries = NEW_ARRAY(arena, TableEntry, grown.capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        TableEntry entry = table->entries[i];
        if (entry.record)
            *find(&grown, entry.hash, entry.record->key, entry.record->size) = entry;
    }
    *table = grown;
}

Cell *table_cell(Arena *arena, Table *table, const void *key, size_t size) {
    if (2 * table->count >= table->capacity)
        grow(arena, table);
    uint64_t hash = hash_of(key, size);
    TableEntry *entry = find(table, hash, key, size);
    if (!entry->record) {
        Record *record = arena_allocate(arena, sizeof *record + size);
        record->size = size;
        memcpy(record->key, key, size);
        *entry = (TableEntry){hash, record};
        table->count++;
    }
    return &entry->record->cell;
}

Cell *table_cell_for(Arena *arena, Table *table, const void *address) {
    return table_cell(arena, table, &address, sizeof address);
}
