/* Zips. One reader of libarchive goes through the headers, as the zip's directory lists them. Each
 * entry's bytes come from a reader of their own, which starts at that entry's local header.
 * libarchive can neither jump to an entry nor go on after bad compressed data, and so this lets
 * threads read any entries at once, and damage costs only the entry that it is in. */
#include "readers.h"

#include "support/support.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>
#include <unistd.h>

/* libarchive inflates all that it is given, and the first pass wants only a few bytes of each
 * entry. */
enum { FIRST_READ_SIZE = 1 << 10, READ_SIZE = 1 << 15 };

static bool is_header(int status) {
    return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

static const char *cause_in(struct archive *zip) {
    const char *cause = archive_error_string(zip);
    return cause && !strcasestr(cause, "truncated") ? cause : "it is cut short";
}

/* The bytes of one entry */

typedef struct {
    int file;
    int64_t start, next; /* offsets of its local header, and of what libarchive gets next */
    int64_t left;        /* of its bytes */
    struct archive *zip; /* NULL until the first read */
    char buffer[READ_SIZE];
} zip_entry;

static la_ssize_t feed_entry(struct archive *zip, void *source, const void **bytes) {
    zip_entry *entry = source;
    ssize_t count = pread(entry->file, entry->buffer,
                          entry->next == entry->start ? FIRST_READ_SIZE : READ_SIZE, entry->next);
    if (count < 0)
        archive_set_error(zip, errno, "%s", strerror(errno));
    else
        entry->next += count;
    *bytes = entry->buffer;
    return count;
}

static void begin_entry(zip_entry *entry, int file, entry_place place) {
    entry->file = file;
    entry->start = entry->next = place.offset;
    entry->left = place.size;
    entry->zip = NULL;
}

static void end_entry(zip_entry *entry) {
    if (entry->zip)
        archive_read_free(entry->zip);
    entry->zip = NULL;
}

static bool fail_to_unpack(const char *cause, hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_DATA, "it cannot be unpacked: %.*s", (int)strcspn(cause, "\n"),
                    cause);
}

static bool open_entry(zip_entry *entry, hbc_error *error) {
    entry->zip = allocated(archive_read_new());
    archive_read_support_format_zip_streamable(entry->zip);
    struct archive_entry *header = NULL;
    return (archive_read_open(entry->zip, entry, NULL, feed_entry, NULL) == ARCHIVE_OK &&
            is_header(archive_read_next_header(entry->zip, &header))) ||
           fail_to_unpack(cause_in(entry->zip), error);
}

/* The count must be just this. */
static bool inflate_entry(zip_entry *entry, char *bytes, size_t room, size_t expected,
                          hbc_error *error) {
    la_ssize_t count = archive_read_data(entry->zip, bytes, room);
    if (count < 0)
        return fail_to_unpack(cause_in(entry->zip), error);
    return (size_t)count == expected ||
           fail_to_unpack("it is corrupt, as it has not the size that the zip states", error);
}

/* libarchive may check the CRC only when it is asked for more than there is. */
static bool read_entry_bytes(zip_entry *entry, char *bytes, size_t size, hbc_error *error) {
    entry->left -= (int64_t)size;
    return (entry->zip || open_entry(entry, error)) &&
           inflate_entry(entry, bytes, size, size, error) &&
           (entry->left > 0 || inflate_entry(entry, &(char){0}, 1, 0, error));
}

bool read_zip_entry_at(int file, entry_place place, char *bytes, hbc_error *error) {
    zip_entry entry;
    begin_entry(&entry, file, place);
    bool is_read = read_entry_bytes(&entry, bytes, place.size, error);
    end_entry(&entry);
    return is_read;
}

/* The headers */

struct zip_file {
    int file;
    struct archive *headers;
    bool has_directory;
    bool is_empty; /* libarchive then finds no directory */
    locale_t utf8; /* libarchive gives names in the thread's character set */
    char *name;    /* may be NULL */
    zip_entry entry;
};

bool is_named_like_zip(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".zip") == 0;
}

static bool open_headers(zip_file *file, int (*support_format)(struct archive *)) {
    archive_read_free(file->headers);
    file->headers = allocated(archive_read_new());
    support_format(file->headers);
    return lseek(file->file, 0, SEEK_SET) == 0 &&
           archive_read_open_fd(file->headers, file->file, FIRST_READ_SIZE) == ARCHIVE_OK;
}

void close_zip(zip_file *file) {
    end_entry(&file->entry);
    archive_read_free(file->headers);
    if (file->utf8)
        freelocale(file->utf8);
    if (file->file >= 0)
        close(file->file);
    free(file->name);
    free(file);
}

/* A download that stopped has no directory, but its first entries can still be read in order. */
zip_file *open_zip(const char *path, hbc_error *error) {
    zip_file *file = allocated(calloc(1, sizeof *file));
    file->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    file->file = open(path, O_RDONLY | O_CLOEXEC);
    file->is_empty = range_holds(path, 0, "PK\5\6", 4);
    file->has_directory =
        file->file >= 0 && open_headers(file, archive_read_support_format_zip_seekable);
    if (file->has_directory ||
        (file->file >= 0 && open_headers(file, archive_read_support_format_zip_streamable)))
        return file;
    hbc_fail(error, HBC_ERROR_DATA, "it cannot be read as a zip: %s",
             file->file < 0 ? strerror(errno)
                            : "it is another kind of file, or a piece of a split zip");
    close_zip(file);
    return NULL;
}

