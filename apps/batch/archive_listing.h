/* The first pass through one archive, which notes what is in it and keeps no member's bytes. */
#ifndef BATCH_ARCHIVE_LISTING_H
#define BATCH_ARCHIVE_LISTING_H

#include "items.h"

#include <pthread.h>

typedef struct {
    member *place; /* its path lasts as long as the run's list */
    char *problem; /* may be NULL */
    /* Only members of one scope can make a sample. Each of several joined archives is a scope, and
     * so are the neighbours of a picture whose name has come before. */
    uint32_t scope;
    hbi_format format;
    bool is_picture; /* by its name or by its bytes */
    bool is_companion;
} listed_member;

typedef struct {
    size_t member;
    int64_t offset, size; /* in the listing's `copies` */
} listed_table;

typedef struct {
    listed_member *members;
    size_t count, capacity;
    string_list folders;        /* that have entries of their own, each ending with a slash */
    string_list hidden_folders; /* whose members were left out */
    listed_table *tables;
    size_t table_count;
    FILE *copies; /* a temporary file; may be NULL */
    hbc_error damage;
} archive_listing;

/* `lock` guards the list's names. An archive that cannot be opened is damaged. */
archive_listing list_archive(const batch_settings *settings, const char *path, item_list *list,
                             pthread_mutex_t *lock);
void free_listing(archive_listing *listing);

/* For the folders of members, which mostly come in runs. */
void add_unless_last(string_list *list, const char *text, size_t length);
/* Within its archive. */
const char *name_of_member(const member *place);
/* An entry's name, less the "./" that tar may have put in front. */
const char *without_dot_steps(const char *name);
/* Appends the rest of the current entry to a temporary file, which it makes if that is NULL. */
bool copy_entry(const batch_archive_reader *reader, void *archive, int64_t size, FILE **copy,
                hbc_error *error);

#endif
