/* The journal is a hidden file in each output folder, with a line of JSON for each output:
 *
 *     {"hbimage_journal":1}
 *     {"name":"9c1f...","source":"41d2...","options":"e07a...","content":"000012c4...",...}
 *
 * That record says: the output whose name has this digest was made from an input with this stamp,
 * under these options, and had this checksum. It is what lets --resume keep the file, and what lets
 * a later run replace it without --overwrite.
 *
 * A record is appended before its output is renamed into place. So a run that is killed may leave
 * a record with no file, which matches nothing and does no harm, but never an output with no
 * record. A name may thus have several records, and the file that is there decides which counts.
 *
 * Each record goes in with one write, so several runs may append at once. Each holds a shared lock.
 * A run that ends with no other beside it rewrites the journal without the superseded records. */
#include "resume.h"

#include "folders.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define VERSION_KEY "hbimage_journal"

enum { JOURNAL_VERSION = 1 };

char *path_of_journal(const destination *outputs, size_t folder) {
    char *start = variant_folder(outputs, folder);
    char *path = formatted("%s" JOURNAL_NAME, start);
    free(start);
    return path;
}

bool has_writable_journal(const destination *outputs, size_t folder) {
    char *path = path_of_journal(outputs, folder);
    bool is_writable = access(path, W_OK) == 0;
    free(path);
    return is_writable;
}

/* Opening */

