#include "ownership.h"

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
        return hbc_fail(error, HBC_ERROR_SYSTEM,
                        "cannot write %s: it exists and is not a regular file", path);
    if (settings->overwrite || (is_ours && !hbi_is_read_only(path, status)))
        return true;
    return hbc_fail(error, HBC_ERROR_DATA,
                    "%s %s would overwrite a file that %s (--overwrite allows that)", role, path,
                    is_ours ? "is read-only" : "may be an original");
}
