/* Finds the records of a journal by name. It holds where each one lies, and reads a record only
 * when it is asked for. Threads may share one. */
#ifndef BATCH_JOURNAL_INDEX_H
#define BATCH_JOURNAL_INDEX_H

#include "atomic_file.h"
#include "record.h"

#define JOURNAL_NAME HBI_OWN_FILE_PREFIX "journal"

typedef struct {
    uint64_t name;
    off_t place;
} index_entry;

typedef struct {
    FILE *stream;         /* NULL if there is no journal */
    index_entry *entries; /* by name, and each name's from the newest to the oldest */
    size_t count;
    size_t *bucket_starts; /* the first entry of each bucket of names, and then the count */
    bool is_whole;         /* no error cut the reading short */
} journal_index;

/* A journal that cannot be read has no records. */
journal_index open_index(const char *path);
void close_index(journal_index *index);

/* The number of the name's newest entry, or else of some entry with another name, or the count. */
size_t first_entry_of(const journal_index *index, uint64_t name);
bool has_record(const journal_index *index, uint64_t name);
/* With its newline, if it has one. Release it with free(). */
char *line_at(int file, off_t place);
bool read_entry(const journal_index *index, size_t entry, record *found);

/* For `while (next_record(&search, &found))`, from the newest. Release each record. */
typedef struct {
    const journal_index *index;
    uint64_t name;
    size_t entry;
} record_search;

record_search search_records(const journal_index *index, uint64_t name);
bool next_record(record_search *search, record *found);

#endif
