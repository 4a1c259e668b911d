/* Writes a file under a temporary name in its folder, and renames it once it is whole, so that a
 * crash never leaves half an output under the real name. */
#include "atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool fail_from_errno(hbc_error *error) {
    return hbc_fail(error, HBC_ERROR_SYSTEM, "%s", strerror(errno));
}

/* Replacing */

struct stat hbi_entry_at(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 ? status : (struct stat){0};
}

bool hbi_is_read_only(const char *path, const struct stat *status) {
    return !(status->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) ||
           (access(path, W_OK) != 0 && errno == EACCES);
}

/* An access control list is such an attribute. One that the folder gave the new file goes first,
 * since it might let in more people. */
static void copy_attributes(const char *path, int file) {
    fremovexattr(file, "system.posix_acl_access");
    if (listxattr(path, NULL, 0) <= 0)
        return;
    char *names = malloc(XATTR_LIST_MAX), *value = malloc(XATTR_SIZE_MAX);
    ssize_t length = names && value ? listxattr(path, names, XATTR_LIST_MAX) : 0;
    for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
        ssize_t size = getxattr(path, names + at, value, XATTR_SIZE_MAX);
        if (size >= 0)
            fsetxattr(file, names + at, value, size, 0);
    }
    free(value);
    free(names);
}

static bool copy_access(const char *path, const struct stat *old, int file,
                        const struct stat *new) {
    bool has_group = new->st_gid == old->st_gid || fchown(file, -1, old->st_gid) == 0;
    copy_attributes(path, file);
    /* What one group was allowed must not pass to another. */
    fchmod(file, old->st_mode & (has_group ? ACCESSPERMS : S_IRWXU | S_IRWXO));
    return (new->st_uid == old->st_uid || fchown(file, old->st_uid, -1) == 0) && has_group;
}

void hbi_copy_access(const char *path, int file) {
    struct stat old, new;
    if (stat(path, &old) == 0 && fstat(file, &new) == 0)
        copy_access(path, &old, file, &new);
}

bool hbi_is_as_found(const char *path, const struct stat *found) {
    struct stat now = hbi_entry_at(path);
    return now.st_ino == found->st_ino && now.st_size == found->st_size &&
           now.st_mtim.tv_sec == found->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == found->st_mtim.tv_nsec;
}

bool hbi_rename_over(const char *from, const char *to, const struct stat *found, hbc_error *error) {
    if (found->st_mode == 0 && renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    /* Some file systems lack that flag, so a failure above tells nothing. */
    if (!hbi_is_as_found(to, found))
        return hbc_fail(error, HBC_ERROR_SYSTEM,
                        "something else changed it during the run, so it is left as it is");
    return rename(from, to) == 0 || fail_from_errno(error);
}

/* Temporary files */

/* Beside `path`, since a rename cannot cross file systems. Not from mkstemp, whose files are
 * private whatever the umask. */
static char *temporary_path_for(const char *path) {
    uint64_t tag = 0;
    char *temporary = NULL;
    int folder_length = (int)(basename(path) - path);
    if (getentropy(&tag, sizeof tag) != 0 ||
        asprintf(&temporary, "%.*s" HBI_OWN_FILE_PREFIX "%016" PRIx64 ".tmp", folder_length, path,
                 tag) < 0)
        return NULL;
    return temporary;
}

static void forget_temporary(hbi_atomic_file *file) {
    free(file->temporary_path);
    file->temporary_path = NULL;
}

static bool create_temporary(hbi_atomic_file *file, mode_t mode, hbc_error *error) {
    file->temporary_path = temporary_path_for(file->path);
    int descriptor = file->temporary_path
                         ? open(file->temporary_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode)
                         : -1;
    file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    if (file->stream)
        return true;
    fail_from_errno(error);
    if (descriptor < 0)
        forget_temporary(file);
    else
        close(descriptor);
    return false;
}

static bool create_locked_temporary(hbi_atomic_file *file, mode_t mode, struct stat *status,
                                    hbc_error *error) {
    while (create_temporary(file, mode, error)) {
        /* The lock shows that it is in use, and goes when the process does. Until it was taken,
         * another run could mistake the file for an abandoned one and remove it. */
        flock(fileno(file->stream), LOCK_EX);
        if (fstat(fileno(file->stream), status) != 0 || status->st_nlink > 0)
            return true;
        fclose(file->stream);
        forget_temporary(file);
    }
    return false;
}

static bool begin_file(hbi_atomic_file *file, const struct stat *found, hbc_error *error) {
    struct stat existing = *found, new = {0};
    if (found->st_mode == 0 || (S_ISLNK(found->st_mode) && stat(file->path, &existing) != 0))
        return create_locked_temporary(file, DEFFILEMODE, &new, error);
    /* The rename would replace a device or a pipe. */
    if (!S_ISREG(existing.st_mode))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "it exists and is not a regular file");
    if (!file->is_guarded && hbi_is_read_only(file->path, &existing))
        return hbc_fail(error, HBC_ERROR_SYSTEM, "it is read-only");
    /* It starts private, since whoever opened it now could read it later. */
    if (!create_locked_temporary(file, S_IRUSR | S_IWUSR, &new, error))
        return false;
    file->changes_owner = !copy_access(file->path, &existing, fileno(file->stream), &new);
    return true;
}

bool hbi_atomic_open(hbi_atomic_file *file, const char *path, hbc_error *error) {
    struct stat found = hbi_entry_at(path);
    char *target = S_ISLNK(found.st_mode) ? realpath(path, NULL) : NULL;
    *file = (hbi_atomic_file){.path = target ? target : path, .link_target = target};
    return begin_file(file, &found, error);
}

bool hbi_atomic_open_over(hbi_atomic_file *file, const char *path, const struct stat *found,
                          hbc_error *error) {
    *file = (hbi_atomic_file){.path = path, .is_guarded = true, .expected = *found};
    return begin_file(file, found, error);
}

static bool give_name(const hbi_atomic_file *file, hbc_error *error) {
    if (file->is_guarded)
        return hbi_rename_over(file->temporary_path, file->path, &file->expected, error);
    return rename(file->temporary_path, file->path) == 0 || fail_from_errno(error);
}

bool hbi_atomic_commit(hbi_atomic_file *file, hbc_error *error) {
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return fail_from_errno(error);
    /* A network file system may report a full disk only on closing, which must not unlock it. */
    int lock = fcntl(fileno(file->stream), F_DUPFD_CLOEXEC, 0);
    bool renamed = fclose(file->stream) == 0 ? give_name(file, error) : fail_from_errno(error);
    file->stream = NULL;
    if (lock >= 0)
        close(lock);
    if (renamed)
        forget_temporary(file);
    return renamed;
}

void hbi_atomic_close(hbi_atomic_file *file) {
    if (file->stream)
        fclose(file->stream);
    if (file->temporary_path)
        unlink(file->temporary_path);
    forget_temporary(file);
    free(file->link_target);
    *file = (hbi_atomic_file){0};
}

void hbi_atomic_remove_if_abandoned(int folder, const char *name) {
    if (fnmatch(HBI_OWN_FILE_PREFIX "????????????????.tmp", name, 0) != 0)
        return;
    int file = openat(folder, name, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file < 0)
        return;
    /* Where the file system has no locks, it is taken to be abandoned. */
    if (flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        unlinkat(folder, name, 0);
    close(file);
}
