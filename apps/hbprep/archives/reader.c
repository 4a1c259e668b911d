/* Chooses between the readers of tars and of zips. */
#include "readers.h"

#include "support/support.h"

#include <stdlib.h>

/* One of the two is NULL. */
struct archive_reader {
    tar_file *tar;
    zip_file *zip;
};

/* A zip that extracts itself starts with a program, so only its name tells. */
bool is_zip_file(const char *path) {
    return range_holds(path, 0, "PK\3\4", 4) || (is_named_like_zip(path) && !starts_like_tar(path));
}

bool is_archive_file(const char *path) {
    return is_zip_file(path) || starts_like_tar(path);
}

archive_reader *open_archive_reader(const char *path, hbc_error *error) {
    archive_reader *reader = allocated(calloc(1, sizeof *reader));
    if (is_zip_file(path))
        reader->zip = open_zip(path, error);
    else
        reader->tar = open_tar(path, error);
    if (reader->zip || reader->tar)
        return reader;
    free(reader);
    return NULL;
}

bool next_archived_entry(archive_reader *reader, archived_entry *entry, hbc_error *damage) {
    return reader->zip ? next_zip_entry(reader->zip, entry, damage)
                       : next_tar_entry(reader->tar, entry, damage);
}

bool read_archived_entry(archive_reader *reader, char *bytes, size_t size, hbc_error *error) {
    return reader->zip ? read_zip_entry(reader->zip, bytes, size, error)
                       : read_tar_entry(reader->tar, bytes, size, error);
}

/* Each entry of a zip has a checksum of its own. */
bool is_archive_corrupt(const archive_reader *reader) {
    return reader->tar && is_tar_corrupt(reader->tar);
}

void close_archive_reader(archive_reader *reader) {
    if (reader->zip)
        close_zip(reader->zip);
    else
        close_tar(reader->tar);
    free(reader);
}