enum { LOCAL_HEADER_SIZE = 30, NAME_LENGTH_AT = 26, EXTRA_LENGTH_AT = 28 };

static size_t length_at(const char *bytes) {
    return (uint8_t)bytes[0] | (uint8_t)bytes[1] << 8;
}

/* Looks in the `size` bytes before `end` for a local header that ends just there. Returns its
 * offset, or -1. */
static int64_t local_header_within(int file, int64_t end, size_t size) {
    char *bytes = allocated(malloc(size + 1));
    bool is_read = pread(file, bytes, size, end - (int64_t)size) == (ssize_t)size;
    int64_t found = -1;
    for (size_t length = LOCAL_HEADER_SIZE; is_read && found < 0 && length <= size; length++) {
        const char *header = bytes + size - length;
        if (memcmp(header, "PK\3\4", 4) == 0 && LOCAL_HEADER_SIZE +
                                                        length_at(header + NAME_LENGTH_AT) +
                                                        length_at(header + EXTRA_LENGTH_AT) ==
                                                    length)
            found = end - (int64_t)length;
    }
    free(bytes);
    return found;
}

/* libarchive tells where the header ends, but not where it starts. */
static int64_t offset_of_header(const zip_file *file) {
    enum { USUAL_SIZE = 512, GREATEST_SIZE = LOCAL_HEADER_SIZE + 2 * UINT16_MAX };
    int64_t end = archive_filter_bytes(file->headers, 0),
            found = local_header_within(file->file, end, MIN(end, USUAL_SIZE));
    return found >= 0 ? found : local_header_within(file->file, end, MIN(end, GREATEST_SIZE));
}

/* Without a directory, a size that follows the data is known only once that is read. */
static int64_t size_of_entry(zip_file *file, struct archive_entry *header) {
    if (file->has_directory || archive_entry_size_is_set(header))
        return archive_entry_size(header);
    int64_t total = 0;
    for (la_ssize_t count = 0;
         (count = archive_read_data(file->headers, file->entry.buffer, READ_SIZE)) > 0;)
        total += count;
    return total;
}

/* Some programs of Windows put backslashes between the folders. In a name that has slashes, that
 * byte is more likely to be half of a character in Shift JIS, GBK or Big5. */
static const char *keep_name(zip_file *file, const char *name, bool is_folder) {
    free(file->name);
    file->name = formatted("%s%s", name, is_folder && *basename(name) ? "/" : "");
    bool has_slashes = strchr(name, '/') != NULL;
    for (char *at = strchr(file->name, '\\'); at && !has_slashes; at = strchr(at, '\\'))
        *at = '/';
    return file->name;
}

static archived_entry entry_of(zip_file *file, struct archive_entry *header, const char *name) {
    archived_entry entry = {keep_name(file, name, archive_entry_filetype(header) == AE_IFDIR),
                            .kind = ENTRY_OTHER};
    if (!*basename(entry.name)) {
        entry.kind = ENTRY_FOLDER;
    } else if (archive_entry_is_encrypted(header)) {
        entry.kind = ENTRY_ENCRYPTED;
    } else if (archive_entry_filetype(header) == AE_IFREG) {
        entry.kind = ENTRY_FILE;
        entry.place = (entry_place){PLACE_IN_ZIP, offset_of_header(file)};
        entry.place.size = size_of_entry(file, header);
    }
    return entry;
}

static int next_header(zip_file *file, struct archive_entry **header, const char **name) {
    locale_t usual = uselocale(file->utf8);
    int status = archive_read_next_header(file->headers, header);
    *name = is_header(status) ? archive_entry_pathname(*header) : NULL;
    uselocale(usual);
    return status;
}

bool next_zip_entry(zip_file *file, archived_entry *entry, hbc_error *damage) {
    end_entry(&file->entry);
    if (!file->has_directory && !file->is_empty)
        hbc_fail(damage, HBC_ERROR_DATA,
                 "the zip is damaged: it is cut short, or is a piece of a split zip");
    struct archive_entry *header = NULL;
    const char *name = NULL;
    int status = ARCHIVE_OK;
    while (is_header(status = next_header(file, &header, &name)) && !name)
        hbc_fail(damage, HBC_ERROR_DATA,
                 "the zip is damaged: a member's name is not the UTF-8 that it claims to be");
    if (status == ARCHIVE_EOF)
        return false;
    if (!name)
        return hbc_fail(damage, HBC_ERROR_DATA, "the zip is damaged: %s", cause_in(file->headers));
    *entry = entry_of(file, header, name);
    begin_entry(&file->entry, file->file, entry->place);
    return true;
}

bool read_zip_entry(zip_file *file, char *bytes, size_t size, hbc_error *error) {
    return read_entry_bytes(&file->entry, bytes, size, error);
}
