#include "tar_reader.h"

#include "allocation.h"
#include "tar_stream.h"

#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { TAR_BLOCK_SIZE = 512, BUFFER_SIZE = 32 * TAR_BLOCK_SIZE };

/* libarchive stops at the end mark of a tar. To find what `cat` has put after that, and to reach
 * the checksum at the very end, this feeds it from a stream of its own. */
typedef struct {
    tar_stream stream;
    struct archive *tar; /* NULL after the last */
    uint32_t joint;
    int64_t fed;       /* bytes that it has been given, or has skipped */
    size_t start, end; /* of what it has not been given in the buffer */
    char *folder_name; /* may be NULL */
    char buffer[BUFFER_SIZE];
} tar_file;

static size_t suffix_length(const char *path) {
    static const char *const suffixes[] = {".tar",    ".tar.gz", ".tgz",     ".tar.bz2", ".tbz2",
                                           ".tar.xz", ".txz",    ".tar.zst", ".tar.lz4"};
    for (size_t i = 0; i < HBC_COUNT(suffixes); i++) {
        size_t length = strlen(suffixes[i]);
        if (strlen(path) > length && strcasecmp(path + strlen(path) - length, suffixes[i]) == 0)
            return length;
    }
    return 0;
}

static bool fill_buffer(tar_file *file) {
    if (file->start == file->end) {
        file->start = 0;
        file->end = read_stream(&file->stream, file->buffer, BUFFER_SIZE);
    }
    return file->start < file->end;
}

static la_ssize_t feed(struct archive *tar, void *source, const void **bytes) {
    (void)tar;
    tar_file *file = source;
    fill_buffer(file);
    la_ssize_t count = (la_ssize_t)(file->end - file->start);
    *bytes = file->buffer + file->start;
    file->start = file->end;
    file->fed += count;
    return count;
}

static la_int64_t skip(struct archive *tar, void *source, la_int64_t size) {
    (void)tar;
    tar_file *file = source;
    if (!skip_in_stream(&file->stream, size))
        return 0;
    file->start = file->end = 0;
    file->fed += size;
    return size;
}

/* A failure of the stream is the true cause of whatever libarchive makes of its early end. */
static const char *cause_of_damage(const tar_file *file) {
    const char *cause = file->tar ? archive_error_string(file->tar) : NULL;
    if (file->stream.failure.status != HBC_OK)
        return file->stream.failure.message;
    return cause ? cause : "it is cut short";
}

static bool fail_as_damaged(const tar_file *file, hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_DATA, "the tar is damaged: %s", cause_of_damage(file));
}

static bool begin_tar(tar_file *file) {
    file->tar = allocated(archive_read_new());
    file->fed = 0;
    archive_read_support_format_tar(file->tar);
    return archive_read_open2(file->tar, file, NULL, feed, skip, NULL) == ARCHIVE_OK;
}

static void end_tar(tar_file *file) {
    if (file->tar)
        archive_read_free(file->tar);
    file->tar = NULL;
}

static void close_tar(void *archive) {
    tar_file *file = archive;
    end_tar(file);
    close_stream(&file->stream);
    free(file->folder_name);
    free(file);
}

static void *open_tar(const char *path, hbc_error *error) {
    tar_file *file = allocated(calloc(1, sizeof *file));
    if (open_stream(&file->stream, path) && begin_tar(file))
        return file;
    hbc_fail(error, HBC_ERROR_DATA, "it cannot be read as a tar: %s", cause_of_damage(file));
    close_tar(file);
    return NULL;
}

/* libarchive takes a file that stops between members, or in one that it skips, to be whole. */
static bool has_end_mark(struct archive *tar) {
    return archive_filter_bytes(tar, 0) - archive_read_header_position(tar) >= TAR_BLOCK_SIZE;
}

/* Passes over the zeros after an end mark, and returns whether anything follows. */
static bool has_more(tar_file *file) {
    size_t unused = (size_t)(file->fed - archive_filter_bytes(file->tar, 0));
    file->start = unused < file->end ? file->end - unused : 0;
    for (; fill_buffer(file); file->start++)
        if (file->buffer[file->start] != 0)
            return true;
    return false;
}

/* Reads on to the end, since only there is a checksum known to be right. */
static void finish_reading(tar_file *file, hbc_error *damage) {
    end_tar(file);
    while (file->start = file->end, fill_buffer(file))
        continue;
    if (file->stream.failure.status != HBC_OK) {
        *damage = (hbc_error){0};
        fail_as_damaged(file, damage);
    }
}

/* At an end mark. Returns whether another tar follows. */
static bool move_to_next_tar(tar_file *file, hbc_error *damage) {
    if (!has_end_mark(file->tar))
        return hbc_fail(damage, HBC_ERROR_DATA, "the tar is damaged: it is cut short");
    if (!has_more(file))
        return false;
    end_tar(file);
    file->joint++;
    return begin_tar(file) ||
           hbc_fail(damage, HBC_ERROR_DATA, "the tar is damaged: other data follows its end");
}

static batch_entry entry_of(tar_file *file, struct archive_entry *header) {
    const char *name = archive_entry_pathname(header);
    batch_entry entry = {name ? name : "", archive_entry_hardlink(header),
                         archive_entry_size(header), BATCH_OTHER_ENTRY, file->joint};
    if (entry.target) {
        entry.kind = BATCH_HARD_LINK;
    } else if (archive_entry_filetype(header) == AE_IFREG) {
        entry.kind = BATCH_REGULAR_FILE;
    } else if (archive_entry_filetype(header) == AE_IFDIR) {
        entry.kind = BATCH_FOLDER;
        free(file->folder_name);
        entry.name = file->folder_name =
            formatted("%s%s", entry.name, *basename(entry.name) ? "/" : "");
    }
    return entry;
}

static bool next_entry(void *archive, batch_entry *entry, hbc_error *damage) {
    tar_file *file = archive;
    while (file->tar) {
        struct archive_entry *header = NULL;
        int status = archive_read_next_header(file->tar, &header);
        if (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
            *entry = entry_of(file, header);
            return true;
        }
        if (status != ARCHIVE_EOF)
            fail_as_damaged(file, damage);
        /* After a bad header, it looks for the next good one. */
        if (status != ARCHIVE_RETRY && (status != ARCHIVE_EOF || !move_to_next_tar(file, damage)))
            finish_reading(file, damage);
    }
    return false;
}

static bool read_entry(void *archive, char *bytes, size_t size, hbc_error *error) {
    tar_file *file = archive;
    for (size_t done = 0; done < size;) {
        la_ssize_t count = archive_read_data(file->tar, bytes + done, size - done);
        if (count < 0)
            return fail_as_damaged(file, error);
        if (count == 0) { /* libarchive leaves out the hole at the end of a sparse file */
            memset(bytes + done, 0, size - done);
            break;
        }
        done += count;
    }
    return true;
}

static bool is_corrupt(const void *archive) {
    return ((const tar_file *)archive)->stream.is_corrupt;
}

const batch_archive_reader tar_reader = {suffix_length, open_tar,   next_entry,
                                         read_entry,    is_corrupt, close_tar};
