/* A name that hbimage derives for an output may meet a file that is somebody's only copy. So a file
 * is replaced without --overwrite only if the folder's journal has a record of that name with the
 * checksum that the file has now. For `hbthumb photos -o thumbs`, with thumbs/a.jpg in the way:
 *
 *     as an earlier run left it             it is ours, and is replaced
 *     empty, and the name has a record      a power cut left it so, and it is replaced
 *     edited since, or with no record       it may be an original, so photos/a.jpg fails
 *     ours, but made read-only              the user wants it kept, so photos/a.jpg fails
 *     a folder, a pipe or a device          photos/a.jpg fails, even with --overwrite
 */
#include "resume.h"

#include <fcntl.h>
#include <unistd.h>

occupant occupant_at(const char *path) {
    occupant found = {hbi_entry_at(path)};
    if (S_ISLNK(found.status.st_mode))
        found.content = checksum_at(path);
    int file = S_ISREG(found.status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file >= 0) {
        found.content = extend_checksum(0, file, 0, found.status.st_size);
        close(file);
    }
    return found;
}

bool is_remains_of(const occupant *found, uint64_t content) {
    return (content != 0 && found->content == content) ||
           (S_ISREG(found->status.st_mode) && found->status.st_size == 0);
}

bool find_record_of(const journal_index *index, uint64_t name, const occupant *found,
                    record *made) {
    for (record_search search = search_records(index, name); next_record(&search, made);) {
        if (is_remains_of(found, made->content) || is_remains_of(found, made->replaces))
            return true;
        release_record(made);
    }
    return false;
}

bool check_replaceable(const batch_settings *settings, const char *role, const char *path,
                       const struct stat *status, bool is_ours, hbc_error *error) {
    if (status->st_mode == 0)
        return true;
    if (!S_ISREG(status->st_mode) && !S_ISLNK(status->st_mode))
        return fail_to_write(path, "it exists and is not a regular file", error);
    if (settings->overwrite || (is_ours && !hbi_is_read_only(path, status)))
        return true;
    return hbc_fail(error, HBC_ERROR_DATA,
                    "%s %s would overwrite a file that %s (--overwrite allows that)", role, path,
                    is_ours ? "is read-only" : "may be an original");
}
