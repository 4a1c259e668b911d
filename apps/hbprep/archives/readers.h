/* Reads the entries of a tar or a zip, in the order in which they lie. It knows nothing of samples.
 */
#ifndef HBPREP_READERS_H
#define HBPREP_READERS_H

#include "allocation.h"

typedef enum {
    PLACE_NONE,     /* only reading from the start reaches it, as in a compressed tar */
    PLACE_IN_TAR,   /* its bytes lie at the offset */
    PLACE_IN_ZIP,   /* its local header lies at the offset */
    PLACE_TO_SPOOL, /* these last two are those of random_access.c */
    PLACE_IN_SPOOL,
} place_kind;

/* Where to find a file's bytes without reading what comes before it. */
typedef struct {
    place_kind kind;
    int64_t offset, size;
} entry_place;

typedef struct {
    const char *name;   /* valid until the next entry; a folder's ends with a slash */
    const char *target; /* of a hard link */
    entry_place place;
    enum { ENTRY_FILE, ENTRY_FOLDER, ENTRY_HARD_LINK, ENTRY_ENCRYPTED, ENTRY_OTHER } kind;
    uint32_t joint; /* the count of archives before its own, in a file of several joined ones */
} archived_entry;

typedef struct archive_reader archive_reader;

archive_reader *open_archive_reader(const char *path, hbc_error *error);
/* Returns false at the end. It may note damage and go on. */
bool next_archived_entry(archive_reader *reader, archived_entry *entry, hbc_error *damage);
/* Reads the next `size` bytes of the entry. */
bool read_archived_entry(archive_reader *reader, char *bytes, size_t size, hbc_error *error);
/* At the end, it says whether a checksum failed, so that any entry may be wrong. */
bool is_archive_corrupt(const archive_reader *reader);
void close_archive_reader(archive_reader *reader);

/* These two go by the file's bytes, and for a zip also by its name. */
bool is_archive_file(const char *path);
bool is_zip_file(const char *path);

/* Tars that are plain, compressed or joined end to end. The calls are as those above. */

typedef struct tar_file tar_file;

tar_file *open_tar(const char *path, hbc_error *error);
bool next_tar_entry(tar_file *file, archived_entry *entry, hbc_error *damage);
bool read_tar_entry(tar_file *file, char *bytes, size_t size, hbc_error *error);
bool is_tar_corrupt(const tar_file *file);
void close_tar(tar_file *file);

/* The length of the extensions that make a name a tar's, or 0. */
size_t tar_suffix_length(const char *path);
bool is_named_like_tar(const char *path);
bool starts_like_tar(const char *path);

/* Zips, likewise */

typedef struct zip_file zip_file;

zip_file *open_zip(const char *path, hbc_error *error);
bool next_zip_entry(zip_file *file, archived_entry *entry, hbc_error *damage);
bool read_zip_entry(zip_file *file, char *bytes, size_t size, hbc_error *error);
void close_zip(zip_file *file);

bool is_named_like_zip(const char *path);
/* Reads a whole entry from the open file, and checks its CRC. */
bool read_zip_entry_at(int file, entry_place place, char *bytes, hbc_error *error);

#endif