/* The shared lock keeps other runs from compacting it. One may have done so while we waited. */
static bool open_and_lock(journal *log, struct stat *status) {
    for (;;) {
        log->file = open(log->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (log->file < 0)
            return false;
        flock(log->file, LOCK_SH);
        if (fstat(log->file, status) != 0)
            return false;
        if (status->st_nlink > 0)
            return true;
        close(log->file);
    }
}

static bool check_heading(const journal *log, hbc_error *error) {
    char *line = line_at(log->file, 0);
    json_t *heading = json_loads(line, 0, NULL);
    json_int_t version = json_integer_value(json_object_get(heading, VERSION_KEY));
    json_decref(heading);
    free(line);
    if (version == 0)
        return hbc_fail(error, HBC_ERROR_DATA,
                        "%s is damaged or is not a journal; delete it to start afresh", log->path);
    return version == JOURNAL_VERSION ||
           hbc_fail(error, HBC_ERROR_DATA,
                    "%s has version %lld, and this program knows only %d; use a newer one, or "
                    "delete the file to start afresh",
                    log->path, (long long)version, JOURNAL_VERSION);
}

static void write_heading(journal *log) {
    log->failure = write_json_line(log->file, json_pack("{si}", VERSION_KEY, JOURNAL_VERSION));
    if (log->failure != 0)
        unlink(log->path);
}

static bool ends_with_newline(const journal *log) {
    char last = 0;
    return pread(log->file, &last, 1, log->opening_size - 1) == 1 && last == '\n';
}

bool open_journal(journal *log, const destination *outputs, size_t folder, hbc_error *error) {
    *log = (journal){path_of_journal(outputs, folder), -1, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct stat status;
    if (!make_folders_for(log->path, &(hbc_error){0}) || !open_and_lock(log, &status)) {
        log->failure = errno;
        return true;
    }
    log->opening_size = status.st_size;
    if (log->opening_size == 0) {
        write_heading(log);
        return true;
    }
    log->may_be_torn = !ends_with_newline(log);
    return check_heading(log, error);
}

bool open_journal_to_read(journal *log, const destination *outputs, size_t folder,
                          hbc_error *error) {
    *log = (journal){path_of_journal(outputs, folder), .is_read_only = true,
                     .lock = PTHREAD_MUTEX_INITIALIZER};
    log->file = open(log->path, O_RDONLY | O_CLOEXEC);
    log->opening_size = log->file >= 0 ? lseek(log->file, 0, SEEK_END) : 0;
    return log->opening_size == 0 || check_heading(log, error);
}

void close_journal(journal *log) {
    if (log->file >= 0)
        close(log->file);
    close_index(&log->index);
    free(log->dropped);
    free(log->path);
}

/* Records */

const journal_index *index_of(journal *log) {
    pthread_mutex_lock(&log->lock);
    if (!log->has_index)
        log->index = open_index(log->path);
    log->has_index = true;
    pthread_mutex_unlock(&log->lock);
    return &log->index;
}

/* A killed run may leave half a line, and the next record would be lost if it joined that.
 * Returns an errno, or 0. */
static int end_torn_line(journal *log) {
    return atomic_exchange(&log->may_be_torn, false) ? write_line(log->file, "\n") : 0;
}

bool append_record(journal *log, const record *made, hbc_error *error) {
    if (log->failure != 0 || log->is_read_only)
        return true;
    char *line = line_of_record(made);
    int failure = end_torn_line(log);
    if (failure == 0)
        failure = write_line(log->file, line);
    free(line);
    if (failure == 0)
        return true;
    log->may_be_torn = true;
    return fail_to_write(log->path, strerror(failure), error);
}

/* Compacting */

void drop_records(journal *log, uint64_t name) {
    log->dropped =
        with_room(log->dropped, log->dropped_count, &log->dropped_capacity, sizeof *log->dropped);
    log->dropped[log->dropped_count++] = name;
}

static void copy_line(const journal *log, off_t place, FILE *copy) {
    char *line = line_at(log->file, place);
    fputs(line, copy);
    free(line);
}

/* Only a record of this run is known to be of the file that is there. A killed run may have left
 * one whose output never got its name, and then an older one still counts. */
static void copy_records_from(const journal *log, size_t newest, FILE *copy) {
    const index_entry *entries = log->index.entries;
    size_t end = newest + 1;
    while (entries[newest].place < log->opening_size && end < log->index.count &&
           entries[end].name == entries[newest].name)
        end++;
    while (end-- > newest)
        copy_line(log, entries[end].place, copy);
}

/* The outputs of a run that lie in one journal's folder. */
typedef struct {
    const destination *outputs;
    size_t folder;
    const item_list *list;
} folder_outputs;

/* Lists the newest entry of each output that the run has done, and marks it as placed. Returns
 * their count. */
static size_t list_own_entries(const journal_index *index, folder_outputs own, bool *is_placed,
                               size_t *in_order) {
    size_t count = 0, slots = slots_in_a_folder(own.outputs);
    for (const item *input = own.list->items; input < own.list->items + own.list->count; input++) {
        for (size_t i = 0; input->state == ITEM_DONE && i < slots; i++) {
            uint64_t name = digest_of_name_in_slot(own.outputs, input, own.folder * slots + i);
            size_t entry = first_entry_of(index, name);
            if (has_record(index, name) && !is_placed[entry]) {
                is_placed[entry] = true;
                in_order[count++] = entry;
            }
        }
    }
    return count;
}

/* The order is the same at any -j: first by name, and then this run's outputs as it met them. */
static void copy_records(const journal *log, folder_outputs own, FILE *copy) {
    const journal_index *index = &log->index;
    bool *is_placed = allocated(calloc(index->count, sizeof *is_placed));
    size_t *in_order = allocated(calloc(index->count, sizeof *in_order));
    size_t count = list_own_entries(index, own, is_placed, in_order);
    for (const uint64_t *name = log->dropped; name < log->dropped + log->dropped_count; name++) {
        size_t entry = first_entry_of(index, *name);
        if (has_record(index, *name) && index->entries[entry].place < log->opening_size)
            is_placed[entry] = true;
    }
    for (size_t i = 0; i < index->count; i++)
        if (!is_placed[i] && (i == 0 || index->entries[i].name != index->entries[i - 1].name))
            copy_records_from(log, i, copy);
    for (size_t i = 0; i < count; i++)
        copy_records_from(log, in_order[i], copy);
    free(in_order);
    free(is_placed);
}

static void rewrite(const journal *log, folder_outputs own) {
    hbi_atomic_file copy;
    hbc_error ignored = {0};
    if (hbi_atomic_open(&copy, log->path, &ignored)) {
        copy_line(log, 0, copy.stream);
        copy_records(log, own, copy.stream);
        hbi_atomic_commit(&copy, &ignored);
    }
    hbi_atomic_close(&copy);
}

/* Many short runs into one folder, as from xargs, must not each pay for all of it. */
static bool is_worth_compacting(const journal *log, off_t size) {
    enum { SMALL_SIZE = 1 << 16 };
    return size < SMALL_SIZE || log->dropped_count > 0 ||
           size - log->opening_size >= log->opening_size / 4;
}

/* A failure here loses nothing. */
void compact_journal(journal *log, const destination *outputs, size_t folder,
                     const item_list *list) {
    struct stat status;
    if (log->failure != 0 || log->is_read_only || flock(log->file, LOCK_EX | LOCK_NB) != 0 ||
        fstat(log->file, &status) != 0 || status.st_nlink == 0 ||
        !is_worth_compacting(log, status.st_size))
        return;
    close_index(&log->index);
    log->index = open_index(log->path);
    if (log->index.is_whole && log->index.count == 0)
        unlink(log->path);
    else if (log->index.is_whole && !log->is_ahead_of_files &&
             (status.st_size > log->opening_size || log->may_be_torn || log->dropped_count > 0))
        rewrite(log, (folder_outputs){outputs, folder, list});
}
