/* Tars as inputs. A tar can be read only from start to end, and so it is read twice: once to list
 * its members, so that samples are numbered and outputs named before any work starts, and once to
 * hand their bytes to the workers. */
#ifndef HBPREP_TARS_H
#define HBPREP_TARS_H

#include "samples/samples.h"

/* The reader, for tars that are plain, compressed or joined end to end */

typedef struct tar_file tar_file;

typedef struct {
    const char *name;   /* valid until the next entry; a folder's ends with a slash */
    const char *target; /* of a hard link */
    int64_t size;
    enum { TAR_REGULAR_FILE, TAR_FOLDER, TAR_HARD_LINK, TAR_OTHER_ENTRY } kind;
    uint32_t joint; /* the count of archives before its own, in a file of several joined ones */
} tar_entry;

/* The length of the extensions that make a name a tar's, or 0. */
size_t tar_suffix_length(const char *path);
tar_file *open_tar(const char *path, hbc_error *error);
/* Returns false at the end. It may note damage and go on. */
bool next_tar_entry(tar_file *file, tar_entry *entry, hbc_error *damage);
/* Reads the next `size` bytes of the entry. */
bool read_tar_entry(tar_file *file, char *bytes, size_t size, hbc_error *error);
/* At the end, it says whether a checksum failed, so that any entry may be wrong. */
bool is_tar_corrupt(const tar_file *file);
void close_tar(tar_file *file);

bool is_named_like_tar(const char *path);
bool starts_like_tar(const char *path);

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
    listed_table *tables;
    size_t table_count;
    FILE *copies; /* a temporary file; may be NULL */
    hbc_error damage;
} tar_listing;

/* `lock` guards the names of the run's list. An archive that cannot be opened is damaged. */
tar_listing list_tar(const dataset *data, const char *path, pthread_mutex_t *lock);
void free_listing(tar_listing *listing);

/* Skips a text that is the same as the last, since the folders of members mostly come in runs. */
void add_unless_last(string_list *list, const char *text, size_t length);
/* The member's path within its tar. */
const char *name_of_member(const member *place);
/* An entry's name, less the "./" that tar may have put in front. */
const char *without_dot_steps(const char *name);
/* Appends the rest of the current entry to a temporary file, which it makes if that is NULL. */
bool copy_entry(tar_file *archive, int64_t size, FILE **copy, hbc_error *error);

/* Puts the members of each tar in its place among the items. A damaged tar follows its members, as
 * an item that failed. */
void expand_tars(dataset *data);

/* The second pass, of which cursor.c gives an account */

typedef struct {
    uint32_t entry;
    int64_t offset, size; /* in the temporary file; the size is negative until it is there */
    char *problem;        /* may be NULL */
} stray_entry;

typedef struct {
    const char *path;
    tar_file *archive;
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

/* The cursor will serve the members that are waiting. */
void open_cursor(tar_cursor *cursor, const dataset *data);
/* An archive cannot go back, so this reads the earlier members too. They wait only for threads
 * that have them in hand, since items are handed out in order. */
contents take_member(tar_cursor *cursor, const item *input);
/* One that is zeroed may be closed too. */
void close_cursor(tar_cursor *cursor);

#endif
