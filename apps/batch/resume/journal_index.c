#include "resume.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int compare_entries(const void *first, const void *second) {
    const index_entry *a = first, *b = second;
    if (a->name != b->name)
        return a->name < b->name ? -1 : 1;
    return (a->place < b->place) - (a->place > b->place);
}

static void list_entries(journal_index *index) {
    char *line = NULL;
    size_t room = 0, capacity = 0;
    ssize_t length = 0;
    for (off_t place = 0; (length = getline(&line, &room, index->stream)) > 0; place += length) {
        uint64_t name = name_in_line(line);
        if (name == 0)
            continue;
        index->entries = with_room(index->entries, index->count, &capacity, sizeof *index->entries);
        index->entries[index->count++] = (index_entry){name, place};
    }
    free(line);
    index->is_whole = !ferror(index->stream);
}

/* Names are digests, so their high bits sort them into buckets of about this size. A search of all
 * the entries would miss the cache at most steps, several times for each output. */
enum { ENTRIES_A_BUCKET = 4 };

static size_t bucket_count(const journal_index *index) {
    return index->count / ENTRIES_A_BUCKET + 1;
}

static size_t bucket_of(const journal_index *index, uint64_t name) {
    return (name >> 32) * bucket_count(index) >> 32;
}

static void sort_entries(journal_index *index) {
    qsort(index->entries, index->count, sizeof *index->entries, compare_entries);
    index->bucket_starts = allocated(calloc(bucket_count(index) + 1, sizeof(size_t)));
    for (size_t bucket = 0, entry = 0; bucket <= bucket_count(index); bucket++) {
        while (entry < index->count && bucket_of(index, index->entries[entry].name) < bucket)
            entry++;
        index->bucket_starts[bucket] = entry;
    }
}

journal_index open_index(const char *path) {
    journal_index index = {fopen(path, "re")};
    if (index.stream)
        list_entries(&index);
    if (index.count > 0)
        sort_entries(&index);
    return index;
}

void close_index(journal_index *index) {
    if (index->stream)
        fclose(index->stream);
    free(index->bucket_starts);
    free(index->entries);
    *index = (journal_index){0};
}

size_t first_entry_of(const journal_index *index, uint64_t name) {
    if (index->count == 0)
        return 0;
    const size_t *starts = &index->bucket_starts[bucket_of(index, name)];
    index_entry newest = {name, INT64_MAX};
    return starts[0] + lower_bound(&newest, index->entries + starts[0], starts[1] - starts[0],
                                   sizeof newest, compare_entries);
}

bool has_record(const journal_index *index, uint64_t name) {
    size_t entry = first_entry_of(index, name);
    return entry < index->count && index->entries[entry].name == name;
}

/* It uses pread, so that threads need not share a position. */
char *line_at(int file, off_t place) {
    for (size_t room = 512;; room *= 2) {
        char *line = allocated(calloc(room + 1, 1));
        ssize_t count = pread(file, line, room, place);
        char *newline = strchr(line, '\n');
        if (newline)
            newline[1] = '\0';
        if (count < 0 || strlen(line) < room || newline)
            return line;
        free(line);
    }
}

bool read_entry(const journal_index *index, size_t entry, record *found) {
    char *line = line_at(fileno(index->stream), index->entries[entry].place);
    bool parsed = parse_record(line, found);
    free(line);
    return parsed;
}

record_search search_records(const journal_index *index, uint64_t name) {
    return (record_search){index, name, first_entry_of(index, name)};
}

bool next_record(record_search *search, record *found) {
    const journal_index *index = search->index;
    while (search->entry < index->count && index->entries[search->entry].name == search->name)
        if (read_entry(index, search->entry++, found))
            return true;
    return false;
}
