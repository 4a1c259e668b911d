#include "readers.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zlib.h>

enum { READING_SIZE = 1 << 14 };

/* The bytes of a tar file, with its compression undone and its checksums checked. */

typedef struct {
    gzFile gzip;           /* for gzip, whose CRC libarchive ignores, and for a plain file */
    struct archive *other; /* for the other compressions */
    hbc_error failure;     /* nothing more is read after it */
    bool is_corrupt;       /* the failure shows wrong bytes, and not only missing ones */
} tar_stream;

/* Only these filters are on, since libarchive would run other programs for some of the rest. */
static struct archive *new_decompressor(void) {
    struct archive *raw = allocated(archive_read_new());
    archive_read_support_format_raw(raw);
    archive_read_support_filter_bzip2(raw);
    archive_read_support_filter_xz(raw);
    archive_read_support_filter_zstd(raw);
    archive_read_support_filter_lz4(raw);
    return raw;
}

/* libarchive has one error number for both kinds of fault, so only its words tell them apart. */
static bool fail_to_decompress(tar_stream *stream) {
    const char *cause = archive_error_string(stream->other);
    if (!cause || strcasestr(cause, "truncated") || strcasestr(cause, "no progress"))
        return hbc_fail(&stream->failure, HBC_ERROR_DATA, "it is cut short");
    stream->is_corrupt = true;
    return hbc_fail(&stream->failure, HBC_ERROR_DATA, "%s", cause);
}

/* Close it even if this fails, which sets its `failure`. */
static bool open_stream(tar_stream *stream, const char *path) {
    *stream = (tar_stream){.other = new_decompressor()};
    struct archive_entry *whole = NULL;
    if (archive_read_open_filename(stream->other, path, READING_SIZE) != ARCHIVE_OK ||
        archive_read_next_header(stream->other, &whole) != ARCHIVE_OK)
        return fail_to_decompress(stream);
    if (archive_filter_code(stream->other, 0) != ARCHIVE_FILTER_NONE)
        return true;
    archive_read_free(stream->other);
    *stream = (tar_stream){.gzip = gzopen(path, "rbe")};
    return stream->gzip || hbc_fail(&stream->failure, HBC_ERROR_SYSTEM, "%s", strerror(errno));
}

static size_t read_gzip(tar_stream *stream, char *bytes, size_t size) {
    int count = gzread(stream->gzip, bytes, (unsigned)size), status = Z_OK;
    gzerror(stream->gzip, &status);
    stream->is_corrupt = status == Z_DATA_ERROR;
    if (stream->is_corrupt)
        hbc_fail(&stream->failure, HBC_ERROR_DATA, "its gzip data is corrupt, or fails its CRC");
    else if (status == Z_ERRNO || status == Z_MEM_ERROR)
        hbc_fail(&stream->failure, HBC_ERROR_SYSTEM, "%s", strerror(errno));
    else if (status == Z_BUF_ERROR && count < (int)size)
        hbc_fail(&stream->failure, HBC_ERROR_DATA, "it is cut short");
    return count > 0 ? count : 0;
}

/* Returns the count of bytes, which is less than `size` only at the end or on a failure. */
static size_t read_stream(tar_stream *stream, char *bytes, size_t size) {
    if (stream->failure.status != HBC_OK)
        return 0;
    if (stream->gzip)
        return read_gzip(stream, bytes, size);
    la_ssize_t count = archive_read_data(stream->other, bytes, size);
    if (count < 0)
        fail_to_decompress(stream);
    return count > 0 ? count : 0;
}

/* Returns false, and stays in place, unless the file is plain. */
static bool skip_in_stream(tar_stream *stream, int64_t size) {
    return stream->gzip && gzdirect(stream->gzip) && gzseek(stream->gzip, size, SEEK_CUR) >= 0;
}

static void close_stream(tar_stream *stream) {
    if (stream->gzip)
        gzclose(stream->gzip);
    if (stream->other)
        archive_read_free(stream->other);
}

enum { TAR_BLOCK_SIZE = 512, BUFFER_SIZE = 32 * TAR_BLOCK_SIZE };

/* libarchive stops at the end mark of a tar. To find what `cat` has put after that, and to reach
 * the checksum at the very end, this feeds it from a stream of its own. */
struct tar_file {
    tar_stream stream;
    struct archive *tar; /* NULL after the last */
    uint32_t joint;
    int64_t fed;       /* bytes that it has been given, or has skipped */
    size_t start, end; /* of what it has not been given in the buffer */
    char *folder_name; /* may be NULL */
    char buffer[BUFFER_SIZE];
};

size_t tar_suffix_length(const char *path) {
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

void close_tar(tar_file *file) {
    end_tar(file);
    close_stream(&file->stream);
    free(file->folder_name);
    free(file);
}

tar_file *open_tar(const char *path, hbc_error *error) {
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

/* Call it at an end mark. Returns whether another tar follows. */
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

/* libarchive has just read the entry's header, and has the bytes after that in hand. */
static entry_place place_of(tar_file *file, struct archive_entry *header) {
    gzFile gzip = file->stream.gzip;
    if (!gzip || !gzdirect(gzip) || archive_entry_sparse_count(header) > 0)
        return (entry_place){PLACE_NONE, .size = archive_entry_size(header)};
    int64_t ahead =
        file->fed - archive_filter_bytes(file->tar, 0) + (int64_t)(file->end - file->start);
    return (entry_place){PLACE_IN_TAR, gztell(gzip) - ahead, archive_entry_size(header)};
}

static archived_entry entry_of(tar_file *file, struct archive_entry *header) {
    const char *name = archive_entry_pathname(header);
    archived_entry entry = {name ? name : "", archive_entry_hardlink(header),
                            place_of(file, header), ENTRY_OTHER, file->joint};
    if (entry.target) {
        entry.kind = ENTRY_HARD_LINK;
    } else if (archive_entry_filetype(header) == AE_IFREG) {
        entry.kind = ENTRY_FILE;
    } else if (archive_entry_filetype(header) == AE_IFDIR) {
        entry.kind = ENTRY_FOLDER;
        free(file->folder_name);
        entry.name = file->folder_name =
            formatted("%s%s", entry.name, *basename(entry.name) ? "/" : "");
    }
    return entry;
}

bool next_tar_entry(tar_file *file, archived_entry *entry, hbc_error *damage) {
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

bool read_tar_entry(tar_file *file, char *bytes, size_t size, hbc_error *error) {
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

bool is_tar_corrupt(const tar_file *file) {
    return file->stream.is_corrupt;
}

bool is_named_like_tar(const char *path) {
    return tar_suffix_length(path) > 0;
}

bool starts_like_tar(const char *path) {
    hbc_error damage = {0};
    tar_file *file = open_tar(path, &damage);
    if (!file)
        return false;
    bool has_entry = next_tar_entry(file, &(archived_entry){0}, &damage) && damage.status == HBC_OK;
    close_tar(file);
    return has_entry;
}
