/* Tars and zips as inputs. Each is read twice: once to list its members, so that samples are
 * numbered and outputs named before any work starts, and once to hand their bytes to the workers.
 * That second pass goes through a tar from start to end. In a zip, or in a run that shuffles, each
 * worker fetches its own members instead. */
#ifndef HBPREP_ARCHIVES_H
#define HBPREP_ARCHIVES_H

#include "readers.h"
#include "samples/samples.h"

#define ARCHIVE_CHANGED "the archive changed during the run"
#define ENTRY_TOO_LARGE "it is too large to hold (--max-memory)"

struct input_archive {
    const char *path;
    /* Those that may go with a picture. It is NULL for a tar, which may be a WebDataset and so
     * keeps all. A zip is a packed folder, and has a folder's rules. */
    const string_list *fields;
    bool is_random_access;
    /* The rest is only for random access. */
    struct stat status;  /* before it was listed */
    entry_place *places; /* by the entry's number */
    size_t place_count, place_capacity;
};

/* The first pass through one archive, which notes what is in it and keeps no member's bytes. */

typedef struct {
    member *place; /* its path lasts as long as the run's list */
    char *problem; /* may be NULL */
    /* Only members of one scope can make a sample. Each of several joined archives is a scope, and
     * so are the neighbours of a picture whose name has come before. */
    uint32_t scope;
    hbi_format format;
    bool is_picture; /* by its name or by its bytes */
    bool is_sidecar;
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
    size_t excluded_count;      /* of members */
    listed_table *tables;
    size_t table_count;
    FILE *copies; /* a temporary file; may be NULL */
    hbc_error damage;
} archive_listing;

/* `lock` guards the names of the run's list. An archive that cannot be opened is damaged. */
archive_listing list_archive(const dataset *data, input_archive *source, pthread_mutex_t *lock);
void free_listing(archive_listing *listing);

/* Skips a text that is the same as the last, since the folders of members mostly come in runs. */
void add_unless_last(string_list *list, const char *text, size_t length);
/* The member's path within its archive. */
const char *name_of_member(const member *place);
/* An entry's name, less the "./" that tar may have put in front. */
const char *without_dot_steps(const char *name);
/* Appends the rest of the current entry to a temporary file, which it makes if that is NULL. */
bool copy_entry(archive_reader *archive, int64_t size, FILE **copy, hbc_error *error);

/* Puts the members of each archive in its place among the items. A damaged one follows its members,
 * as an item that failed. */
void expand_archives(dataset *data);
void free_archives(dataset *data);

/* Reading a member with its sidecars, in either way */

typedef struct {
    char *bytes; /* followed by a zero */
    size_t size;
} entry_bytes;

typedef struct entry_source entry_source;

struct entry_source {
    /* `name`, unless NULL, is what the entry had in the first pass. The caller releases the bytes
     * even if this fails. */
    bool (*take)(entry_source *source, uint32_t number, const char *name, entry_bytes *read,
                 hbc_error *error);
    void *user;
    int64_t room; /* that is left for the sample's bytes */
};

/* Allocates the bytes, unless the sample would be too large. */
bool make_room_for_entry(entry_source *source, int64_t size, entry_bytes *read, hbc_error *error);
/* It takes the entries in the order of their numbers. */
contents read_member_contents(entry_source *source, const attachment_list *attachments,
                              const member *wanted);

/* The second pass through tars in order, of which cursor.c gives an account */

typedef struct {
    uint32_t entry;
    int64_t offset, size; /* in the temporary file; the size is negative until it is there */
    char *problem;        /* may be NULL */
} stray_entry;

typedef struct {
    const char *path;
    archive_reader *archive;
    uint32_t entries_read;
    stray_entry *strays; /* in order */
    size_t stray_count, stray_capacity;
    FILE *copies; /* may be NULL */
} current_tar;

typedef struct {
    int64_t max_memory;
    const attachment_list *attachments;
    member **wanted; /* in order; not the items, which other threads write to */
    size_t count;

    pthread_mutex_t lock;
    size_t next; /* those before it have been read */
    current_tar current;
} tar_cursor;

/* The cursor will serve the members that are waiting, but for those of random access. */
void open_cursor(tar_cursor *cursor, const dataset *data);
/* An archive cannot go back, so this reads the earlier members too. They wait only for threads
 * that have them in hand, since items are handed out in order. */
contents take_member(tar_cursor *cursor, member *place);
/* One that is zeroed may be closed too. */
void close_cursor(tar_cursor *cursor);

/* The second pass in any order, of which random_access.c gives an account */

/* Starts from {0}. */
typedef struct {
    FILE *file; /* NULL if nothing had to be copied */
} entry_spool;

/* Copies what the waiting members need and could not fetch from their archives. `folder` ends with
 * a slash. */
bool fill_spool(entry_spool *spool, const dataset *data, const char *folder, hbc_error *error);
void close_spool(entry_spool *spool);
/* Threads may call it at once. */
contents fetch_member(const dataset *data, const entry_spool *spool, const member *wanted);

#endif
